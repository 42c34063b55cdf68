"""What a change to a todo entails. No I/O."""

from datetime import date, datetime

from todo_mcp.arguments import CreateTodo, Details, UpdateTodo
from todo_mcp.clock import MORNING, instant, is_after, same
from todo_mcp.models import MOST_TAGS, Todo, ToolError
from todo_mcp.rules import Fields, adjustments, progress, reminders, repeats, series

_STATED = Todo.model_fields.keys() - {"id", "reminders", "remind_at", "steps", "completions"}


def new_fields(arguments: CreateTodo, now: datetime) -> Fields:
    """Every field that a new todo gets from its arguments."""
    fields = stated(arguments, now)
    if rule := fields.get("repeat"):
        fields |= series.begun(rule, fields.get("due_date"), now)
    if arguments.reminders or arguments.remind_at:
        fields |= adjustments.replaced_reminders(Todo.model_construct(**fields), arguments, now)
    return fields


def changed_fields(todo: Todo, arguments: UpdateTodo, now: datetime) -> Fields:
    """Every field that the update sets: those stated, and those that follow from them."""
    answered = _answered(todo, arguments)
    if answered and progress.has_moved_past(todo, answered):
        return {}
    fields = stated(arguments, now)
    fields |= adjustments.adjusted(todo.model_copy(update=fields), arguments, now)
    fields |= _rule_changed(todo, arguments, fields, now)
    if arguments.add_tags or arguments.remove_tags:
        fields["tags"] = _retagged(fields.get("tags", todo.tags), arguments)
    if arguments.skip:
        fields |= progress.skipped(todo.model_copy(update=fields), answered, now)
    if fields.get("status", todo.status) != todo.status:
        stated_time = {name: fields[name] for name in fields.keys() & {"completed_at"}}
        fields |= _status_changed(todo.model_copy(update=fields), todo.status, answered, now) | stated_time
    return fields | _reminders_changed(todo, arguments, fields, now)


def records_completion(todo: Todo, arguments: UpdateTodo) -> bool:
    """Whether the update finishes the todo or one of its occurrences. One that was done and archived was counted."""
    if arguments.status != "completed" or todo.status == "completed":
        return False
    if todo.status == "archived" and todo.completed_at:
        return False
    answered = _answered(todo, arguments)
    return not (answered and progress.has_moved_past(todo, answered))


def moved_later_at(todo: Todo, fields: Fields, now: datetime) -> datetime | None:
    """Being brought forward again, as by an undo, ends a slip. So does a repeat's going on to another occurrence."""
    assert now.tzinfo
    was, due = todo.due_date, fields.get("due_date", todo.due_date)
    if same(was, due):
        return todo.moved_later_at
    if not (was and due) or is_after(was, due, now.tzinfo) or fields.get("repeat", todo.repeat) != todo.repeat:
        return None
    return now if is_after(due, was, now.tzinfo) else todo.moved_later_at


def stated(arguments: Details, now: datetime) -> Fields:
    """The fields of a todo that the caller set, with times in the caller's zone. Reminders need the due date first."""
    assert now.tzinfo
    fields = {name: getattr(arguments, name) for name in arguments.model_fields_set & _STATED}
    for name, value in fields.items():
        if isinstance(value, datetime) or (isinstance(value, date) and name != "due_date"):
            fields[name] = instant(value, now.tzinfo, MORNING)
    if "tags" in fields:
        fields["tags"] = tuple(dict.fromkeys(fields["tags"]))
    if fields.get("description") == "":
        fields["description"] = None
    # The server gives every rule a zone and a start, so a zone alone is the caller's choice.
    rule = arguments.repeat
    if rule and rule.timezone and not rule.start and "keeps_timezone" not in rule.model_fields_set:
        fields["repeat"] = rule.model_copy(update={"keeps_timezone": True})
    return fields


def _answered(todo: Todo, arguments: UpdateTodo) -> date | None:
    occurrence = arguments.occurrence
    if todo.repeat and isinstance(occurrence, datetime):
        return instant(occurrence, repeats.zone_of(todo.repeat))
    return occurrence


def _rule_changed(todo: Todo, arguments: UpdateTodo, fields: Fields, now: datetime) -> Fields:
    changed: Fields = {}
    if arguments.repeat:
        changed = series.replaced(todo, fields["repeat"], fields, now)
    elif todo.repeat and todo.repeat.paused and fields.get("due_date") and "repeat" not in fields:
        changed = {"repeat": todo.repeat.model_copy(update={"paused": False})}  # or that date would never remind
    elif "repeat" in fields:
        changed = {"due_date": fields.get("due_date", todo.due_date)}  # so that undo puts back the pair
    if "paused" in arguments.model_fields_set:
        current = todo.model_copy(update=fields | changed)
        changed |= progress.paused(current) if arguments.paused else progress.resumed(current, now)
    if arguments.skip_days:
        changed |= progress.days_skipped(todo.model_copy(update=fields | changed), *arguments.skip_days, now)
    return changed


def _retagged(tags: tuple[str, ...], arguments: UpdateTodo) -> tuple[str, ...]:
    tags = tuple(tag for tag in dict.fromkeys((*tags, *arguments.add_tags)) if tag not in arguments.remove_tags)
    if len(tags) > MOST_TAGS:
        raise ToolError("validation_error", f"A todo can have up to {MOST_TAGS} tags.")
    return tags


def _status_changed(todo: Todo, was: str, answered: date | None, now: datetime) -> Fields:
    if todo.status == "completed":
        if was == "archived":
            return {"completed_at": todo.completed_at or now}
        return {"completed_at": now, **progress.advanced(todo, answered, now)}
    return {"completed_at": None} if todo.status == "pending" and not todo.repeat else {}


def _reminders_changed(todo: Todo, arguments: UpdateTodo, fields: Fields, now: datetime) -> Fields:
    changed: Fields = {}
    new = todo.model_copy(update=fields)
    if not (same(new.due_date, todo.due_date) and same(reminders.counted_from(new), reminders.counted_from(todo))):
        changed = reminders.rescheduled(todo, new, now) | {"snoozed_until": None} | fields
        new = new.model_copy(update=changed)
    changed |= adjustments.changed_reminders(new, arguments, now)
    if todo.muted and "muted" not in fields and (fields | changed).keys() & {"reminders", "snoozed_until"}:
        # Also set where it stays, or undo would end it by putting a reminder back.
        changed["muted"] = not _asks_for_a_reminder(arguments)
    return changed


def _asks_for_a_reminder(wanted: UpdateTodo) -> bool:
    asked = (wanted.remind_at, wanted.reminders, wanted.add_reminders, wanted.remind_before, wanted.snoozed_until)
    return any(asked) or bool(wanted.move and wanted.move.reminder)
