"""Request keys, which make a repeated write harmless. They hold a todo's id and never its text."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ClauseElement, Connection, bindparam, delete, select

from todo_mcp.caller import Call
from todo_mcp.store.rows import load
from todo_mcp.store.statements import InsertInto, Statement
from todo_mcp.store.tables import parameters, requests

KEPT_FOR = timedelta(hours=48)
LONGEST_KEY = 200
_FIND = select(requests.c.todo_id).where(*(column == bindparam(column.name) for column in requests.primary_key))
_PRUNE = delete(requests).where(requests.c.created_at < bindparam("oldest"))


@Statement
def _record(insert: InsertInto) -> ClauseElement:
    return insert(requests).values(parameters(requests)).on_conflict_do_nothing().returning(requests.c.key)


def record(call: Call, key: str, todo_id: int | None) -> bool:
    """False if the key was used before, in which case the transaction must not commit."""
    row = {"team": call.team, "user": call.user, "key": key, "todo_id": todo_id, "created_at": datetime.now(UTC)}
    return _record.scalar(call.db, row) is not None


def replay(call: Call, key: str) -> dict[str, Any] | None:
    """The answer to a key that was used before: its todo as it is now, if it had one that still exists."""
    row = call.db.execute(_FIND, {"team": call.team, "user": call.user, "key": key}).first()
    if row is None:
        return None
    todo = row.todo_id and load(call, [row.todo_id]).get(row.todo_id)
    return {**(todo.model_dump(mode="json") if todo else {}), "replayed": True}


def prune(db: Connection) -> None:
    db.execute(_PRUNE, {"oldest": datetime.now(UTC) - KEPT_FOR})
