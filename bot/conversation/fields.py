"""Turns what a person asked for into a tool's arguments. What depends on the todo is left to the server."""

from datetime import datetime, timedelta

from bot.commands import ME, Add, Edit, When
from bot.todos import Fields
from todo_mcp.arguments import RemindBefore
from todo_mcp.clock import MORNING, at, reminder_time
from todo_mcp.length import Length
from todo_mcp.rules.adjustments import reminder_before, still_ahead

_AS_THEY_ARE = ("status", "title", "priority", "add_tags", "remove_tags", "skip", "muted", "postpone", "all_day")


def for_new(add: Add, now: datetime) -> Fields:
    assert now.tzinfo
    when = add.when or When()
    fields: Fields = {"title": add.title, "description": add.description, "priority": add.priority, "tags": add.tags}
    fields |= {"source_url": add.source_url, "due_date": when.due, "repeat": when.repeat}
    if add.remind and when.repeat:
        # A timed due date reminds at each occurrence.
        fields["repeat"] = when.repeat if when.repeat.is_timed else when.repeat.model_copy(update={"times": (MORNING,)})
    elif add.reminders and (before := add.reminders[0].before):
        fields["remind_at"] = reminder_before(when.due, RemindBefore(length=before), now)
    elif add.reminders and (at_time := add.reminders[0].at) and at_time.due:
        fields["remind_at"] = still_ahead(reminder_time(at_time.due, now), now)
    elif add.remind and when.due:
        fields["due_date"] = fields["remind_at"] = reminder_time(when.due, now)
    elif add.remind:
        fields["remind_at"] = at(now.date() + timedelta(now.time() >= MORNING), MORNING, now.tzinfo)
    return {name: value for name, value in fields.items() if value}


def for_change(edit: Edit, user: str, now: datetime) -> Fields:
    fields: Fields = {name: value for name in _AS_THEY_ARE if (value := getattr(edit, name))}
    fields |= dict.fromkeys(edit.clear)
    if edit.description:
        fields["append_description" if edit.appends else "description"] = edit.description
    if edit.swap:
        fields["replace_in_title"] = edit.swap
    if edit.tags is not None:
        fields["tags"] = edit.tags
    if edit.assignee:
        fields["assignee"] = user if edit.assignee == ME else edit.assignee
    if edit.muted:
        fields |= {"remind_at": None, "snoozed_until": None}
    return fields | _due(edit) | (_reminder(edit, now) | {"must_remind": True} if edit.reminds else {})


def _due(edit: Edit) -> Fields:
    when = edit.when or When()
    fields: Fields = {"repeat": when.repeat} if when.repeat else {}
    if not when.due:
        return fields
    if edit.from_form:
        return fields | {"due_date": when.due}
    move = {"to": when.due, "time": when.time_alone, "either_half": when.either_half}
    move |= {"reminder": edit.of_reminder, "corrects": edit.corrects}
    return fields | {"move": {name: value for name, value in move.items() if value}}


def _reminder(edit: Edit, now: datetime) -> Fields:
    if edit.remind_before:
        return {"remind_before": {"length": edit.remind_before, "at": edit.remind and edit.remind.time_alone}}
    if edit.remind and edit.remind.due:
        return {"remind_at": still_ahead(reminder_time(edit.remind.due, now), now), "snoozed_until": None}
    if isinstance(edit.snooze, Length):
        return {"snoozed_until": edit.snooze.after(now)}
    if edit.snooze and edit.snooze.due:
        return {"snoozed_until": still_ahead(reminder_time(edit.snooze.due, now), now)}
    return {}
