"""Changes that are worked out from what a todo has now, and so must happen while it is locked."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from todo_mcp.arguments import Details, Move, RemindBefore, UpdateTodo
from todo_mcp.clock import MORNING, at, day_of, instant, on_day, reminder_time, same, time_of
from todo_mcp.length import Length
from todo_mcp.models import DESCRIPTION_LIMIT, MOST_REMINDERS, TITLE_LIMIT, Refusal, Todo, ToolError
from todo_mcp.rules import Fields, reminders, series
from todo_mcp.values import YEARS

_NEARBY = timedelta(hours=2)


def adjusted(todo: Todo, wanted: UpdateTodo, now: datetime) -> Fields:
    assert now.tzinfo
    fields: Fields = {}
    if wanted.append_description:
        fields["description"] = _appended(wanted.append_description, todo.description)
    if wanted.replace_in_title:
        fields["title"] = _replaced(todo.title, *wanted.replace_in_title)
    reminds = wanted.must_remind or wanted.remind_before or wanted.add_reminders
    if todo.status != "pending" and (reminds or (wanted.move and wanted.move.reminder)):
        raise Refusal("finished_never_reminds", "That todo is finished, so it won't remind you. Reopen it first.")
    if move := wanted.move:
        fields |= _reminder_moved(todo, move, now) if move.reminder else _due_moved(todo, move, now)
    if wanted.all_day and todo.due_date:
        fields["due_date"] = day_of(todo.due_date, now.tzinfo)
    if wanted.postpone:
        fields["due_date"] = _postponed(todo.due_date, wanted.postpone, now)
    _check_years(fields.values())
    return fields


def replaced_reminders(todo: Todo, wanted: Details, now: datetime) -> Fields:
    """`previous` has both `reminders` and `remind_at`, which is then one of them."""
    if not wanted.model_fields_set & {"reminders", "remind_at"}:
        return {}
    return reminders.as_fields(_resolved(todo, [*wanted.reminders, *filter(None, [wanted.remind_at])], now), now)


def changed_reminders(todo: Todo, wanted: UpdateTodo, now: datetime) -> Fields:
    """For the todo as the rest of the update leaves it."""
    fields = replaced_reminders(todo, wanted, now)
    if wanted.remind_before:
        fields = reminders.as_fields(_resolved(todo, [wanted.remind_before], now), now)
    if wanted.add_reminders:
        kept, added = fields.get("reminders", todo.reminders), _resolved(todo, wanted.add_reminders, now)
        if len(kept) + len(added) > MOST_REMINDERS and not todo.repeat:  # those that have gone off make room
            kept = [each for each in kept if each.timestamp() > now.timestamp()]
        fields = reminders.as_fields([*kept, *added], now)
    return fields


def _resolved(todo: Todo, wanted: Iterable[date | RemindBefore], now: datetime) -> list[datetime]:
    assert now.tzinfo
    times = []
    for each in wanted:
        if isinstance(each, date):
            times.append(instant(each, now.tzinfo, MORNING))
        elif todo.repeat:  # too late for this occurrence is still in time for the next
            times.append(_before(reminders.counted_from(todo), each, now))
        else:
            times.append(reminder_before(todo.due_date, each, now))
    return times


def reminder_before(due: date | None, wanted: RemindBefore, now: datetime) -> datetime:
    return still_ahead(_before(due, wanted, now), now)


def _before(due: date | None, wanted: RemindBefore, now: datetime) -> datetime:
    assert now.tzinfo
    if not due:
        raise Refusal("no_due_date", "That todo has no due date to count from.")
    moment = (-wanted.length).after(instant(due, now.tzinfo, MORNING))
    _check_years([moment])
    return at(moment.date(), wanted.at, now.tzinfo) if wanted.at else moment


def _check_years(values: Iterable[object]) -> None:
    if any(isinstance(value, date) and value.year not in YEARS for value in values):
        raise ToolError("validation_error", f"A date must be between {YEARS[0]} and {YEARS[-1]}.")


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
    due = _moved(move, reminders.counted_from(todo), now)
    if todo.repeat and move.from_now_on:
        return series.from_now_on(todo.repeat, move, due, now)
    if move.corrects and todo.version == 1:
        return {"due_date": due} | _set_up_again(todo, move, due, now)
    return {"due_date": due}


def _reminder_moved(todo: Todo, move: Move, now: datetime) -> Fields:
    """Moves the next reminder. A due time that is itself that reminder moves with it; a deadline of its own stays."""
    old = reminders.next_of(todo.reminders, now)
    moment = still_ahead(reminder_time(_moved(move, old or todo.due_date, now), now), now)
    others = [each for each in todo.reminders if not same(each, old)]
    is_the_due_time = isinstance(todo.due_date, datetime) and same(old or todo.due_date, todo.due_date)
    if is_the_due_time and todo.repeat and move.from_now_on:
        return series.from_now_on(todo.repeat, move, moment, now)
    if is_the_due_time and others:
        return {"due_date": moment}  # which takes them all along
    moves_too = is_the_due_time or not (todo.due_date or old)
    fields = reminders.as_fields([*others, moment], now) | {"snoozed_until": None}
    return fields | ({"due_date": moment} if moves_too else {})


def _set_up_again(todo: Todo, move: Move, due: date, now: datetime) -> Fields:
    """For a todo that was only just made, as if the right date had been given first."""
    if todo.repeat:
        return series.corrected(todo.repeat, move, due, now)
    if len(todo.reminders) == 1 and not todo.due_date:
        moment = reminder_time(due, now)
        return {"due_date": moment} | reminders.as_fields([moment], now)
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
