"""Every completion of every todo."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, tzinfo
from typing import Any

from sqlalchemy import ColumnElement, Row, Subquery, bindparam, delete, func, insert, select, update

from todo_mcp.caller import Call
from todo_mcp.clock import instant
from todo_mcp.models import Completion, Todo
from todo_mcp.store.keys import KEY, apart, found_by, given_in
from todo_mcp.store.rows import ASSIGNED_ELSEWHERE, due_columns
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import BY_TIME, completions, on_list

_WRITTEN = [each.name for each in completions.c if not each.primary_key]
_ADD = Statement(insert(completions).values({name: bindparam(name) for name in _WRITTEN}).inline())
_OF_THE_TODO = on_list(completions) & (completions.c.todo_id == bindparam("id"))
# The one recorded last, which may have been dated before others.
_LATEST = (
    completions.c.serial == select(func.max(completions.c.serial)).where(_OF_THE_TODO).correlate(None).scalar_subquery()
)
_DROP_LATEST = Statement(delete(completions).where(_LATEST))
_REDATE_LATEST = Statement(update(completions).where(_LATEST).values(at=bindparam("new_at")))
_CLEAR = Statement(delete(completions).where(_OF_THE_TODO))
IN_ORDER_OF_TIME = on_list(completions) & BY_TIME
OF_ASSIGNED = found_by(select(*KEY).where(ASSIGNED_ELSEWHERE), *completions.c["owner", "team", "todo_id"])
_BOUNDS = {
    "completed_from": completions.c.at >= bindparam("completed_from"),
    "completed_to": completions.c.at <= bindparam("completed_to"),
}


def add(call: Call, done: Iterable[tuple[int, Completion]]) -> None:
    keys = {"team": call.team, "owner": call.owner}
    _ADD.run(call.db, [keys | {"todo_id": id} | to_row(each) for id, each in done])


def to_row(done: Completion) -> dict[str, Any]:
    return {"at": done.at, "done_by": done.by} | due_columns(done.occurrence)


def drop_latest(call: Call, ids: Iterable[int]) -> None:
    _DROP_LATEST.run(call.db, [{**call.scope, "id": id} for id in ids])


def redate_latest(call: Call, times: Mapping[int, datetime]) -> None:
    _REDATE_LATEST.run(call.db, [{**call.scope, "id": id, "new_at": at} for id, at in times.items()])


def replace(call: Call, id: int, done: Sequence[Completion]) -> None:
    _CLEAR.run(call.db, [{**call.scope, "id": id}])
    add(call, [(id, each) for each in done])


def bounds(call: Call, first: date | None, last: date | None) -> dict[str, datetime]:
    """The values for `within`. A range includes both ends."""
    ends = {"completed_from": (first, time.min), "completed_to": (last, time.max)}
    return {name: instant(end, call.zone, clock) for name, (end, clock) in ends.items() if end}


def within(given: Iterable[str]) -> list[ColumnElement[bool]]:
    """For those of the names that `bounds` gave."""
    return [_BOUNDS[name] for name in given if name in _BOUNDS]


def latest(period: Sequence[ColumnElement[bool]], *, elsewhere: bool) -> Subquery:
    """Each todo that was done in that period, with its `latest` time. In order, so that a page can stop early."""
    key, last = completions.c["owner", "team", "todo_id"], func.max(completions.c.at).label("latest")
    done = select(*key, last).where(OF_ASSIGNED if elsewhere else IN_ORDER_OF_TIME, *period).group_by(*key)
    return apart(done.order_by(last.desc(), completions.c.todo_id.desc()))


def filled(call: Call, found: Sequence[Todo], period: Mapping[str, datetime]) -> list[Todo]:
    """The todos, each with its completions in that period, earliest first."""
    if not found:
        return []
    wanted = select(completions).where(given_in(completions.c.todo_id, completions), *within(period))
    values = {**call.scope, **period, "ids": str([todo.id for todo in found])}
    by_todo = defaultdict(list)
    for row in call.db.execute(wanted.order_by(completions.c.at, completions.c.serial), values):
        by_todo[row.todo_id].append(to_completion(row, call.zone))
    return [todo.model_copy(update={"completions": tuple(by_todo[todo.id])}) for todo in found]


def to_completion(row: Row[*tuple[Any, ...]], zone: tzinfo) -> Completion:
    occurrence = row.due_at.astimezone(zone) if row.due_at else row.due_day
    return Completion(at=row.at.astimezone(zone), by=row.done_by, occurrence=occurrence)
