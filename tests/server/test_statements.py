"""A `Statement` converts values itself, so it must agree with SQLAlchemy on every type that the tables use."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import Column, MetaData, Table, bindparam, insert, select

from tests.conftest import parsed
from todo_mcp.store.engines import connect
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import metadata

SAMPLES = {
    "BigInteger": 2**40,
    "Boolean": True,
    "Date": date(1900, 2, 28),
    "Instant": datetime(2999, 6, 1, 1, 30, 5, 250, tzinfo=ZoneInfo("Asia/Kathmandu")),
    "Integer": 7,
    "SmallInteger": 2,
    "Text": "100% of :name, 'quoted'",
    "Time": time(9, 30),
}
TYPES = {type(column.type).__name__: column.type for table in metadata.tables.values() for column in table.c}


@pytest.fixture
def db(database_url):
    engine = connect(parsed(database_url))
    with engine.connect() as connection:
        yield connection
    engine.dispose()


@pytest.mark.parametrize("name", sorted(TYPES))
def test_what_either_writes_the_other_finds_and_reads(db, name):
    table = Table("sample", MetaData(), Column("value", TYPES[name]), prefixes=["TEMPORARY"])
    table.create(db)
    sample = {"value": SAMPLES[name]}
    write = insert(table).values(value=bindparam("value"))
    Statement(write).run(db, [sample, {"value": None}])
    db.execute(write, [sample, {"value": None}])

    find = select(table).where((table.c.value == bindparam("value")) | table.c.value.is_(None))
    ours, theirs = Statement(find).rows(db, sample), [list(row) for row in db.execute(find, sample)]
    assert ours == theirs == [[SAMPLES[name]], [None]] * 2
    assert type(ours[0][0]) is type(theirs[0][0])
