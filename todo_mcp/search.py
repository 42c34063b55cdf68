"""Finds words in titles and descriptions. Both engines scan one list; SQLite narrows a long one by trigrams first."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, bindparam, select

from todo_mcp.caller import Call
from todo_mcp.models import ToolError
from todo_mcp.statements import Statement, containing
from todo_mcp.tables import LARGEST_ID, LIST_SPAN, LONG_LIST, lists, on_list, todos, trigrams
from todo_mcp.text import fold

MOST_WORDS = 130  # as many as a title can hold
_MOST_TRIGRAMS = 24

_SERIAL_IF_LONG = Statement(select(lists.c.serial).where(on_list(lists), lists.c.last_id >= LONG_LIST))
_INDEXED = select(trigrams.c.rowid - bindparam("first_row")).where(
    trigrams.c.trigrams.op("MATCH")(bindparam("trigrams")),
    trigrams.c.rowid.between(bindparam("first_row"), bindparam("first_row") + LARGEST_ID),
)


def search_words(search: str | None) -> list[str]:
    words = fold(search or "").split()
    if len(words) > MOST_WORDS:
        raise ToolError("validation_error", f"A search can have up to {MOST_WORDS} words.")
    return words


def values(call: Call, search: str) -> dict[str, Any]:
    words = search_words(search)
    named: dict[str, Any] = {f"word{n}": word for n, word in enumerate(words)}
    query = _trigram_query(words) if call.db.dialect.name == "sqlite" else None
    if query and (serial := _SERIAL_IF_LONG.scalar(call.db, call.scope)):
        named |= {"trigrams": query, "first_row": serial * LIST_SPAN}
    return named


def conditions(given: Sequence[str]) -> list[ColumnElement[bool]]:
    """For the names that `values` gave."""
    words = [containing(todos.c.folded, name) for name in given if name.startswith("word")]
    return [*words, todos.c.id.in_(_INDEXED)] if "trigrams" in given else words


def _trigram_query(words: list[str]) -> str:
    """The index only narrows the scan, so a few of each word's trigrams are enough."""
    pieces = [word[at : at + 3] for word in words for at in range(0, len(word) - 2, 2)]
    return " ".join(f'"{piece}"' for piece in pieces[:_MOST_TRIGRAMS] if '"' not in piece)
