"""Inserts thousands of rows by each statement, with nearly all of Python's part done before the transaction."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Table, Text, bindparam, cast, func, insert, literal_column, select, text

from todo_mcp.caller import Call
from todo_mcp.store.statements import Statement

Row = dict[str, Any]
_AT_ONCE = 10_000  # encoding more would keep the event loop from running
_ELEMENTS = {"sqlite": "json_each(:rows)", "postgresql": "jsonb_array_elements(CAST(:rows AS jsonb))"}


def packed(row: Mapping[str, Any]) -> Row:
    """Without its nulls, and with times as `Instant` stores them."""
    return {
        name: value.astimezone(UTC).isoformat(" ", "microseconds")[:-6] if isinstance(value, datetime) else value
        for name, value in row.items()
        if value is not None
    }


def add(call: Call, table: Table, rows: Sequence[Row]) -> None:
    """`rows` are `packed`, and go on the caller's list."""
    for start in range(0, len(rows), _AT_ONCE):
        some = rows[start : start + _AT_ONCE]
        statement = _insert(table, tuple(sorted(set[str]().union(*some))), call.db.dialect.name)
        statement.run(call.db, [{**call.scope, "rows": orjson.dumps(some).decode()}])


@lru_cache(maxsize=64)
def _insert(table: Table, names: Iterable[str], engine: str) -> Statement:
    def field(name: str) -> ColumnElement[Any]:
        if engine == "sqlite":
            return func.json_extract(literal_column("value"), literal_column(f"'$.{name}'"))
        return cast(literal_column(f"value ->> '{name}'"), table.c[name].type)

    scope = bindparam("list_team", type_=Text), bindparam("list_owner", type_=Text)
    rows = select(*scope, *map(field, names)).select_from(text(_ELEMENTS[engine]))
    return Statement(insert(table).from_select(["team", "owner", *names], rows).inline())
