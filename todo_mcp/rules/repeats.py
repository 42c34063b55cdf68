"""When a repeating todo comes round."""

from collections.abc import Iterator
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from todo_mcp.clock import day_of, on_day, time_of
from todo_mcp.models import YEARS, Repeat, ToolError

_FREQUENCIES = {"daily": rrule.DAILY, "weekly": rrule.WEEKLY, "monthly": rrule.MONTHLY, "yearly": rrule.YEARLY}
_STEPS = {
    "daily": relativedelta(days=1),
    "weekly": relativedelta(weeks=1),
    "monthly": relativedelta(months=1),
    "yearly": relativedelta(years=1),
}
_SHORTEST_MONTH = 28
_YEAR = 365.2425  # days


def zone_of(rule: Repeat) -> ZoneInfo:
    return ZoneInfo(rule.timezone or "UTC")


def anchored(rule: Repeat, due: date | None, now: datetime) -> tuple[Repeat, date]:
    """The rule with its gaps filled from the due date and the clock, and its first occurrence."""
    zone = ZoneInfo(rule.timezone or str(now.tzinfo))
    today = now.astimezone(zone).date()
    start = rule.start or (day_of(due, zone) if due else today)
    rule = rule.model_copy(update={"timezone": zone.key, "time": rule.time or time_of(due, zone)})
    names_days = rule.weekdays or rule.month_day
    rule = with_its_days(rule, start)
    # "Every other Tuesday" begins on the coming Tuesday, whichever week that falls in.
    searched = rule.model_copy(update={"interval": 1}) if names_days else rule
    for day in _days(searched, _caught_up(searched, start, today)):
        first = on_day(day, rule.time, zone)
        if first > now if isinstance(first, datetime) else first >= today:
            return rule.model_copy(update={"start": day}), first
    raise ToolError("validation_error", "The repeat ends before its first occurrence.")


def following(rule: Repeat, due: date | None, now: datetime) -> Iterator[date]:
    """Occurrences after now, the due date and the day it was first scheduled for."""
    zone = zone_of(rule)
    today = now.astimezone(zone).date()
    if rule.from_completion:
        day = today + _STEPS[rule.frequency] * rule.interval
        if day <= _last_day(rule):
            yield on_day(day, rule.time, zone)
        return
    start = rule.start or today
    for day in _days(rule, _caught_up(rule, start, max(today, day_of(due or today, zone)))):
        occurrence = on_day(day, rule.time, zone)
        if day > start and all(_is_after(occurrence, moment, zone) for moment in (now, due or now)):
            yield occurrence


def _caught_up(rule: Repeat, start: date, latest: date) -> date:
    """The start, moved on by whole intervals to a little before `latest`, as rrule would walk every day between."""
    interval = _STEPS[rule.frequency] * rule.interval
    usual = interval.days + _YEAR / 12 * interval.months + _YEAR * interval.years
    return start + interval * max(int((latest - start).days / usual) - 2, 0)


def _is_after(occurrence: date, moment: date, zone: ZoneInfo) -> bool:
    if isinstance(occurrence, datetime) and isinstance(moment, datetime):
        return occurrence > moment
    return day_of(occurrence, zone) > day_of(moment, zone)


def with_its_days(rule: Repeat, start: date) -> Repeat:
    """Written into the rule, so that one short month cannot pull the 31st back to the 28th for good."""
    implied: dict[str, object] = {}
    if rule.frequency == "weekly":
        implied["weekdays"] = tuple(sorted(set(rule.weekdays))) or (start.weekday(),)
    if rule.frequency in ("monthly", "yearly") and not rule.week:
        implied["month_day"] = rule.month_day or start.day
    if rule.frequency == "yearly":
        implied["month"] = rule.month or start.month
    return rule if rule.from_completion else rule.model_copy(update=implied)


def _last_day(rule: Repeat) -> date:
    return rule.until or date(YEARS[-1], 12, 31)


def _days(rule: Repeat, start: date) -> Iterator[date]:
    # "The last of the 28th to the 31st that exists" gives a short month its final day.
    month_days = rule.month_day and range(min(rule.month_day, _SHORTEST_MONTH), rule.month_day + 1)
    moments = rrule.rrule(
        _FREQUENCIES[rule.frequency],  # type: ignore[arg-type]
        dtstart=datetime.combine(start, time.min),
        until=datetime.combine(_last_day(rule), time.min),
        interval=rule.interval,
        wkst=rrule.MO,
        byweekday=rule.weekdays or None,
        bymonth=rule.month,
        bymonthday=month_days or None,
        bysetpos=-1 if month_days else rule.week,
    )
    return (moment.date() for moment in moments)
