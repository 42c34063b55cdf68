"""Bearer tokens for the HTTP server. Only their hashes are stored."""

import hashlib
import secrets
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select

from todo_mcp.arguments import Nothing, RevokeTokens
from todo_mcp.caller import Call, Caller
from todo_mcp.models import Count, Token, Tokens, ToolError
from todo_mcp.store import people
from todo_mcp.store.tables import people as people_table
from todo_mcp.store.tables import tokens

MOST_TOKENS = 20
_OWNER = (
    select(*people_table.c["team", "user", "timezone"])
    .join(tokens, (tokens.c.team == people_table.c.team) & (tokens.c.owner == people_table.c.user))
    .where(tokens.c.secret_hash == bindparam("secret_hash"))
)


def issue(call: Call, nothing: Nothing) -> Token:
    if len(own(call, nothing).tokens) >= MOST_TOKENS:
        raise ToolError("validation_error", f"You can have up to {MOST_TOKENS} tokens. Revoke one first.")
    people.enrol(replace(call, owner=call.user))
    secret = f"todo_{secrets.token_urlsafe(32)}"
    row = insert(tokens).values(team=call.team, owner=call.user, secret_hash=_hashed(secret), created_at=call.now)
    id = call.db.execute(row.returning(tokens.c.id)).scalar_one()
    return Token(id=id, user=call.user, created_at=call.now, secret=secret)


def own(call: Call, _: Nothing) -> Tokens:
    return _listed(call, tokens.c.owner == call.user)


def of_team(call: Call, _: Nothing) -> Tokens:
    return _listed(call)


def revoke(call: Call, arguments: RevokeTokens) -> Count:
    which = [] if arguments.id is None else [tokens.c.id == arguments.id]
    gone = call.db.execute(delete(tokens).where(tokens.c.team == call.team, tokens.c.owner == call.user, *which))
    return Count(count=gone.rowcount)


def owner_of(secret: str, db: Connection) -> Caller | None:
    row = db.execute(_OWNER, {"secret_hash": _hashed(secret)}).first()
    return Caller(**row._asdict()) if row else None


def _listed(call: Call, *where: ColumnElement[bool]) -> Tokens:
    rows = call.db.execute(select(tokens).where(tokens.c.team == call.team, *where).order_by(tokens.c.id))
    return Tokens(tokens=[Token(id=row.id, user=row.owner, created_at=row.created_at) for row in rows])


def _hashed(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
