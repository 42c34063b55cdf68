"""Turns a filter into SQL, for one list or for what channels have assigned to its owner."""

from collections.abc import Sequence
from datetime import date, time
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, exists, func, or_, select

from todo_mcp.arguments import Filter
from todo_mcp.caller import Call
from todo_mcp.clock import instant
from todo_mcp.store import history, order, search
from todo_mcp.store.keys import GIVEN, KEY, Keys, found_by, taken_for_one, tested
from todo_mcp.store.order import RANKS, UNDATED
from todo_mcp.store.rows import ASSIGNED_ELSEWHERE, COLUMNS, DUE_ORDER, LIMIT, possible
from todo_mcp.store.statements import among, containing
from todo_mcp.store.tables import TAGGED, belongs_to_todo, on_list, reminders, todos

BY_A_TIME = ("completed", "oldest", "newest")  # the other sorts go by the stored key
_IS_A_TASK = todos.c.announces_to.is_(None)
_PARENTS = todos.alias("parents")
_OF_ITS_PARENT = select(_PARENTS.c.assignee).where(
    _PARENTS.c.owner == todos.c.owner, _PARENTS.c.team == todos.c.team, _PARENTS.c.id == todos.c.parent
)
_PARENT_IS_ASSIGNED = _OF_ITS_PARENT.where(_PARENTS.c.assignee.is_not(None)).exists()
# On a channel's list, a step with no assignee goes with its parent's.
_DOER = func.coalesce(todos.c.assignee, _OF_ITS_PARENT.where(_PARENTS.c.assignee != _PARENTS.c.owner).scalar_subquery())
_REMINDS = ~todos.c.muted & or_(
    todos.c.due_at.is_not(None), todos.c.snoozed_until.is_not(None), exists().where(belongs_to_todo(reminders))
)
_EITHER_WAY = {"repeating": todos.c.repeat.is_not(None), "tagged": todos.c.tags != "", "has_reminders": _REMINDS}
_ORDERS: dict[str, Sequence[ColumnElement[Any]]] = {
    "due": DUE_ORDER,
    "assignee": (_DOER.nulls_last(), *DUE_ORDER),
    "priority": (todos.c.rank, todos.c.due_order, todos.c.id),
    "oldest": (todos.c.created_at, todos.c.id),
    "newest": (todos.c.created_at.desc(), todos.c.id.desc()),
}

# Each condition applies when the value that it is named after is given.
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    "status": todos.c.status == bindparam("status"),
    "ids": tested(among(todos.c.id, "ids")),
    "rank": todos.c.rank == bindparam("rank"),
    "assignee": todos.c.assignee == bindparam("assignee"),
    "caller": todos.c.assignee == bindparam("caller"),
    "unassigned": todos.c.assignee.is_(None) & _IS_A_TASK & (todos.c.parent.is_(None) | ~_PARENT_IS_ASSIGNED),
    "work_only": _IS_A_TASK,
    "source_url": containing(todos.c.source_url, "source_url"),
    "parent": todos.c.parent == bindparam("parent"),
    "without_rank": todos.c.rank != bindparam("without_rank"),
    **_EITHER_WAY,
    **{f"not_{name}": ~condition for name, condition in _EITHER_WAY.items()},
    "created_from": todos.c.created_at >= bindparam("created_from"),
    "created_to": todos.c.created_at <= bindparam("created_to"),
    "slipped_from": todos.c.moved_later_at >= bindparam("slipped_from"),
    "updated_before": func.coalesce(todos.c.updated_at, todos.c.created_at) < bindparam("updated_before"),
    "from_at": or_(todos.c.due_at >= bindparam("from_at"), todos.c.due_day >= bindparam("from_day")),
    "to_at": or_(todos.c.due_at <= bindparam("to_at"), todos.c.due_day <= bindparam("to_day")),
    "late_at": or_(todos.c.due_at < bindparam("late_at"), todos.c.due_day < bindparam("today")) & _IS_A_TASK,
    "early_at": or_(
        todos.c.due_at >= bindparam("early_at"),
        todos.c.due_day >= bindparam("today"),
        todos.c.due_order == UNDATED,
        ~_IS_A_TASK,
    ),
    "undated": todos.c.due_order == UNDATED,
    "lowest": todos.c.due_order >= bindparam("lowest"),
    "highest": todos.c.due_order <= bindparam("highest"),
}


def values(call: Call, wanted: Filter) -> dict[str, Any]:
    plain = {
        "status": wanted.status != "all" and wanted.status,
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
    if wanted.without_priority:
        given["without_rank"] = RANKS.index(wanted.without_priority)
    for name in _EITHER_WAY:
        if (is_so := getattr(wanted, name)) is not None:
            given[name if is_so else f"not_{name}"] = True
    for name in ("created_from", "created_to", "slipped_from", "updated_before"):
        if moment := getattr(wanted, name):
            given[name] = instant(moment, call.zone, time.max if name == "created_to" else time.min)
    if wanted.completed_from or wanted.completed_to:
        given |= history.bounds(call, wanted.completed_from, wanted.completed_to)
    return given | _text_values(wanted) | _due_values(call, wanted)


def matching(given: Sequence[str], sort: str, *, elsewhere: bool = False) -> Select[*tuple[Any, ...]]:
    """For the names that `values` gave. After a todo's columns comes the value that it is sorted by."""
    tests = [
        *search.hits(given),
        *_text_conditions(given),
        *(_CONDITIONS[name] for name in given if name in _CONDITIONS),
    ]
    if period := history.within(given):
        done = history.latest(period, elsewhere=elsewhere)
        where = [belongs_to_todo(done), taken_for_one(done), tested(_IS_A_TASK, *tests)]
        return (_latest_first(done.c.latest, done.c.todo_id) if sort == "completed" else _in_order(sort)).where(*where)
    tests += [todos.c.completed_at.is_not(None)] if sort == "completed" else []
    if (keys := _likely_few(given, elsewhere)) is not None:
        return _in_order(sort).where(found_by(keys), tested(*tests))
    return _in_order(sort).where(ASSIGNED_ELSEWHERE if elsewhere else on_list(todos), *tests)


def window(given: Sequence[str], sort: str) -> Select[*tuple[Any, ...]]:
    """Those from an `offset` up to a `limit`. Where every match has to be sorted, only those that are kept are read."""
    found = matching(given, sort).limit(LIMIT).offset(bindparam("offset"))
    return found if sort in ("due", "completed") else _in_order(sort).where(found_by(found.with_only_columns(*KEY)))


def _in_order(sort: str) -> Select[*tuple[Any, ...]]:
    if sort == "completed":
        return _latest_first(todos.c.completed_at, todos.c.id)
    key = todos.c.created_at if sort in BY_A_TIME else todos.c.due_order
    return select(*COLUMNS, key.label("sorted_by")).order_by(*_ORDERS[sort])


def _latest_first(at: ColumnElement[Any], id: ColumnElement[int]) -> Select[*tuple[Any, ...]]:
    return select(*COLUMNS, at.label("sorted_by")).order_by(at.desc(), id.desc())


def _likely_few(given: Sequence[str], elsewhere: bool) -> Keys | None:
    """The keys of the todos that may match, if finding those is quicker than going through the list in order."""
    if elsewhere:
        return select(*KEY).where(*words, ASSIGNED_ELSEWHERE) if (words := search.hits(given)) else None
    if "ids" in given:
        return GIVEN
    if indexed := next((name for name in ("parent", "slipped_from", "repeating") if name in given), None):
        return select(*KEY).where(on_list(todos), _CONDITIONS[indexed])
    return search.candidates(given) if search.hits(given) else None


def _text_values(wanted: Filter) -> dict[str, str]:
    tags = {
        "all_tags": [*filter(None, [wanted.tag]), *wanted.all_tags],
        "any_tags": wanted.any_tags,
        "without_tags": wanted.without_tags,
    }
    words = {f"without_words{n}": word for n, word in enumerate(search.search_words(wanted.without_words))}
    return words | {f"{kind}{n}": f" {tag} " for kind, some in tags.items() for n, tag in enumerate(some)}


def _text_conditions(given: Sequence[str]) -> list[ColumnElement[bool]]:
    def hits(kind: str, column: ColumnElement[str] = todos.c.tags) -> list[ColumnElement[bool]]:
        return [containing(column, name) for name in given if name.startswith(kind)]

    where = [*hits("all_tags"), *(~hit for hit in hits("without_tags"))]
    if some := hits("any_tags"):
        where.append(or_(*some))
    if some or hits("all_tags"):
        where.append(and_(TAGGED))
    if words := hits("without_words", todos.c.folded):
        where.append(~and_(*words))
    return where


def _due_values(call: Call, wanted: Filter) -> dict[str, Any]:
    """Exact bounds in the caller's zone, and looser ones on the sort key that let the index narrow the scan."""
    values: dict[str, date | int] = {"undated": True} if wanted.dated is False else {}
    highest = [UNDATED - 1] if wanted.dated or wanted.due_from else []
    if wanted.due_from:
        start = instant(wanted.due_from, call.zone)
        values |= {"from_at": start, "from_day": start.date(), "lowest": order.lowest(start)}
    if wanted.due_to:
        end = instant(wanted.due_to, call.zone, time.max)
        values |= {"to_at": end, "to_day": end.date()}
        highest.append(order.highest(end))
    if wanted.overdue is not None:
        values |= {"late_at" if wanted.overdue else "early_at": call.now, "today": call.now.date()}
        highest += [order.highest(call.now)] if wanted.overdue else []
    if highest:
        values["highest"] = min(highest)
    return values
