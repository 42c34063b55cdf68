"""Reading todos."""

from collections import defaultdict
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, or_, select

from todo_mcp.arguments import ById, Filter, ListTodos, Nothing
from todo_mcp.caller import Call
from todo_mcp.clock import instant
from todo_mcp.models import Assignments, Page, Tags, Todo, ToolError
from todo_mcp.store import history, search
from todo_mcp.store.rows import COLUMNS, DUE_ORDER, RANKS, UNDATED, load, possible, to_todo
from todo_mcp.store.statements import Statement, among, containing
from todo_mcp.store.tables import belongs_to_todo, completions, lists, on_list, todos

_ZONE_SPREAD = 3 * 24 * 3600  # more than an all-day todo's sort key can differ between two zones
_ORDERS: dict[str, tuple[ColumnElement[Any], ...]] = {
    "due": DUE_ORDER,
    "completed": (todos.c.completed_at.desc(), todos.c.id.desc()),
}
_IS_A_TASK = todos.c.announces_to.is_(None)
_PENDING = select(lists.c.pending).where(on_list(lists)).scalar_subquery()

# A search, or a look at the history, is quicker than going in order through an index, which this keeps out of the plan.
_STATUS_UNINDEXED = todos.c.status.concat("") == bindparam("status")

# Each condition applies when the value that it is named after is given.
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    "status": todos.c.status == bindparam("status"),
    "ids": among(todos.c.id, "ids"),
    "rank": todos.c.rank == bindparam("rank"),
    "assignee": todos.c.assignee == bindparam("assignee"),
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


def not_found() -> ToolError:
    return ToolError("not_found", "There is no such todo on this list.")


def get(call: Call, arguments: ById) -> Todo:
    if not (todo := load(call, [arguments.id]).get(arguments.id)):
        raise not_found()
    return todo


def page(call: Call, arguments: ListTodos) -> Page:
    values = _values(call, arguments)
    all_pending = values == {"status": "pending"} and arguments.sort == "due"
    _, paged, count = _statements(tuple(values), arguments.sort, all_pending)
    window = {"limit": arguments.limit, "offset": arguments.offset}
    rows = paged.rows(call.db, call.scope | values | window)
    total = arguments.offset + len(rows)
    if rows and all_pending:
        total = rows[0][-1]
    elif len(rows) == arguments.limit or (arguments.offset and not rows):
        total = count.scalar(call.db, call.scope | values)
    similar = search.similar(call, arguments.search) if arguments.search and not total else []
    return Page(todos=_todos(call, rows, arguments), total=total, similar=similar)


def everything(call: Call, arguments: Filter) -> Page:
    values = _values(call, arguments)
    whole, _, _ = _statements(tuple(values), arguments.sort)
    found = _todos(call, whole.rows(call.db, call.scope | values), arguments)
    return Page(todos=found, total=len(found))


def tags(call: Call, _: Nothing) -> Tags:
    in_use = select(todos.c.tags).distinct().where(on_list(todos), todos.c.status == "pending", todos.c.tags != "")
    return Tags(tags=sorted({tag for row in call.db.scalars(in_use, call.scope) for tag in row.split()}))


def assigned(call: Call, _: Nothing) -> Assignments:
    mine = (todos.c.team == call.team, todos.c.assignee == call.user, todos.c.owner != call.user)
    statement = select(*COLUMNS, todos.c.owner).where(*mine, todos.c.status == "pending").order_by(*_ORDERS["due"])
    by_channel = defaultdict(list)
    for row in call.db.execute(statement):
        by_channel[row.owner].append(to_todo(row, call))
    return Assignments(by_channel=by_channel)


def _todos(call: Call, rows: list[list[Any]], wanted: Filter) -> list[Todo]:
    found = [to_todo(row, call) for row in rows]
    if not (wanted.with_history or wanted.completed_from or wanted.completed_to):
        return found
    return history.filled(call, found, history.bounds(call, wanted.completed_from, wanted.completed_to))


def _values(call: Call, wanted: Filter) -> dict[str, Any]:
    values = search.values(call, wanted.search) if wanted.search else {}
    if wanted.status != "all":
        values["status"] = wanted.status
    if wanted.ids is not None:
        values["ids"] = str(possible(wanted.ids))
    if wanted.priority:
        values["rank"] = RANKS.index(wanted.priority)
    if wanted.tag:
        values["tag"] = f" {wanted.tag} "
    if wanted.assigned:
        values["assignee"] = call.user
    if wanted.completed_from or wanted.completed_to:
        values |= history.bounds(call, wanted.completed_from, wanted.completed_to)
    return values | _due_values(call, wanted)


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


@lru_cache(maxsize=256)
def _statements(given: tuple[str, ...], sort: str, all_pending: bool = False) -> tuple[Statement, Statement, Statement]:
    """All rows, one page and the count. Building a statement costs more than running it, so each is built once."""
    words, period, order = search.conditions(given), history.within(given), _ORDERS[sort]
    conditions = _CONDITIONS | {"status": _STATUS_UNINDEXED} if words or period else _CONDITIONS
    where = [on_list(todos), *words, *(conditions[name] for name in given if name in conditions)]
    if period:
        where += [todos.c.id.in_(select(completions.c.todo_id).where(on_list(completions), *period)), _IS_A_TASK]
    if period and sort == "completed":
        latest = select(func.max(completions.c.at)).where(belongs_to_todo(completions), *period).scalar_subquery()
        order = (latest.desc(), todos.c.id.desc())
    elif sort == "completed":
        where.append(todos.c.completed_at.is_not(None))
    whole = select(*COLUMNS).where(*where).order_by(*order)
    paged = whole.limit(bindparam("limit")).offset(bindparam("offset"))
    if all_pending:
        paged = paged.add_columns(_PENDING)  # the usual listing's total, without a second trip
    return Statement(whole), Statement(paged), Statement(select(func.count()).select_from(todos).where(*where))
