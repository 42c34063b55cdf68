"""Listing and looking. Nothing here changes a todo."""

from dataclasses import replace

from bot.commands import Export, Inspect, More, Named, Show, Waiting
from bot.conversation import team
from bot.conversation.context import Listing
from bot.conversation.references import fetched, resolve
from bot.conversation.replies import Exported, Inspected, Listed, Note, Outcome
from bot.conversation.turn import Turn, refs
from bot.language import names, words
from todo_mcp.arguments import PAGE_SIZE, Filter
from todo_mcp.models import TAG_LIMIT, Page, Todo


async def show(turn: Turn, command: Show) -> Outcome:
    if command.filter.completed_from or command.filter.completed_to:
        command = replace(command, filter=command.filter.model_copy(update={"with_history": True}))
    for reading in _readings(command):
        window = {"offset": reading.offset} if reading.offset else {}
        page = await turn.todos(turn.channel).page(reading.filter, **window)
        if page.total:
            break
    else:
        reading = command if command.filter.tag else reading
        if loosely := _loosely_named(turn, command, page.similar):
            page = await turn.todos(turn.channel).page(loosely)
    if command.offset and not page.todos:
        return Note("no_more")
    shown, reached = refs(page.todos, turn.channel), reading.offset + len(page.todos)
    next_page = replace(reading, offset=reached) if reached < page.total else None
    whole = shown if page.total == len(shown) else reading
    turn.context.last_listed_todos = Listing(turn.now, turn.channel, shown, whole, next_page)
    if page.total == 1 or reading.filter.search:
        turn.refer_to(page.todos, turn.channel)
    if reading.filter.search and not command.offset:  # in their words, not by its roots
        reading = _with(reading, search=command.filter.search or command.topic or "")
    return Listed(page, reading, turn.channel, next_page, turn.is_elsewhere(turn.channel))


def _readings(command: Show) -> list[Show]:
    """The filters to try, until one finds something."""
    search, topic = command.filter.search or command.topic, command.topic
    if not search:
        others = words.in_other_number(command.filter.tag) if command.filter.tag else []
        return [command, *(_with(command, tag=tag) for tag in others)]
    could_be_a_tag = topic and topic.isalpha() and len(topic) <= TAG_LIMIT and not command.filter.tag
    tagged = [_with(command, tag=search.lower())] if could_be_a_tag and search == topic else []
    # Plain words are searched by their roots; "C++" as it is.
    roots = words.search_text(search) if search.replace(" ", "").replace("'", "").isalnum() else search
    return [*tagged, _with(command, search=roots if len(roots) > 2 else search)]


def _loosely_named(turn: Turn, command: Show, similar: list[Todo]) -> Filter | None:
    """Where no todo has all of the words, those that a command would take them to name."""
    matches = names.among(similar, Named(command.filter.search or command.topic or ""), turn.now)
    ids = tuple(todo.id for todo in matches.todos if matches.sure)
    return command.filter.model_copy(update={"search": None, "ids": ids}) if ids and not command.offset else None


def _with(command: Show, **fields: str) -> Show:
    return Show(command.filter.model_copy(update=fields), command.offset)


async def more(turn: Turn, _: More) -> Outcome:
    listing = turn.context.last_listed_todos
    if not listing or not listing.next_page:
        return Note("no_more")
    turn.action = turn.action.on_list(listing.channel)
    next_page = listing.next_page
    return await team.waiting(turn, next_page) if isinstance(next_page, Waiting) else await show(turn, next_page)


async def inspect(turn: Turn, command: Inspect) -> Outcome:
    found = await resolve(turn, command.target)
    todos = await fetched(turn, found)
    turn.refer_to(todos, found.channel)
    if len(todos) == 1:
        return Inspected(await _with_its_history(turn, todos[0], found.channel), found.channel)
    shown = refs(todos[:PAGE_SIZE], found.channel)
    turn.context.last_listed_todos = Listing(turn.now, found.channel, shown, found.refs)
    page = Page(todos=list(todos[: len(shown)]), total=len(todos))
    return Listed(page, Show(), found.channel, elsewhere=turn.is_elsewhere(found.channel))


async def _with_its_history(turn: Turn, todo: Todo, channel: str | None) -> Todo:
    if not (todo.repeat and todo.completed_at):
        return todo
    page = await turn.todos(channel).page(Filter(status="all", ids=(todo.id,), with_history=True))
    return next(iter(page.todos), todo)


async def export(turn: Turn, command: Export) -> Outcome:
    wanted = command.filter or Filter(status="all")
    todos = await turn.todos(turn.channel).select(wanted.model_copy(update={"with_history": True}))
    return Exported(todos, command.format)
