"""Reaches rows by their whole keys.

Given an owner and some ids, Postgres may take the list for a short one, and read all of it for each id. So these
conditions name the owner only inside a subquery, and the rows can be found in no other way than one key at a time.
"""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    FromClause,
    FunctionElement,
    Integer,
    Select,
    Subquery,
    Text,
    and_,
    bindparam,
    cast,
    false,
    func,
    literal_column,
    select,
    true,
    tuple_,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from todo_mcp.store.tables import LARGEST_ID, todos

Keys = Select[*tuple[Any, ...]]  # of an owner, a team and an id
KEY = (todos.c.owner, todos.c.team, todos.c.id)
THIS_LIST = (bindparam("list_owner", type_=Text), bindparam("list_team", type_=Text))


class _Elements(FunctionElement[Any]):
    inherit_cache = True
    name = "elements"


@compiles(_Elements)
def _elements(element: _Elements, compiler: SQLCompiler, **options: Any) -> str:
    name = "json_each" if compiler.dialect.name == "sqlite" else "json_array_elements_text"
    array = compiler.process(element.clauses, **options)
    return f"{name}({array})" if compiler.dialect.name == "sqlite" else f"{name}({array}::json)"


# The parameter is one JSON array, so that the same SQL serves any number of ids.
GIVEN: Keys = select(*THIS_LIST, cast(_Elements(bindparam("ids", type_=Text)).table_valued("value").c.value, Integer))


def taken_for_one(keys: Subquery) -> ColumnElement[bool]:
    """Always true. Postgres can't see through it, so it expects a single key, and starts from the keys."""
    return keys.c[1].concat(literal_column("''")) == THIS_LIST[1]


def apart(keys: Keys) -> Subquery:
    """A limit that is never reached keeps a planner from merging the subquery into its statement."""
    return select(keys.correlate(None).subquery()).limit(literal_column(str(LARGEST_ID))).subquery()


def found_by(keys: Keys, *columns: ColumnElement[Any]) -> ColumnElement[bool]:
    """Of todos, unless other columns are named."""
    found = apart(keys)
    return tuple_(*columns or KEY).in_(select(found).where(taken_for_one(found)))


def tested(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """For rows that are found by their keys. Said plainly, a condition might bring another index into the plan."""
    return func.coalesce(and_(true(), *conditions), false())


def given_in(column: ColumnElement[int], rows: FromClause = todos) -> ColumnElement[bool]:
    """The list's rows that have one of the `ids` in that column."""
    return found_by(GIVEN, rows.c.owner, rows.c.team, column)


NAMED = found_by(GIVEN)
