"""RRULEs mean the same to us as to dateutil, read or written."""

import random
from datetime import date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from bot.files.rules import WEEKDAYS, from_rrule, to_rrule
from todo_mcp.repeat import Repeat
from todo_mcp.rules.occurrences import wall_times
from todo_mcp.rules.repeats import filled_in

PARIS = ZoneInfo("Europe/Paris")
SOME = 15


def ours(rule, start):
    wall = start.replace(tzinfo=None)
    coming = (each for each in wall_times(filled_in(rule, start, start), start.date(), start.date()) if each >= wall)
    return list(islice(coming, min(rule.count or SOME, SOME)))


def theirs(text, start):
    return [each.replace(tzinfo=None) for each in islice(rrulestr(text, dtstart=start), SOME)]


def some(chance, values):
    return chance.sample(list(values), chance.choice([1, 1, 2, 3]))


def any_start(chance):
    return datetime(2027, 1, 1, 9, 30, tzinfo=PARIS) + timedelta(chance.randrange(730))


def any_rrule(chance):
    optional = {
        "INTERVAL": [chance.choice([2, 3, 5])],
        "BYDAY": [chance.choice(["", "", "", "1", "3", "-1"]) + day for day in some(chance, WEEKDAYS)],
        "BYMONTHDAY": some(chance, [1, 15, 28, 29, 30, 31, -1, -3]),
        "BYMONTH": some(chance, range(1, 13)),
        "BYSETPOS": some(chance, [1, 2, -1]),
        "BYHOUR": some(chance, range(6, 20)),
        "WKST": [chance.choice(WEEKDAYS)],
        **chance.choice([{"COUNT": [4]}, {"UNTIL": ["20290301T083000Z"]}]),
    }
    parts = [f"{name}={','.join(map(str, values))}" for name, values in optional.items() if chance.random() < 0.3]
    return ";".join([f"FREQ={chance.choice(['HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'MONTHLY', 'YEARLY'])}", *parts])


def any_repeat(chance):
    frequency = chance.choice(["hourly", "daily", "weekly", "monthly", "monthly", "yearly"])
    weekdays, by_week = {"weekdays": some(chance, range(7))}, {"weeks": some(chance, [1, 2, 4, 5, -1])}
    days = {
        "hourly": [{}, weekdays, {"window": (time(9), time(17))}, {"window": (time(22), time(3))} | weekdays],
        "daily": [{}, {"times": some(chance, [time(8), time(8, 30), time(20), time(20, 30)])}],
        "weekly": [{}, weekdays, weekdays | {"also": [{"weekdays": [6]}]}],
    }.get(frequency, [{}, weekdays | by_week, {"month_days": some(chance, [1, 15, 29, 30, 31, -2])}])
    rest = [{}, {}, {"count": 3}, {"until": date(2029, 3, 1)}, {"months": some(chance, range(1, 13))}]
    return Repeat(
        frequency=frequency, interval=chance.choice([1, 1, 2, 5]), **chance.choice(days), **chance.choice(rest)
    )


def test_a_rule_that_is_read_falls_on_the_same_times():
    chance, compared = random.Random(1), 0
    for _ in range(900):
        text, start = any_rrule(chance), any_start(chance)
        if (rule := from_rrule(text, start)) and (times := ours(rule, start)):
            assert times == theirs(text, start), (text, start)
            compared += 1
    assert compared > 300


def test_a_rule_that_is_written_falls_on_the_same_times():
    chance, compared = random.Random(2), 0
    for _ in range(500):
        start = any_start(chance)
        rule = filled_in(any_repeat(chance), start, start)
        if (text := to_rrule(rule)) and (times := ours(rule, start)):
            assert times == theirs(text, times[0].replace(tzinfo=PARIS)), (rule, text)
            compared += 1
    assert compared > 350


@pytest.mark.parametrize(
    "text",
    [
        "",
        "weekly",
        "FREQ=SECONDLY",
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=DAILY;COUNT=5000",
        "FREQ=DAILY;nonsense",
        "FREQ=DAILY;UNTIL=P1D",
        "FREQ=YEARLY;BYWEEKNO=3",
        "FREQ=MONTHLY;BYMONTHDAY=29",
        "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13",
    ],
)
def test_what_we_cannot_say_is_no_rule(text):
    assert from_rrule(text, date(2027, 3, 11)) is None


def test_the_prefix_the_case_and_the_start_are_optional():
    assert from_rrule("rrule:freq=weekly;byday=mo,th", None) == Repeat(frequency="weekly", weekdays=(0, 3))


def test_counting_from_completion_has_no_rrule():
    assert to_rrule(Repeat(frequency="daily", from_completion=True)) is None
