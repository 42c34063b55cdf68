"""The search index of long lists, which triggers keep: FTS5 on SQLite, and GIN on Postgres. It only narrows a scan."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from sqlalchemy import BigInteger, ColumnElement, Connection, Text, bindparam, cast, func, literal, select, union_all
from sqlalchemy.dialects.postgresql import TSQUERY

from todo_mcp.store.keys import KEY, THIS_LIST, Keys
from todo_mcp.store.tables import LARGEST_ID, LIST_SPAN, lists, on_list, todos, trigrams

_MOST_WORDS = 3  # the longest; each makes a query slower, and these leave few todos
_SIGNS = {"sqlite": ('"{}"', " AND ", " OR "), "postgresql": ("' {}'", "&", "|")}
_UNQUOTABLE = set("\"'\\")


def _of_the_list(value: ColumnElement[Any]) -> ColumnElement[Any]:
    return select(value).where(on_list(lists)).correlate(None).scalar_subquery()


INDEXED_TO = _of_the_list(lists.c.indexed_to)
_FIRST_ROW = _of_the_list(lists.c.serial * literal(LIST_SPAN, BigInteger))
_SERIALS = func.replace(bindparam("postgresql_trigrams", type_=Text), " ", cast(lists.c.serial, Text) + " ")
_MATCHES = {
    "sqlite_trigrams": trigrams.c.trigrams.bool_op("MATCH")(bindparam("sqlite_trigrams"))
    & trigrams.c.rowid.between(_FIRST_ROW, _FIRST_ROW + LARGEST_ID),
    "postgresql_trigrams": trigrams.c.trigrams.bool_op("@@")(_of_the_list(cast(_SERIALS, TSQUERY))),
}


def holding(condition: ColumnElement[bool], given: Iterable[str]) -> Keys:
    """The list's todos that meet a condition on their text, and perhaps a few more. `given` may name a query."""
    scanned = select(*KEY).where(on_list(todos), condition).correlate(None)
    if not (matches := [_MATCHES[name] for name in given if name in _MATCHES]):
        return scanned
    indexed = select(*THIS_LIST, trigrams.c.rowid - _FIRST_ROW).where(on_list(lists), lists.c.indexed_to > 0, *matches)
    return select(union_all(scanned.where(todos.c.id > INDEXED_TO), indexed).subquery())


def with_all(db: Connection, words: Sequence[str]) -> dict[str, Any]:
    """The values of a query for todos that have each word. Empty if the index can't tell."""
    _, both, _ = _SIGNS[db.dialect.name]
    terms = [term for word in sorted(words, key=len, reverse=True) if (term := _term(db, word))]
    return _values(db, both.join(terms[:_MOST_WORDS]))


def with_some(db: Connection, words: Sequence[str], fewest: Literal[1, 2]) -> dict[str, Any]:
    """Likewise for todos that have at least so many of the words. Any todo may have one that is too short to index."""
    _, both, either = _SIGNS[db.dialect.name]
    terms = [term for word in words if (term := _term(db, word))]

    def any_one(some: Sequence[str]) -> str:
        return f"({either.join(some)})"

    def any_two(some: Sequence[str]) -> str:
        """One from each half, or both from the same."""
        halves = some[: len(some) // 2], some[len(some) // 2 :]
        across = f"({both.join(map(any_one, halves))})"
        return any_one([across, *(any_two(half) for half in halves if len(half) > 1)])

    needed = fewest - (len(words) - len(terms))
    return _values(db, any_two(terms) if needed == 2 else any_one(terms) if needed == 1 else "")


def _values(db: Connection, query: str) -> dict[str, Any]:
    return {f"{db.dialect.name}_trigrams": query} if query else {}


def _term(db: Connection, word: str) -> str:
    """Its first and last trigrams are enough."""
    quoted, both, _ = _SIGNS[db.dialect.name]
    usable = [
        quoted.format(piece)
        for piece in dict.fromkeys((word[:3], word[-3:]))
        if len(piece) == 3 and _UNQUOTABLE.isdisjoint(piece)
    ]
    return f"({both.join(usable)})" if usable else ""
