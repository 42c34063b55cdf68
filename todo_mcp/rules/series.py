"""Giving a todo a rule, and changing the rule that it has."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from todo_mcp.arguments import Move
from todo_mcp.clock import at, day_of, instant, is_after, same, time_of
from todo_mcp.models import Refusal, Todo
from todo_mcp.repeat import Repeat
from todo_mcp.rules import Fields, reminders, repeats

_ENDLESS = {"until": None, "until_time": None, "count": None, "keeps_timezone": False}


def begun(rule: Repeat, due: date | None, now: datetime) -> Fields:
    """Ties a new rule to the calendar. A due date given with it stands as its first occurrence."""
    if not due:
        return standing_at(*repeats.anchored(rule, None, now))
    rule = repeats.filled_in(rule, due, now)
    started, first = repeats.first_of(rule, now)
    if not isinstance(due, datetime) and day_of(first, repeats.zone_of(rule)) == due:
        return standing_at(started, first)  # a day alone takes the rule's time on that day
    return standing_at(repeats.starting_at(rule, due), due)


def replaced(todo: Todo, rule: Repeat, fields: Fields, now: datetime) -> Fields:
    """For an update that states a rule, along with those other fields."""
    if rule.start and _was_given_out(todo, rule, fields):
        if todo.repeat and "due_date" not in fields and _drops_its_occurrence(rule, todo.repeat):
            return _edited(rule, now)
        return standing_at(repeats.with_its_days(rule, rule.start), fields.get("due_date", todo.due_date))
    if "due_date" in fields:
        return begun(rule, fields["due_date"], now)
    if (old := todo.repeat) and old.times and not rule.is_timed and not rule.timezone:
        zone = {"timezone": old.timezone, "keeps_timezone": True} if old.keeps_timezone else {}
        rule = rule.model_copy(update={"times": old.times, **zone})
    return standing_at(*repeats.anchored(rule, todo.due_date, now))


def _was_given_out(todo: Todo, rule: Repeat, fields: Fields) -> bool:
    """Whether it is already tied to the calendar: one from `previous`, or the todo's own with a part changed."""
    if not rule.timezone or (rule.is_within_a_day and rule.times):
        return False
    if "due_date" in fields:
        return True
    own = todo.repeat
    return bool(own and todo.due_date and (own.start, own.timezone) == (rule.start, rule.timezone))


def _drops_its_occurrence(rule: Repeat, own: Repeat) -> bool:
    """Whether the todo's own rule was edited so that it no longer comes when it was to. Its end has no say."""
    endless = rule.model_copy(update=_ENDLESS)
    if not rule.start or endless == own.model_copy(update=_ENDLESS):
        return False
    that_morning = at(rule.start, time.min, repeats.zone_of(rule)) - timedelta(seconds=1)
    first = repeats.first_from(endless, that_morning)
    return not (first and same(first[1], repeats.scheduled(own)))


def _edited(rule: Repeat, now: datetime) -> Fields:
    """At its first occurrence from the day that it stood at."""
    if not rule.is_within_a_day:
        rule = rule.model_copy(update={"start_time": None})
    return standing_at(*repeats.anchored(rule, None, now))


def standing_at(rule: Repeat, due: date | None) -> Fields:
    return {"repeat": rule, "due_date": None if rule.paused else due}


def from_now_on(rule: Repeat, move: Move, due: date, now: datetime) -> Fields:
    """The rule with the day or the time that the move names, at its first such occurrence."""
    zone = repeats.zone_of(rule)
    parts: Fields = {}
    if isinstance(due, datetime) and isinstance(move.to, datetime):
        parts |= _other_time(rule, due.astimezone(zone).time())
    if not (move.time and isinstance(move.to, datetime)):
        parts |= _other_day(rule, day_of(due, zone))
    if found := repeats.first_from(rule.model_copy(update=parts), now):
        return standing_at(*found)
    raise Refusal("no_such_occurrence", "The repeat ends before then.")


def corrected(rule: Repeat, move: Move, due: date, now: datetime) -> Fields:
    """Where it is unclear which part of a new rule was wrong, only its first occurrence moves."""
    with suppress(Refusal):
        return from_now_on(rule, move, due, now)
    return {"repeat": repeats.starting_at(rule, due)}


def _other_time(rule: Repeat, clock: time) -> Fields:
    times = {each for pattern in rule.patterns for each in pattern.times}
    if rule.window or (len(times) > 1 and clock not in times):
        raise _several("times")
    if rule.is_within_a_day or len(times) > 1:
        return {"start_time": clock}
    others = tuple(each.model_copy(update={"times": ()}) for each in rule.also)
    return {"times": (clock,), "also": others, "start_time": None}


def _other_day(rule: Repeat, day: date) -> Fields:
    named = {"weekdays": day.weekday(), "month_days": day.day}
    if rule.frequency == "yearly":
        named["months"] = day.month
    start = day
    if rule.weeks and rule.weekdays == (day.weekday(),):
        named["weeks"] = (day.day + 6) // 7
    elif rule.weeks and rule.start:  # the first Monday becomes the first Tuesday, of the same month
        start = (day if rule.frequency == "yearly" else rule.start).replace(day=1)
    parts = {name: (value,) for name, value in named.items() if (had := getattr(rule, name)) and value not in had}
    if parts and (rule.also or any(len(getattr(rule, name)) > 1 for name in parts)):
        raise _several("days")
    return {**parts, "start": start}


def _several(what: str) -> Refusal:
    return Refusal("several_in_rule", f"That repeat has several {what}, so give the whole new rule.")


def travelled(todo: Todo, old_zone: tzinfo | str, new_zone: tzinfo | str, now: datetime) -> Fields:
    """A rule follows its owner to the same times on another clock, unless it names its zone."""
    old, new = ZoneInfo(str(old_zone)), ZoneInfo(str(new_zone))
    rule, due = todo.repeat, todo.due_date
    if not rule or rule.keeps_timezone or rule.timezone != old.key or old.key == new.key:
        return {}

    def carried(moment: datetime) -> datetime:
        return at(day_of(moment, old), time_of(moment, old) or time.min, new)

    fields: Fields = {"repeat": rule.model_copy(update={"timezone": new.key})}
    if isinstance(due, datetime):
        if todo.status != "pending" or not is_after(due, now, old):
            return fields  # it has had its reminder, and would get another
        fields["due_date"] = carried(due)
        if not is_after(fields["due_date"], now, new):  # its hour has passed there, which must not silence it
            fields["snoozed_until"] = todo.snoozed_until or instant(due, new)
    return fields | reminders.as_fields(map(carried, todo.reminders), now)
