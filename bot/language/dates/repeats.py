"""The parts that name a repeat."""

from datetime import date

from bot.language.dates.amounts import length, number
from bot.language.dates.calendar import next_such_day, typed_date
from bot.language.dates.days import nth
from bot.language.dates.parts import Parts, part
from bot.language.lexicon import (
    CADENCES,
    DAY_LETTERS,
    HOLIDAYS,
    MONTHS,
    PERIODS,
    PLURAL_WEEKDAYS,
    SHORT_WEEKDAYS,
    WEEKDAYS,
)
from bot.language.matching.sentence import Match, Span
from todo_mcp.repeat import WORKING_WEEK, Pattern, Repeat

WEEKEND = (5, 6)
_DAY_NAMES = WEEKDAYS | PLURAL_WEEKDAYS | SHORT_WEEKDAYS
_LAST_DAY = 31
_SPREAD_OUT = 10  # days


def _interval(found: Match) -> int:
    return (number(found["interval"]) or 2) if found["interval"] else 1  # "other" is 2


def weekdays_in(found: Match) -> tuple[int, ...]:
    if found["workdays"] or found["weekends"]:
        return WORKING_WEEK if found["workdays"] else WEEKEND
    days: list[int] = []
    ends = {each.start for each in found.all("through")}
    for name in sorted(found.all("weekday") + found.all("through"), key=lambda each: each.start):
        day = _DAY_NAMES[name.key]
        if days and (name.start in ends or _ends_a_range(name, found)):
            days += [(days[-1] + step) % 7 for step in range((day - days[-1]) % 7)]
        days.append(day)
    return tuple(sorted(set(days)))


def _ends_a_range(name: Span, found: Match) -> bool:
    """True in "mon-wed", whose dash is no token. "Mon-wed-fri" is a list."""
    return not name.starts_a_word() and found.span.text.count("-") < max(len(found.all("weekday")) - 1, 2)


def months_in(found: Match) -> tuple[int, ...]:
    return tuple(MONTHS[name.key] for name in found.all("month"))


@part
def _every_cadence(found: Match, today: date) -> Parts:
    frequency, times = CADENCES[found["cadence"].key]
    rule = Repeat(frequency=frequency, interval=times * _interval(found))
    return {"repeat": rule, "period": PERIODS["night"]} if found["night"] else {"repeat": rule}


@part
def _every_few_hours(found: Match, today: date) -> Parts | None:
    seconds = (1800 if found["halved"] else 3600) if found["hourly"] else length(found).seconds
    if not seconds:
        return None
    hours, minutes = divmod(seconds * (2 if found["other"] else 1) // 60, 60)
    hours += 0 if found["hourly"] else 24 * length(found).days
    rule = (
        Repeat(frequency="minutely", interval=60 * hours + minutes)
        if minutes
        else Repeat(frequency="hourly", interval=hours)
    )
    return {"repeat": rule, "minute": 0} if found["on_the_hour"] else {"repeat": rule}


@part
def _several_times(found: Match, today: date) -> Parts:
    frequency, interval = CADENCES[found["cadence"].key]
    return {"repeat": Repeat(frequency=frequency, interval=interval), "per_period": number(found["times"]) or 2}


@part
def _every_part_of_a_day(found: Match, today: date) -> Parts:
    days = weekdays_in(found)
    rule = Repeat(frequency="weekly", weekdays=days) if days else Repeat(frequency="daily")
    return {"repeat": rule, "period": PERIODS[found["periods"].key.removesuffix("s")]}


@part
def _end_of_every(found: Match, today: date) -> Parts:
    days = (
        (WORKING_WEEK[-1 if found["end"] else 0],)
        if found["week"]
        else WORKING_WEEK
        if "work" in found.span.key
        else ()
    )
    rule = Repeat(frequency="weekly" if days else "daily", weekdays=days)
    return {"repeat": rule, "end_of_day": True} if found["end"] else {"repeat": rule, "period": PERIODS["morning"]}


@part
def _every_period(found: Match, today: date) -> Parts:
    return {"repeat": Repeat(frequency="daily", interval=_interval(found)), "period": PERIODS[found["period"].key]}


@part
def _every_weekday(found: Match, today: date) -> Parts | None:
    days = DAY_LETTERS[found["letters"].key] if found["letters"] else weekdays_in(found)
    if found["unmarked"] and len(days) == 1 and not found.span.find("weekdays"):
        return None
    rule = Repeat(frequency="weekly", interval=_interval(found), weekdays=days)
    return {"repeat": rule, "period": PERIODS["night"]} if "night" in found["workdays"].key else {"repeat": rule}


@part
def _every_few_working_days(found: Match, today: date) -> Parts:
    raise ValueError("a rule counts days or weeks, and not working days")


def _in_which_months(found: Match, is_at_the_end: bool) -> dict[str, object]:
    if found["month"] or found["year"]:
        months = months_in(found) or (12 if is_at_the_end else 1,)
        return {"frequency": "yearly", "interval": _interval(found), "months": months}
    if found["quarter"]:
        return {"frequency": "monthly", "months": (3, 6, 9, 12) if is_at_the_end else (1, 4, 7, 10)}
    return {"frequency": "monthly", "interval": _interval(found)}


@part
def _every_nth_weekday(found: Match, today: date) -> Parts:
    weeks, days = tuple(nth(each) for each in found.all("nth")), weekdays_in(found)
    which = _in_which_months(found, weeks[0] < 0)
    # "The first monday and thursday" are two days, and "the first weekday" is one.
    first, *others = [days] if found["workdays"] or found["weekends"] else [(day,) for day in days]
    also = [
        Pattern.model_validate({"weekdays": each, "weeks": weeks, "months": which.get("months")}) for each in others
    ]
    return {"repeat": Repeat.model_validate(which | {"weekdays": first, "weeks": weeks, "also": also})}


@part
def _every_month_day(found: Match, today: date) -> Parts | None:
    said = found.all("day") + found.all("nth")
    if len(said) == 1 and nth(said[0]) >= -1 and not (found.span.find("every") or found.span.find("how_often")):
        return None  # "the end of the month" comes once
    if len(said) == 1 and said[0].match("number") and "month" not in found.span.key:
        return None  # "every 3 business days"
    days = [-1 if each.key == "end" else nth(each) or 1 for each in said]
    if found["spread"] and not _is_spread_out(days, said):
        return None
    which = _in_which_months(found, days[0] < 0)
    return {"repeat": Repeat.model_validate(which | {"month_days": [_LAST_DAY if day == -1 else day for day in days]})}


def _is_spread_out(days: list[int], said: list[Span]) -> bool:
    """ "The 1st and 15th" is a month's rhythm, where "the 21st and 22nd" is two days."""
    in_digits = said[0].key[0].isdecimal() or said[-1].key == "fifteenth"
    return in_digits and (days[-1] < 0 or days[-1] - days[0] >= _SPREAD_OUT)


@part
def _every_year(found: Match, today: date) -> Parts | None:
    if found.all("day")[1:] and found.span.between(found.span.stop, len(found.span.sentence.tokens)).prefix("month"):
        return None  # "every june 1 and 15 december"
    if found["typed"]:
        days = [typed_date(found["typed"].key, today, day_first=found.span.sentence.local.day_first)]
    elif found["holiday"]:
        days = [next_such_day(*HOLIDAYS[found["holiday"].key], today)]
    else:
        days = [next_such_day(number(day), months_in(found)[0], today) for day in found.all("day")]
    months = tuple(day.month for day in days) or months_in(found)
    return {"repeat": Repeat(frequency="yearly", months=months, month_days=tuple(day.day for day in days))}


@part
def _after_completion(found: Match, today: date) -> Parts:
    frequency, times = CADENCES[found["cadence"].key]
    return {"repeat": Repeat(frequency=frequency, interval=times * _interval(found), from_completion=True)}


@part
def _working_hours(found: Match, today: date) -> Parts:
    return {"usual_hours": True, "not_on": WEEKEND} if found["workdays"] else {"usual_hours": True}


@part
def _on_the_hour(found: Match, today: date) -> Parts:
    return {"minute": 30 if found["half"] else number(found["minutes"])}
