"""Completes thousands of todos, or takes that back, with a brief lock: the plain ones share a few statements.

`tests/server/test_bulk.py` checks that this leaves the database just as `todos.update_many` would.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Text, and_, bindparam, delete, func, insert, null, select, update

from todo_mcp.arguments import CompleteSeen, ReopenSeen, UpdateTodo
from todo_mcp.caller import Call
from todo_mcp.models import AS_PENDING, Brief, ChangedSeen
from todo_mcp.store import long_writes, reminders
from todo_mcp.store.keys import given_in, tested
from todo_mcp.store.rows import BRIEF, IS_PLAIN, possible
from todo_mcp.store.statements import Statement, among
from todo_mcp.store.tables import Instant, completions, notices, on_list, todos
from todo_mcp.tools import writes


def _named(id: ColumnElement[int]) -> ColumnElement[bool]:
    """One pass over a range. As a join, Postgres might read all the ids for each row of a list it thinks short."""
    return id.between(bindparam("first"), bindparam("last")) & tested(among(id, "ids"))


_THESE = on_list(todos) & _named(todos.c.id)
_NOW = bindparam("now", type_=Instant)
_NEXT_VERSION = {"updated_at": _NOW, "version": todos.c.version + 1}


def _locking(*conditions: ColumnElement[bool]) -> Statement:
    found = select(and_(IS_PLAIN, *conditions).label("is_plain"), *BRIEF).where(_THESE)
    return Statement(found.order_by(todos.c.id).with_for_update())


_TO_COMPLETE = _locking(todos.c.status == "pending", todos.c.completed_at.is_(None))
_TO_REOPEN = _locking(
    todos.c.status == "completed",
    todos.c.due_at.is_(None),
    todos.c.snoozed_until.is_(None),
    reminders.JOINED.is_(None),
)
_DONE = select(*todos.c["owner", "team", "id", "due_day", "due_at"], _NOW, bindparam("by", type_=Text)).where(_THESE)
_RECORDED = ["owner", "team", "todo_id", "due_day", "due_at", "at", "done_by"]
_REMINDS = and_(on_list(notices), notices.c.kind == "reminder", notices.c.channel == "", _named(notices.c.subject))
_COMPLETE = (
    Statement(update(todos).where(_THESE).values(status="completed", completed_at=_NOW, **_NEXT_VERSION)),
    Statement(insert(completions).from_select(_RECORDED, _DONE.order_by(todos.c.id)).inline()),
    Statement(delete(notices).where(_REMINDS)),
)
_past = completions.alias()
_LATEST = select(func.max(_past.c.serial)).where(given_in(_past.c.todo_id, _past))
_REOPEN = (
    Statement(update(todos).where(_THESE).values(status="pending", completed_at=null(), **_NEXT_VERSION)),
    Statement(delete(completions).where(completions.c.serial.in_(_LATEST.group_by(_past.c.todo_id)))),
)


def complete(call: Call, arguments: CompleteSeen) -> ChangedSeen:
    versions = dict(zip(arguments.ids, arguments.versions, strict=True))
    with long_writes.announced_if_many(call.db, len(versions)):
        plain = _plain(call, _TO_COMPLETE, versions)
        others = [
            UpdateTodo(id=id, expected_version=versions[id], status="completed") for id in versions if id not in plain
        ]
        updated = writes.update_each(call, others)
        _run(call, _COMPLETE, list(plain))
        writes.recount(call, -len(plain))
    return ChangedSeen(todos=updated, plain=list(plain.values()), completed_at=call.now)


def reopen(call: Call, arguments: ReopenSeen) -> ChangedSeen:
    versions = dict(zip(arguments.ids, arguments.versions, strict=True))
    made = dict(zip(arguments.ids, arguments.created_at, strict=True))
    with long_writes.announced_if_many(call.db, len(versions) + len(arguments.also)):
        found = _plain(call, _TO_REOPEN, versions, also=[each.id for each in arguments.also])
        plain = {
            id: brief
            for id, brief in found.items()
            if datetime.fromisoformat(f"{brief[-1]}Z") == made[id].astimezone(UTC)
        }
        others = [
            UpdateTodo(id=id, expected_version=versions[id], expected_created_at=made[id], **AS_PENDING)
            for id in versions
            if id not in plain
        ]
        updated = writes.update_each(call, others + arguments.also)
        _run(call, _REOPEN, list(plain))
        writes.recount(call, len(plain))
    return ChangedSeen(todos=updated, plain=list(plain.values()))


def _plain(call: Call, locking: Statement, versions: dict[int, int], also: Sequence[int] = ()) -> dict[int, Brief]:
    """As they are about to be. One that is missing or has changed is left to the rules, which fail the whole call."""
    found = locking.rows(call.db, _naming(call, possible([*versions, *also])))
    return {
        id: (id, version + 1, title, creator, created_at)
        for is_plain, id, version, title, creator, created_at in found
        if is_plain and version == versions.get(id)
    }


def _run(call: Call, statements: Sequence[Statement], ids: list[int]) -> None:
    values = _naming(call, ids) | {"now": call.now, "by": call.user}
    for statement in statements:
        statement.run(call.db, [values])


def _naming(call: Call, ids: list[int]) -> dict[str, object]:
    return {**call.scope, "ids": str(ids), "first": min(ids, default=0), "last": max(ids, default=0)}
