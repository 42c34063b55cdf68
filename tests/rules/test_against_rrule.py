from datetime import date, datetime, timedelta

import pytest
from dateutil import rrule
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.conftest import WEDNESDAY
from tests.rules.calendars import calendars
from tests.rules.todos import changed, changes, in_utc, made, pings
from todo_mcp.clock import instant
from todo_mcp.models import ToolError
from todo_mcp.rules.reminders import occurrence_of

MOST = 25


@given(calendars())
def test_completing_each_occurrence_follows_rrule(calendar):
    if not (expected := calendar.expected(MOST)):
        with pytest.raises(ToolError):
            made(calendar.now, repeat=calendar.rule)
        return
    todo, found = made(calendar.now, repeat=calendar.rule), []
    while todo.status == "pending" and len(found) < MOST:
        found.append(in_utc(todo.due_date))
        todo = changed(todo, instant(todo.due_date, calendar.now.tzinfo), status="completed")
    assert found == expected


@given(calendars(), st.sampled_from([1, 10, 150]))
def test_a_neglected_repeat_reminds_at_and_before_each_occurrence(calendar, minutes):
    occurrences, lead = calendar.expected(MOST + 40), timedelta(minutes=minutes)
    assume(occurrences and isinstance(occurrences[0], datetime))
    todo = made(calendar.now, repeat=calendar.rule, reminders=[{"length": {"seconds": lead.seconds}}])
    about = {each - lead: each for each in occurrences} | {each: each for each in occurrences}
    expected = sorted(each for each in about if each > calendar.now)[:MOST]
    assert list(map(in_utc, pings(todo, MOST, calendar.now))) == expected
    for late in (timedelta(0), timedelta(seconds=20)):
        assert in_utc(occurrence_of(todo, expected[-1] + late)) == about[expected[-1]]


CHANGES = [
    {"status": "completed"},
    {"skip": True},
    {"paused": True},
    {"paused": False},
    {"muted": True},
    {"repeat": None},
    {"repeat": {"frequency": "weekly", "count": 3}},
    {"due_date": None},
    {"postpone": {"days": 2}},
    {"skip_days": ["2027-03-01", "2027-04-20"]},
    {"move": {"to": "2027-11-09T07:00", "from_now_on": True}},
    {"move": {"to": "2027-11-10T07:00", "reminder": True}},
    {"add_reminders": [{"length": {"days": 1}}]},
    {"remind_at": None},
    {"snoozed_until": "2027-12-01"},
]


@given(calendars(), st.lists(st.sampled_from(CHANGES), min_size=3, max_size=8))
def test_putting_back_the_old_fields_undoes_any_change(calendar, wanted):
    assume(calendar.expected(1))
    now = calendar.now
    todo = made(now, repeat=calendar.rule, reminders=[{"length": {"seconds": 600}}, {"length": {"days": 2}}])
    for change in wanted:
        try:
            fields = changes(todo, now, **change)
        except ToolError:
            continue
        after = todo.model_copy(update=fields)
        undone = changed(after, now, **{name: getattr(todo, name) for name in fields})
        assert as_instants(undone) == as_instants(todo)
        todo = after


def as_instants(todo):
    return {name: in_utc(value) for name, value in todo} | {"reminders": list(map(in_utc, todo.reminders))}


@pytest.fixture
def steps(monkeypatch):
    """Every step that rrule takes."""
    steps, walk = [], rrule.rrule.__iter__
    monkeypatch.setattr(rrule.rrule, "__iter__", lambda rule: (steps.append(each) or each for each in walk(rule)))
    return steps


def test_a_pattern_that_never_comes_does_not_slow_the_others(steps):
    todo = made(repeat={"frequency": "monthly", "interval": 12, "also": [{"month": 2}]})
    assert changed(todo, status="completed").due_date == date(2028, 3, 10)
    assert len(steps) < 20


@pytest.mark.parametrize(
    "rule",
    [
        {"frequency": "yearly", "month": 2, "weekdays": [0, 1, 2, 3, 4], "week": 23},
        {"frequency": "monthly", "interval": 12, "month": 2},
        {"frequency": "hourly", "interval": 168, "weekdays": [0]},
    ],
)
def test_the_search_for_a_day_that_never_comes_gives_up(rule, steps):
    exceptions = [(date(year, 1, 1),) * 2 for year in range(2030, 2999, 20)]
    with pytest.raises(ToolError):
        made(WEDNESDAY, repeat=rule | {"exceptions": exceptions})
    assert len(steps) < 1200
