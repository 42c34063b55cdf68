"""When a repeating todo comes round."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from itertools import dropwhile, islice
from zoneinfo import ZoneInfo

from todo_mcp.clock import MORNING, at, day_of, is_after, on_day, time_of
from todo_mcp.models import ToolError
from todo_mcp.repeat import Pattern, Repeat
from todo_mcp.rules.occurrences import step, wall_times


def zone_of(rule: Repeat) -> ZoneInfo:
    return ZoneInfo(rule.timezone or "UTC")


def anchored(rule: Repeat, due: date | None, now: datetime) -> tuple[Repeat, date]:
    """The rule with its gaps filled from the due date and the clock, and its first occurrence."""
    filled = filled_in(rule, due, now)
    assert filled.start
    # "Every other Tuesday" begins on the coming Tuesday, whichever week that falls in.
    if rule.interval > 1 and (rule.weekdays or rule.month_days) and not rule.is_within_a_day:
        since = min(now, at(rule.start, time.min, zone_of(filled))) if rule.start else now
        if coming := first_from(filled.model_copy(update={"interval": 1}), since):
            filled = coming[0].model_copy(update={"interval": rule.interval})
    return first_of(filled, now)


def first_of(rule: Repeat, now: datetime) -> tuple[Repeat, date]:
    if found := first_from(rule, now):
        return found
    raise ToolError("validation_error", "The repeat ends before its first occurrence.")


def filled_in(rule: Repeat, due: date | None, now: datetime) -> Repeat:
    zone = ZoneInfo(rule.timezone or str(now.tzinfo))
    now = now.astimezone(zone)
    start = rule.start or day_of(due or now, zone)
    rule = with_its_days(_with_its_times(rule, start, time_of(due, zone), now), start)
    return rule.model_copy(update={"timezone": zone.key, "start": start})


def first_from(rule: Repeat, now: datetime, *, before_start: bool = False) -> tuple[Repeat, date] | None:
    """The rule at its first occurrence that is still to come, which may be the current one, and that occurrence."""
    today = day_of(now, zone_of(rule))
    start = rule.start or today
    begins = datetime.min if before_start else datetime.combine(start, rule.start_time or time.min)
    searched = rule.model_copy(update=_implied_days(rule, rule, start))  # one that counts from completion has none
    for wall_time in wall_times(searched, start, max(today, begins.date())):
        first = _placed(rule, wall_time)
        if wall_time >= begins and (first.timestamp() > now.timestamp() if isinstance(first, datetime) else True):
            return starting_at(rule, wall_time), first
    return None


def scheduled(rule: Repeat) -> date | None:
    """When the current occurrence was first to be, wherever it has been moved since."""
    clock = rule.start_time or next(iter(rule.times), None)
    return rule.start and on_day(rule.start, clock, zone_of(rule))


def _with_its_times(rule: Repeat, start: date, clock: time | None, now: datetime) -> Repeat:
    if not rule.is_within_a_day:
        return rule if rule.times or not clock else rule.model_copy(update={"times": (clock,)})
    usual = time(now.hour, now.minute) if start == now.date() else MORNING
    counts_from = rule.start_time or next(iter(rule.times), None) or (None if rule.window else clock or usual)
    return rule.model_copy(update={"times": (), "start_time": counts_from})


def with_its_days(rule: Repeat, start: date) -> Repeat:
    """Written into the rule, so that one short month cannot pull the 31st back to the 28th for good."""
    if rule.from_completion:
        return rule
    others = tuple(each.model_copy(update=_implied_days(rule, each, start)) for each in rule.also)
    return rule.model_copy(update=_implied_days(rule, rule, start) | {"also": others})


def _implied_days(rule: Repeat, pattern: Pattern, start: date) -> dict[str, object]:
    implied: dict[str, object] = {}
    if rule.frequency == "weekly":
        implied["weekdays"] = pattern.weekdays or (start.weekday(),)
    if rule.frequency in ("monthly", "yearly") and not pattern.weeks:
        implied["month_days"] = pattern.month_days or (start.day,)
    if rule.frequency == "yearly":
        implied["months"] = pattern.months or (start.month,)
    return implied


def starting_at(rule: Repeat, first: date) -> Repeat:
    """The rule with that as its current occurrence. A time with no zone is on the rule's own clock."""
    if not isinstance(first, datetime):
        return rule.model_copy(update={"start": first, "start_time": rule.start_time if rule.is_within_a_day else None})
    first = first.astimezone(zone_of(rule)) if first.tzinfo else first
    has_several = rule.is_within_a_day or len(rule.times) > 1 or (rule.also and rule.times)
    return rule.model_copy(update={"start": first.date(), "start_time": first.time() if has_several else None})


def following(rule: Repeat, due: date | None, now: datetime) -> Iterator[date]:
    """Occurrences after now, the due date and the time that it was first scheduled for."""
    return (occurrence for occurrence, _, _ in _following(rule, due, now))


def moved_on(rule: Repeat, due: date | None, now: datetime) -> tuple[Repeat, date] | None:
    """The rule at the first of those occurrences, and that occurrence. None if it has ended."""
    for occurrence, wall_time, left in _following(rule, due, now):
        return starting_at(rule, wall_time).model_copy(update={"count": left}), occurrence
    return None


def _following(rule: Repeat, due: date | None, now: datetime) -> Iterator[tuple[date, datetime, int | None]]:
    """Each with its time on the wall, and what is left of the rule's count there."""
    zone = zone_of(rule)
    bounds = [now] if rule.from_completion else [now, due or now]
    earliest = max(day_of(moment, zone) for moment in bounds)
    wall = _after_completion(rule, now) if rule.from_completion else _after_the_current(rule, earliest)
    numbered = enumerate(islice(wall, rule.count - 1) if rule.count else wall, 1)
    for passed, wall_time in dropwhile(lambda each: each[1].date() < earliest, numbered):
        occurrence = _placed(rule, wall_time)
        if all(is_after(occurrence, moment, zone) for moment in bounds):
            yield occurrence, wall_time, rule.count and rule.count - passed
            bounds = [occurrence]  # where the clocks go forward, a time that doesn't exist can land on a later one


def _after_the_current(rule: Repeat, earliest: date) -> Iterator[datetime]:
    start = rule.start or earliest
    current = datetime.combine(start, rule.start_time or time.max)
    since = start if rule.count else max(start, earliest)  # a count runs from the start
    return (each for each in wall_times(rule, start, since) if each > current)


def _after_completion(rule: Repeat, now: datetime) -> Iterator[datetime]:
    """One interval on, or as soon after that as the rule's hours and exceptions allow."""
    zone, now = zone_of(rule), now.replace(second=0, microsecond=0)
    if rule.is_within_a_day:
        moment = (now.astimezone(UTC) + step(rule)).astimezone(zone).replace(tzinfo=None)
        allowed = rule.model_copy(update={"frequency": "minutely", "interval": 1, "start_time": None})
    else:
        moment = datetime.combine(day_of(now, zone) + step(rule), time.min)
        allowed = rule.model_copy(update={"frequency": "daily", "interval": 1, "months": (), "also": ()})
    times = (each for each in wall_times(allowed, moment.date(), moment.date()) if each >= moment)
    return islice(dropwhile(lambda each: not is_after(_placed(rule, each), now, zone), times), 1)


def _placed(rule: Repeat, wall_time: datetime) -> date:
    return on_day(wall_time.date(), wall_time.time() if rule.is_timed else None, zone_of(rule))
