"""Calendar dates as people wrote them, read by dateparser. On whole sentences it finds dates that are not there."""

import re
from datetime import date, datetime
from functools import lru_cache

from dateutil.rrule import YEARLY, rrule

_LEAP_YEAR = datetime(2000, 1, 1)  # in which every day of every month exists


def typed_date(text: str, today: date, *, day_first: bool = False) -> date:
    """In the person's own order, unless only another order makes a date. With no year, it is the next such day."""
    orders = ("YMD",) if text[:4].isdecimal() else ("DMY", "MDY") if day_first else ("MDY", "DMY")
    found = next(filter(None, (_parsed(text, order) for order in orders)), None)
    if not found:
        raise ValueError("no such date")
    return found if _has_a_year(text) else next_such_day(found.day, found.month, today)


def _has_a_year(text: str) -> bool:
    return len(re.findall(r"[^\W_]+", text)) > len(("day", "month"))


def next_such_day(day: int, month: int, today: date) -> date:
    date(_LEAP_YEAR.year, month, day)  # raises ValueError if no year has it
    return rrule(YEARLY, today, bymonth=month, bymonthday=day)[0].date()


@lru_cache(maxsize=2048)
def _parsed(text: str, order: str) -> date | None:
    # Imported on first use, as it is slow to load and most messages have no calendar date.
    import dateparser

    settings = {"DATE_ORDER": order, "RELATIVE_BASE": _LEAP_YEAR, "REQUIRE_PARTS": ["day", "month"]}
    found = dateparser.parse(text, languages=["en"], settings={**settings, "PARSERS": ["absolute-time"]})
    # It would take the 30 of "feb 30" for a year.
    return found.date() if found and (_has_a_year(text) or found.year == _LEAP_YEAR.year) else None
