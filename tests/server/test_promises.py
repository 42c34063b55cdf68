"""Whatever is accepted stays readable and cheap, and no write is lost to another."""

import asyncio
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil import rrule

from bot.todos import AlreadyDone, Todos
from tests.conftest import NEW_YORK, WEDNESDAY
from todo_mcp.arguments import MOST_AT_ONCE, Filter
from todo_mcp.models import Refusal, ToolError
from todo_mcp.rules.reminders import next_reminder


@pytest.fixture
def mine(session):
    return Todos(session, "T1", "U1", WEDNESDAY)


@pytest.mark.parametrize("due", ["2999-12-31T23:59", "1900-01-01T00:00"])
@pytest.mark.parametrize("zone", ["Pacific/Auckland", "Etc/GMT+12"])
async def test_whatever_was_accepted_is_readable_and_can_be_undone_in_any_zone(mine, due, zone):
    created = await mine.create({"title": "tidy up", "due_date": due, "remind_at": due})
    abroad = replace(mine, now=WEDNESDAY.astimezone(ZoneInfo(zone)))
    [cleared] = await abroad.update([{"id": 1, "due_date": None}])
    await abroad.update([{"id": 1, **cleared.previous}])
    assert (await mine.get(1)).due_date == created.due_date


async def test_a_todo_cannot_be_postponed_past_the_last_year(mine):
    await mine.create({"title": "tidy up", "due_date": "2999-12-31"})
    with pytest.raises(ToolError, match="validation_error"):
        await mine.update([{"id": 1, "postpone": {"days": 7}}])


async def test_notes_and_postponements_made_at_once_all_count(mine):
    await mine.create({"title": "ship", "due_date": "2027-03-12"})
    changes = [{"id": 1, "append_description": f"note {n}", "postpone": {"days": 1}} for n in range(12)]
    await asyncio.gather(*(mine.update([change]) for change in changes))
    todo = await mine.get(1)
    assert sorted(todo.description.splitlines()) == sorted(f"note {n}" for n in range(12))
    assert str(todo.due_date) == "2027-03-24"


async def test_a_note_that_would_not_fit_is_refused_whole(mine):
    await mine.create({"title": "ship", "description": "x" * 1999})
    with pytest.raises(Refusal) as refused:
        await mine.update([{"id": 1, "append_description": "more"}])
    assert (refused.value.reason, len((await mine.get(1)).description)) == ("description_too_long", 1999)


async def test_a_repeat_goes_on_when_it_was_completed_earlier(mine):
    await mine.create({"title": "water the ferns", "repeat": {"frequency": "daily"}})
    [done] = await mine.update([{"id": 1, "status": "completed", "completed_at": WEDNESDAY - timedelta(1)}])
    assert (done.status, str(done.due_date), done.completed_at) == ("pending", "2027-03-11", WEDNESDAY - timedelta(1))


async def test_ancient_dates_cost_a_few_steps_of_the_rule(mine, monkeypatch):
    steps, walk = [], rrule.rrule.__iter__
    monkeypatch.setattr(rrule.rrule, "__iter__", lambda rule: (steps.append(each) or each for each in walk(rule)))
    daily = {"frequency": "daily"}
    todo = await mine.create({"title": "a", "due_date": "2031-01-01T09:00", "remind_at": "1900-01-01", "repeat": daily})
    await mine.create({"title": "b", "repeat": daily | {"start": "1900-01-01"}})
    assert 0 < len(steps) < 50
    assert next_reminder(todo, WEDNESDAY) == datetime(2027, 3, 11, 9, tzinfo=NEW_YORK)


async def test_a_bulk_change_past_its_limit_is_refused(mine):
    with pytest.raises(ToolError) as refused:
        await mine.update([{"id": id} for id in range(MOST_AT_ONCE + 1)])
    assert str(MOST_AT_ONCE) in refused.value.message


async def test_a_write_is_refused_if_any_of_its_keys_was_used(mine):
    await replace(mine, request_key=lambda: ["m:0", "m:0.1"]).create({"title": "milk and eggs"})
    with pytest.raises(AlreadyDone):
        await replace(mine, request_key=lambda: ["m:0.1", "m:0.2"]).create({"title": "eggs and tea"})
    await replace(mine, request_key=lambda: "m:0.2").create({"title": "tea"})
    assert [todo.title for todo in await mine.select(Filter())] == ["milk and eggs", "tea"]


async def test_a_list_follows_its_channel_to_a_new_id(mine):
    old, new = replace(mine, channel="G1"), replace(mine, channel="C1")
    await old.create({"title": "plan the offsite", "due_date": "2027-03-12T09:00"})
    await new.create({"title": "book the room", "tags": ["ops"]})
    await mine.move_list("G1", "C1")
    page = await new.page(Filter())
    assert [(todo.id, todo.title, todo.tags) for todo in page.todos] == [
        (1, "plan the offsite", ()),
        (2, "book the room", ("ops",)),
    ]
    assert (page.total, await old.select(Filter(status="all"))) == (2, [])


async def test_a_search_that_finds_nothing_gives_similar_todos_and_a_twin_is_reported(mine):
    await mine.create({"title": "Reconcile the card"})
    assert (await mine.create({"title": "reconcile the card"})).duplicate_of == 1
    await mine.update([{"id": 1, "status": "completed"}])
    assert [todo.id for todo in (await mine.page(Filter(search="visa reconciliation"))).similar] == [2, 1]
