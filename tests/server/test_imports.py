import asyncio
import time

import pytest

from tests.conftest import parsed
from tests.server.conftest import due, march, subjects, titles
from todo_mcp.store import database, long_writes
from todo_mcp.store.engines import connect
from todo_mcp.store.transactions import transact

LAUNCH = {"title": "launch", "key": "a", "steps": [{"title": "post", "key": "b", "status": "completed"}]}


@pytest.fixture
def in_process():
    return True


def marker(result):
    return {name: result[name] for name in ("first_id", "last_id", "imported_at")}


async def test_the_same_file_twice_adds_only_what_is_new(call):
    counts = {"added": 2, "by_status": {"pending": 1, "completed": 1}, "skipped": 0}
    assert await call("todos.import", todos=[LAUNCH], dry_run=True) == counts
    assert await titles(call, status="all") == []
    assert (await call("todos.import", todos=[LAUNCH])).items() >= counts.items()
    assert await call("todos.import", todos=[LAUNCH]) == {"added": 0, "by_status": {}, "skipped": 2}
    grown = LAUNCH | {"steps": [*LAUNCH["steps"], {"title": "mail", "key": "c"}]}
    assert (await call("todos.import", todos=[grown, grown]))["added"] == 1
    assert (await call("todos.get", id=1))["steps"] == {"done": 1, "total": 2}
    assert (await call("todos.list", limit=1))["total"] == 2
    assert (await call("todos.import", todos=[LAUNCH], who={"user": "U2"}))["added"] == 2


async def test_an_imported_todo_is_like_one_that_was_created(call):
    fields = {"title": 'Ré "x" \\ 😀', "description": "1\n2", "due_date": "2027-03-11T09:00", "priority": "high"}
    fields |= {"tags": ["a"], "reminders": ["2027-03-11T08:00"], "repeat": {"frequency": "weekly"}}
    await call("todos.create", **fields)
    await call("todos.import", todos=[fields])
    made, brought = (await call("todos.list", search="re", due_to="2027-03-11T09:00"))["todos"]
    assert brought == made | {"id": 2}
    assert subjects(await due(call, march(11, 8)))[:2] == [("reminder", 1), ("reminder", 2)]


async def test_the_past_is_kept_and_sets_off_nothing(call):
    late = {"title": "late", "due_date": "2027-03-01T09:00", "remind_at": "2027-03-01", "created_at": "2026-01-01"}
    ended = {"title": "ended", "due_date": "2027-03-02", "repeat": {"frequency": "daily", "until": "2027-03-05"}}
    done = {"title": "done", "status": "completed", "completed_at": "2027-03-08T23:00"}
    await call("todos.import", todos=[late, ended | {"completions": [{"at": "2027-03-07"}]}, done])
    assert await titles(call, overdue=True) == ["late", "ended"]
    assert "reminder" not in dict(subjects(await due(call, march(20))))
    days = (await call("todos.counts", first="2027-03-07", last="2027-03-09"))["days"]
    assert days == {"2027-03-07": 1, "2027-03-08": 1, "2027-03-09": 0}


async def test_one_bad_todo_stores_nothing(call):
    refused = await call("todos.import", todos=[LAUNCH, {"title": "a", "assignee": "U2"}])
    assert (refused["code"], refused["message"][:8]) == ("validation_error", "todos.1:")
    assert await titles(call, status="all") == []


async def test_an_import_is_taken_back_whole(call):
    await call("todos.create", title="mine")
    many = [{"title": f"row {n}", "due_date": "2027-03-11T09:00"} for n in range(1200)]
    result = await call("todos.import", todos=[LAUNCH, *many])
    assert await titles(call, search="row 1199") == ["row 1199"]
    assert (await call("todos.unimport", **marker(result) | {"first_id": 1}))["code"] == "conflict"
    assert await call("todos.unimport", **marker(result)) == {"count": 1202}
    assert (await titles(call, status="all"), (await call("todos.list", limit=1))["total"]) == (["mine"], 1)
    assert "reminder" not in dict(subjects(await due(call, march(20))))
    assert (await call("todos.import", todos=[LAUNCH]))["added"] == 2


@pytest.mark.parametrize(("tool", "arguments"), [("todos.update", {"id": 1}), ("todos.create", {"parent": 1})])
async def test_an_import_that_was_changed_stays(call, tool, arguments):
    result = await call("todos.import", todos=[LAUNCH])
    await call(tool, title="later", **arguments)
    assert (await call("todos.unimport", **marker(result)))["code"] == "conflict"
    assert "later" in await titles(call)


@pytest.mark.parametrize(("tool", "arguments"), [("todos.update", {"id": 2}), ("todos.create", {"parent": 1})])
async def test_the_rest_of_a_changed_import_can_go(call, tool, arguments):
    timed = {"due_date": "2027-03-11T09:00"}
    result = await call("todos.import", todos=[LAUNCH | timed, {"title": "other"} | timed])
    await call(tool, title="later", **arguments)
    assert await call("todos.unimport", **marker(result), spare_changed=True) == {"count": 1}
    assert {"launch", "later"} <= set(await titles(call, status="all")) <= {"launch", "post", "later"}
    assert (await call("todos.list", limit=1))["total"] == len(await titles(call))
    assert [id for kind, id in subjects(await due(call, march(20))) if kind == "reminder"] == [1]


async def test_a_write_outwaits_another_processs_import(call, database_url, monkeypatch):
    await call("todos.create", title="before")
    monkeypatch.setattr(database, "PATIENCE", 0.2)
    locked, loop, engine = asyncio.Event(), asyncio.get_running_loop(), connect(parsed(database_url))

    def long_write(db):
        with long_writes.announced(db):
            db.exec_driver_sql("UPDATE lists SET last_id = last_id")
            loop.call_soon_threadsafe(locked.set)
            time.sleep(0.6 if db.dialect.name == "sqlite" else 2.3)  # past the wait for any other lock

    with engine.connect() as db:
        holding = asyncio.create_task(asyncio.to_thread(transact, db, long_write))
        await locked.wait()
        created = await call("todos.create", title="meanwhile")
        await holding
    engine.dispose()
    assert created["id"] == 2
