"""Turns what a person asked for into a tool's arguments. What depends on the todo is left to the server."""

from datetime import datetime, timedelta

from bot.commands import ME, Add, Edit, Reminder, When
from bot.todos import Fields
from todo_mcp.arguments import RemindBefore
from todo_mcp.clock import MORNING, at, reminder_time
from todo_mcp.length import Length
from todo_mcp.rules.adjustments import still_ahead

_AS_THEY_ARE = ("status", "title", "priority", "add_tags", "remove_tags", "skip", "skip_days", "muted", "all_day")


def for_new(add: Add, now: datetime) -> Fields:
    when = add.when or When()
    fields: Fields = {"title": add.title, "description": add.description, "priority": add.priority, "tags": add.tags}
    fields |= {"source_url": add.source_url, "due_date": when.due, "repeat": when.repeat}
    if add.reminders:
        fields["reminders"] = [_reminder(each, now, repeats=bool(when.repeat)) for each in add.reminders]
    elif add.remind or add.announces_to:
        fields |= _as_a_reminder(when, now)
        if (add.announces_to or add.for_users) and "remind_at" in fields:
            still_ahead(fields["remind_at"], now)  # the sender would believe in a reminder that never comes
    return _given(fields)


def _as_a_reminder(when: When, now: datetime) -> Fields:
    assert now.tzinfo
    if rule := when.repeat:  # a timed due date reminds at each occurrence
        return {"repeat": rule if rule.is_timed else rule.model_copy(update={"times": (MORNING,)})}
    if when.due:
        return dict.fromkeys(("due_date", "remind_at"), reminder_time(when.due, now))
    return {"remind_at": at(now.date() + timedelta(now.time() >= MORNING), MORNING, now.tzinfo)}


def _reminder(reminder: Reminder, now: datetime, *, repeats: bool = False) -> datetime | RemindBefore:
    """Beside a repeat, a time alone is on the day of each occurrence."""
    when = reminder.at or When()
    if reminder.before or not when.due or (repeats and when.time_alone):
        return RemindBefore(length=reminder.before or Length(), at=when.time_alone)
    return still_ahead(reminder_time(when.due, now), now)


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
    if edit.paused is not None:
        fields["paused"] = edit.paused
    return fields | for_due_date(edit) | (_reminders(edit, now) | {"must_remind": True} if edit.reminds else {})


def for_due_date(edit: Edit) -> Fields:
    when = edit.when or When()
    fields = _given({"repeat": when.repeat, "postpone": edit.postpone})
    if not when.due:
        return fields
    if edit.from_form:
        return fields | {"due_date": when.due}
    move = {"to": when.due, "time": when.time_alone, "either_half": when.either_half}
    move |= {"reminder": edit.of_reminder, "corrects": edit.corrects}
    move |= {"from_now_on": edit.from_now_on and not when.repeat}  # a whole new rule needs no adjusting
    return fields | {"move": _given(move)}


def _reminders(edit: Edit, now: datetime) -> Fields:
    if reminders := [_reminder(each, now) for each in edit.reminders]:
        return {"add_reminders": reminders} if edit.keeps_reminders else {"reminders": reminders, "snoozed_until": None}
    if isinstance(edit.snooze, Length):
        return {"snoozed_until": edit.snooze.after(now)}
    if edit.snooze and edit.snooze.due:
        return {"snoozed_until": still_ahead(reminder_time(edit.snooze.due, now), now)}
    return {}


def _given(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value}
