"""Changes that are worked out from what a todo has now, and so must happen while it is locked."""

import re
from datetime import date, datetime, timedelta
from typing import Any

from todo_mcp.arguments import Move, RemindBefore, UpdateTodo
from todo_mcp.clock import MORNING, at, day_of, instant, on_day, reminder_time, same, time_of
from todo_mcp.length import Length
from todo_mcp.models import DESCRIPTION_LIMIT, TITLE_LIMIT, Refusal, Todo, ToolError
from todo_mcp.rules.repeats import zone_of
from todo_mcp.values import YEARS

Fields = dict[str, Any]
_NEARBY = timedelta(hours=2)


def adjusted(todo: Todo, wanted: UpdateTodo, now: datetime) -> Fields:
    assert now.tzinfo
    fields: Fields = {}
    if wanted.append_description:
        fields["description"] = _appended(wanted.append_description, todo.description)
    if wanted.replace_in_title:
        fields["title"] = _replaced(todo.title, *wanted.replace_in_title)
    if todo.status != "pending" and (
        wanted.must_remind or wanted.remind_before or (wanted.move and wanted.move.reminder)
    ):
        raise Refusal("finished_never_reminds", "That todo is finished, so it won't remind you. Reopen it first.")
    if wanted.move:
        fields |= (
            _reminder_moved(todo, wanted.move, now) if wanted.move.reminder else _due_moved(todo, wanted.move, now)
        )
    if wanted.all_day and todo.due_date:
        fields["due_date"] = day_of(todo.due_date, now.tzinfo)
    if wanted.postpone:
        fields["due_date"] = _postponed(todo.due_date, wanted.postpone, now)
    if wanted.remind_before:
        fields["remind_at"] = reminder_before(fields.get("due_date", todo.due_date), wanted.remind_before, now)
    if any(isinstance(value, date) and value.year not in YEARS for value in fields.values()):
        raise ToolError("validation_error", f"A date must be between {YEARS[0]} and {YEARS[-1]}.")
    return fields


def reminder_before(due: date | None, wanted: RemindBefore, now: datetime) -> datetime:
    assert now.tzinfo
    if not due:
        raise Refusal("no_due_date", "That todo has no due date to count from.")
    moment = (-wanted.length).after(instant(due, now.tzinfo, MORNING))
    return still_ahead(at(moment.date(), wanted.at, now.tzinfo) if wanted.at else moment, now)


def still_ahead(moment: datetime, now: datetime) -> datetime:
    if moment.timestamp() <= now.timestamp():
        raise Refusal("in_the_past", "That time has already passed.")
    return moment


def _appended(note: str, description: str | None) -> str:
    whole = f"{description}\n{note}" if description else note
    if len(whole) > DESCRIPTION_LIMIT:
        raise Refusal("description_too_long", f"A description can have up to {DESCRIPTION_LIMIT} characters.")
    return whole


def _replaced(title: str, old: str, new: str) -> str:
    changed, count = re.subn(rf"(?<!\w){re.escape(old)}(?!\w)", lambda _: new, title, flags=re.IGNORECASE)
    if count != 1:
        raise Refusal("no_such_words", "The title must have those words exactly once.")
    if len(changed) > TITLE_LIMIT:
        raise Refusal("title_too_long", f"A title can have up to {TITLE_LIMIT} characters.")
    return changed


def _due_moved(todo: Todo, move: Move, now: datetime) -> Fields:
    due = _moved(move, todo.due_date, now)
    return {"due_date": due} | (_set_up_again(todo, due, now) if move.corrects and todo.version == 1 else {})


def _reminder_moved(todo: Todo, move: Move, now: datetime) -> Fields:
    """A due time that is itself the reminder moves with it. A deadline of its own stays."""
    moment = still_ahead(reminder_time(_moved(move, todo.remind_at or todo.due_date, now), now), now)
    is_the_reminder = isinstance(todo.due_date, datetime) and same(todo.remind_at or todo.due_date, todo.due_date)
    moves_too = is_the_reminder or not (todo.due_date or todo.remind_at)
    return {"remind_at": moment, "snoozed_until": None} | ({"due_date": moment} if moves_too else {})


def _set_up_again(todo: Todo, due: date, now: datetime) -> Fields:
    """For a todo that was only just made, as if the right date had been given first."""
    if rule := todo.repeat:
        other_day = day_of(due, zone_of(rule)) != rule.start and len(rule.weekdays) <= 1 and not rule.weeks
        days = {"weekdays": (), "month_days": (), "months": ()} if other_day else {}
        return {"repeat": rule.model_copy(update={"start": None, "start_time": None, "times": (), **days})}
    if todo.remind_at and not todo.due_date:
        return dict.fromkeys(("due_date", "remind_at"), reminder_time(due, now))
    return {}


def _postponed(due: date | None, by: Length, now: datetime) -> date:
    if isinstance(due, datetime):
        return by.after(due.astimezone(now.tzinfo))
    if not by.seconds:
        return by.after_day(due or now.date())
    if due and due > now.date():
        raise Refusal("no_due_time", "That todo is due all day, so it has no time to move from.")
    return by.after(now)


def _moved(move: Move, old: date | None, now: datetime) -> date:
    """Another day keeps the time; another time keeps the day, if that is still to come."""
    assert now.tzinfo
    if not isinstance(move.to, datetime):
        return on_day(move.to, time_of(old, now.tzinfo), now.tzinfo)
    if move.time and move.either_half and isinstance(old, datetime) and old > now:
        # Dinner at 7 PM, moved "to 8", stays in the evening.
        was = old.astimezone(now.tzinfo)
        for hour in (move.time.hour % 12, move.time.hour % 12 + 12):
            near = at(was.date(), move.time.replace(hour=hour), now.tzinfo)
            if abs(near - was) <= _NEARBY and near > now:
                return near
    if move.time and old and (day := day_of(old, now.tzinfo)) > now.date():
        return at(day, move.time, now.tzinfo)
    return instant(move.to, now.tzinfo)
