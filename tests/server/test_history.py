"""Reminders and completions belong to their todo, and every completion is kept."""

import asyncio

import pytest
from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from tests.conftest import migrated
from tests.server.conftest import BEARINGS, march, titles
from todo_mcp.store.engines import connect
from todo_mcp.store.tables import completions, reminders

EVENINGS = {"frequency": "daily", "time": "18:00"}


async def history(call, **arguments):
    return [(each["title"], each["at"][5:16]) for each in (await call("todos.history", **arguments))["completions"]]


async def test_reminders_come_back_in_order_with_the_next_one_named(call):
    times = [march(11, 8).isoformat(), march(12, 8).isoformat(), march(15, 8).isoformat()]
    assert (await call("todos.create", title="a", reminders=times[::-1]))["reminders"] == times
    for now, coming in ((march(10), 0), (march(11, 9), 1), (march(20), 2)):
        [todo] = (await call("todos.list", now=now))["todos"]
        assert (todo["reminders"], todo["remind_at"]) == (times, times[coming])
    replaced = await call("todos.update", id=1, remind_at="2027-03-20")
    assert (await call("todos.get", id=1))["reminders"] == [march(20, 9).isoformat()]
    await call("todos.update", id=1, **replaced["previous"])
    assert (await call("todos.get", id=1))["reminders"] == times


async def test_reminders_that_are_added_at_once_all_count(call):
    await call("todos.create", title="a")
    times = [march(day, 8).isoformat() for day in range(11, 21)]
    await asyncio.gather(*(call("todos.update", id=1, add_reminders=[each]) for each in times))
    assert (await call("todos.get", id=1))["reminders"] == times


async def test_a_repeat_is_found_on_each_day_that_it_was_done(call):
    await call("todos.create", title="ferns", repeat=EVENINGS, who={"channel": "C1"})
    for day, user in ((10, "U1"), (11, "U2"), (12, "U1")):
        await call("todos.update", id=1, status="completed", now=march(day, 19), who={"channel": "C1", "user": user})
    thursday = {"completed_from": "2027-03-11", "completed_to": "2027-03-11", "who": {"channel": "C1"}}
    done = {"at": march(11, 19).isoformat(), "by": "U2", "occurrence": march(11, 18).isoformat()}
    [todo] = (await call("todos.list", status="all", sort="completed", **thursday))["todos"]
    assert todo["completions"] == [done]
    listed = await call("todos.history", **thursday)
    assert listed == BEARINGS | {"completions": [done | {"id": 1, "title": "ferns"}], "total": 1}
    [whole] = (await call("todos.select", with_history=True, who={"channel": "C1"}))["todos"]
    assert [each["by"] for each in whole["completions"]] == ["U1", "U2", "U1"]
    assert "completions" not in (await call("todos.list", who={"channel": "C1"}))["todos"][0]
    assert await titles(call, status="all", completed_from="2027-03-13", who={"channel": "C1"}) == []
    assert await history(call) == []


async def test_the_history_is_paged_and_can_be_of_one_todo(call):
    for id, title in enumerate("abc", 1):
        await call("todos.create", title=title)
        await call("todos.update", id=id, status="completed", now=march(10 + id))
    page = await call("todos.history", limit=1, offset=1)
    assert ([each["title"] for each in page["completions"]], page["total"]) == (["b"], 3)
    assert await history(call, id=3) == [("c", "03-13T00:00")]
    assert (await call("todos.history", id=2**40))["code"] == "not_found"


async def test_undo_drops_the_completion_that_it_takes_back_and_only_once(call):
    await call("todos.create", title="ferns", repeat=EVENINGS)
    await call("todos.update", id=1, status="completed", now=march(10, 19))
    done = await call("todos.update", id=1, status="completed", completed_at="2027-03-09", now=march(11, 19))
    undone = await call("todos.update", id=1, **done["previous"])
    await call("todos.update", id=1, **done["previous"])
    assert await history(call) == [("ferns", "03-10T19:00")]
    await call("todos.update", id=1, **undone["previous"])
    assert await history(call) == [("ferns", "03-10T19:00"), ("ferns", "03-09T09:00")]


async def test_a_second_answer_to_one_occurrence_is_not_counted(call):
    first = (await call("todos.create", title="ferns", repeat=EVENINGS))["due_date"]
    for minute in (1, 2):
        await call("todos.update", id=1, status="completed", occurrence=first, now=march(10, 18, minute))
    assert await history(call) == [("ferns", "03-10T18:01")]


async def test_the_history_follows_a_todo_that_is_redated_archived_and_reopened(call):
    await call("todos.create", title="a")
    for change, left in (
        ({"status": "completed"}, [("a", "03-10T10:00")]),
        ({"completed_at": "2027-03-08"}, [("a", "03-08T09:00")]),
        ({"status": "archived"}, [("a", "03-08T09:00")]),
        ({"status": "completed"}, [("a", "03-08T09:00")]),
        ({"status": "pending"}, []),
    ):
        await call("todos.update", id=1, **change)
        assert await history(call) == left


@pytest.mark.parametrize("in_process", [True])
async def test_reminders_and_completions_move_with_their_list(call):
    for channel in ("G1", "C1"):
        await call(
            "todos.create", title=channel, repeat=EVENINGS, remind_at="2027-03-10T17:00", who={"channel": channel}
        )
        for day in (10, 11):
            done = {"status": "completed", "now": march(day, 19), "who": {"channel": channel, "user": "U2"}}
            await call("todos.update", id=1, **done)
    assert await call("lists.move", old="G1", new="C1") == {"count": 1}
    moved = (await call("todos.select", with_history=True, who={"channel": "C1"}))["todos"]
    assert [todo["title"] for todo in moved] == ["G1", "C1"]
    for todo in moved:
        assert todo["reminders"] == [march(12, 17).isoformat()]
        assert [each["by"] for each in todo["completions"]] == ["U2", "U2"]


async def test_neither_outlives_its_todo(call, database_url):
    await call("todos.create", title="a", remind_at="2027-03-11")
    await call("todos.update", id=1, status="completed")
    await call("todos.delete", id=1)
    engine = connect(migrated(database_url))
    with engine.connect() as db:
        for table in (reminders, completions):
            assert db.execute(select(table)).all() == []
            with pytest.raises(IntegrityError):
                db.execute(insert(table).values(owner="U1", team="T1", todo_id=1, at=march(11)))
    engine.dispose()
