"""Todos as a file. CSV and JSON have every field."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Literal

import orjson

from todo_mcp.models import Todo

FIELDS = [name for name in Todo.model_fields if name != "steps"]  # which follows from each row's `parent`
# Text that has an apostrophe already gets another, so that reading it back can always take one off.
_FORMULA = re.compile(r"['\s]*[-=+@＝＋－＠]")


def exported(todos: Sequence[Todo], format: Literal["csv", "json", "ics"]) -> bytes:
    todos = sorted(todos, key=lambda todo: todo.id)
    if format == "ics":
        from bot.files.ical_export import written  # icalendar is slow to load

        return written(todos)
    rows = [_fields(todo) for todo in todos]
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
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running it."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
