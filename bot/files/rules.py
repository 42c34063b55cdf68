"""Repeats to and from iCalendar's RRULE. A rule that the other side can't say exactly is None, never a near miss."""

from calendar import monthrange
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import product
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import vRecur

from todo_mcp.repeat import Pattern, Repeat

_Parts = dict[str, list[Any]]
_Fields = dict[str, Any]

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_KNOWN = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST"} | {
    f"BY{part}" for part in ("DAY", "MONTHDAY", "MONTH", "SETPOS", "HOUR", "MINUTE", "SECOND")
}
_MONTHS = range(1, 13)
_EVERY_WEEK = (1, 2, 3, 4, 5)
_IN_EVERY_MONTH = 28
_LONGEST_RULE = 1000  # characters


class _Inexact(ValueError):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _Inexact


def from_rrule(text: str, start: date | None) -> Repeat | None:
    """`start` is the current occurrence. If it has a time, the rule runs on its clock."""
    with suppress(ValueError, OverflowError):
        parts = _parts(text)
        frequency, interval = _frequency(parts)
        first, *others = _patterns(parts, frequency, start)
        _require(not (others and "BYSETPOS" in parts))
        fields = {"frequency": frequency, "interval": interval, "also": others, **first}
        return Repeat.model_validate(fields | _clock(parts, frequency, start) | _end(parts, start))
    return None


@lru_cache(maxsize=256)
def _parts(text: str) -> _Parts:
    _require(len(text) <= _LONGEST_RULE)
    written = text.strip().upper().removeprefix("RRULE:").strip(";")
    parts: _Parts = dict(vRecur.from_ical(written))
    _require("FREQ" in parts and parts.keys() <= _KNOWN and len(parts) == written.count(";") + 1)
    _require(parts.get("BYSECOND", [0]) == [0] and not any(month.leap for month in parts.get("BYMONTH", ())))
    return parts


def _numbers(parts: _Parts, name: str) -> list[int]:
    return sorted({int(number) for number in parts.get(name, ())})


def _frequency(parts: _Parts) -> tuple[str, int]:
    frequency, interval = str(parts["FREQ"][0]).lower(), int(parts.get("INTERVAL", [1])[0])
    if (frequency, interval) == ("hourly", 1) and "BYHOUR" in parts:
        frequency = "daily"
    if (frequency, interval) == ("daily", 1) and "BYDAY" in parts:
        _require("BYSETPOS" not in parts)
        frequency = "weekly"
    return frequency, interval


def _patterns(parts: _Parts, frequency: str, start: date | None) -> list[_Fields]:
    if frequency not in ("monthly", "yearly"):
        return [_within_a_week(parts, start)]
    months = _months_of_a_year(parts, start) if frequency == "yearly" else _numbers(parts, "BYMONTH")
    days, places = _numbers(parts, "BYMONTHDAY"), _numbers(parts, "BYSETPOS")
    if weekdays := _weekdays(parts):
        _require(not days)
        return [pattern | {"months": months} for pattern in _by_weekday(weekdays, places)]
    if places:
        _require(places == [-1] and days and days == _or_the_last(days[-1]))
        return [{"month_days": days[-1], "months": months}]
    return _by_number(days or ([start.day] if start else []), months)


def _weekdays(parts: _Parts) -> list[tuple[int, int]]:
    """Each with its place in the month or year, or 0 for every one."""
    return [(WEEKDAYS.index(day[-2:]), int(day[:-2] or 0)) for day in parts.get("BYDAY", ())]


def _counts_weeks(parts: _Parts) -> bool:
    return any(week for _, week in _weekdays(parts))


def _within_a_week(parts: _Parts, start: date | None) -> _Fields:
    _require(not (_numbers(parts, "BYMONTHDAY") or _numbers(parts, "BYSETPOS") or _counts_weeks(parts)))
    weekdays = [day for day, _ in _weekdays(parts)]
    _check_week_start(parts, weekdays, start)
    return {"weekdays": weekdays, "months": _numbers(parts, "BYMONTH")}


def _months_of_a_year(parts: _Parts, start: date | None) -> list[int]:
    months = _numbers(parts, "BYMONTH")
    # Without one month to count in, a place is counted in the whole year.
    _require(len(months) == 1 or not _numbers(parts, "BYSETPOS"))
    if months:
        return months
    _require(not _counts_weeks(parts))
    if _numbers(parts, "BYMONTHDAY") or _weekdays(parts):
        return list(_MONTHS)
    return [start.month] if start else []


def _or_the_last(day: int) -> list[int]:
    """The last of the 28th, 29th and 30th is how RRULE says "the 30th, or the month's last day"."""
    return list(range(_IN_EVERY_MONTH, day + 1))


def _check_week_start(parts: _Parts, weekdays: list[int], start: date | None) -> None:
    """Our weeks start on Monday, which matters only if weeks are skipped and the days straddle the other start."""
    if weekdays and parts["FREQ"] == ["WEEKLY"] and parts.get("INTERVAL", [1]) != [1]:
        first = WEEKDAYS.index(parts.get("WKST", ["MO"])[0])
        _require(len({day >= first for day in [*weekdays, *([start.weekday()] if start else [])]}) == 1)


def _by_weekday(weekdays: list[tuple[int, int]], places: list[int]) -> list[_Fields]:
    if places:
        _require(not any(week for _, week in weekdays))
        return [{"weekdays": [day for day, _ in weekdays], "weeks": places}]
    _require(len({bool(week) for _, week in weekdays}) == 1)
    weeks: dict[int, list[int]] = {}
    for day, week in weekdays:
        weeks.setdefault(day, []).extend([week] if week else _EVERY_WEEK)
    return [{"weekdays": [day], "weeks": places} for day, places in weeks.items()]


def _by_number(days: list[int], months: list[int]) -> list[_Fields]:
    """RRULE skips a month that lacks the day, where we would take its last. So those months are left out by name."""
    by_months: dict[tuple[int, ...], list[int]] = {}
    for day in days:
        _require(day != _IN_EVERY_MONTH + 1 or 2 not in (months or _MONTHS))  # which depends on the year
        long_enough = [month for month in months or _MONTHS if day <= _length(month)]
        _require(long_enough)
        by_months.setdefault(tuple(months if day <= _IN_EVERY_MONTH else long_enough), []).append(day)
    return [{"month_days": days, "months": months} for months, days in by_months.items()] or [{"months": months}]


def _length(month: int) -> int:
    return monthrange(2001, month)[1]


def _clock(parts: _Parts, frequency: str, start: date | None) -> _Fields:
    hours, minutes = _numbers(parts, "BYHOUR"), _numbers(parts, "BYMINUTE")
    if not isinstance(start, datetime):
        _require(not (hours or minutes) and not (start and frequency in ("minutely", "hourly")))
        return {"start": start}
    zone = "UTC" if start.tzinfo is UTC else getattr(start.tzinfo, "key", None)
    fields = {"start": start.date(), "timezone": zone}
    if frequency in ("minutely", "hourly"):
        _require(not (hours or minutes))
        return fields | {"start_time": start.time()}
    times = [time(hour, minute) for hour, minute in product(hours or [start.hour], minutes or [start.minute])]
    _require(len(times) == 1 or "BYSETPOS" not in parts)
    return fields | {"times": times, "start_time": start.time() if len(times) > 1 else None}


def _end(parts: _Parts, start: date | None) -> _Fields:
    count, until = next(iter(_numbers(parts, "COUNT")), None), parts.get("UNTIL", [None])[0]
    _require(until is None or isinstance(until, date))
    if not isinstance(until, datetime):
        return {"count": count, "until": until}
    if not isinstance(start, datetime):
        return {"count": count, "until": until.date()}
    until = until.astimezone(start.tzinfo) if until.tzinfo and start.tzinfo else until
    return {"count": count, "until": until.date(), "until_time": until.time()}


def to_rrule(rule: Repeat) -> str | None:
    """To go with a DTSTART that is the current occurrence, in the rule's zone. Its exceptions are not part of it."""
    with suppress(_Inexact):
        _require(not (rule.from_completion or rule.paused or (rule.count and (rule.until or rule.exceptions))))
        parts: _Parts = {"FREQ": [rule.frequency.upper()], "INTERVAL": [rule.interval] if rule.interval > 1 else []}
        parts |= _day_parts(rule) | _time_parts(rule) | _end_parts(rule)
        _require(not (parts.get("BYSETPOS") and (len(rule.times) > 1 or _spans_months(rule))))
        return ";".join(f"{name}={','.join(map(str, values))}" for name, values in parts.items() if values)
    return None


def _spans_months(rule: Repeat) -> bool:
    return rule.frequency == "yearly" and len(rule.months) > 1


def _day_parts(rule: Repeat) -> _Parts:
    """Several patterns make one rule only if they differ in nothing but their weekdays, or their days of the month."""
    first, *others = (_pattern_parts(rule, pattern) for pattern in rule.patterns)
    for other in others:
        _require(other.keys() == first.keys() and "BYSETPOS" not in first and other["BYMONTH"] == first["BYMONTH"])
        first = {name: list(dict.fromkeys(values + other[name])) for name, values in first.items()}
    return first


def _pattern_parts(rule: Repeat, pattern: Pattern) -> _Parts:
    _require(pattern.times in ((), rule.times))
    months = list(pattern.months) or ([rule.start.month] if rule.start and rule.frequency == "yearly" else [])
    parts: _Parts = {"BYMONTH": months}
    names = [WEEKDAYS[day] for day in pattern.weekdays]
    if pattern.weeks and len(names) == 1:
        return parts | {"BYDAY": [f"{week}{names[0]}" for week in pattern.weeks]}
    if names:
        return parts | {"BYDAY": names} | ({"BYSETPOS": list(pattern.weeks)} if pattern.weeks else {})
    if rule.frequency not in ("monthly", "yearly"):
        return parts
    days = pattern.month_days or ([rule.start.day] if rule.start else [])
    return parts | _month_day_parts(days, shortest=min(map(_length, months or _MONTHS)))


def _month_day_parts(given: Sequence[int], shortest: int) -> _Parts:
    days = [-1 if day == 31 > shortest else day for day in given]
    if max(days, default=0) <= shortest:
        return {"BYMONTHDAY": list(dict.fromkeys(days))}
    _require(len(days) == 1)
    return {"BYMONTHDAY": _or_the_last(days[0]), "BYSETPOS": [-1]}


def _time_parts(rule: Repeat) -> _Parts:
    times = _in_window(rule, *rule.window) if rule.window else rule.times
    if len(times) < 2 and not rule.window:
        return {}
    hours, minutes = sorted({each.hour for each in times}), sorted({each.minute for each in times})
    _require(len(hours) * len(minutes) == len(times))
    daily: _Parts = {"FREQ": ["DAILY"], "INTERVAL": []} if rule.window else {}
    return daily | {"BYHOUR": hours, "BYMINUTE": minutes}


def _in_window(rule: Repeat, first: time, last: time) -> tuple[time, ...]:
    step = timedelta(minutes=rule.interval * (60 if rule.frequency == "hourly" else 1))
    opens = datetime.combine(date.min, first)
    length = (datetime.combine(date.min, last) - opens) % timedelta(1)
    return tuple((opens + step * place).time() for place in range(length // step + 1))


def _end_parts(rule: Repeat) -> _Parts:
    if not rule.until:
        return {"COUNT": [rule.count] if rule.count else []}
    if not rule.is_timed:
        return {"UNTIL": [f"{rule.until:%Y%m%d}"]}
    last = datetime.combine(rule.until, rule.until_time or time.max, ZoneInfo(rule.timezone or "UTC"))
    return {"UNTIL": [f"{last.astimezone(UTC):%Y%m%dT%H%M%SZ}"]}
