"""Reading todos."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sqlalchemy import func, null, select

from todo_mcp.arguments import PAGE_SIZE, ById, Filter, ListTodos, Select
from todo_mcp.caller import Call
from todo_mcp.models import Outline, Page, Todo, ToolError
from todo_mcp.store import filters, history, my_work, search
from todo_mcp.store.my_work import Placed, Row
from todo_mcp.store.rows import BRIEF, IS_PLAIN, load, to_todo
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import lists, on_list, todos

_PENDING = select(lists.c.pending).where(on_list(lists)).scalar_subquery()


def not_found() -> ToolError:
    return ToolError("not_found", "There is no such todo on this list.")


def get(call: Call, arguments: ById) -> Todo:
    if not (todo := load(call, [arguments.id]).get(arguments.id)):
        raise not_found()
    return todo


def page(call: Call, arguments: ListTodos) -> Page:
    arguments = _with_implied_status(arguments)
    values, offset, limit = filters.values(call, arguments), arguments.offset, arguments.limit
    rows = _window(call, arguments, values, offset, limit)
    total = _total(call, arguments, values, rows)
    may_have_others = arguments.my_work and (not rows or rows[0][-1])
    others, shares = my_work.first_assigned(call, arguments, values, offset + limit) if may_have_others else ([], {})
    placed: list[Placed] = [(row, None) for row in rows]
    if others:
        # Each of the others that comes before this page brings one earlier row of the list into it.
        if back := min(offset, len(others)):
            rows = _window(call, arguments, values, offset - back, limit + back)
        placed = my_work.merged(rows, others, arguments.sort)[back : back + limit]
    total += sum(shares.values())
    similar = _similar(call, arguments, arguments.search) if arguments.search and not total else []
    channels = {todo.channel: 0 for todo in similar if todo.channel} | shares
    return Page(todos=_todos(call, placed, arguments), total=total, similar=similar, channels=channels)


def everything(call: Call, arguments: Select) -> Page:
    arguments = _with_implied_status(arguments)
    values = filters.values(call, arguments)
    if arguments.most is not None:
        total = _count(tuple(values), arguments.sort).scalar(call.db, call.scope | values)
        if total > arguments.most:
            return Page(todos=[], total=total)
    rows = _whole(tuple(values), arguments.sort).rows(call.db, call.scope | values)
    others = my_work.assigned(call, arguments, values) if arguments.my_work else []
    found = _todos(call, my_work.merged(rows, others, arguments.sort), arguments)
    return Page(todos=found, total=len(found), channels=my_work.shares(others))


def outline(call: Call, arguments: Select) -> Outline:
    """For a question about thousands, which names only the first few."""
    arguments = _with_implied_status(arguments)
    values = filters.values(call, arguments)
    total = _count(tuple(values), arguments.sort).scalar(call.db, call.scope | values)
    if arguments.most is not None and total > arguments.most:
        return Outline(todos=[], plain=[], total=total)
    rows = _in_brief(tuple(values), arguments.sort).rows(call.db, call.scope | values)
    plain = [brief for is_plain, *brief in rows[PAGE_SIZE:] if is_plain]
    others = [id for place, (is_plain, id, *_) in enumerate(rows) if place < PAGE_SIZE or not is_plain]
    whole = load(call, others)
    found = [whole[id] for id in others if id in whole]
    return Outline(todos=found, plain=plain, total=len(found) + len(plain))


def _with_implied_status[Wanted: Filter](wanted: Wanted) -> Wanted:
    """What was done in a period is mostly not pending any more."""
    if (wanted.completed_from or wanted.completed_to) and "status" not in wanted.model_fields_set:
        return wanted.model_copy(update={"status": "all"})
    return wanted


def _window(call: Call, wanted: Filter, values: dict[str, Any], offset: int, limit: int) -> list[Row]:
    scope = my_work.scope(call, wanted) if wanted.my_work else call.scope
    paged = _paged(tuple(values), wanted.sort, values == {"status": "pending"}, wanted.my_work)
    return paged.rows(call.db, scope | values | {"limit": limit, "offset": offset})


def _total(call: Call, wanted: ListTodos, values: dict[str, Any], rows: list[Row]) -> int:
    if rows and rows[0][-2] is not None:
        return int(rows[0][-2])
    if len(rows) == wanted.limit or (wanted.offset and not rows):
        return int(_count(tuple(values), wanted.sort).scalar(call.db, call.scope | values))
    return wanted.offset + len(rows)


def _similar(call: Call, wanted: Filter, words: str) -> list[Todo]:
    return search.similar(call, words, my_work.scope(call, wanted) if wanted.my_work else None)


def _todos(call: Call, placed: Sequence[Placed], wanted: Filter) -> list[Todo]:
    found = [to_todo(row, call, channel) for row, channel in placed]
    if not (wanted.with_history or wanted.completed_from or wanted.completed_to):
        return found
    period = history.bounds(call, wanted.completed_from, wanted.completed_to)
    filled = {}
    for channel in {todo.channel for todo in found}:
        of_one_list = [todo for todo in found if todo.channel == channel]
        filled[channel] = iter(history.filled(replace(call, owner=channel or call.owner), of_one_list, period))
    return [next(filled[todo.channel]) for todo in found]


# Building a statement costs more than running it, so each is built once.
@lru_cache(maxsize=256)
def _whole(given: tuple[str, ...], sort: str) -> Statement:
    return Statement(filters.matching(given, sort))


@lru_cache(maxsize=256)
def _in_brief(given: tuple[str, ...], sort: str) -> Statement:
    return Statement(filters.matching(given, sort).with_only_columns(IS_PLAIN.label("is_plain"), *BRIEF))


@lru_cache(maxsize=256)
def _paged(given: tuple[str, ...], sort: str, all_pending: bool, with_others: bool) -> Statement:
    """Two last columns spare the usual listing more trips: its total, and whether channels may have more."""
    total = _PENDING if all_pending and sort != "completed" else null()
    others = my_work.may_have_any(given) if with_others else null()
    return Statement(filters.window(given, sort).add_columns(total.label("total"), others.label("others")))


@lru_cache(maxsize=256)
def _count(given: tuple[str, ...], sort: str) -> Statement:
    """Asking for the order of an index settles Postgres on that index, where it has no statistics to choose by."""
    found = filters.matching(given, sort).with_only_columns(todos.c.id)
    in_order = found if sort == "completed" else found.order_by(None).order_by(todos.c.due_order)
    return Statement(select(func.count()).select_from(in_order.subquery()))
