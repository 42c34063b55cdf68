"""What channels have assigned to someone, set among the todos of their own list."""

from collections.abc import Iterable
from functools import lru_cache
from heapq import merge
from typing import Any

from sqlalchemy import ColumnElement, bindparam, exists

from todo_mcp.arguments import CountCompletions, Filter
from todo_mcp.caller import Call
from todo_mcp.models import ToolError
from todo_mcp.store import filters
from todo_mcp.store.order import RANKS, due_order
from todo_mcp.store.rows import ASSIGNED_ELSEWHERE, COLUMNS
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import todos

Row = list[Any]
Placed = tuple[Row, str | None]  # with its channel

_ID, _RANK, _DUE_AT, _ASSIGNEE = map([each.key for each in COLUMNS].index, ("id", "rank", "due_at", "assignee"))
_SORTED_BY = len(COLUMNS)


def scope(call: Call, wanted: Filter | CountCompletions) -> dict[str, str]:
    """The values for `ASSIGNED_ELSEWHERE`."""
    if call.owner != call.user:
        raise ToolError("validation_error", "my_work is for the caller's own list, not a channel's.")
    return call.scope | {"except_channels": f" {' '.join(wanted.except_channels)} "}


def may_have_any(given: Iterable[str]) -> ColumnElement[bool]:
    """A column for the person's own page, which spares most people a second statement."""
    status = [todos.c.status == bindparam("status")] if "status" in given else []
    return exists().select_from(todos).where(ASSIGNED_ELSEWHERE, *status).correlate(None)


def assigned(call: Call, wanted: Filter, values: dict[str, Any]) -> list[Placed]:
    rows = _assigned(tuple(values), wanted.sort).rows(call.db, scope(call, wanted) | values)
    for row in rows:
        if row[_DUE_AT] and wanted.sort not in filters.BY_A_TIME:  # its stored day is that of the writer's zone
            row[_SORTED_BY] = due_order(row[_DUE_AT], RANKS[row[_RANK]], call.zone)
    return [(row, row[-1]) for row in rows]


def merged(own: Iterable[Row], others: Iterable[Placed], sort: str) -> list[Placed]:
    def place(placed: Placed) -> tuple[Any, ...]:
        row, channel = placed
        if sort in filters.BY_A_TIME:
            sign = 1 if sort == "oldest" else -1
            return sign * row[_SORTED_BY].timestamp(), sign * row[_ID], channel or ""
        # Whatever has an assignee here has the same one.
        first = row[_RANK] if sort == "priority" else sort == "assignee" and not row[_ASSIGNEE]
        return first, row[_SORTED_BY], row[_RANK], row[_ID], channel or ""

    return list(merge([(row, None) for row in own], sorted(others, key=place), key=place))


@lru_cache(maxsize=256)
def _assigned(given: tuple[str, ...], sort: str) -> Statement:
    return Statement(filters.matching(given, sort, elsewhere=True).order_by(None).add_columns(todos.c.owner))
