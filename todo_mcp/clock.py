"""Arithmetic on due dates, which are either a whole day or an instant."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

MORNING = time(9)
_SHORTLY = timedelta(hours=3)


def at(day: date, clock: time, zone: tzinfo) -> datetime:
    """That wall time in `zone`. One that daylight saving skips moves forward by the gap."""
    return datetime.combine(day, clock, zone).astimezone(UTC).astimezone(zone)


def instant(moment: date, zone: tzinfo, all_day_at: time = time.min) -> datetime:
    if not isinstance(moment, datetime):
        return at(moment, all_day_at, zone)
    return moment.astimezone(zone) if moment.tzinfo else at(moment.date(), moment.time(), zone)


def day_of(moment: date, zone: tzinfo) -> date:
    return moment.astimezone(zone).date() if isinstance(moment, datetime) else moment


def time_of(moment: date | None, zone: tzinfo) -> time | None:
    return moment.astimezone(zone).time() if isinstance(moment, datetime) else None


def on_day(day: date, clock: time | None, zone: tzinfo) -> date:
    return day if clock is None else at(day, clock, zone)


def reminder_time(due: date, now: datetime) -> datetime:
    """A day alone means its morning."""
    assert now.tzinfo
    moment = instant(due, now.tzinfo, MORNING)
    if due == now.date() and moment <= now:
        return now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)  # "today", said after nine
    return moment


def same(first: object, second: object) -> bool:
    """Equality that also holds in the hour that daylight saving repeats, where `==` does not."""
    if isinstance(first, datetime) and isinstance(second, datetime):
        return first.timestamp() == second.timestamp()
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(same, first, second, strict=False))
    return first == second


def is_after(first: date, second: date, zone: tzinfo) -> bool:
    """By the day, if either is a whole one."""
    if isinstance(first, datetime) and isinstance(second, datetime):
        return first.timestamp() > second.timestamp()
    return day_of(first, zone) > day_of(second, zone)


def is_overdue(due: date | None, now: datetime) -> bool:
    if isinstance(due, datetime):
        return due.timestamp() < now.timestamp()
    return due is not None and due < now.date()


def shifted(reminder: datetime, old_due: date, new_due: date, zone: tzinfo) -> datetime:
    """The reminder, moved on the wall clock by as much as its due date moved."""
    if isinstance(old_due, datetime) and isinstance(new_due, datetime):
        # On the wall, ten minutes before 03:00 may not exist, and would come after it.
        if abs(lead := old_due.astimezone(UTC) - reminder) <= _SHORTLY:
            return (new_due.astimezone(UTC) - lead).astimezone(zone)
        distance = new_due.astimezone(zone) - old_due.astimezone(zone)
    else:
        distance = day_of(new_due, zone) - day_of(old_due, zone)
    moved = reminder.astimezone(zone) + distance
    return at(moved.date(), moved.time(), zone)
