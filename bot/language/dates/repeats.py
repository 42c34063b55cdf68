"""The parts that name a repeat."""

from datetime import date

from bot.language.dates.amounts import number
from bot.language.dates.calendar import next_such_day
from bot.language.dates.days import nth
from bot.language.dates.parts import Parts, part
from bot.language.lexicon import CADENCES, MONTHS, PERIODS, PLURAL_WEEKDAYS, WEEKDAYS
from bot.language.matching.sentence import Match
from todo_mcp.repeat import Repeat

_WORKING_WEEK = (0, 1, 2, 3, 4)


def _interval(found: Match) -> int:
    return (
        2 if found["interval"].key in ("other", "alternate") else number(found["interval"]) if found["interval"] else 1
    )


def _weekdays(found: Match) -> tuple[int, ...]:
    names = found.all("plural") + found.all("weekday") + found.all("through")
    days = [(WEEKDAYS | PLURAL_WEEKDAYS)[name.key] for name in names]
    if found["through"]:
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    return tuple(sorted(set(days)))


@part
def _every_day_except(found: Match, today: date) -> Parts:
    left_out = {*_weekdays(found), *((5, 6) if found["weekends"] or found["workdays"] else ())}
    return {"repeat": Repeat(frequency="weekly", weekdays=tuple(day for day in range(7) if day not in left_out))}


@part
def _every_cadence(found: Match, today: date) -> Parts:
    frequency, times = CADENCES[found["cadence"].key]
    rule = Repeat(frequency=frequency, interval=times * _interval(found), weekdays=_weekdays(found))
    return {"repeat": rule, "period": PERIODS["night"]} if found["night"] else {"repeat": rule}


@part
def _every_part_of_a_day(found: Match, today: date) -> Parts:
    rule = Repeat(frequency="weekly", weekdays=_weekdays(found) or _WORKING_WEEK)
    return {"repeat": rule, "period": PERIODS[found["periods"].key.removesuffix("s")]}


@part
def _end_of_every(found: Match, today: date) -> Parts:
    rule = Repeat(frequency="weekly", weekdays=_WORKING_WEEK[-1:]) if found["week"] else Repeat(frequency="daily")
    return {"repeat": rule, "end_of_day": True}


@part
def _every_period(found: Match, today: date) -> Parts:
    return {"repeat": Repeat(frequency="daily"), "period": PERIODS[found["period"].key]}


@part
def _every_weekday(found: Match, today: date) -> Parts | None:
    if found["through"] and found["through"].preceding.start == found["weekday"].start and "-" not in found.span.text:
        return None  # "every mon wed" is two days, not a range
    if not (found["through"] or found["workdays"]) and len(found.all("weekday")) == 2 and "-" in found.span.text:
        return None  # and "every mon-wed" is a range
    days = _WORKING_WEEK if found["workdays"] else (5, 6) if found["weekends"] else _weekdays(found)
    return {"repeat": Repeat(frequency="weekly", interval=_interval(found), weekdays=days)}


@part
def _every_nth_weekday(found: Match, today: date) -> Parts:
    rule = {"frequency": "monthly", "interval": _interval(found), "weekdays": _weekdays(found), "week": nth(found)}
    yearly = {"frequency": "yearly", "month": MONTHS[found["month"].key]} if found["month"] else {}
    return {"repeat": Repeat.model_validate(rule | yearly)}


@part
def _every_month_day(found: Match, today: date) -> Parts:
    day = 31 if found["last"] else number(found["day"]) or 1
    return {"repeat": Repeat(frequency="monthly", interval=_interval(found), month_days=(day,))}


@part
def _every_year(found: Match, today: date) -> Parts:
    day = next_such_day(number(found["day"]), MONTHS[found["month"].key], today)
    return {"repeat": Repeat(frequency="yearly", months=(day.month,), month_days=(day.day,))}


@part
def _after_completion(found: Match, today: date) -> Parts:
    frequency, times = CADENCES[found["cadence"].key]
    return {"repeat": Repeat(frequency=frequency, interval=times * _interval(found), from_completion=True)}
