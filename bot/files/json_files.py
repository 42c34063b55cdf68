"""Recognises which tool wrote a JSON file."""

from collections.abc import Callable
from typing import Any

import orjson
from pydantic import ValidationError

from bot.files import asana, google_tasks, own_json, taskwarrior, trello
from bot.files.items import MOST_NESTING, Reading, Unreadable, check_nesting, check_rows
from bot.language.matching.sentence import LocalTime

_Reader = Callable[[list[Any], LocalTime], Reading]

# A file is a list of records, or a single one. Each tool is known by the keys of the first.
_READERS: list[tuple[set[str], _Reader]] = [
    ({"kind", "items"}, google_tasks.read),
    ({"cards", "lists"}, trello.read),
    ({"id", "title", "version", "creator"}, own_json.read),
    ({"description", "uuid"}, taskwarrior.read),
    ({"description", "entry"}, taskwarrior.read),
    ({"gid", "name"}, asana.read),
]


def read(text: str, local: LocalTime) -> Reading:
    records = _records(text)
    if not records:
        return Reading("JSON")
    check_rows(len(records))
    keys = records[0].keys() if isinstance(records[0], dict) else set()
    for needed, reader in _READERS:
        if needed <= keys:
            try:
                return reader(records, local)
            except ValidationError as error:
                problem = error.errors()[0]
                where = ".".join(map(str, problem["loc"]))[:80] or "a task"
                raise Unreadable(
                    f"The JSON has something unexpected at {where!r} ({problem['msg']}). Export it again."
                ) from None
    raise Unreadable(
        "The JSON isn't an export of Google Tasks, Trello, Taskwarrior, Asana or this bot. Save the tasks as CSV."
    )


def _records(text: str) -> list[Any]:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg:
            check_nesting(MOST_NESTING + 1)
        value = _one_to_a_line(text, error)
    if isinstance(value, dict) and isinstance(value.get("data"), list):  # Asana's wrapper
        value = value["data"]
    return value if isinstance(value, list) else [value]


def _one_to_a_line(text: str, whole: orjson.JSONDecodeError) -> list[Any]:
    """As older Taskwarrior writes them."""
    try:
        return [orjson.loads(line.strip().removesuffix(",")) for line in text.split("\n") if line.strip()]
    except orjson.JSONDecodeError:
        raise Unreadable(f"The JSON is broken or cut short at line {whole.lineno}. Export it again.") from None
