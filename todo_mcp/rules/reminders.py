"""When a todo speaks up, and about which occurrence."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from todo_mcp.clock import instant, same, shifted
from todo_mcp.models import MOST_REMINDERS, Refusal, Todo
from todo_mcp.repeat import Repeat
from todo_mcp.rules import Fields, repeats

_CLOCK_CHANGES = timedelta(hours=2)
_WHOLE_DAYS = timedelta(days=2)
_JUST = timedelta(milliseconds=1)


class _Ping(NamedTuple):
    at: datetime
    occurrence: date | None


def next_of(reminders: Sequence[datetime], now: datetime) -> datetime | None:
    """The first that is still to come, or else the last."""
    if not reminders:
        return None
    return next((each for each in reminders if each.timestamp() > now.timestamp()), reminders[-1])


def as_fields(times: Iterable[datetime], now: datetime) -> Fields:
    distinct = {each.timestamp(): each.astimezone(now.tzinfo) for each in times}
    if len(distinct) > MOST_REMINDERS:
        raise Refusal("too_many_reminders", f"A todo can have up to {MOST_REMINDERS} reminders.")
    reminders = tuple(distinct[key] for key in sorted(distinct))
    return {"reminders": reminders, "remind_at": next_of(reminders, now)}


def counted_from(todo: Todo) -> date | None:
    """The date that its reminders keep their distance from. A paused repeat has them wait where it stopped."""
    return repeats.scheduled(todo.repeat) if todo.repeat and todo.repeat.paused else todo.due_date


def rescheduled(old: Todo, new: Todo, now: datetime) -> Fields:
    """Reminders follow the due date. If that is cleared, one at the very same time goes with it."""
    assert now.tzinfo
    was, due = counted_from(old), counted_from(new)
    if was and due:
        zone = repeats.zone_of(old.repeat) if old.repeat else now.tzinfo
        return as_fields((shifted(each, was, due, zone) for each in old.reminders), now)
    return as_fields((each for each in old.reminders if not same(each, was)), now)


def next_reminder(todo: Todo, after: datetime) -> datetime | None:
    """When the todo next speaks up: at its reminders, at a timed due date, and so for each later occurrence."""
    if todo.status != "pending" or todo.muted or (todo.repeat and todo.repeat.paused):
        return None
    snooze = todo.snoozed_until
    own = [_Ping(snooze, todo.due_date)] if snooze and snooze.timestamp() > after.timestamp() else _own(todo)
    ping = _first_after([*own, *_later(todo, after)], after)
    return ping.at if ping else None


def occurrence_of(todo: Todo, reminder_time: datetime) -> date | None:
    """The occurrence that a repeat last spoke of by then, as snoozes and retries come at times of their own."""
    if not todo.repeat:
        return None
    latest = reminder_time.astimezone(UTC)

    def spoken_within(minutes: int) -> _Ping | None:
        since = latest - timedelta(minutes=minutes) - _JUST
        ping = _first_after([*_own(todo), *_later(todo, since)], since)
        return ping if ping and ping.at.timestamp() <= latest.timestamp() else None

    if not (ping := spoken_within(0)):
        began = min([todo.created_at, *todo.reminders], key=datetime.timestamp)
        minutes = range(1, (latest - began) // timedelta(minutes=1) + 2)
        ping = spoken_within(1 + bisect_left(minutes, True, key=lambda each: bool(spoken_within(each))))
    return ping.occurrence if ping else todo.due_date


def _first_after(pings: Iterable[_Ping], after: datetime) -> _Ping | None:
    ahead = (each for each in pings if each.at.timestamp() > after.timestamp())
    return min(ahead, key=lambda each: each.at.timestamp(), default=None)


def _own(todo: Todo) -> list[_Ping]:
    return [_Ping(each, todo.due_date) for each in (*todo.reminders, todo.due_date) if isinstance(each, datetime)]


def _later(todo: Todo, after: datetime) -> Iterator[_Ping]:
    """The next later occurrence, and the next time that each reminder comes round for one."""
    rule, due = todo.repeat, todo.due_date
    if not rule or rule.from_completion:
        return
    if rule.is_timed and isinstance(coming := next(repeats.following(rule, due, after), None), datetime):
        yield _Ping(coming, coming)
    if due:
        for reminder in todo.reminders:
            yield from islice(_echoes(rule, reminder, due, after), 1)


def _echoes(rule: Repeat, reminder: datetime, due: date, after: datetime) -> Iterator[_Ping]:
    """The search starts about as far from `after` as the due date is from its reminder, however far that is."""
    zone = repeats.zone_of(rule)
    room = _CLOCK_CHANGES if rule.is_timed and isinstance(due, datetime) else _WHOLE_DAYS
    around = after.astimezone(UTC) + (instant(due, zone) - reminder.astimezone(UTC)) - room
    for occurrence in repeats.following(rule, due, around):
        if (moment := shifted(reminder, due, occurrence, zone)).timestamp() > after.timestamp():
            yield _Ping(moment, occurrence)
