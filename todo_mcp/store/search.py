"""Finds words in titles and descriptions."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, and_, case, exists, literal_column, or_, select

from todo_mcp.caller import Call
from todo_mcp.models import Todo, ToolError
from todo_mcp.store import trigrams
from todo_mcp.store.keys import KEY, Keys, found_by
from todo_mcp.store.rows import ASSIGNED_ELSEWHERE, COLUMNS, to_todo
from todo_mcp.store.statements import Statement, containing
from todo_mcp.store.tables import todos
from todo_mcp.text import fold

MOST_WORDS = 130  # as many as a title can hold
_MOST_SIMILAR = 30
_MOST_PROBES = 16
_PROBE = 4  # letters; a word's start still matches after a slip or another ending
_SCORE, _IS_FINISHED, _OWNER = -3, -2, -1

_WHERE_TO_LOOK = Statement(select(trigrams.INDEXED_TO, exists(todos.c.id).where(ASSIGNED_ELSEWHERE)))


def search_words(search: str | None) -> list[str]:
    words = fold(search or "").split()
    if len(words) > MOST_WORDS:
        raise ToolError("validation_error", f"A search can have up to {MOST_WORDS} words.")
    return words


def values(call: Call, search: str) -> dict[str, Any]:
    words = search_words(search)
    return _named(words) | trigrams.with_all(call.db, words)


def hits(given: Iterable[str]) -> list[ColumnElement[bool]]:
    """A condition for each word, by the names that `values` gave."""
    return [containing(todos.c.folded, name) for name in given if name.startswith("word")]


def candidates(given: Sequence[str]) -> Keys:
    return trigrams.holding(and_(*hits(given)), given)


def similar(call: Call, search: str, work_scope: dict[str, str] | None = None) -> list[Todo]:
    """Todos of any status that hold the start of some of the words, those with the most first.

    With the values for `ASSIGNED_ELSEWHERE`, those that channels have assigned to the caller too.
    """
    words = sorted(search_words(search), key=len, reverse=True)
    probes = list(dict.fromkeys(word[:_PROBE] for word in words))[:_MOST_PROBES]
    if not probes:
        return []
    [(is_indexed, has_assigned)] = _WHERE_TO_LOOK.rows(call.db, work_scope or call.scope | {"except_channels": ""})
    rows = _by_the_index(call, probes) if is_indexed else _most_alike(call, call.scope, _named(probes))
    if work_scope and has_assigned:
        rows += _most_alike(call, work_scope, _named(probes), elsewhere=True)
        rows.sort(key=lambda row: (-row[_SCORE], row[_IS_FINISHED]))
    return [to_todo(row, call, None if row[_OWNER] == call.owner else row[_OWNER]) for row in rows[:_MOST_SIMILAR]]


def _by_the_index(call: Call, probes: Sequence[str]) -> list[list[Any]]:
    """A common word is in thousands of todos, which need not be read if enough have two of the words."""
    if len(probes) > 2 and (query := trigrams.with_some(call.db, probes, 2)):
        rows = _most_alike(call, call.scope, _named(probes) | query)
        if len(rows) == _MOST_SIMILAR and rows[-1][_SCORE] >= 2:
            return rows
    return _most_alike(call, call.scope, _named(probes) | trigrams.with_some(call.db, probes, 1))


def _most_alike(call: Call, scope: dict[str, str], given: dict[str, Any], elsewhere: bool = False) -> list[list[Any]]:
    return _ranking(tuple(given), elsewhere).rows(call.db, scope | given)


@lru_cache
def _ranking(given: tuple[str, ...], elsewhere: bool) -> Statement:
    has_some = or_(*hits(given))
    first, *others = (case((hit, 1), else_=0) for hit in hits(given))
    score, is_finished = sum(others, first), todos.c.status != "pending"
    order = (score.desc(), is_finished, todos.c.id.desc(), todos.c.owner)
    scope = ASSIGNED_ELSEWHERE if elsewhere else found_by(trigrams.holding(has_some, given))
    best = select(*KEY).where(scope, has_some).order_by(*order).limit(literal_column(str(_MOST_SIMILAR)))
    return Statement(select(*COLUMNS, score, is_finished, todos.c.owner).where(found_by(best)).order_by(*order))


def _named(words: Sequence[str]) -> dict[str, Any]:
    return {f"word{n}": word for n, word in enumerate(words)}
