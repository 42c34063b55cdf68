"""What channels have assigned to someone, set among the todos of their own list."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from heapq import merge
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, exists, func

from todo_mcp.arguments import CountCompletions, Filter
from todo_mcp.caller import Call
from todo_mcp.models import ToolError
from todo_mcp.store import filters
from todo_mcp.store.order import RANKS, UNDATED, due_order, reach
from todo_mcp.store.rows import ASSIGNED_ELSEWHERE, COLUMNS, LIMIT
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import todos

Row = list[Any]
Placed = tuple[Row, str | None]  # with its channel
Shares = dict[str, int]  # of a total, by channel

_ID, _RANK, _DUE_AT, _ASSIGNEE = map([each.key for each in COLUMNS].index, ("id", "rank", "due_at", "assignee"))
_SORTED_BY = len(COLUMNS)


def scope(call: Call, wanted: Filter | CountCompletions) -> dict[str, str]:
    """The values for `ASSIGNED_ELSEWHERE`."""
    if call.owner != call.user:
        raise ToolError("validation_error", "my_work is for the caller's own list, not a channel's.")
    return call.scope | {"except_channels": "".join(f" {channel} " for channel in wanted.except_channels)}


def may_have_any(given: Iterable[str]) -> ColumnElement[bool]:
    """A column for the person's own page, which spares most people a second statement."""
    status = [todos.c.status == bindparam("status")] if "status" in given else []
    return exists().select_from(todos).where(ASSIGNED_ELSEWHERE, *status).correlate(None)


def assigned(call: Call, wanted: Filter, values: dict[str, Any]) -> list[Placed]:
    return _placed(call, _all(tuple(values), wanted.sort).rows(call.db, scope(call, wanted) | values), wanted.sort)


def first_assigned(call: Call, wanted: Filter, values: dict[str, Any], count: int) -> tuple[list[Placed], Shares]:
    """At least the first so many, and how many there are in each channel."""
    given, sort, values = tuple(values), wanted.sort, scope(call, wanted) | values
    rows = _first(given, sort).rows(call.db, values | {"limit": count})
    if len(rows) < count:
        return (placed := _placed(call, rows, sort)), shares(placed)
    counts = _counts(given, sort).rows(call.db, values)
    last = rows[-1][_SORTED_BY]
    if sort not in filters.BY_A_TIME and last != UNDATED and any(timed for _, _, timed in counts):
        near = _between(given, sort).rows(call.db, values | {"from_key": last, "to_key": reach(last)})
        rows = list({(row[-1], row[_ID]): row for row in (*rows, *near)}.values())
    return _placed(call, rows, sort), {channel: total for channel, total, _ in counts}


def shares(others: Iterable[Placed]) -> Shares:
    return Counter(channel for _, channel in others if channel)


def _placed(call: Call, rows: list[Row], sort: str) -> list[Placed]:
    for row in rows:
        if row[_DUE_AT] and sort not in filters.BY_A_TIME:  # its stored day is that of the writer's zone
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


def _matching(given: tuple[str, ...], sort: str) -> Select[*tuple[Any, ...]]:
    by = "due" if sort == "assignee" else sort  # they all have the same one
    return filters.matching(given, by, elsewhere=True).add_columns(todos.c.owner)


@lru_cache(maxsize=256)
def _all(given: tuple[str, ...], sort: str) -> Statement:
    return Statement(_matching(given, sort).order_by(None))


@lru_cache(maxsize=256)
def _first(given: tuple[str, ...], sort: str) -> Statement:
    return Statement(_matching(given, sort).order_by(todos.c.owner).limit(LIMIT))


@lru_cache(maxsize=256)
def _between(given: tuple[str, ...], sort: str) -> Statement:
    """Those that the reader's zone may put before the last of `_first`."""
    near = todos.c.due_order.between(bindparam("from_key"), bindparam("to_key"))
    return Statement(_matching(given, sort).order_by(None).where(near))


@lru_cache(maxsize=256)
def _counts(given: tuple[str, ...], sort: str) -> Statement:
    counts = (todos.c.owner, func.count(), func.count(todos.c.due_at))
    return Statement(_matching(given, sort).order_by(None).with_only_columns(*counts).group_by(todos.c.owner))
