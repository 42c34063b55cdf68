import csv
import io
import json
from datetime import datetime, time, timedelta

import pytest

from bot.export import exported, whole_list
from tests.conftest import NEW_YORK, parsed
from tests.loopback import TEAM, eventually
from tests.slack.conftest import from_now
from todo_mcp.caller import Caller

DUE = datetime(2040, 1, 2, 9, tzinfo=NEW_YORK)  # a Monday
RULES = [
    {"frequency": "daily", "count": 5, "exceptions": [["2040-01-04", "2040-01-05"]]},
    {"frequency": "daily", "time": ["09:00", "20:00"], "until": "2040-03-01"},
    {"frequency": "weekly", "weekdays": [0], "timezone": "Europe/London", "keeps_timezone": True},
    {"frequency": "hourly", "interval": 2, "window": ["09:00", "17:00"], "weekdays": [0, 1, 2, 3, 4]},
    {"frequency": "monthly", "month_day": [2, 15]},
]


async def form_of(person):
    return await person.clicks(await person.says("show #1"), "Edit", opens="modal")


def shown(form, field):
    return next(block for block in form.body["blocks"] if block["block_id"] == field)["element"].get("initial_value")


@pytest.mark.parametrize("rule", RULES)
async def test_the_form_keeps_every_part_of_a_rule(ana, todos_of, rule):
    todos = todos_of(ana)
    await todos.create({"title": "gym", "due_date": DUE, "repeat": rule})
    [stored] = await todos.update([{"id": 1, "paused": True}])
    form = await form_of(ana)
    assert await ana.submits(form, title="swim") is None
    assert (await todos.get(1)).repeat == stored.repeat
    await eventually(lambda: len(ana.inbox) == 2)
    assert await ana.submits(await form_of(ana), repeat=shown(form, "repeat").replace("every", "Every")) is None
    saved = await todos.get(1)
    assert (saved.repeat, saved.due_date) == (stored.repeat, None)


@pytest.mark.parametrize(("rule", "times"), list(zip(RULES, [[10], [9, 20], [15], [], [10]], strict=True)))
async def test_another_time_changes_only_the_time(ana, todos_of, rule, times):
    stored = await todos_of(ana).create({"title": "gym", "due_date": DUE, "repeat": rule})
    assert await ana.submits(await form_of(ana), time="10:00") is None
    saved = await todos_of(ana).get(1)
    assert saved.due_date == DUE + timedelta(hours=1)
    assert saved.repeat == stored.repeat.model_copy(update={"times": tuple(map(time, times))})


@pytest.mark.parametrize(
    ("todo", "words"),
    [
        ({"due_date": DUE}, "Dec 30 2039 at 9:00 AM, 1 hour before"),
        ({"due_date": DUE, "repeat": RULES[0]}, "3 days before at 9:00 AM, 1 hour before"),
        ({"due_date": DUE.date(), "repeat": RULES[0]}, "3 days before at 9:00 AM, on the day at 8:00 AM"),
    ],
)
async def test_reminders_are_shown_in_words_that_read_back(ana, todos_of, todo, words):
    times = [DUE - timedelta(days=3), DUE - timedelta(hours=1)]
    await todos_of(ana).create({"title": "gym", "reminders": times} | todo)
    form = await form_of(ana)
    assert shown(form, "reminders") == words
    assert await ana.submits(form, reminders=f"{words}, Dec 1 2039 at noon") is None
    assert list((await todos_of(ana).get(1)).reminders) == [datetime(2039, 12, 1, 12, tzinfo=NEW_YORK), *times]


async def test_reminders_left_alone_follow_the_date_and_emptied_they_go(ana, todos_of):
    form = await ana.uses_shortcut("new_todo")
    typed = {"title": "gym", "date": "2040-01-02", "time": "09:00", "reminders": "1 hour before, 3 days before"}
    assert await ana.submits(form, **typed) is None
    await eventually(lambda: ana.inbox)
    assert await ana.submits(await form_of(ana), date="2040-01-03") is None
    assert (await todos_of(ana).get(1)).reminders == (DUE - timedelta(days=2), DUE + timedelta(hours=23))
    await eventually(lambda: len(ana.inbox) == 3)
    assert await ana.submits(await form_of(ana), reminders=None) is None
    assert (await todos_of(ana).get(1)).reminders == ()


@pytest.mark.parametrize("words", ["whenever", "1 hour before", "every monday", "Jan 2 2020", "friday, " * 11])
async def test_a_reminder_that_cannot_be_kept_is_an_error_on_its_field(ana, words):
    form = await ana.uses_shortcut("new_todo")
    assert (await ana.submits(form, title="gym", reminders=words)).keys() == {"reminders"}


async def test_an_export_has_reminders_and_the_history(slack, ana, todos_of, sqlite_url):
    due, todos = from_now(days=1), todos_of(ana)
    early = [due - timedelta(hours=hours) for hours in (2, 1)]
    await todos.create({"title": "gym", "due_date": due, "repeat": {"frequency": "daily"}, "reminders": early})
    await todos.create({"title": "swim"})
    for words in ("done 1", "done 1", "export my todos"):
        await ana.says(words)
    [file] = await eventually(lambda: slack.files)
    gym, swim = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
    assert [each["by"] for each in json.loads(gym["completions"])] == [ana.id] * 2
    assert (len(gym["reminders"].split()), gym["announces_to"], swim["completions"]) == (2, "", "")
    everything = await whole_list(parsed(sqlite_url), Caller(team=TEAM, user=ana.id, timezone=NEW_YORK.key))
    assert exported(everything, "csv") == file
    assert [len(each["completions"]) for each in json.loads(exported(everything, "json"))] == [2, 0]
