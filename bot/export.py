"""Todos as a file, with every field."""

import csv
import io
from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

import orjson
from sqlalchemy import URL

from bot.todos import Todos
from todo_mcp.arguments import Filter
from todo_mcp.caller import Caller
from todo_mcp.models import Todo
from todo_mcp.transport.embedded import open_session

FIELDS = [name for name in Todo.model_fields if name != "steps"]  # which follows from each row's `parent`
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


async def whole_list(url: URL, caller: Caller) -> list[Todo]:
    async with open_session(url) as session:
        todos = Todos(session, caller.team, caller.user, datetime.now(ZoneInfo(caller.timezone)))
        return await todos.select(Filter(status="all", with_history=True))


def exported(todos: Sequence[Todo], format: Literal["csv", "json"]) -> bytes:
    rows = [_fields(todo) for todo in sorted(todos, key=lambda todo: todo.id)]
    if format == "json":
        return orjson.dumps(rows, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    text = io.StringIO()
    # Every cell is quoted, so that a spreadsheet that splits on semicolons finds no formula inside one.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(FIELDS)
    writer.writerows([_cell(value) for value in row.values()] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def _fields(todo: Todo) -> dict[str, object]:
    """The tools leave out what is empty, but every row of a file has the same fields."""
    dumped: dict[str, object] = {"completions": []} | todo.model_dump(mode="json")
    return {name: dumped.get(name) for name in FIELDS}


def _cell(value: object) -> object:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return " ".join(value)
    if isinstance(value, dict | list):
        return orjson.dumps(value).decode()
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
