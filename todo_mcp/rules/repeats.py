"""When a repeating todo comes round."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from todo_mcp.clock import MORNING, day_of, on_day, time_of
from todo_mcp.models import ToolError
from todo_mcp.repeat import Pattern, Repeat
from todo_mcp.rules.occurrences import step, wall_times
from todo_mcp.values import YEARS


def zone_of(rule: Repeat) -> ZoneInfo:
    return ZoneInfo(rule.timezone or "UTC")


def anchored(rule: Repeat, due: date | None, now: datetime) -> tuple[Repeat, date]:
    """The rule with its gaps filled from the due date and the clock, and its first occurrence."""
    zone = ZoneInfo(rule.timezone or str(now.tzinfo))
    now = now.astimezone(zone)
    start, clock = rule.start or (day_of(due, zone) if due else now.date()), time_of(due, zone)
    # "Every other Tuesday" begins on the coming Tuesday, whichever week that falls in.
    names_days = (rule.weekdays or rule.month_days) and not rule.is_within_a_day
    rule = with_its_days(_with_its_times(rule, start, clock, now), start).model_copy(update={"timezone": zone.key})
    searched = rule.model_copy(update={"interval": 1}) if names_days else rule
    begins = datetime.combine(start, rule.start_time or time.min)
    for wall_time in wall_times(searched, start, now.date()):
        first = _placed(rule, wall_time)
        if wall_time >= begins and (first > now if isinstance(first, datetime) else first >= now.date()):
            return starting_at(rule, wall_time), first
    raise ToolError("validation_error", "The repeat ends before its first occurrence.")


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
        ahead = tuple(stretch for stretch in rule.exceptions if stretch[1] >= wall_time.date())
        return starting_at(rule, wall_time).model_copy(update={"count": left, "exceptions": ahead}), occurrence
    return None


def _following(rule: Repeat, due: date | None, now: datetime) -> Iterator[tuple[date, datetime, int | None]]:
    """Each with its time on the wall, and what is left of the rule's count there."""
    zone, latest = zone_of(rule), None
    moments = [now.astimezone(zone), due or now]
    wall = _after_completion(rule, now) if rule.from_completion else _after_the_current(rule, moments)
    for passed, wall_time in enumerate(islice(wall, rule.count - 1) if rule.count else wall, 1):
        occurrence = _placed(rule, wall_time)
        # Where the clocks go forward, a time that doesn't exist can land on a later one.
        bounds = [] if rule.from_completion else [*moments, *filter(None, [latest])]
        if all(_is_after(occurrence, moment, zone) for moment in bounds):
            yield (latest := occurrence), wall_time, rule.count and rule.count - passed


def _after_the_current(rule: Repeat, moments: list[date]) -> Iterator[datetime]:
    days = [day_of(moment, zone_of(rule)) for moment in moments]
    start = rule.start or days[0]
    current = datetime.combine(start, rule.start_time or time.max)
    earliest = start if rule.count else max(days)  # a count runs from the start
    return (each for each in wall_times(rule, start, earliest) if each > current)


def _after_completion(rule: Repeat, now: datetime) -> Iterator[datetime]:
    moment = now.astimezone(zone_of(rule)).replace(tzinfo=None, second=0, microsecond=0) + step(rule)
    for first, last in sorted(rule.exceptions):
        if first <= moment.date() <= last:
            moment = datetime.combine(last + timedelta(1), moment.time())
    if not rule.is_within_a_day:
        moment = datetime.combine(moment.date(), rule.times[0] if rule.times else time.min)
    return takewhile(lambda each: each.date() <= (rule.until or date(YEARS[-1], 12, 31)), [moment])


def _placed(rule: Repeat, wall_time: datetime) -> date:
    return on_day(wall_time.date(), wall_time.time() if rule.is_timed else None, zone_of(rule))


def _is_after(occurrence: date, moment: date, zone: ZoneInfo) -> bool:
    if isinstance(occurrence, datetime) and isinstance(moment, datetime):
        return occurrence.timestamp() > moment.timestamp()
    return day_of(occurrence, zone) > day_of(moment, zone)
