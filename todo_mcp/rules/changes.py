"""What a change to a todo entails. No I/O."""

from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any

from todo_mcp.arguments import Details, UpdateTodo
from todo_mcp.clock import MORNING, instant, same, shifted
from todo_mcp.models import MOST_TAGS, Todo, ToolError
from todo_mcp.repeat import Repeat
from todo_mcp.rules import adjustments, repeats

Fields = dict[str, Any]
_ROOM = timedelta(days=2)  # for all-day occurrences, and clocks that change


def stated(arguments: Details, now: datetime) -> Fields:
    """The fields of a todo that the caller set, with times in the caller's zone."""
    assert now.tzinfo
    names = arguments.model_fields_set & Todo.model_fields.keys() - {"id"}
    fields = {name: getattr(arguments, name) for name in names}
    for name, value in fields.items():
        if isinstance(value, datetime) or (isinstance(value, date) and name != "due_date"):
            fields[name] = instant(value, now.tzinfo, MORNING)
    if "tags" in fields:
        fields["tags"] = tuple(dict.fromkeys(fields["tags"]))
    if fields.get("description") == "":
        fields["description"] = None
    return fields


def repeating(fields: Fields, due: date | None, now: datetime) -> Fields:
    """Ties a new rule to the calendar. A due date given with it stands as its first occurrence."""
    rule, had_due, due = fields.get("repeat"), due is not None, fields.get("due_date", due)
    if rule is None:
        return {}
    if rule.start and rule.timezone and had_due:  # as the server gave it out, so this is an undo
        return {"repeat": repeats.with_its_days(rule, rule.start)}
    rule, first = repeats.anchored(rule, due, now)
    if due and "due_date" in fields:
        return {"repeat": repeats.starting_at(rule, due)}
    return {"repeat": rule, "due_date": first}


def changed_fields(todo: Todo, arguments: UpdateTodo, now: datetime) -> Fields:
    """Every field that the update sets: those stated, and those that follow from them."""
    fields = stated(arguments, now)
    fields |= adjustments.adjusted(todo.model_copy(update=fields), arguments, now)
    fields |= repeating(fields, todo.due_date, now)
    if arguments.add_tags or arguments.remove_tags:
        tags = dict.fromkeys((*fields.get("tags", todo.tags), *arguments.add_tags))
        fields["tags"] = tuple(tag for tag in tags if tag not in arguments.remove_tags)
        if len(fields["tags"]) > MOST_TAGS:
            raise ToolError("validation_error", f"A todo can have up to {MOST_TAGS} tags.")
    if todo.muted and (arguments.remind_at or arguments.snoozed_until):
        fields.setdefault("muted", False)
    if arguments.skip:
        fields |= _skipped(todo.model_copy(update=fields), now)
    if fields.get("status", todo.status) != todo.status:
        stated_time = {name: fields[name] for name in fields.keys() & {"completed_at"}}
        fields |= _status_changed(todo.model_copy(update=fields), todo.status, now) | stated_time
    if not same(fields.get("due_date", todo.due_date), todo.due_date):
        fields = _rescheduled(todo, fields["due_date"], now) | fields
    return fields


def _status_changed(todo: Todo, was: str, now: datetime) -> Fields:
    if todo.status == "completed":
        if was == "archived":
            return {"completed_at": todo.completed_at or now}
        return {"completed_at": now, **_next_occurrence(todo, now)}
    return {"completed_at": None} if todo.status == "pending" and not todo.repeat else {}


def _skipped(todo: Todo, now: datetime) -> Fields:
    if not todo.repeat:
        raise ToolError("validation_error", "That todo doesn't repeat, so there is nothing to skip.")
    # Counted from now, a skip could land on the very occurrence that it skips.
    if todo.repeat.from_completion and todo.due_date:
        now = max(now, instant(todo.due_date, repeats.zone_of(todo.repeat)))
    if not (moved := _next_occurrence(todo, now)):
        raise ToolError("validation_error", "That is its last occurrence. Complete or archive it instead.")
    return moved


def _next_occurrence(todo: Todo, now: datetime) -> Fields:
    moved = todo.repeat and repeats.moved_on(todo.repeat, todo.due_date, now)
    return {"status": "pending", "repeat": moved[0], "due_date": moved[1]} if moved else {}


def _rescheduled(todo: Todo, due: date | None, now: datetime) -> Fields:
    assert now.tzinfo
    reminder = todo.remind_at
    if reminder and todo.due_date and due:
        reminder = shifted(reminder, todo.due_date, due, repeats.zone_of(todo.repeat) if todo.repeat else now.tzinfo)
    elif same(reminder, todo.due_date):
        reminder = None
    return {"remind_at": reminder, "snoozed_until": None}


def next_reminder(todo: Todo, after: datetime) -> datetime | None:
    """When the todo next speaks up: at its reminder, at a timed due date, and at each later occurrence."""
    if todo.status != "pending" or todo.muted:
        return None
    if todo.snoozed_until and todo.snoozed_until > after:
        return todo.snoozed_until
    times: list[date | None] = [todo.remind_at, todo.due_date]
    if (rule := todo.repeat) and not rule.from_completion:
        times.append(next(repeats.following(rule, todo.due_date, after), None))
        if todo.remind_at and todo.due_date:
            times += _later_reminders(rule, todo.remind_at, todo.due_date, after)
    return min((at for at in times if isinstance(at, datetime) and at.timestamp() > after.timestamp()), default=None)


def _later_reminders(rule: Repeat, reminder: datetime, due: date, after: datetime) -> list[datetime]:
    """Those of the few occurrences that are about as far from `after` as the due date is from its reminder."""
    zone = repeats.zone_of(rule)
    around = after + (instant(due, zone) - reminder) - _ROOM
    return [shifted(reminder, due, each, zone) for each in islice(repeats.following(rule, due, around), _ROOM.days + 2)]
