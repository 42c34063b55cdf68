from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.conftest import NEW_YORK, WEDNESDAY
from tests.rules.todos import changed, changes, made, pings, shown
from todo_mcp.arguments import UpdateTodo
from todo_mcp.models import Refusal
from todo_mcp.rules.changes import records_completion
from todo_mcp.rules.series import travelled

DAILY = {"frequency": "daily", "time": "09:00"}
MONDAYS = {"frequency": "weekly", "weekdays": [0], "time": "09:00"}
TWICE = {"frequency": "daily", "time": ["08:00", "20:00"]}
HOUR_BEFORE = {"length": {"seconds": 3600}}


def on(text):
    return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=NEW_YORK)


def test_reminders_are_distinct_and_sorted_and_move_with_the_due_date():
    todo = made(due_date="2027-03-12T15:00", reminders=["2027-03-12T14:00", HOUR_BEFORE, "2027-03-11"])
    todo = changed(todo, postpone={"days": 3})
    assert shown(*pings(todo, 9)) == ["03-14 09:00", "03-15 14:00", "03-15 15:00"]
    assert shown(*changed(todo, remind_at="2027-03-13").reminders) == ["03-13 09:00"]
    assert changed(todo, remind_at=None).reminders == ()


def test_an_eleventh_reminder_is_refused_unless_some_have_gone_off():
    todo = made(reminders=[f"2027-03-{day}" for day in range(11, 21)])
    with pytest.raises(Refusal) as refused:
        changed(todo, add_reminders=["2027-04-01"])
    assert refused.value.reason == "too_many_reminders"
    assert len(changed(todo, on("03-12T12:00"), add_reminders=["2027-04-01"]).reminders) == 9


def test_a_snooze_holds_back_only_its_own_occurrence():
    todo = changed(made(repeat=TWICE, reminders=[HOUR_BEFORE]), snoozed_until="2027-03-11T12:00")
    assert shown(*pings(todo, 4)) == ["03-11 07:00", "03-11 08:00", "03-11 12:00", "03-11 19:00"]


def test_a_short_lead_outlasts_the_hour_that_does_not_exist():
    todo = made(on("03-13T01:00"), repeat=DAILY | {"time": "03:00"}, reminders=[{"length": {"seconds": 600}}])
    assert shown(changed(changed(todo, skip=True), skip=True).remind_at) == ["03-15 02:50"]


@pytest.mark.parametrize("rule", [DAILY, TWICE, {"frequency": "daily", "interval": 3, "from_completion": True}])
def test_a_second_answer_to_one_occurrence_changes_nothing(rule):
    todo = made(repeat=rule)
    answer = {"status": "completed", "occurrence": todo.due_date}
    done = changed(todo, **answer)
    assert [records_completion(each, UpdateTodo(id=1, **answer)) for each in (todo, done)] == [True, False]
    assert changes(done, **answer) == {}


def test_an_answer_counts_for_an_occurrence_that_was_put_off_or_is_a_later_one():
    todo = made(repeat=MONDAYS)
    put_off = changed(todo, postpone={"days": 1})
    assert shown(changed(put_off, status="completed", occurrence=todo.due_date).due_date) == ["03-22 09:00"]
    early = changed(todo, on("03-22T08:00"), status="completed", occurrence="2027-03-22T09:00")
    assert shown(early.due_date) == ["03-29 09:00"]


def test_a_skip_uses_up_a_count_and_days_left_out_do_not():
    todo = changed(made(repeat=DAILY | {"count": 3}), skip=True)
    todo = changed(changed(todo, skip_days=["2027-03-12", "2027-03-13"]), skip_days=["2027-03-14", "2027-03-15"])
    assert shown(*pings(todo, 9)) == ["03-16 09:00", "03-17 09:00"]
    assert [shown(*each) for each in todo.repeat.exceptions] == [["03-12", "03-15"]]


@pytest.mark.parametrize(
    ("rule", "change", "reason"),
    [
        (None, {"skip_days": ["2027-03-15", "2027-03-15"]}, "does_not_repeat"),
        (None, {"paused": True}, "does_not_repeat"),
        (MONDAYS, {"skip_days": ["2027-03-16", "2027-03-21"]}, "no_such_occurrence"),
        (DAILY | {"until": "2027-03-12"}, {"skip_days": ["2027-03-10", "2027-03-12"]}, "no_such_occurrence"),
        (TWICE, {"move": {"to": "2027-03-11T07:00", "time": "07:00", "from_now_on": True}}, "several_in_rule"),
        (MONDAYS | {"weekdays": [0, 2]}, {"move": {"to": "2027-03-12", "from_now_on": True}}, "several_in_rule"),
    ],
)
def test_refusals_give_their_reason(rule, change, reason):
    with pytest.raises(Refusal) as refused:
        changed(made(repeat=rule), **change)
    assert refused.value.reason == reason


def test_a_paused_repeat_is_silent_and_resumes_in_step_with_its_reminders():
    todo = changed(made(repeat=MONDAYS | {"interval": 2}, reminders=[HOUR_BEFORE]), paused=True)
    assert (todo.due_date, pings(todo, 1)) == (None, [])
    now = on("03-30T12:00")
    assert shown(*pings(changed(todo, now, paused=False), 2, now)) == ["04-12 08:00", "04-12 09:00"]


def test_resuming_ends_a_dated_pause():
    todo = changed(made(repeat=MONDAYS | {"interval": 2}), skip_days=["2027-03-10", "2027-04-30"])
    assert shown(todo.due_date, changed(todo, on("03-17T12:00"), paused=False).due_date) == [
        "05-10 09:00",
        "03-29 09:00",
    ]


@pytest.mark.parametrize(
    ("rule", "move", "expected"),
    [
        (MONDAYS | {"interval": 2}, {"to": "2027-03-11"}, ["03-11 09:00", "03-25 09:00"]),
        (MONDAYS, {"to": "2027-03-10T16:00", "time": "16:00"}, ["03-15 16:00", "03-22 16:00"]),
        (MONDAYS | {"count": 1}, {"to": "2027-03-12T16:00"}, ["03-12 16:00"]),
        (DAILY | {"frequency": "monthly", "month_day": 1}, {"to": "2027-03-15"}, ["03-15 09:00", "04-15 09:00"]),
        (MONDAYS | {"frequency": "monthly", "week": 1}, {"to": "2027-03-16"}, ["04-06 09:00", "05-04 09:00"]),
    ],
)
def test_from_now_on_changes_only_what_is_named(rule, move, expected):
    assert shown(*pings(changed(made(repeat=rule), move=move | {"from_now_on": True}), 2)) == expected


def test_a_new_rule_keeps_the_times_that_the_todo_has():
    fridays = {"frequency": "weekly", "weekdays": [4]}
    assert shown(changed(made(due_date="2027-03-11T16:00"), repeat=fridays).due_date) == ["03-12 16:00"]
    assert shown(*pings(changed(made(repeat=TWICE), repeat=fridays), 2)) == ["03-12 08:00", "03-12 20:00"]


@pytest.mark.parametrize(
    ("given", "first"),
    [
        ({"repeat": MONDAYS, "due_date": "2027-03-22"}, "03-22 09:00"),
        ({"repeat": MONDAYS, "due_date": "2027-03-11T12:00"}, "03-11 12:00"),
        ({"repeat": MONDAYS | {"interval": 2, "start": "2027-03-02"}}, "03-22 09:00"),
        ({"repeat": {"frequency": "monthly", "from_completion": True}}, "03-10"),
    ],
)
def test_the_first_occurrence(given, first):
    assert shown(made(**given).due_date) == [first]


def test_counting_from_completion_keeps_to_the_window():
    todo = made(repeat={"frequency": "hourly", "interval": 2, "window": ["09:00", "17:00"], "from_completion": True})
    later = [changed(todo, on(f"03-10T{clock}"), status="completed").due_date for clock in ("12:20", "16:00")]
    assert shown(*later) == ["03-10 14:20", "03-11 09:00"]


def test_a_rule_travels_with_its_owner_unless_it_names_its_zone():
    london = ZoneInfo("Europe/London")
    todo = made(repeat=DAILY, reminders=[HOUR_BEFORE])
    moved = todo.model_copy(update=travelled(todo, NEW_YORK, london, WEDNESDAY))
    assert shown(*(each.astimezone(london) for each in pings(moved, 3))) == [
        "03-11 08:00",
        "03-11 09:00",
        "03-12 08:00",
    ]
    assert travelled(made(repeat=DAILY | {"timezone": NEW_YORK.key}), NEW_YORK, london, WEDNESDAY) == {}


def test_travelling_past_an_occurrence_still_reminds_of_it():
    todo, now = made(repeat=DAILY), on("03-11T06:00")
    moved = todo.model_copy(update=travelled(todo, NEW_YORK, ZoneInfo("Europe/London"), now))
    assert pings(moved, 1, now) == [todo.due_date]
