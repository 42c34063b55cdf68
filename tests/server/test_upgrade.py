"""Opens what release 060b996 stored: `released_rows.json` has the rows that its tools wrote to SQLite."""

import json
import sqlite3
from functools import partial
from pathlib import Path

import pytest
from sqlalchemy import inspect, text

from bot.todos import Todos
from tests.conftest import parsed
from tests.server.conftest import deliver, march, subjects, titles
from todo_mcp.arguments import Filter
from todo_mcp.store.engines import connect
from todo_mcp.store.migrate import migrate
from todo_mcp.tools import tokens
from todo_mcp.transport.embedded import open_session

ROWS = json.loads(Path(__file__).with_name("released_rows.json").read_text())
TOKEN = "todo_0-ky7gKNitU4bfRso2J_XVEjDsgScFHRjZqXUKOE_9M"  # opens nothing but these rows


def store(db, table, row):
    """Values go as text and without generated ids, so that each engine reads them as its own types."""
    generated = "id" if table in ("delegations", "tokens") else "serial"
    row = {name: str(value) for name, value in row.items() if name != generated}
    names, values = ", ".join(f'"{name}"' for name in row), ", ".join(f":{name}" for name in row)
    db.execute(text(f"INSERT INTO {table} ({names}) VALUES ({values})"), row)


@pytest.fixture
def db(database_url):
    engine = connect(parsed(database_url))
    with engine.connect() as connection:
        yield connection
    engine.dispose()


@pytest.fixture
def database_url(database_url):
    migrate(url := parsed(database_url), "0001")
    engine = connect(url)
    with engine.connect() as db:
        for table, rows in ROWS.items():
            for row in rows:
                store(db, table, row)
    engine.dispose()
    return database_url


@pytest.fixture
def in_process():
    return True


async def test_everything_is_there(call, db):
    todos = {todo["id"]: todo for todo in (await call("todos.select", status="all"))["todos"]}
    stored = {row["id"]: (row["title"], row["version"], row["status"]) for row in ROWS["todos"] if row["owner"] == "U1"}
    assert {id: (todo["title"], todo["version"], todo.get("status", "pending")) for id, todo in todos.items()} == stored
    assert (todos[1]["reminders"], todos[1]["tags"]) == ([march(11, 8, 30).isoformat()], ["work"])
    assert todos[4]["snoozed_until"] == march(10, 16).isoformat()
    assert [id for id, todo in todos.items() if todo.get("repeat", {}).get("keeps_timezone")] == [3]
    assert await titles(call, search="resume") == ["Résumé for Noor"]
    assert [each["title"] for each in (await call("delegations.list"))["delegations"]] == ["sign the lease"]
    assert tokens.owner_of(TOKEN, db).user == "U1"
    assert "remind_at" not in {column["name"] for column in inspect(db).get_columns("todos")}
    assert (await call("todos.create", title="new"))["id"] == 8


async def test_what_was_completed_starts_the_history(call):
    at = march(10, 10).isoformat()
    assert sorted((await call("todos.history"))["completions"], key=lambda each: each["id"]) == [
        {"id": 2, "title": "water the ferns", "at": at, "by": "U1"},
        {"id": 5, "title": "pay the plumber", "at": at, "by": "U1", "occurrence": "2027-03-09"},
    ]
    in_channel = await call("todos.history", who={"channel": "C1"})
    assert in_channel["completions"] == [{"id": 1, "title": "order toner", "at": at}]


async def test_it_still_reminds_and_repeats(call, clock):
    for now, expected in (
        (march(10, 15), []),
        (march(10, 16), [("reminder", 4)]),
        (march(11, 7, 30), [("digest", 0)]),
        (march(11, 8, 30), [("reminder", 1)]),
        (march(11, 18), [("reminder", 2)]),
        (march(12, 9), [("reminder", 3), ("digest", 0)]),
        (march(12, 18), [("reminder", 2)]),
    ):
        clock.move_to(now)
        assert subjects(await deliver(call, now)) == expected
    assert subjects(await deliver(call, march(12, 18), "U2")) == [("reminder", 1), ("asked", 1), ("digest", 0)]
    complete = partial(call, "todos.update", status="completed", now=march(12, 18))
    assert (await complete(id=3))["due_date"] == "2027-03-19T14:00:00Z"
    assert (await complete(id=7))["due_date"] == "2027-04-30"


@pytest.mark.parametrize("version", [sqlite3.sqlite_version_info, (3, 35, 0)], ids=["current", "oldest"])
async def test_a_long_list_is_still_searched_by_its_index(sqlite_url, version, monkeypatch):
    migrate(url := parsed(sqlite_url), "0001")
    with connect(url).connect() as db:
        store(db, "lists", ROWS["lists"][0] | {"last_id": 1000})
        store(db, "todos", ROWS["todos"][1] | {"id": 1000})
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    migrate(url)
    async with open_session(url) as session:
        mine = Todos(session, "T1", "U1", march(10))
        await mine.create({"title": "resume the backup"})
        assert [len(todo.reminders) for todo in await mine.select(Filter(search="resume"))] == [1, 0]
        await mine.update([{"id": 1000, "title": "letter for Noor"}])
        assert [todo.id for todo in await mine.select(Filter(search="letter"))] == [1000]


async def test_sort_keys_are_those_that_a_write_would_give(call, db):
    keys = text("SELECT id, due_order FROM todos WHERE owner = 'U1' ORDER BY id")
    migrated = db.execute(keys).all()
    await call("todos.update_many", todos=[{"id": id, "title": "reworded"} for id, _ in migrated])
    assert (await titles(call))[0] == "reworded"
    assert db.execute(keys).all() == migrated
