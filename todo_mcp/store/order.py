"""The stored sort key: by day; within it high-priority times, then what is all-day, then the other times."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, select, update

from todo_mcp.caller import Call
from todo_mcp.clock import day_of
from todo_mcp.models import Priority, Todo
from todo_mcp.store import long_writes, people
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import on_list, todos

RANKS: tuple[Priority, ...] = ("high", "medium", "low")
UNDATED = 2**62
_DAY = 1_000_000
_PART = 300_000  # more seconds than a date lasts, in all zones together
_ZONE_SPREAD = 2  # days by which one instant's date can differ between two zones

_TIMED = Statement(
    select(*todos.c["id", "due_at", "rank", "due_order"]).where(on_list(todos), todos.c.due_at.is_not(None))
)
_PLACE = Statement(
    update(todos).where(on_list(todos), todos.c.id == bindparam("todo_id")).values(due_order=bindparam("place"))
)


def due_order(due: date | None, priority: Priority, zone: tzinfo) -> int:
    if not due:
        return UNDATED
    day = day_of(due, zone)
    if not isinstance(due, datetime):
        return day.toordinal() * _DAY + _PART
    # Not by the wall clock, so that times which were written in different zones are still in order.
    seconds = int((due - datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(1)).total_seconds())
    return day.toordinal() * _DAY + (0 if priority == "high" else 2 * _PART) + seconds


def of(todo: Todo, call: Call) -> int:
    return due_order(todo.due_date, todo.priority, _zone(todo, call))


def _zone(todo: Todo, call: Call) -> tzinfo:
    """A channel has no zone, so there a time's day is its rule's, or else the writer's."""
    if call.owner == call.user or not isinstance(todo.due_date, datetime):
        return call.zone
    if todo.assignee == call.owner and (doer := people.find(call)):
        return ZoneInfo(doer.timezone)
    return ZoneInfo(todo.repeat.timezone) if todo.repeat and todo.repeat.timezone else call.zone


def lowest(moment: datetime) -> int:
    """No todo that is due then or later has a lower key, in whichever zone it was written."""
    return (moment.toordinal() - _ZONE_SPREAD) * _DAY


def highest(moment: datetime) -> int:
    return (moment.toordinal() + _ZONE_SPREAD + 1) * _DAY


def reach(key: int) -> int:
    """No todo with a higher key than this comes before one with that key, in any zone."""
    return key + (2 * _ZONE_SPREAD + 1) * _DAY


def follow_zone(call: Call) -> None:
    """In the owner's new zone, some times fall on another day."""
    moved = [
        {**call.scope, "todo_id": id, "place": place}
        for id, due, rank, stored in _TIMED.rows(call.db, call.scope)
        if (place := due_order(due, RANKS[rank], call.zone)) != stored
    ]
    with long_writes.announced_if_many(call.db, len(moved)):
        _PLACE.run(call.db, moved)
