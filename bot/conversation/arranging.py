"""The order that todos are shown in, which is also what "the second one" counts by."""

from collections import defaultdict
from collections.abc import Sequence

from todo_mcp.models import Todo

ANNOUNCEMENTS = "announcements"  # stands where an owner would


def is_under_its_parent(step: Todo, todos: Sequence[Todo]) -> bool:
    return bool(step.parent) and any(_is_step_of(step, todo) for todo in todos)


def _is_step_of(step: Todo, todo: Todo) -> bool:
    return (step.channel, step.parent) == (todo.channel, todo.id)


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
    parent = next((each for each in todos if _is_step_of(todo, each)), None) if todo.parent else None
    return _owner(parent, todos) if parent else _finisher(todo)


def _finisher(todo: Todo) -> str | None:
    if todo.status != "completed" or not todo.completions:
        return None
    return max(todo.completions, key=lambda each: each.at).by


def arranged(todos: Sequence[Todo], by_owner: bool) -> list[Todo]:
    return [todo for group in owned(todos).values() for todo in group] if by_owner else nested(todos)
