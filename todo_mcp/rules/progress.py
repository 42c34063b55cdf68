"""Taking a repeat from one occurrence to another: by completing, skipping, pausing and resuming it."""

from datetime import date, datetime, time, timedelta

from todo_mcp.clock import at, day_of, instant, is_after, same
from todo_mcp.models import Refusal, Todo, ToolError
from todo_mcp.repeat import MOST_EXCEPTIONS, Repeat
from todo_mcp.rules import Fields, repeats
from todo_mcp.rules.series import standing_at

_DAY = timedelta(1)


def has_moved_past(todo: Todo, occurrence: date) -> bool:
    """An occurrence that was only put off is still the current one."""
    if not (rule := todo.repeat):
        return False
    current = [each for each in (todo.due_date, repeats.scheduled(rule)) if each]
    if rule.from_completion:  # done early, it can move to an earlier day
        return rule.paused or not any(same(each, occurrence) for each in current)
    return rule.paused or all(is_after(each, occurrence, repeats.zone_of(rule)) for each in current)


def advanced(todo: Todo, answered: date | None, now: datetime) -> Fields:
    """On to the next occurrence, past the one that was answered too. Empty if there is none."""
    if not (rule := todo.repeat):
        return {}
    if rule.paused:
        return {"status": "pending"}
    due = todo.due_date
    if answered and (not due or is_after(answered, due, repeats.zone_of(rule))):
        due = answered
    moved = repeats.moved_on(_tidied(rule, now), due, now)
    return {"status": "pending", **standing_at(*moved)} if moved else {}


def skipped(todo: Todo, answered: date | None, now: datetime) -> Fields:
    """A skip uses up one of a count, as a completion does."""
    if not todo.repeat:
        raise ToolError("validation_error", "That todo doesn't repeat, so there is nothing to skip.")
    if todo.repeat.paused:
        raise Refusal("no_such_occurrence", "That repeat is paused, so there is nothing to skip.")
    # Counted from now, a skip could land on the very occurrence that it skips.
    if todo.repeat.from_completion and todo.due_date:
        now = max(now, instant(todo.due_date, repeats.zone_of(todo.repeat)))
    if not (moved := advanced(todo, answered, now)):
        raise ToolError("validation_error", "That is its last occurrence. Complete or archive it instead.")
    return moved


def days_skipped(todo: Todo, first: date, last: date, now: datetime) -> Fields:
    old = _rule_of(todo)
    if first > last:
        raise ToolError("validation_error", "The days to skip end before they start.")
    zone, due = repeats.zone_of(old), todo.due_date
    today = day_of(now, zone)
    rule = _tidied(old.model_copy(update={"exceptions": _merged([*old.exceptions, (first, last)])}), now)
    if len(rule.exceptions) > MOST_EXCEPTIONS:
        raise ToolError("validation_error", f"A repeat can leave out up to {MOST_EXCEPTIONS} stretches of days.")
    day = day_of(due, zone) if due else None
    is_inside = bool(day and first <= day <= last)
    if not (is_inside or _comes_between(old, due, first, last, now)):
        raise Refusal("no_such_occurrence", "It doesn't come round then, so there is nothing to skip.")
    # One that is still open from before would be overdue all through a pause.
    if not (is_inside or (day and day < first <= today)):
        return standing_at(rule, due)
    if found := _first_after_days(rule, due, last, now):
        return standing_at(*found)
    raise Refusal("no_such_occurrence", "That would leave no occurrence. Complete or archive it instead.")


def _comes_between(rule: Repeat, due: date | None, first: date, last: date, now: datetime) -> bool:
    zone = repeats.zone_of(rule)
    if rule.from_completion or rule.paused:  # nobody knows yet
        return last >= day_of(now, zone)
    eve = at(max(first, day_of(now, zone)) - _DAY, time.max, zone)
    coming = next(repeats.following(rule, due, eve), None)
    return coming is not None and day_of(coming, zone) <= last


def _first_after_days(rule: Repeat, due: date | None, last: date, now: datetime) -> tuple[Repeat, date] | None:
    """Days that are left out use up none of a count."""
    if rule.from_completion:
        return repeats.first_from(repeats.starting_at(rule, last + _DAY), now)
    moved = repeats.moved_on(rule.model_copy(update={"count": None}), due, now)
    return moved and (moved[0].model_copy(update={"count": rule.count}), moved[1])


def paused(todo: Todo) -> Fields:
    return standing_at(_rule_of(todo).model_copy(update={"paused": True}), None)


def resumed(todo: Todo, now: datetime) -> Fields:
    """Ends a pause, and days off that include today."""
    old = _rule_of(todo)
    zone = repeats.zone_of(old)
    today = day_of(now, zone)
    others = tuple((first, last) for first, last in old.exceptions if not first <= today <= last)
    had_days_off = others != old.exceptions
    if not (old.paused or had_days_off):
        return {}
    rule = old.model_copy(update={"paused": False, "exceptions": others})
    if not rule.is_timed and todo.completed_at and day_of(todo.completed_at, zone) == today:
        now = at(today + _DAY, time.min, zone)  # today's is done
    if found := repeats.first_from(rule, now, before_start=had_days_off):
        return standing_at(*found)
    raise Refusal("no_such_occurrence", "That repeat has ended, so there is nothing to resume.")


def _rule_of(todo: Todo) -> Repeat:
    if not todo.repeat:
        raise Refusal("does_not_repeat", "That todo doesn't repeat.")
    return todo.repeat


def _merged(stretches: list[tuple[date, date]]) -> tuple[tuple[date, date], ...]:
    merged: list[tuple[date, date]] = []
    for first, last in sorted(stretches):
        if merged and first <= merged[-1][1] + _DAY:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    return tuple(merged)


def _tidied(rule: Repeat, now: datetime) -> Repeat:
    """Without the exceptions that are over. A count still needs those since the current occurrence."""
    if not rule.exceptions:
        return rule
    today = day_of(now, repeats.zone_of(rule))
    since = min(today, rule.start or today)
    return rule.model_copy(update={"exceptions": tuple(each for each in rule.exceptions if each[1] >= since)})
