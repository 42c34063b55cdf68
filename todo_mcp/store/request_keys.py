"""Request keys, which make a repeated write harmless. They hold a todo's id and never its text."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ClauseElement, Connection, bindparam, delete, select

from todo_mcp.caller import MOST_KEYS, REQUEST_KEY, Call
from todo_mcp.models import ToolError
from todo_mcp.store.rows import load
from todo_mcp.store.statements import InsertInto, Statement
from todo_mcp.store.tables import parameters, requests

KEPT_FOR = timedelta(hours=48)
LONGEST_KEY = 200
_PRUNE = delete(requests).where(requests.c.created_at < bindparam("oldest"))


@Statement
def _record(insert: InsertInto) -> ClauseElement:
    return insert(requests).values(parameters(requests)).on_conflict_do_nothing().returning(requests.c.key)


def checked(given: object) -> list[str]:
    """One key, or several where a write stands for several parts of a request."""
    keys: list[Any] = given if isinstance(given, list) else [] if given is None else [given]
    if len(keys) > MOST_KEYS or not all(
        isinstance(key, str) and key.isprintable() and 0 < len(key) <= LONGEST_KEY for key in keys
    ):
        raise ToolError(
            "validation_error", f"{REQUEST_KEY}: expected up to {MOST_KEYS} keys of 1 to {LONGEST_KEY} characters"
        )
    return list(dict.fromkeys(keys))


def record(call: Call, keys: list[str], todo_id: int | None) -> bool:
    """False if any of the keys was used before, in which case the transaction must not commit."""
    row = {"team": call.team, "user": call.user, "todo_id": todo_id, "created_at": datetime.now(UTC)}
    return all(_record.scalar(call.db, row | {"key": key}) is not None for key in keys)


def replay(call: Call, keys: list[str]) -> dict[str, Any] | None:
    """The answer to a key that was used before: its todo as it is now, if it had one that still exists."""
    used = select(requests.c.todo_id).filter_by(team=call.team, user=call.user).where(requests.c.key.in_(keys))
    row = call.db.execute(used).first()
    if row is None:
        return None
    todo = row.todo_id and load(call, [row.todo_id]).get(row.todo_id)
    return {**(todo.model_dump(mode="json") if todo else {}), "replayed": True}


def prune(db: Connection) -> None:
    db.execute(_PRUNE, {"oldest": datetime.now(UTC) - KEPT_FOR})
