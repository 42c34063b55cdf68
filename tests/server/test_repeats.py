from datetime import datetime

import pytest
from hypothesis import given, settings
from pydantic_core import to_jsonable_python

from tests.conftest import NEW_YORK, WEDNESDAY
from tests.rules.calendars import calendars
from tests.rules.todos import in_utc
from todo_mcp.clock import instant
from todo_mcp.values import read_moment


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=NEW_YORK)


async def completions(call, times):
    """The due dates that follow from completing todo 1 as each falls due."""
    dates = [(await call("todos.get", id=1))["due_date"]]
    for _ in range(times):
        dates.append((await call("todos.update", id=1, status="completed", now=local(dates[-1][:19])))["due_date"])
    return dates


@pytest.mark.parametrize(
    ("first", "rule", "following"),
    [
        ("2027-03-13T09:00", {"frequency": "daily"}, ["2027-03-14T09:00:00-04:00", "2027-03-15T09:00:00-04:00"]),
        ("2027-11-06T09:00", {"frequency": "daily"}, ["2027-11-07T09:00:00-05:00", "2027-11-08T09:00:00-05:00"]),
        ("2027-03-13T02:30", {"frequency": "daily"}, ["2027-03-14T03:30:00-04:00", "2027-03-15T02:30:00-04:00"]),
        ("2027-11-06T01:30", {"frequency": "daily"}, ["2027-11-07T01:30:00-04:00", "2027-11-08T01:30:00-05:00"]),
        ("2027-12-31", {"frequency": "monthly"}, ["2028-01-31", "2028-02-29", "2028-03-31", "2028-04-30"]),
        ("2028-02-29", {"frequency": "yearly"}, ["2029-02-28", "2030-02-28", "2031-02-28", "2032-02-29"]),
        ("2027-03-16", {"frequency": "weekly", "interval": 2, "weekdays": [1, 5]}, ["2027-03-20", "2027-03-30"]),
        ("2027-03-18", {"frequency": "monthly", "weekdays": [3], "week": 3}, ["2027-04-15", "2027-05-20"]),
    ],
)
async def test_a_repeat_keeps_its_wall_time_and_its_day(call, first, rule, following):
    await call("todos.create", title="a", due_date=first, repeat=rule)
    assert (await completions(call, len(following)))[1:] == following


async def test_completing_late_skips_what_was_missed(call):
    await call("todos.create", title="a", repeat={"frequency": "daily", "time": "09:00"})
    done = await call("todos.update", id=1, status="completed", now=local("2027-03-20T10:00"))
    assert (done["status"], done["due_date"]) == ("pending", "2027-03-21T09:00:00-04:00")


@pytest.mark.parametrize("moved_to", ["2027-03-11", "2027-03-13"])
async def test_moving_one_occurrence_keeps_the_rule(call, moved_to):
    await call("todos.create", title="a", repeat={"frequency": "weekly", "weekdays": [4]})
    await call("todos.update", id=1, due_date=moved_to)
    assert await completions(call, 1) == [moved_to, "2027-03-19"]


async def test_a_repeat_can_count_from_completion(call):
    await call("todos.create", title="a", repeat={"frequency": "daily", "interval": 3, "from_completion": True})
    assert (await call("todos.update", id=1, status="completed", now=local("2027-03-20T10:00")))[
        "due_date"
    ] == "2027-03-23"
    assert (await call("todos.update", id=1, skip=True, now=local("2027-03-20T10:00")))["due_date"] == "2027-03-26"


async def test_the_last_occurrence_completes_for_good(call):
    await call("todos.create", title="a", repeat={"frequency": "daily", "until": "2027-03-11"})
    await completions(call, 2)
    assert (await call("todos.get", id=1))["status"] == "completed"


async def test_a_button_for_an_occurrence_that_has_moved_on_conflicts(call):
    await call("todos.create", title="a", repeat={"frequency": "daily"})
    results = [await call("todos.update", id=1, status="completed", expected_due_date="2027-03-10") for _ in range(2)]
    assert (results[0]["due_date"], results[1]["code"]) == ("2027-03-11", "conflict")


def drawn(strategy, count):
    """The same examples on every run, for a test that shares one database between them."""
    examples = []
    settings(max_examples=count)(given(strategy)(lambda example: examples.append(example)))()
    return examples


async def test_completing_again_and_again_follows_rrule(call):
    for calendar in drawn(calendars().filter(lambda each: each.expected(1)), 40):
        zone, found = calendar.now.tzinfo, []
        who = {"timezone": zone.key}
        todo = await call(
            "todos.create", who=who, now=calendar.now, title="a", repeat=to_jsonable_python(calendar.rule)
        )
        while todo["status"] == "pending" and len(found) < 8:
            found.append(in_utc(read_moment(todo["due_date"])))
            todo = await call("todos.update", who=who, now=instant(found[-1], zone), id=todo["id"], status="completed")
        assert found == calendar.expected(8), calendar


@pytest.mark.parametrize(
    "change", [{"status": "completed"}, {"paused": True}, {"skip_days": ["2027-03-10", "2027-03-12"]}, {"repeat": None}]
)
async def test_previous_undoes_a_change_to_a_repeat(call, change):
    rule = {"frequency": "daily", "time": ["08:00", "20:00"], "count": 5, "timezone": "Europe/Paris"}
    await call("todos.create", title="a", repeat=rule, reminders=[{"length": {"seconds": s}} for s in (600, 3600)])
    before = await call("todos.get", id=1)
    assert len(before["reminders"]) == 2
    await call("todos.update", id=1, **(await call("todos.update", id=1, **change))["previous"])
    assert await call("todos.get", id=1) == before | {"version": 3, "updated_at": WEDNESDAY.isoformat()}
