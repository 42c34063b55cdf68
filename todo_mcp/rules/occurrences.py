"""Lays a rule on the calendar, in wall-clock time.

rrule walks on to the year 9999 in search of a match. So it is only ever asked for days or months that are sure to
come, or about a single month, and the search gives up after a fixed number of them.
"""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from heapq import merge
from itertools import groupby, takewhile

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from todo_mcp.repeat import Pattern, Repeat
from todo_mcp.values import YEARS

_MOST_IN_VAIN = 1000  # days or months; the rarest rule, a fifth Sunday in February, can wait 40 years
_ONLY_ONCE = 12 * 10_000  # months
_DAY = timedelta(1)
_A_CYCLE = [date(year, month, 1) for year in range(2000, 2028) for month in range(1, 13)]
_MONTH_LIKE = {monthrange(month.year, month.month): month for month in _A_CYCLE}  # by first weekday and length


def wall_times(rule: Repeat, start: date, earliest: date) -> Iterator[datetime]:
    """Occurrences from that day on, with intervals counted both ways from `start`. An all-day one is at midnight."""
    last = datetime.combine(rule.until or date(YEARS[-1], 12, 31), rule.until_time or time.max)
    merged = merge(*(_of_pattern(rule, pattern, start, earliest) for pattern in rule.patterns))
    found = (moment for moment, occurs in takewhile(lambda each: each[0] <= last, merged) if occurs)
    return (moment for moment, _ in groupby(found))


def step(rule: Repeat) -> relativedelta:
    return {
        "minutely": relativedelta(minutes=1),
        "hourly": relativedelta(hours=1),
        "daily": relativedelta(days=1),
        "weekly": relativedelta(weeks=1),
        "monthly": relativedelta(months=1),
        "yearly": relativedelta(years=1),
    }[rule.frequency] * rule.interval


def _of_pattern(rule: Repeat, pattern: Pattern, start: date, earliest: date) -> Iterator[tuple[datetime, bool]]:
    """Also gives the places where it looked in vain, so that a rare pattern searches no further than the others."""
    in_vain = 0
    for first, last in _open_stretches(rule, earliest):
        for place, days in _candidates(rule, pattern, start, first):
            if place > last:
                break
            wanted = [day for day in days if first <= day <= last and day.month in (pattern.months or [day.month])]
            found = [datetime.combine(day, clock) for day in wanted for clock in _times(rule, pattern, start, day)]
            yield from [(each, True) for each in found] or [(datetime.combine(place, time.min), False)]
            if (in_vain := 0 if found else in_vain + 1) == _MOST_IN_VAIN:
                return


def _open_stretches(rule: Repeat, first: date) -> Iterator[tuple[date, date]]:
    """What its exceptions leave."""
    for since, until in sorted(rule.exceptions):
        if first < since:
            yield first, since - _DAY
        first = max(first, until + _DAY)
    yield first, rule.until or date(YEARS[-1], 12, 31)


def _candidates(rule: Repeat, pattern: Pattern, start: date, earliest: date) -> Iterator[tuple[date, list[date]]]:
    """Each day that the rule could fall on, or each month with those of its days that it does."""
    if rule.frequency in ("monthly", "yearly"):
        return ((month, _days_of_month(pattern, month)) for month in _months(rule, pattern, start, earliest))
    weekdays = pattern.weekdays or None
    if rule.is_within_a_day:
        days = rrule.rrule(rrule.DAILY, earliest, byweekday=weekdays)
    elif rule.frequency == "daily":
        days = rrule.rrule(rrule.DAILY, _caught_up(start, rule.interval, earliest), rule.interval)
    else:
        monday = _caught_up(start - timedelta(start.weekday()), 7 * rule.interval, earliest)
        days = rrule.rrule(rrule.WEEKLY, monday, rule.interval, rrule.MO, byweekday=weekdays)
    return ((day.date(), [day.date()]) for day in days)


def _caught_up(start: date, days_apart: int, earliest: date) -> date:
    return earliest - timedelta((earliest - start).days % days_apart)


def _months(rule: Repeat, pattern: Pattern, start: date, earliest: date) -> Iterator[date]:
    if rule.frequency == "yearly":
        january = date(earliest.year - (earliest.year - start.year) % rule.interval, 1, 1)
        months = rrule.rrule(rrule.YEARLY, january, rule.interval, bymonth=pattern.months, bymonthday=1)
    else:
        behind = (12 * (earliest.year - start.year) + earliest.month - start.month) % rule.interval
        months = rrule.rrule(rrule.MONTHLY, earliest + relativedelta(months=-behind, day=1), rule.interval)
    return (month.date() for month in months)


def _days_of_month(pattern: Pattern, month: date) -> list[date]:
    alike = _MONTH_LIKE[monthrange(month.year, month.month)]
    return [month.replace(day=day) for day in _numbers(pattern.weekdays, pattern.weeks, pattern.month_days, alike)]


@lru_cache(maxsize=1024)
def _numbers(weekdays: tuple[int, ...], weeks: tuple[int, ...], month_days: tuple[int, ...], month: date) -> list[int]:
    _, length = monthrange(month.year, month.month)
    days = rrule.rrule(
        rrule.MONTHLY,
        month,
        _ONLY_ONCE,
        byweekday=weekdays or None,
        bysetpos=weeks or None,
        bymonthday=[min(day, length) for day in month_days] or None,  # a day that the month lacks is its last
    )
    return [day.day for day in days]


def _times(rule: Repeat, pattern: Pattern, start: date, day: date) -> tuple[time, ...]:
    if not rule.is_within_a_day:
        return pattern.times or rule.times or (time.min,)
    minutes = rule.interval * (60 if rule.frequency == "hourly" else 1)
    if rule.window:
        return _every(minutes, *rule.window)
    midnight = datetime.combine(day, time.min)
    wait = (datetime.combine(start, rule.start_time or time.min) - midnight) % timedelta(minutes=minutes)
    return _every(minutes, (midnight + wait).time(), time.max) if wait < _DAY else ()


@lru_cache(maxsize=256)
def _every(minutes: int, first: time, last: time) -> tuple[time, ...]:
    """A stretch that ends before it starts runs through the night."""
    day = date(YEARS[0], 1, 1)
    until = datetime.combine(day + _DAY * (last < first), last)
    return tuple(
        sorted(each.time() for each in rrule.rrule(rrule.MINUTELY, datetime.combine(day, first), minutes, until=until))
    )
