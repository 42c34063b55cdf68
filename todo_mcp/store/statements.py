"""Statements on the path of every message. SQLAlchemy writes each once for each engine; the driver then runs it.

`Connection.execute` would add a tenth to a message's time. `test_statements.py` pins that the two agree.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    Connection,
    Dialect,
    FunctionElement,
    Table,
    Text,
    bindparam,
    literal,
    literal_column,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine.interfaces import DBAPICursor
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

Values = Mapping[str, Any]
InsertInto = Callable[[Table], sqlite.Insert | postgresql.Insert]
_Convert = Callable[[Any], Any]


@dataclass(frozen=True)
class _Compiled:
    sql: str
    constants: dict[str, Any]
    to_driver: dict[str, _Convert]
    from_driver: dict[int, _Convert]

    def bound(self, values: Values) -> dict[str, Any]:
        bound = {**self.constants, **values}
        for name, convert in self.to_driver.items():
            if bound[name] is not None:
                bound[name] = convert(bound[name])
        return bound


class Statement:
    def __init__(self, source: ClauseElement | Callable[[InsertInto], ClauseElement]) -> None:
        """INSERT … ON CONFLICT has no spelling common to both engines, so it comes as a function of their `insert`."""
        self._source = source
        self._compiled: dict[str, _Compiled] = {}

    def rows(self, db: Connection, values: Values) -> list[list[Any]]:
        compiled, cursor = self._for(db.dialect), self._cursor(db)
        cursor.execute(compiled.sql, compiled.bound(values))
        rows = [list(row) for row in cursor.fetchall()]
        for place, convert in compiled.from_driver.items():
            for row in rows:
                if row[place] is not None:
                    row[place] = convert(row[place])
        return rows

    def scalar(self, db: Connection, values: Values) -> Any:
        rows = self.rows(db, values)
        return rows[0][0] if rows else None

    def run(self, db: Connection, each: Sequence[Values]) -> None:
        compiled, cursor = self._for(db.dialect), self._cursor(db)
        if len(each) == 1:
            cursor.execute(compiled.sql, compiled.bound(each[0]))
        elif each:
            cursor.executemany(compiled.sql, [compiled.bound(values) for values in each])

    def _cursor(self, db: Connection) -> DBAPICursor:
        """One for each connection, as psycopg's remembers how to convert the statement's values."""
        cursor: DBAPICursor | None = db.info.get(self)
        if cursor is None:
            cursor = db.info[self] = db.connection.cursor()
        return cursor

    def _for(self, dialect: Dialect) -> _Compiled:
        if dialect.name not in self._compiled:
            insert = sqlite.insert if dialect.name == "sqlite" else postgresql.insert
            statement = self._source if isinstance(self._source, ClauseElement) else self._source(insert)
            self._compiled[dialect.name] = _compile(statement, dialect)
        return self._compiled[dialect.name]


def _compile(statement: ClauseElement, dialect: Dialect) -> _Compiled:
    compiled = statement.compile(dialect=dialect)
    assert isinstance(compiled, SQLCompiler)
    binds = {name: bind for bind, name in compiled.bind_names.items()}
    into = {name: bind.type.dialect_impl(dialect).bind_processor(dialect) for name, bind in binds.items()}
    columns = getattr(statement, "selected_columns", ())
    out_of = [column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns]
    return _Compiled(
        sql=compiled.string,
        constants={name: bind.value for name, bind in binds.items() if not bind.required},
        to_driver={name: convert for name, convert in into.items() if convert},
        from_driver={place: convert for place, convert in enumerate(out_of) if convert},
    )


class _Integers(FunctionElement[int]):
    inherit_cache = True


@compiles(_Integers)
def _integers(element: _Integers, compiler: SQLCompiler, **options: Any) -> str:
    array = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"(SELECT value FROM json_each({array}))"
    return f"(SELECT value::integer FROM json_array_elements_text({array}::json))"


def among(column: ColumnElement[int], parameter: str) -> ColumnElement[bool]:
    """The parameter is one JSON array, so that the same SQL serves any number of values."""
    return column.bool_op("IN")(_Integers(bindparam(parameter, type_=Text)))


class _Position(FunctionElement[int]):
    inherit_cache = True


@compiles(_Position)
def _position(element: _Position, compiler: SQLCompiler, **options: Any) -> str:
    name = "instr" if compiler.dialect.name == "sqlite" else "strpos"
    return f"{name}({compiler.process(element.clauses, **options)})"


def containing(column: ColumnElement[str], parameter: str) -> ColumnElement[bool]:
    """Quicker than LIKE, and nothing in the text needs escaping."""
    return _Position(column, bindparam(parameter, type_=Text)) > literal_column("0")


def absent_from(parameter: str, column: ColumnElement[str]) -> ColumnElement[bool]:
    """The parameter holds names, each between spaces."""
    return _Position(bindparam(parameter, type_=Text), literal(" ") + column + " ") == literal_column("0")


class _Joined(FunctionElement[str]):
    inherit_cache = True


@compiles(_Joined)
def _joined(element: _Joined, compiler: SQLCompiler, **options: Any) -> str:
    name = "group_concat" if compiler.dialect.name == "sqlite" else "string_agg"
    return f"{name}(CAST({compiler.process(element.clauses, **options)} AS TEXT), ',')"


def comma_separated(column: ColumnElement[Any]) -> ColumnElement[str]:
    """SQLAlchemy's `aggregate_strings` is finished only when it runs, so a `Statement` can't hold it."""
    return _Joined(column)
