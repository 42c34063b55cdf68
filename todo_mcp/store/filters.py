"""Turns a filter into SQL, for one list or for what channels have assigned to its owner."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, exists, func, or_, select

from todo_mcp.arguments import Filter
from todo_mcp.caller import Call
from todo_mcp.clock import instant
from todo_mcp.store import history, search
from todo_mcp.store.rows import ASSIGNED_ELSEWHERE, COLUMNS, DUE_ORDER, RANKS, UNDATED, possible
from todo_mcp.store.statements import among, containing
from todo_mcp.store.tables import belongs_to_todo, completions, on_list, todos

_ZONE_SPREAD = 3 * 24 * 3600  # more than an all-day todo's sort key can differ between two zones
_IS_A_TASK = todos.c.announces_to.is_(None)
_PARENTS = todos.alias("parents")
_PARENT_IS_ASSIGNED = exists().where(
    _PARENTS.c.owner == todos.c.owner,
    _PARENTS.c.team == todos.c.team,
    _PARENTS.c.id == todos.c.parent,
    _PARENTS.c.assignee.is_not(None),
)

# A search, or a look at the history, is quicker than going in order through an index, which this keeps out of the plan.
_STATUS_UNINDEXED = todos.c.status.concat("") == bindparam("status")

# Each condition applies when the value that it is named after is given.
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    "status": todos.c.status == bindparam("status"),
    "ids": among(todos.c.id, "ids"),
    "rank": todos.c.rank == bindparam("rank"),
    "assignee": todos.c.assignee == bindparam("assignee"),
    "caller": todos.c.assignee == bindparam("caller"),
    "unassigned": todos.c.assignee.is_(None) & _IS_A_TASK & ~_PARENT_IS_ASSIGNED,
    "work_only": _IS_A_TASK,
    "source_url": containing(todos.c.source_url, "source_url"),
    "parent": todos.c.parent == bindparam("parent"),
    "tag": containing(todos.c.tags, "tag"),
    "from_at": or_(todos.c.due_at >= bindparam("from_at"), todos.c.due_day >= bindparam("from_day")),
    "to_at": or_(todos.c.due_at <= bindparam("to_at"), todos.c.due_day <= bindparam("to_day")),
    "late_at": or_(todos.c.due_at < bindparam("late_at"), todos.c.due_day < bindparam("today")) & _IS_A_TASK,
    "early_at": or_(
        todos.c.due_at >= bindparam("early_at"),
        todos.c.due_day >= bindparam("today"),
        todos.c.due_order == UNDATED,
        ~_IS_A_TASK,
    ),
    "lowest": todos.c.due_order >= bindparam("lowest"),
    "highest": todos.c.due_order <= bindparam("highest"),
}


def values(call: Call, wanted: Filter) -> dict[str, Any]:
    plain = {
        "status": wanted.status != "all" and wanted.status,
        "tag": wanted.tag and f" {wanted.tag} ",
        "caller": wanted.assigned and call.user,
        "assignee": wanted.assignee,
        "unassigned": wanted.unassigned,
        "work_only": wanted.work_only,
        "source_url": wanted.source_url,
    }
    given: dict[str, Any] = {name: value for name, value in plain.items() if value}
    if wanted.search:
        given |= search.values(call, wanted.search)
    if wanted.ids is not None:
        given["ids"] = str(possible(wanted.ids))
    if wanted.parent is not None:
        given["parent"] = next(iter(possible([wanted.parent])), 0)
    if wanted.priority:
        given["rank"] = RANKS.index(wanted.priority)
    if wanted.completed_from or wanted.completed_to:
        given |= history.bounds(call, wanted.completed_from, wanted.completed_to)
    return given | _due_values(call, wanted)


def matching(given: Sequence[str], sort: str, *, elsewhere: bool = False) -> Select[*tuple[Any, ...]]:
    """For the names that `values` gave. After a todo's columns comes the time that it is sorted by."""
    words, period = search.conditions(given, narrowed=not elsewhere), history.within(given)
    by_another_index = (words or period or "parent" in given) and not elsewhere
    conditions = _CONDITIONS | {"status": _STATUS_UNINDEXED} if by_another_index else _CONDITIONS
    where = [ASSIGNED_ELSEWHERE if elsewhere else on_list(todos), *words]
    where += [conditions[name] for name in given if name in conditions]
    if "parent" in given and not elsewhere:  # asked for ids alone, SQLite uses the index of steps
        where.append(todos.c.id.in_(select(todos.c.id).where(on_list(todos), _CONDITIONS["parent"]).correlate(None)))
    if period and elsewhere:
        where += [exists().where(belongs_to_todo(completions), *period), _IS_A_TASK]
    elif period:
        where += [todos.c.id.in_(select(completions.c.todo_id).where(on_list(completions), *period)), _IS_A_TASK]
    if sort != "completed":
        first = [todos.c.assignee.nulls_last()] if sort == "assignee" else []
        return select(*COLUMNS, todos.c.due_order).where(*where).order_by(*first, *DUE_ORDER)
    done = select(func.max(completions.c.at)).where(belongs_to_todo(completions), *period).scalar_subquery()
    latest = (done if period else todos.c.completed_at).label("latest")
    where += [] if period else [todos.c.completed_at.is_not(None)]
    return select(*COLUMNS, latest).where(*where).order_by(latest.desc(), todos.c.id.desc())


def _due_values(call: Call, wanted: Filter) -> dict[str, Any]:
    """Exact bounds in the caller's zone, and looser ones on the sort key that let the index narrow the scan."""
    values: dict[str, date | int] = {}
    lowest = [UNDATED] if wanted.dated is False else []
    highest = [UNDATED - 1] if wanted.dated or wanted.due_from else []
    if wanted.due_from:
        start = instant(wanted.due_from, call.zone)
        values |= {"from_at": start, "from_day": start.date()}
        lowest.append(_order(start) - _ZONE_SPREAD)
    if wanted.due_to:
        end = instant(wanted.due_to, call.zone, time.max)
        values |= {"to_at": end, "to_day": end.date()}
        highest.append(_order(end) + _ZONE_SPREAD)
    if wanted.overdue is not None:
        values |= {"late_at" if wanted.overdue else "early_at": call.now, "today": call.now.date()}
        highest += [_order(call.now) + _ZONE_SPREAD] if wanted.overdue else []
    if lowest:
        values["lowest"] = max(lowest)
    if highest:
        values["highest"] = min(highest)
    return values


def _order(moment: datetime) -> int:
    return int(moment.timestamp())
