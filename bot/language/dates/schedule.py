"""Turns the parts of a repeat into one rule."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from math import prod
from typing import Any, cast
from zoneinfo import ZoneInfo

from bot.language.dates.parts import Parts
from bot.language.dates.resolve import day_named, times_named
from todo_mcp.repeat import Repeat

Fields = dict[str, Any]
_DAYS = ("weekdays", "weeks", "month_days", "months")
_USUAL_HOURS = (time(9), time(17))


def cadence_of(rule: Repeat) -> Repeat:
    return Repeat(frequency=rule.frequency, interval=rule.interval)


def merged(first: Repeat, second: Repeat) -> Repeat | None:
    """One rule of "biweekly … on fridays" or "hourly … on weekdays". None if they contradict each other."""
    one, other = (_said(rule) for rule in (first, second))
    if first.frequency != second.frequency:
        kept = next((rule for rule, rest in ((first, other), (second, one)) if _takes_in(rule, rest)), None)
        if not kept:
            return None
        one["frequency"] = other["frequency"] = kept.frequency
    return (
        None
        if any(one[name] != other[name] for name in one.keys() & other.keys())
        else first.model_copy(update=one | other)
    )


def _said(rule: Repeat) -> Fields:
    return {name: value for name, value in vars(rule).items() if value != Repeat.model_fields[name].default}


def _takes_in(rule: Repeat, other: Fields) -> bool:
    """Whether the other's frequency adds nothing, as in "every day … on weekdays"."""
    if "interval" in other:
        return False
    if other["frequency"] == "daily":
        return rule.is_within_a_day or bool(rule.weekdays)
    if other["frequency"] == "weekly":
        return rule.is_within_a_day and "weekdays" in other
    return other["frequency"] == "monthly" and rule.frequency == "yearly" and bool(rule.months)


@dataclass
class _Chunk:
    """Days that share their times."""

    days: list[Fields] = field(default_factory=list)
    times: list[time] = field(default_factory=list)


def rule_from(parts: Parts, now: datetime) -> Repeat:
    """Raises ValueError if no rule can keep all that the parts say."""
    groups = [parts, *parts.get("more", ())]
    if any(each.keys() & {"impossible", "shift"} for each in groups):
        raise ValueError("a part is impossible")
    zone = next((each["zone"] for each in groups if "zone" in each), None)
    now = now.astimezone(ZoneInfo(zone)) if zone else now
    rule = _cadence(groups)
    main, *others = _patterns(groups, rule)
    fields = vars(rule) | dict.fromkeys(_DAYS, ()) | main | {"also": (*rule.also, *others)}
    fields |= {"timezone": zone, "keeps_timezone": bool(zone)} | _first_and_last(groups, rule, now)
    fields |= _hours(parts, fields, now) if rule.is_within_a_day else {}
    fields |= _without(parts["not_on"], fields) if "not_on" in parts else {}
    whole = Repeat.model_validate(fields)
    if "per_period" in parts and parts["per_period"] != _per_period(whole):
        raise ValueError("it is not said on which days, or at what times")
    return whole


def _cadence(groups: list[Parts]) -> Repeat:
    rule: Repeat | None = groups[0]["repeat"]
    for other in (each["repeat"] for each in groups[1:] if "repeat" in each):
        # Each group's days are laid out apart, so only how often they come must agree.
        days = dict.fromkeys(_DAYS, ()) | {"weekdays": (rule and rule.weekdays) or other.weekdays}
        rule = rule and merged(rule, other.model_copy(update=days))
    if not rule:
        raise ValueError("two different repeats")
    return rule


def _patterns(groups: list[Parts], rule: Repeat) -> list[Fields]:
    chunks, latest = [_Chunk()], cast(Fields, {})
    settled = [at for each in groups if "clock" in each and each["clock"].settled for at in times_named(each)]
    for group in groups:
        days = _days(group, rule, latest)
        if days and chunks[-1].days and chunks[-1].times:
            chunks.append(_Chunk())
        chunks[-1].days += [latest := days] if days else []
        taken = [*chunks[-1].times, *(settled if "clock" in group and not group["clock"].settled else ())]
        chunks[-1].times += [each for each in _either_half(group) if each not in taken][:1]
    patterns: list[Fields] = []
    for chunk in chunks:
        for days in chunk.days or [{}]:
            _put(patterns, days | {"times": tuple(chunk.times or chunks[0].times)})
    return patterns


def _either_half(group: Parts) -> list[time]:
    """The likelier first. The other is meant where that one is taken: "at 7 and 7", "at 6:30 and 18:30"."""
    times, clock = times_named(group), group.get("clock")
    return [*times, time(clock.hour % 12, clock.minute)] if clock and not clock.settled else times


def _days(group: Parts, rule: Repeat, before: Fields) -> Fields:
    """Those that one group names, in its own repeat or as a plain date."""
    days = {name: value for name in _DAYS if (value := getattr(group.get("repeat"), name, None))}
    weekday = group["weekday"][0] if "weekday" in group and "day" not in group and not group.get("starts") else None
    if rule.frequency == "weekly" and weekday in days.get("weekdays", range(7)):  # also "every weekend on saturday"
        return days | {"weekdays": (weekday,)}
    if rule.from_completion or days.keys() - {"months"} or group.get("starts"):
        return days
    if "month_day" in group and rule.frequency in ("monthly", "yearly"):
        same_months = {"months": before["months"]} if "months" in before else {}
        return same_months | days | {"month_days": (group["month_day"],)}
    if rule.frequency != "yearly":
        return days
    if "day" in group:
        return {"months": (group["day"].month,), "month_days": (group["day"].day,)}
    months = days or ({"months": (group["stretch"][0].month,)} if "stretch" in group else {})
    return months and months | {"month_days": (1,)}


def _put(patterns: list[Fields], new: Fields) -> None:
    """Into a pattern from which it differs in just one list of days, or else beside them."""
    for old in patterns:
        differing = [name for name in old.keys() | new.keys() if old.get(name) != new.get(name)]
        if not differing:
            return
        lists = {"weeks", "month_days", "months"} if "weeks" in old else set(_DAYS)
        if len(differing) == 1 and (name := differing[0]) in lists & old.keys() & new.keys():
            old[name] = (*old[name], *new[name])
            return
    patterns.append(new)


def _first_and_last(groups: list[Parts], rule: Repeat, now: datetime) -> Fields:
    parts = groups[0]
    start, until = _days_named_as_bounds(groups, rule, now)
    if not (lasts := parts.get("lasts")):
        return {"start": start, "until": until}
    if lasts.seconds:
        end = lasts.after(now)
        return {"start": start, "until": end.date(), "until_time": end.time()}
    is_over_for_today = rule.frequency == "daily" and any(at <= now.time() for at in times_named(parts)[:1])
    first = start or now.date() + timedelta(is_over_for_today)
    return {"start": start, "until": lasts.after_day(first) - timedelta(1)}


def _days_named_as_bounds(groups: list[Parts], rule: Repeat, now: datetime) -> tuple[date | None, date | None]:
    parts, says_starting = groups[0], groups[0].get("starts")
    stretch = next((each["stretch"] for each in groups if "stretch" in each), None)
    if stretch and not says_starting and rule.frequency != "yearly":  # "every monday in april"
        return rule.start or max(stretch[0], now.date()), rule.until or stretch[1]
    if "month_day" in parts and rule.weekdays and not says_starting:
        raise ValueError("a rule is by weekdays or by days of the month")  # "every friday the 13th"
    if rule.start or not _names_its_start(parts, rule):
        return rule.start, rule.until
    start = day_named(parts, now)
    is_for_one_day = rule.is_within_a_day and not (says_starting or rule.until)  # "every hour tomorrow"
    return start, start if is_for_one_day else rule.until


def _names_its_start(parts: Parts, rule: Repeat) -> bool:
    """Whether a date in it is more than the day on which it repeats."""
    as_a_repeat = _days({"repeat": rule}, rule, {})
    return _days(parts, rule, {}) == as_a_repeat or bool(parts.get("weekday", (0, ""))[1])


def _hours(parts: Parts, fields: Fields, now: datetime) -> Fields:
    """The window of an hourly rule, or the time that it counts from."""
    window = _USUAL_HOURS if parts.get("usual_hours") else None
    if fields["times"] and (end := parts.get("clock_end")):
        first = fields["times"][0]
        hours = [end.hour] if end.settled else [end.hour % 12, end.hour % 12 + 12]
        ends = [time(hour, end.minute) for hour in hours]
        window = first, next((each for each in ends if each > first), ends[0])
    minute = parts.get("minute")
    if window:
        return {"times": (), "window": window if minute is None else (window[0].replace(minute=minute), window[1])}
    if minute is None or fields["times"]:
        return {}
    return {"times": (time((now.hour + (now.minute >= minute)) % 24, minute),)}


def _without(left_out: tuple[int, ...], fields: Fields) -> Fields:
    is_daily = fields["frequency"] == "daily" and fields["interval"] == 1
    days = tuple(day for day in fields["weekdays"] or range(7) if day not in left_out)
    if not days or fields["weeks"] or (fields["frequency"] == "weekly" and not fields["weekdays"]):
        raise ValueError("no rule leaves those days out")
    return {"weekdays": days, "frequency": "weekly" if is_daily else fields["frequency"]}


def _per_period(rule: Repeat) -> int:
    """How often it comes in each of its days, weeks, months or years."""
    if rule.frequency == "weekly" and len(rule.times) > 1:
        return len(rule.times)  # "twice a day on weekdays"
    counted = ((each.times, each.weeks or each.weekdays or each.month_days, each.months) for each in rule.patterns)
    return sum(prod(len(values) or 1 for values in each) for each in counted)
