"""Completes thousands of todos while holding the lock briefly: the plain ones take a few statements between them.

`tests/server/test_bulk.py` checks that this leaves the database just as `todos.update_many` would.
"""

from sqlalchemy import ColumnElement, Text, and_, bindparam, delete, false, func, insert, select, update

from todo_mcp.arguments import CompleteSeen, UpdateTodo
from todo_mcp.caller import Call
from todo_mcp.models import CompletedSeen
from todo_mcp.store import long_writes
from todo_mcp.store.rows import possible
from todo_mcp.store.statements import Statement, among
from todo_mcp.store.tables import Instant, completions, notices, on_list, todos
from todo_mcp.tools import writes


def _named(id: ColumnElement[int]) -> ColumnElement[bool]:
    """One pass over a range. As a join, Postgres might read all the ids for each row of a list it thinks short."""
    return id.between(bindparam("first"), bindparam("last")) & func.coalesce(among(id, "ids"), false())


_THESE = on_list(todos) & _named(todos.c.id)
_NOW = bindparam("now", type_=Instant)
# Completing such a todo concerns no other todo and no other person.
_IS_PLAIN = and_(
    todos.c.status == "pending",
    *(each.is_(None) for each in todos.c["repeat", "assignee", "announces_to", "parent", "had_steps", "completed_at"]),
)
_LOCK = Statement(
    select(_IS_PLAIN.label("is_plain"), *todos.c["id", "version", "title", "creator", "created_at"])
    .where(_THESE)
    .order_by(todos.c.id)
    .with_for_update()
)
_DONE = select(*todos.c["owner", "team", "id", "due_day", "due_at"], _NOW, bindparam("by", type_=Text)).where(_THESE)
_RECORDED = ["owner", "team", "todo_id", "due_day", "due_at", "at", "done_by"]
_REMINDS = and_(on_list(notices), notices.c.kind == "reminder", notices.c.channel == "", _named(notices.c.subject))
_COMPLETE = (
    Statement(
        update(todos)
        .where(_THESE)
        .values(status="completed", completed_at=_NOW, updated_at=_NOW, version=todos.c.version + 1)
    ),
    Statement(insert(completions).from_select(_RECORDED, _DONE.order_by(todos.c.id)).inline()),
    Statement(delete(notices).where(_REMINDS)),
)


def complete(call: Call, arguments: CompleteSeen) -> CompletedSeen:
    versions = dict(zip(arguments.ids, arguments.versions, strict=True))
    with long_writes.announced_if_many(call.db, len(versions)):
        found = _LOCK.rows(call.db, _naming(call, possible(versions)))
        plain = [
            (id, version + 1, title, creator, created_at)
            for is_plain, id, version, title, creator, created_at in found
            if is_plain and version == versions[id]
        ]
        ids = [row[0] for row in plain]
        for id in ids:
            del versions[id]
        # These include any that is missing or has changed, which fails the whole call.
        others = [UpdateTodo(id=id, expected_version=version, status="completed") for id, version in versions.items()]
        updated = writes.update_each(call, others)
        values = _naming(call, ids) | {"now": call.now, "by": call.user}
        for statement in _COMPLETE:
            statement.run(call.db, [values])
        writes.recount(call, -len(ids))
    return CompletedSeen(todos=updated, plain=plain, at=call.now)


def _naming(call: Call, ids: list[int]) -> dict[str, object]:
    return {**call.scope, "ids": str(ids), "first": min(ids, default=0), "last": max(ids, default=0)}
