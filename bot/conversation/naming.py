"""Finds the todos that a name could mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from rapidfuzz import fuzz

from bot.commands import Named
from bot.conversation import words
from bot.todos import Todos
from todo_mcp.arguments import Filter
from todo_mcp.clock import day_of
from todo_mcp.models import Todo
from todo_mcp.text import fold

_MOST_PROBES = 12
_MOST_SUGGESTIONS = 3
_SIMILAR_ENOUGH = 75  # out of 100


@dataclass(frozen=True)
class Matches:
    todos: Sequence[Todo] = ()
    exact: bool = False
    sure: bool = True  # false if it took a looser reading, which must be confirmed


async def matching(todos: Todos, name: Named, *, finished_first: bool = False) -> Matches:
    """Among pending todos first, or for reopening among the others."""
    search = words.search_text(name.undated or name.name)
    if not finished_first and (found := among(await _all(todos, Filter(search=search)), name, todos.now)).todos:
        return found
    everything = await _all(todos, Filter(search=search, status="all"))
    found = among([todo for todo in everything if todo.status != "pending"], name, todos.now)
    return found if found.todos else among(everything, name, todos.now)


def among(candidates: Sequence[Todo], name: Named, now: datetime) -> Matches:
    for spelling in dict.fromkeys([name.verbatim, name.name]):
        if exact := [todo for todo in candidates if spelling and words.is_exactly(spelling, todo.title)]:
            return Matches(_narrowed(exact, name, now), exact=True, sure=not name.guessed)
    found, sure = [todo for todo in candidates if words.has_words(todo.title, name.name)], True
    if not found and name.undated:
        found = [todo for todo in candidates if words.has_words(todo.title, name.undated)]
        sure = any(_is_due_then(todo, name, now) for todo in found)
    found = _narrowed(found, name, now)
    if name.tentative and found:
        sure = sure and words.stems(found[0].title) == words.stems(name.name)
    return Matches(found, sure=sure and not name.guessed)


async def near(todos: Todos, name: Named) -> tuple[list[Todo], list[Todo]]:
    """For a name that matched nothing: titles that lie whole within it, and those that are only like it."""
    seen: dict[int, Todo] = {}
    for probe in dict.fromkeys(
        word[:3] for word in sorted(words.words(name.verbatim or name.name), key=len)[-_MOST_PROBES:]
    ):
        seen |= {todo.id: todo for todo in (await todos.page(Filter(search=probe), limit=100)).todos}
    within = [todo for todo in seen.values() if words.is_within(todo.title, name.verbatim or name.name)]

    def likeness(todo: Todo) -> float:
        return fuzz.partial_ratio(fold(name.name), fold(f"{todo.title} {todo.description or ''}"))

    similar = sorted((todo for todo in seen.values() if likeness(todo) >= _SIMILAR_ENOUGH), key=likeness, reverse=True)
    return within, (within or similar)[:_MOST_SUGGESTIONS]


async def _all(todos: Todos, wanted: Filter) -> Sequence[Todo]:
    page = await todos.page(wanted)
    return page.todos if page.total == len(page.todos) else await todos.select(wanted)


def _narrowed(found: list[Todo], name: Named, now: datetime) -> list[Todo]:
    """A tag or a date tells several apart, but never rules out the only one."""
    hints: list[Callable[[Todo], bool]] = [
        lambda todo: name.tag in todo.tags,
        lambda todo: _is_due_then(todo, name, now),
    ]
    for hint in hints:
        found = [todo for todo in found if hint(todo)] or found
    return found


def _is_due_then(todo: Todo, name: Named, now: datetime) -> bool:
    if not (name.when and name.when.due and todo.due_date):
        return bool(name.when and name.when.repeat and todo.repeat)
    assert now.tzinfo
    return day_of(todo.due_date, now.tzinfo) == day_of(name.when.due, now.tzinfo)
