"""Isolated calendar dates, read by dateparser. On whole sentences it finds dates that are not there."""

from calendar import month_name
from datetime import date, datetime
from functools import lru_cache

_LEAP_YEAR = 2000  # in which every day of every month exists


def named_date(day: int, month: int, year: int | None, today: date) -> date:
    return _in_year(_parsed(f"{day} {month_name[month]} {year or _LEAP_YEAR}", "%d %B %Y"), bool(year), today)


def numeric_date(numbers: list[str], day_first: bool, today: date) -> date:
    """In the person's own order, unless only the other order makes a date."""
    if len(numbers[0]) == 4:
        return _parsed(" ".join(numbers), "%Y %m %d")
    first, second = int(numbers[0]), int(numbers[1])
    order = "%d %m" if first > 12 or (day_first and second <= 12) else "%m %d"
    year = ("20" + numbers[2])[-4:] if numbers[2:] else _LEAP_YEAR
    return _in_year(_parsed(f"{first} {second} {year}", f"{order} %Y"), bool(numbers[2:]), today)


def _in_year(found: date, has_year: bool, today: date) -> date:
    if has_year:
        return found
    for year in range(today.year, today.year + 9):
        try:
            if found.replace(year=year) >= today:
                return found.replace(year=year)
        except ValueError:
            continue  # 29 February waits for a leap year
    raise ValueError("no such date")


@lru_cache(maxsize=2048)
def _parsed(text: str, layout: str) -> date:
    # Imported on first use, as it is slow to load and most messages have no calendar date.
    import dateparser

    found: datetime | None = dateparser.parse(
        text, date_formats=[layout], languages=["en"], settings={"PARSERS": ["custom-formats"]}
    )
    if found is None:
        raise ValueError("no such date")
    return found.date()
