"""When a todo speaks up, and about which occurrence."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import islice

from todo_mcp.clock import instant, shifted
from todo_mcp.models import Todo
from todo_mcp.repeat import Repeat
from todo_mcp.rules import repeats

_ROOM = timedelta(days=2)  # for all-day occurrences, and clocks that change


def next_of(reminders: Sequence[datetime], now: datetime) -> datetime | None:
    """The first that is still to come, or else the last."""
    return next((each for each in reminders if each.timestamp() > now.timestamp()), reminders[-1] if reminders else None)


def occurrence_of(todo: Todo, reminder_time: datetime) -> date | None:
    return todo.due_date if todo.repeat else None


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
