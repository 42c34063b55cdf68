"""Dates and repeats in words. A repeat's words parse back to the same rule."""

from calendar import day_name, month_name
from datetime import date, datetime, time
from functools import lru_cache

from bot.wording.message import joined
from todo_mcp.repeat import Repeat

_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_UNITS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}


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
    unit = _UNITS[repeat.frequency]
    stretch = f"{repeat.interval} {unit}s" if repeat.interval > 1 else unit
    days = joined([day_name[day] for day in repeat.weekdays])
    if repeat.from_completion:
        words = f"{'' if repeat.interval > 1 else 'a '}{stretch} after completion"
    elif repeat.frequency == "weekly" and days:
        named = "weekday" if repeat.weekdays == (0, 1, 2, 3, 4) else days
        words = f"every {named}" if repeat.interval == 1 else f"every {stretch} on {days}"
    else:
        words = f"every {stretch}{_place_in_month(repeat, days)}"
    return words + (f" until {repeat.until:%b} {repeat.until.day}, {repeat.until.year}" if repeat.until else "")


def _place_in_month(repeat: Repeat, days: str) -> str:
    month = month_name[repeat.months[0] if repeat.months else 0]
    if repeat.weeks:
        return f" on the {'last' if repeat.weeks[0] < 0 else _ordinal(repeat.weeks[0])} {days}{month and ' of '}{month}"
    if not repeat.month_days:
        return ""
    if month:
        return f" on {month} {repeat.month_days[0]}"
    return " on the last day" if repeat.month_days[0] == 31 else f" on the {_ordinal(repeat.month_days[0])}"


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
