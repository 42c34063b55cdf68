"""Turns what a person asked for into a tool's arguments."""

from datetime import date, datetime, timedelta

from bot.commands import ME, Add, Edit, When
from bot.commands.length import Length
from bot.conversation.replies import Note
from bot.conversation.turn import Stop
from bot.language import words
from bot.todos import Fields
from todo_mcp.clock import MORNING, at, day_of, instant, on_day, same, time_of
from todo_mcp.models import Todo
from todo_mcp.rules.repeats import zone_of

_NEARBY = timedelta(hours=2)
_AS_THEY_ARE = ("status", "title", "description", "priority", "add_tags", "remove_tags", "skip", "muted")


def for_new(add: Add, now: datetime) -> Fields:
    assert now.tzinfo
    when = add.when or When()
    fields: Fields = {"title": add.title, "description": add.description, "priority": add.priority, "tags": add.tags}
    fields |= {"source_url": add.source_url, "due_date": when.due, "repeat": when.repeat}
    if add.remind and when.repeat:
        # A timed due date reminds at each occurrence.
        fields["repeat"] = when.repeat.model_copy(update={"time": when.repeat.time or MORNING})
    elif add.remind_at or (add.remind_before and when.due):
        fields |= _reminders(Edit(remind=add.remind_at, remind_before=add.remind_before), when.due, now)
    elif add.remind and when.due:
        fields["due_date"] = fields["remind_at"] = _reminder(when.due, now)
    elif add.remind:
        fields["remind_at"] = at(now.date() + timedelta(now.time() >= MORNING), MORNING, now.tzinfo)
    return {name: value for name, value in fields.items() if value}


def needs_todo(edit: Edit) -> bool:
    """Whether the change depends on what the todo has now."""
    moves = edit.when and edit.when.due and not edit.from_form
    return bool(moves or edit.postpone or edit.reminds or edit.appends or edit.all_day or edit.swap)


def for_change(edit: Edit, todo: Todo | None, user: str, now: datetime) -> Fields:
    if todo and todo.status != "pending" and (edit.reminds or edit.of_reminder):
        raise Stop(Note("finished_never_reminds"))
    fields: Fields = {name: value for name in _AS_THEY_ARE if (value := getattr(edit, name))}
    fields |= dict.fromkeys(edit.clear)
    if edit.tags is not None:
        fields["tags"] = edit.tags
    if edit.assignee:
        fields["assignee"] = user if edit.assignee == ME else edit.assignee
    if edit.muted:
        fields |= {"remind_at": None, "snoozed_until": None}
    if todo and edit.swap:
        if not (title := words.swapped(todo.title, *edit.swap)):
            raise Stop(Note("no_such_words"))
        fields["title"] = title
    if todo and edit.appends and todo.description:
        fields["description"] = f"{todo.description}\n{edit.description}"
    return fields | _due(edit, todo, now) | _reminders(edit, todo.due_date if todo else None, now)


def _due(edit: Edit, todo: Todo | None, now: datetime) -> Fields:
    assert now.tzinfo
    due, when = todo.due_date if todo else None, edit.when or When()
    if todo and when.due and edit.of_reminder:
        return _reminder_moved(todo, when, when.due, now)
    fields: Fields = {"repeat": when.repeat} if when.repeat else {}
    if when.due:
        fields["due_date"] = _moved(when, when.due, due, now)
    if todo and when.due and edit.corrects:
        fields |= _corrected(todo, fields["due_date"], now)
    if edit.all_day and due:
        fields["due_date"] = day_of(due, now.tzinfo)
    if edit.postpone:
        fields["due_date"] = _postponed(due, edit.postpone, now)
    return fields


def _reminder_moved(todo: Todo, when: When, new: date, now: datetime) -> Fields:
    """A due time that is itself the reminder moves with it. A deadline of its own stays."""
    moment = _ahead(_reminder(_moved(when, new, todo.remind_at or todo.due_date, now), now), now)
    is_the_reminder = isinstance(todo.due_date, datetime) and same(todo.remind_at or todo.due_date, todo.due_date)
    moves_too = is_the_reminder or not (todo.due_date or todo.remind_at)
    return {"remind_at": moment, "snoozed_until": None} | ({"due_date": moment} if moves_too else {})


def _corrected(todo: Todo, due: date, now: datetime) -> Fields:
    """A todo that was only just made is set up again, as if the right date had been given first."""
    if todo.version > 1:
        return {}
    if rule := todo.repeat:
        other_day = day_of(due, zone_of(rule)) != rule.start and len(rule.weekdays) <= 1 and not rule.week
        days = {"weekdays": (), "month_day": None, "month": None} if other_day else {}
        return {"repeat": rule.model_copy(update={"start": None, "time": None, **days})}
    if todo.remind_at and not todo.due_date:
        return dict.fromkeys(("due_date", "remind_at"), _reminder(due, now))
    return {}


def _postponed(due: date | None, by: Length, now: datetime) -> date:
    if isinstance(due, datetime):
        return by.after(due.astimezone(now.tzinfo))
    if not by.seconds:
        return by.after_day(due or now.date())
    if due and due > now.date():
        raise Stop(Note("no_due_time"))
    return by.after(now)


def _reminders(edit: Edit, due: date | None, now: datetime) -> Fields:
    assert now.tzinfo
    if edit.remind_before:
        if not due:
            raise Stop(Note("no_due_date"))
        moment = (-edit.remind_before).after(instant(due, now.tzinfo, MORNING))
        if edit.remind and edit.remind.time_alone:
            moment = at(moment.date(), edit.remind.time_alone, now.tzinfo)
        return {"remind_at": _ahead(moment, now)}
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
    if when.time_alone and when.either_half and isinstance(old, datetime) and old > now:
        # Dinner at 7 PM, moved "to 8", stays in the evening.
        was = old.astimezone(now.tzinfo)
        for hour in (when.time_alone.hour % 12, when.time_alone.hour % 12 + 12):
            near = at(was.date(), when.time_alone.replace(hour=hour), now.tzinfo)
            if abs(near - was) <= _NEARBY and near > now:
                return near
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
