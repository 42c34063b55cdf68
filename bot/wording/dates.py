"""Dates and repeats in words. A repeat's words parse back to the same rule."""

from calendar import day_name, month_name
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import lru_cache

from bot.wording.message import count, joined
from todo_mcp.repeat import WORKING_WEEK, Pattern, Repeat

_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_LAST_DAY = 31
_ZONE_NAMES = {"America/Los_Angeles": "PT", "America/Denver": "MT", "America/Chicago": "CT", "America/New_York": "ET"}
_UNITS = {
    "minutely": "minute",
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "yearly": "year",
}


def clock(at: time) -> str:
    return f"{at.hour % 12 or 12}:{at.minute:02} {'AM' if at.hour < 12 else 'PM'}"


def moment(at: date, now: datetime, *, in_full: bool = False) -> str:
    """`in_full` adds the date to "tomorrow", for a reply that shows what was understood."""
    local = at.astimezone(now.tzinfo) if isinstance(at, datetime) else None
    day = local.date() if local else at
    words = _day(day, now.date(), in_full)
    return f"{words} at {clock(local.time())}" if local else words


@lru_cache(maxsize=1024)
def _day(day: date, today: date, in_full: bool) -> str:
    words = f"{day:%a, %b} {day.day}" + (f", {day.year}" if day.year != today.year else "")
    if near := _NEAR_DAYS.get((day - today).days):
        return f"{near} ({words})" if in_full else near
    return words


def rule(repeat: Repeat) -> str:
    """A single time of day is left to the due date."""
    return " ".join(filter(None, [_how_often(repeat), *_limits(repeat)]))


def _how_often(repeat: Repeat) -> str:
    unit = _UNITS[repeat.frequency]
    stretch = f"{repeat.interval} {unit}s" if repeat.interval > 1 else unit
    if repeat.from_completion:
        return f"{'' if repeat.interval > 1 else 'a '}{stretch} after completion"
    if repeat.is_within_a_day:
        hours = f" from {clock(repeat.window[0])} to {clock(repeat.window[1])}" if repeat.window else ""
        return f"every {stretch}{hours}" + (f" on {_weekdays(repeat, 's')}" if repeat.weekdays else "")
    days, times = _days_and_times(repeat)
    if repeat.frequency == "weekly" and repeat.interval == 1 and repeat.weekdays:
        return f"every {joined(days)}{times}"
    return f"every {stretch}{' on ' if any(days) else ''}{joined(days)}{times}"


def _days_and_times(repeat: Repeat) -> tuple[list[str], str]:
    """Times that all its days share are said once, at the end. Others follow their own days."""
    shows_times = repeat.keeps_timezone or len({at for each in repeat.patterns for at in each.times}) > 1
    share_times = len({each.times or repeat.times for each in repeat.patterns}) == 1
    if shows_times and not share_times:
        return [_days(each, repeat) + _times(each) for each in repeat.patterns], ""
    return [_days(each, repeat) for each in repeat.patterns], _times(repeat) if shows_times else ""


def _times(pattern: Pattern) -> str:
    return f" at {joined([clock(at) for at in pattern.times])}" if pattern.times else ""


def _weekdays(pattern: Pattern, plural: str = "") -> str:
    if pattern.weekdays == WORKING_WEEK:
        return "business day" if pattern.weeks else f"weekday{plural}"
    if pattern.weeks and len(pattern.weekdays) > 1:
        return (
            "weekend day" if pattern.weekdays == (5, 6) else joined([day_name[day] for day in pattern.weekdays], "or")
        )
    return joined([day_name[day] + plural for day in pattern.weekdays])


def _days(pattern: Pattern, repeat: Repeat) -> str:
    months = [month_name[month] for month in pattern.months] if repeat.frequency == "yearly" else []
    if pattern.weeks:
        weekdays = f"the {joined([_place(week) for week in pattern.weeks])} {_weekdays(pattern)}"
        return f"{weekdays} of {joined(months)}" if months else weekdays
    if not pattern.month_days:
        return _weekdays(pattern)
    if months:
        return joined([_day_of_the_year(month, day) for month in months for day in pattern.month_days])
    return _days_of_the_month(pattern.month_days)


def _day_of_the_year(month: str, day: int) -> str:
    return f"{month} {day}" if day > 0 else f"the {_place(day)} day of {month}"


def _days_of_the_month(days: Sequence[int]) -> str:
    places = [_place(-1 if day == _LAST_DAY else day) for day in days]
    return f"the {joined(places)}{' day' if 'last' in places[-1] else ''}"


def _place(number: int) -> str:
    return _ordinal(number) if number > 0 else "last" if number == -1 else f"{_ordinal(-number)} to last"


def _limits(repeat: Repeat) -> Iterator[str]:
    if repeat.keeps_timezone and repeat.timezone and (repeat.times or repeat.window):
        yield _zone(repeat.timezone)
    if repeat.months and repeat.frequency != "yearly":
        yield _in_months(repeat.months)
    if repeat.until:
        yield f"until {_date(repeat.until)}" + (f" at {clock(repeat.until_time)}" if repeat.until_time else "")
    if repeat.count:
        yield f"for {count(repeat.count, 'occurrence')}"
    if repeat.exceptions:
        yield f"except {joined([_stretch(first, last) for first, last in repeat.exceptions])}"


def _in_months(months: Sequence[int]) -> str:
    """Whichever way is shorter."""
    own = [month_name[month] for month in months]
    others = [name for name in month_name[1:] if name not in own]
    return f"except in {joined(others)}" if 0 < len(others) < len(own) else f"only in {joined(own)}"


def _stretch(first: date, last: date) -> str:
    return f"{_date(first)} to {_date(last)}" if last > first else _date(first)


def _date(day: date) -> str:
    return f"{day:%b} {day.day}, {day.year}"


def _zone(name: str) -> str:
    hours = name.removeprefix("Etc/GMT")
    return _ZONE_NAMES.get(name, name) if hours == name else f"UTC{-int(hours or 0):+}"


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
