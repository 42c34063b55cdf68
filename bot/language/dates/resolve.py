"""Turns the parts of a date into a day or an instant, counted from the message's own time."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from bot.commands import When
from bot.language.dates.parts import Clock, Parts
from todo_mcp.clock import at
from todo_mcp.values import YEARS

_END_OF_WORK, _END_OF_DAY = time(17), time(23, 59)
_EARLIEST_MORNING = 7  # "at 3" is the afternoon, as few people mean the night
_WEEKS_AHEAD = {"next": 1, "nxt": 1, "following": 1, "after next": 2}


def resolve(parts: Parts, now: datetime) -> When:
    """Raises ValueError or OverflowError if the parts name no real date."""
    if parts.get("impossible") or "more" in parts:
        raise ValueError("a part is impossible, or there are several dates")
    own_zone = now.tzinfo
    if "zone" in parts:
        now = now.astimezone(ZoneInfo(parts["zone"]))
    day = day_named(parts, now)
    offset = parts.get("offset")
    due = offset.after(now) if offset and offset.seconds else _moment(parts, day, now)
    if shift := parts.get("shift"):
        due = shift.after(due) if isinstance(due, datetime) else shift.after_day(due)
    if due.year not in YEARS:
        raise ValueError("too far off")
    stretch = parts.get("stretch") if len(parts) == 1 else None
    alone = None if day or "end_of_day" in parts else times_named(parts)[0]
    if alone and "zone" in parts and isinstance(due, datetime):
        alone = due.astimezone(own_zone).time()
    either_half = "clock" in parts and not parts["clock"].settled and not parts.keys() & {"period", "zone"}
    return When(due, time_alone=alone, span=stretch[:2] if stretch else None, either_half=either_half)


def day_named(parts: Parts, now: datetime) -> date | None:
    today = now.date()
    day = parts.get("day")
    if day and "year" in parts:
        day = day.replace(year=parts["year"])
    elif day and "stretch" in parts and not parts["stretch"][0] <= day <= parts["stretch"][1]:
        day = day.replace(year=parts["stretch"][0].year)  # "june 5 next year"
    if "offset" in parts:
        day = parts["offset"].after_day(today)
    if "month_day" in parts:
        # "A week before the 15th" must itself be still to come.
        day = _day_of_month(parts, max(today, (-parts["shift"]).after_day(today)) if "shift" in parts else today)
    if "weekday" in parts:
        return _weekday(parts, day, now)
    if "stretch" in parts and not day:
        return parts["stretch"][2]
    return day or (today if parts.get("today") else None)


def _day_of_month(parts: Parts, today: date) -> date:
    first = parts["stretch"][0] if "stretch" in parts else today
    for ahead in range(12):
        day = first + relativedelta(months=ahead, day=parts["month_day"])
        if day.day == parts["month_day"] and day >= today:
            return day
    raise ValueError("no month has that day")


def _weekday(parts: Parts, day: date | None, now: datetime) -> date:
    (wanted, which), today = parts["weekday"], now.date()
    if day and "offset" in parts and parts["offset"].days % 7 == 0:
        return day + timedelta(wanted - day.weekday())  # "friday in two weeks"
    if day:
        if day.weekday() != wanted:
            raise ValueError("that date falls on another weekday")
        return day
    if "stretch" in parts:
        first = parts["stretch"][0]
        return first + timedelta((wanted - first.weekday()) % 7)
    if which in _WEEKS_AHEAD:
        return today + timedelta(7 * _WEEKS_AHEAD[which] + wanted - today.weekday())
    if which in ("last", "this past"):
        return today - timedelta((today.weekday() - wanted) % 7 or 7)
    clocks = times_named(parts)
    still_ahead = which == "this" or bool(clocks and clocks[0] > now.time())
    return today + timedelta((wanted - today.weekday()) % 7 or (0 if still_ahead else 7))


def times_named(parts: Parts) -> list[time]:
    """The times of day that may be meant, the likelier first."""
    if "clock" in parts:
        return [time(hour, parts["clock"].minute) for hour in _hours(parts["clock"], parts.get("period"))]
    if parts.get("end_of_day"):
        return [_END_OF_WORK, _END_OF_DAY]
    return [parts["period"]] if "period" in parts else []


def _hours(clock: Clock, period: time | None) -> list[int]:
    if clock.settled:
        return [clock.hour]
    hour = clock.hour % 12
    if period:
        small_hours = period.hour >= 20 and hour < 5
        return [hour if period.hour < 12 or small_hours else hour + 12]
    return [hour + 12] if hour < _EARLIEST_MORNING else [hour, hour + 12]


def _moment(parts: Parts, day: date | None, now: datetime) -> date:
    assert now.tzinfo
    times = times_named(parts)
    if day is None:
        if not times:
            raise ValueError("neither a day nor a time")
        return _next_of([now.date(), now.date() + timedelta(1)], times, now)
    if not times:
        return day
    if day != now.date() and "clock" in parts and parts["clock"].midnight:
        return at(day, _END_OF_DAY, now.tzinfo)
    if _is_in_the_coming_night(parts, times[0], is_today=day == now.date()):
        day += timedelta(1)
    moment = _next_of([day], times, now)
    return moment if "clock" in parts or moment > now else day  # "this morning", said at eleven


def _is_in_the_coming_night(parts: Parts, clock: time, is_today: bool) -> bool:
    """True for "tonight at 1" and "midnight today", which fall on the next day."""
    after_midnight = clock.hour < 5 and (parts.get("period", time.min).hour >= 20 or is_today)
    return after_midnight and ("period" in parts or clock == time.min)


def _next_of(days: list[date], times: list[time], now: datetime) -> datetime:
    """The first that is still ahead, or the very first if none is."""
    assert now.tzinfo
    moments = [at(day, clock, now.tzinfo) for day in days for clock in times]
    return next((moment for moment in moments if moment > now), moments[0])
