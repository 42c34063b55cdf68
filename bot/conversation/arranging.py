"""The order that todos are shown in, which is also what "the second one" counts by."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from bot.commands import Show
from todo_mcp.arguments import Filter
from todo_mcp.clock import day_of, is_overdue
from todo_mcp.models import Todo

ANNOUNCEMENTS = "announcements"  # stands where an owner would
# These stand where a day would, and sort around the real ones.
OVERDUE, LATER, UNDATED = date.min, date.max - timedelta(1), date.max
_WEEK = timedelta(6)
_LONGEST_BY_DAY = timedelta(14)


def is_under_its_parent(step: Todo, todos: Sequence[Todo]) -> bool:
    return _parent(step, todos) is not None


def _is_step_of(step: Todo, todo: Todo) -> bool:
    return (step.channel, step.parent) == (todo.channel, todo.id)


def _parent(step: Todo, todos: Sequence[Todo]) -> Todo | None:
    return next((todo for todo in todos if _is_step_of(step, todo)), None) if step.parent else None


def nested(todos: Sequence[Todo]) -> list[Todo]:
    """Each step follows its parent, where both are here."""
    if not any(todo.parent for todo in todos):
        return list(todos)
    heads = [todo for todo in todos if not is_under_its_parent(todo, todos)]
    return [each for head in heads for each in (head, *(todo for todo in todos if _is_step_of(todo, head)))]


def owned(todos: Sequence[Todo]) -> dict[str | None, list[Todo]]:
    """By owner, then nobody's, then `ANNOUNCEMENTS`."""
    groups: dict[str | None, list[Todo]] = defaultdict(list)
    for todo in todos:
        groups[_owner(todo, todos)].append(todo)
    order = sorted(groups, key=lambda owner: (owner == ANNOUNCEMENTS, owner is None))
    return {owner: nested(groups[owner]) for owner in order}


def _owner(todo: Todo, todos: Sequence[Todo]) -> str | None:
    """With no assignee, a step goes with its parent, and a finished todo with whoever finished it."""
    if todo.announces_to:
        return ANNOUNCEMENTS
    if todo.assignee:
        return todo.assignee
    parent = _parent(todo, todos)
    return _owner(parent, todos) if parent else _finisher(todo)


def _finisher(todo: Todo) -> str | None:
    if todo.status != "completed" or not todo.completions:
        return None
    return max(todo.completions, key=lambda each: each.at).by


def is_by_day(wanted: Filter) -> bool:
    return wanted.status == "pending" and wanted.sort == "due" and not wanted.parent


def by_day(todos: Sequence[Todo], wanted: Filter, now: datetime) -> dict[date, list[Todo]]:
    """Each day of the coming week or of a short range, between `OVERDUE` and `LATER`, then `UNDATED`."""
    groups: dict[date, list[Todo]] = defaultdict(list)
    last = _last_named(wanted, now)
    for todo in todos:
        groups[_day(todo, todos, last, now)].append(todo)
    return {day: nested(groups[day]) for day in sorted(groups)}


def _last_named(wanted: Filter, now: datetime) -> date:
    assert now.tzinfo
    first, last = (day_of(each or now, now.tzinfo) for each in (wanted.due_from, wanted.due_to))
    return max(now.date() + _WEEK, last if last - first <= _LONGEST_BY_DAY else first)


def _day(todo: Todo, todos: Sequence[Todo], last: date, now: datetime) -> date:
    """With no date, a step goes with its parent."""
    assert now.tzinfo
    if not (due := todo.due_date or (todo.announces_to and todo.remind_at)):
        parent = _parent(todo, todos)
        return _day(parent, todos, last, now) if parent else UNDATED
    if is_overdue(due, now):
        return now.date() if todo.announces_to else OVERDUE
    day = day_of(due, now.tzinfo)
    return day if day <= last else LATER


def arranged(todos: Sequence[Todo], show: Show, now: datetime) -> list[Todo]:
    if not (show.by_owner or is_by_day(show.filter)):
        return nested(todos)
    groups = owned(todos) if show.by_owner else by_day(todos, show.filter, now)
    return [todo for group in groups.values() for todo in group]
