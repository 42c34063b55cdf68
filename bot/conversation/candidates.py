"""Fetches the todos that some words may be about, once for a message where that will do."""

from collections.abc import Sequence

from bot.commands import Named
from bot.conversation.turn import Candidates, Turn, with_assigned
from bot.language import names, words
from bot.todos import Todos
from todo_mcp.arguments import Filter
from todo_mcp.models import Todo

_MOST_FOR_READING = 100  # todos


async def fetch(turn: Turn, todos: Todos, search: str, *, whole: bool = False) -> list[Todo]:
    """Words that very many todos have, as in "weekly review", are read by the first few. A name needs the `whole`."""
    if search == "undo" and not whole:  # the command's own word, which names no todo
        return []
    page = await todos.page(wanted := with_assigned(Filter(search=search), todos.channel))
    if page.total > _MOST_FOR_READING and not whole:
        turn.candidates = None
        return page.todos
    found = page.todos if page.total == len(page.todos) else await todos.select(wanted)
    similar = sorted(page.similar, key=lambda todo: todo.id)
    turn.candidates = Candidates(todos.channel, set(search.split()), found or similar, bool(page.total))
    return turn.candidates.todos


async def for_name(turn: Turn, todos: Todos, name: Named) -> Sequence[Todo]:
    search, seen = words.wider_search(name.undated or name.name), turn.candidates
    if seen and seen.channel == todos.channel and not seen.words.isdisjoint(search.split()):
        return seen.todos
    return await fetch(turn, todos, search, whole=True)


async def matching(turn: Turn, todos: Todos, name: Named, *, finished_first: bool = False) -> names.Matches:
    matches = names.among(await for_name(turn, todos, name), name, turn.now, finished_first=finished_first)
    # A search finds the starts of words, so a pending todo that isn't meant can hide a finished one that is.
    if turn.candidates and turn.candidates.only_pending and (finished_first or not matches.todos):
        wanted = Filter(search=words.search_text(name.undated or name.name), status="all")
        found = await todos.select(with_assigned(wanted, todos.channel))
        return names.among(found, name, turn.now, finished_first=finished_first)
    return matches
