"""Finds words in titles and descriptions. Both engines scan one list; SQLite narrows a long one by trigrams first."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, bindparam, case, or_, select

from todo_mcp.caller import Call
from todo_mcp.models import Todo, ToolError
from todo_mcp.store.rows import ASSIGNED_ELSEWHERE, COLUMNS, to_todo
from todo_mcp.store.statements import Statement, containing
from todo_mcp.store.tables import LARGEST_ID, LIST_SPAN, LONG_LIST, lists, on_list, todos, trigrams
from todo_mcp.text import fold

MOST_WORDS = 130  # as many as a title can hold
_MOST_TRIGRAMS = 24
_MOST_SIMILAR = 30
_MOST_PROBES = 16
_PROBE = 4  # letters; a word's start still matches after a slip or another ending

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
    return _named(words) | _narrowing(call, " ".join(_trigrams(words)))


def similar(call: Call, search: str, work_scope: dict[str, str] | None = None) -> list[Todo]:
    """Todos of any status that hold the start of some of the words, those with the most first.

    With the values for `ASSIGNED_ELSEWHERE`, those that channels have assigned to the caller too.
    """
    words = sorted(search_words(search), key=len, reverse=True)
    probes = list(dict.fromkeys(word[:_PROBE] for word in words))[:_MOST_PROBES]
    if not probes:
        return []
    narrowing = _narrowing(call, " OR ".join(_trigrams(probes)))
    rows = _most_alike(len(probes), bool(narrowing)).rows(call.db, call.scope | _named(probes) | narrowing)
    if work_scope:
        rows += _most_alike(len(probes), False, elsewhere=True).rows(call.db, work_scope | _named(probes))
        rows.sort(key=lambda row: (-row[-3], row[-2]))
    return [to_todo(row, call, None if row[-1] == call.owner else row[-1]) for row in rows[:_MOST_SIMILAR]]


@lru_cache
def _most_alike(probes: int, narrowed: bool, *, elsewhere: bool = False) -> Statement:
    hits = [containing(todos.c.folded, f"word{n}") for n in range(probes)]
    first, *others = (case((hit, 1), else_=0) for hit in hits)
    score, is_finished = sum(others, first).label("score"), (todos.c.status != "pending").label("is_finished")
    scope = ASSIGNED_ELSEWHERE if elsewhere else on_list(todos)
    where = [scope, or_(*hits), *([todos.c.id.in_(_INDEXED)] if narrowed else [])]
    found = select(*COLUMNS, score, is_finished, todos.c.owner).where(*where)
    return Statement(found.order_by(score.desc(), is_finished, todos.c.id.desc()).limit(_MOST_SIMILAR))


def _named(words: Sequence[str]) -> dict[str, Any]:
    return {f"word{n}": word for n, word in enumerate(words)}


def _narrowing(call: Call, query: str) -> dict[str, Any]:
    """The values that bring in the trigram index, if this list has one."""
    serial = query and call.db.dialect.name == "sqlite" and _SERIAL_IF_LONG.scalar(call.db, call.scope)
    return {"trigrams": query, "first_row": serial * LIST_SPAN} if serial else {}


def conditions(given: Sequence[str], *, narrowed: bool) -> list[ColumnElement[bool]]:
    """For the names that `values` gave."""
    words = [containing(todos.c.folded, name) for name in given if name.startswith("word")]
    return [*words, todos.c.id.in_(_INDEXED)] if narrowed and "trigrams" in given else words


def _trigrams(words: list[str]) -> list[str]:
    """The index only narrows the scan, so a few of each word's trigrams are enough."""
    pieces = [word[at : at + 3] for word in words for at in range(0, len(word) - 2, 2)]
    return [f'"{piece}"' for piece in pieces[:_MOST_TRIGRAMS] if '"' not in piece]
