"""Turns what a person asked for into a tool's arguments."""

from datetime import date, datetime, timedelta

from bot.conversation.replies import Note
from bot.conversation.turn import Stop
from bot.language.commands import ME, Add, Edit, When
from bot.language.length import Length
from bot.todos import Fields
from todo_mcp.clock import MORNING, at, day_of, instant, on_day, same, time_of
from todo_mcp.models import Todo

_AS_THEY_ARE = ("status", "title", "description", "priority", "add_tags", "remove_tags", "skip")


def for_new(add: Add, now: datetime) -> Fields:
    assert now.tzinfo
    when = add.when or When()
    fields: Fields = {"title": add.title, "description": add.description, "priority": add.priority, "tags": add.tags}
    fields |= {"source_url": add.source_url, "due_date": when.due, "repeat": when.repeat}
    if add.remind and when.repeat:
        # A timed due date reminds at each occurrence.
        fields["repeat"] = when.repeat.model_copy(update={"time": when.repeat.time or MORNING})
    elif add.remind and when.due:
        fields["due_date"] = fields["remind_at"] = _reminder(when.due, now)
    elif add.remind:
        fields["remind_at"] = at(now.date() + timedelta(now.time() >= MORNING), MORNING, now.tzinfo)
    return {name: value for name, value in fields.items() if value}


def needs_todo(edit: Edit) -> bool:
    """Whether the change depends on what the todo has now."""
    moves = edit.when and edit.when.due and not edit.from_form
    return bool(moves or edit.postpone or edit.remind_before or edit.appends or edit.all_day)


def for_change(edit: Edit, todo: Todo | None, user: str, now: datetime) -> Fields:
    fields: Fields = {name: value for name in _AS_THEY_ARE if (value := getattr(edit, name))} | dict.fromkeys(
        edit.clear
    )
    if edit.tags is not None:
        fields["tags"] = edit.tags
    if edit.assignee:
        fields["assignee"] = user if edit.assignee == ME else edit.assignee
    if "remind_at" in edit.clear:
        fields["snoozed_until"] = None
    if todo and edit.appends and todo.description:
        fields["description"] = f"{todo.description}\n{edit.description}"
    return fields | _due(edit, todo, now) | _reminders(edit, todo.due_date if todo else None, now)


def _due(edit: Edit, todo: Todo | None, now: datetime) -> Fields:
    assert now.tzinfo
    due, when = todo.due_date if todo else None, edit.when or When()
    fields: Fields = {"repeat": when.repeat} if when.repeat else {}
    if when.due and edit.of_reminder and todo and todo.remind_at and not same(todo.remind_at, due):
        return {"remind_at": _moved(when, when.due, todo.remind_at, now), "snoozed_until": None}
    if when.due:
        fields["due_date"] = _moved(when, when.due, due, now)
    if edit.all_day and due:
        fields["due_date"] = day_of(due, now.tzinfo)
    if (by := edit.postpone) and isinstance(due, datetime):
        fields["due_date"] = by.after(due.astimezone(now.tzinfo))
    elif by:  # "by 2 hours" on an all-day todo can only count from now
        fields["due_date"] = by.after(now) if by.seconds else by.after_day(due or now.date())
    return fields


def _reminders(edit: Edit, due: date | None, now: datetime) -> Fields:
    assert now.tzinfo
    if edit.remind_before:
        if not due:
            raise Stop(Note("no_due_date"))
        return {"remind_at": _ahead((-edit.remind_before).after(instant(due, now.tzinfo, MORNING)), now)}
    if edit.remind and edit.remind.due:
        return {"remind_at": _ahead(_reminder(edit.remind.due, now), now), "snoozed_until": None}
    if isinstance(edit.snooze, Length):
        return {"snoozed_until": edit.snooze.after(now)}
    if edit.snooze and edit.snooze.due:
        return {"snoozed_until": _ahead(_reminder(edit.snooze.due, now), now)}
    return {}


def _moved(when: When, new: date, old: date | None, now: datetime) -> date:
    """Another day keeps the time; another time keeps the day, if that is still to come."""
    assert now.tzinfo
    if not isinstance(new, datetime):
        return on_day(new, time_of(old, now.tzinfo), now.tzinfo)
    if when.time_alone and old and (day := day_of(old, now.tzinfo)) > now.date():
        return at(day, when.time_alone, now.tzinfo)
    return new


def _reminder(due: date, now: datetime) -> datetime:
    assert now.tzinfo
    moment = instant(due, now.tzinfo, MORNING)
    if due == now.date() and moment <= now:
        return now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)  # "today", said after nine
    return moment


def _ahead(moment: datetime, now: datetime) -> datetime:
    if moment.timestamp() <= now.timestamp():
        raise Stop(Note("in_the_past"))
    return moment
