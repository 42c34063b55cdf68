"""Listing and looking. Nothing here changes a todo."""

from dataclasses import replace

from bot.commands import ME, Export, Inspect, More, Named, Show, Waiting
from bot.conversation import arranging, occurrences, owners, team
from bot.conversation.context import Listing
from bot.conversation.references import fetched, resolve
from bot.conversation.replies import Exported, Inspected, Listed, NeedsChannel, Note, Outcome
from bot.conversation.turn import Turn, place, refs, with_assigned
from bot.conversation.view_replies import Agenda
from bot.language import names, words
from todo_mcp.arguments import PAGE_SIZE, Filter
from todo_mcp.models import TAG_LIMIT, Page, Todo


async def show(turn: Turn, command: Show) -> Outcome:
    wanted, channel = command.filter, turn.channel
    if wanted.unassigned and not channel:
        return NeedsChannel()
    if wanted.assignee in (ME, turn.incoming.user):
        command = _with(command, assignee=None, assigned=True)
    elif not channel and (wanted.assignee or command.by_owner):
        # Of other people's lists, they may know only what they have asked for.
        return await team.waiting(turn, Waiting(person=wanted.assignee, overdue=bool(wanted.overdue)))
    return await _listed(turn, _in_full(command, channel), channel)


async def _listed(turn: Turn, command: Show, channel: str | None) -> Outcome:
    reading, page = await _first_found(turn, command)
    if command.offset and not page.todos:
        return Note("no_more")
    next_page = _remember(turn, reading, page, channel)
    if occurrences.looks_ahead(reading, turn.now):
        page = await occurrences.with_coming(turn, reading, page)
    if isinstance(page, Agenda) and page.from_earlier:
        turn.refer_to([], channel)  # "it" could be a repeat that is still to come round
    elif page.total == 1 or reading.filter.search:
        turn.refer_to(page.todos, channel)
    if reading.filter.search and not command.offset:  # in their words, not by its roots
        reading = _with(reading, search=command.filter.search or command.topic or "")
    return Listed(page, reading, channel, next_page, turn.is_elsewhere(channel))


def _in_full(command: Show, channel: str | None) -> Show:
    """With what the answer needs: when things were finished and, in a channel, whose they are."""
    wanted = command.filter
    in_a_period = bool(wanted.completed_from or wanted.completed_to)
    finished = in_a_period or wanted.status == "completed"
    if in_a_period or (channel and finished):
        command = _with(command, with_history=True)
    has_one_owner = wanted.assignee or wanted.assigned or wanted.unassigned
    if not channel or has_one_owner or not (command.by_owner or wanted.overdue or finished):
        return replace(command, by_owner=False)
    return replace(_with(command, sort="assignee") if wanted.sort == "due" else command, by_owner=True)


async def _first_found(turn: Turn, command: Show) -> tuple[Show, Page]:
    for reading in _readings(command):
        window = {"offset": reading.offset} if reading.offset else {}
        page = await turn.todos(turn.channel).page(with_assigned(reading.filter, turn.channel), **window)
        if page.total:
            break
    else:
        reading = command if command.filter.tag else reading
        page = await _loosely_named(turn, command, page.similar) or page
    if reading.by_owner:
        page = await owners.inherited(turn.todos(turn.channel), page)
    return reading, page.model_copy(update={"todos": arranging.arranged(page.todos, reading, turn.now)})


def _remember(turn: Turn, reading: Show, page: Page, channel: str | None) -> Show | None:
    """Makes it the listing that positions, "them" and "more" mean. Returns its next page."""
    shown, reached = refs(page.todos, channel), reading.offset + len(page.todos)
    next_page = replace(reading, offset=reached) if reached < page.total else None
    whole = shown if page.total == len(shown) else reading
    turn.context.last_listed_todos = Listing(turn.now, channel, shown, whole, next_page)
    return next_page


def _readings(command: Show) -> list[Show]:
    """The filters to try, until one finds something."""
    search, topic = command.filter.search or command.topic, command.topic
    command = replace(command, topic=None)
    if not search:
        others = words.in_other_number(command.filter.tag) if command.filter.tag else []
        return [command, *(_with(command, tag=tag) for tag in others)]
    could_be_a_tag = topic and topic.isalpha() and len(topic) <= TAG_LIMIT and not command.filter.tag
    tagged = [_with(command, tag=search.lower())] if could_be_a_tag and search == topic else []
    # Plain words are searched by their roots; "C++" as it is.
    roots = words.search_text(search) if search.replace(" ", "").replace("'", "").isalnum() else search
    return [*tagged, _with(command, search=roots if len(roots) > 2 else search)]


async def _loosely_named(turn: Turn, command: Show, similar: list[Todo]) -> Page | None:
    """Where no todo has all of the words, those that a command would take them to name."""
    matches = names.among(similar, Named(command.filter.search or command.topic or ""), turn.now)
    if command.offset or not (matches.todos and matches.sure):
        return None
    named = {place(todo, turn.channel) for todo in matches.todos}
    wanted = _with(command, search=None, ids=tuple({id for _, id in named})).filter
    found = await turn.todos(turn.channel).select(with_assigned(wanted, turn.channel))
    todos = [todo for todo in found if place(todo, turn.channel) in named][:PAGE_SIZE]
    return Page(todos=todos, total=len(todos))


def _with(command: Show, **fields: object) -> Show:
    return replace(command, filter=command.filter.model_copy(update=fields))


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
        outcome = Inspected(await _with_its_history(turn, todos[0], found.channel), found.channel)
        return await _with_its_steps(turn, outcome) if todos[0].steps else outcome
    page = Page(todos=arranging.arranged(todos[:PAGE_SIZE], Show(), turn.now), total=len(todos))
    turn.context.last_listed_todos = Listing(turn.now, found.channel, refs(page.todos, found.channel), found.refs)
    return Listed(page, Show(), found.channel, elsewhere=turn.is_elsewhere(found.channel))


async def _with_its_steps(turn: Turn, parent: Inspected) -> Listed:
    """Says the parent, and returns the listing that follows it."""
    channel, steps = parent.channel, Show(Filter(status="all", parent=parent.todo.id))
    page = await turn.todos(channel).page(steps.filter)
    if turn.elsewhere:
        turn.reply.elsewhere[len(turn.reply.outcomes)] = turn.elsewhere
    turn.reply.outcomes.append(parent)
    return Listed(page, steps, channel, _remember(turn, steps, page, channel), turn.is_elsewhere(channel))


async def _with_its_history(turn: Turn, todo: Todo, channel: str | None) -> Todo:
    if not (todo.completed_at and (todo.repeat or channel)):
        return todo
    page = await turn.todos(channel).page(Filter(status="all", ids=(todo.id,), with_history=True))
    return next(iter(page.todos), todo)


async def export(turn: Turn, command: Export) -> Outcome:
    wanted = command.filter or Filter(status="all")
    todos = await turn.todos(turn.channel).select(wanted.model_copy(update={"with_history": True}))
    return Exported(todos, command.format)
