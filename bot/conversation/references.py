"""Settles which todos a command is aimed at. Where it cannot, it asks; it never guesses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.commands import (
    Change,
    Command,
    Delete,
    Exactly,
    Ids,
    Inspect,
    It,
    Matching,
    Named,
    Positions,
    Ref,
    Show,
    Target,
)
from bot.conversation import candidates
from bot.conversation.clarifying import choose, not_found, retargeted, which_list, which_todo
from bot.conversation.context import Listing
from bot.conversation.replies import Asking, Listed, Note
from bot.conversation.turn import Stop, Turn, located, place, refs, with_assigned
from bot.language import names, words
from bot.todos import MANY
from todo_mcp.arguments import MOST_AT_ONCE, MOST_IDS, Filter
from todo_mcp.models import Page, Todo
from todo_mcp.values import Moment


@dataclass(frozen=True)
class Found:
    channel: str | None  # None too if they are on several lists; each ref, and each todo, then names its own
    refs: tuple[Ref, ...]
    todos: Sequence[Todo] | None = None  # if finding them fetched them
    sure: bool = True

    @classmethod
    def of(cls, todos: Sequence[Todo], channel: str | None, sure: bool = True) -> Found:
        found = cls.at(refs(todos, channel))
        is_one_list_of_several = found.channel and any(todo.channel for todo in todos)
        return replace(found, todos=located(todos, None) if is_one_list_of_several else todos, sure=sure)

    @classmethod
    def at(cls, refs: tuple[Ref, ...]) -> Found:
        lists = {ref.channel for ref in refs}
        return cls(lists.pop() if len(lists) == 1 else None, refs)


async def resolve(turn: Turn, target: Target) -> Found:
    found = await _resolved(turn, target)
    lists = {ref.channel for ref in found.refs}
    turn.spans_lists |= len(lists) > 1
    for channel in lists:
        turn.speaks_of(channel)
    return found


async def _resolved(turn: Turn, target: Target) -> Found:
    match target:
        case Exactly():
            return Found.at(target.refs)
        case Ids():
            return _by_id(turn, target)
        case Positions():
            return _by_position(turn, target)
        case It():
            return replace(await _it(turn), sure=target.sure)
        case Named():
            return await _by_name(turn, target)
        case Matching():
            return await _in_bulk(turn, target)


def occurrence_meant(turn: Turn, target: Target, found: Found) -> Moment | None:
    """The occurrence of a repeat that an answer is for: a button's own, or that of the reminder which it follows."""
    above, reference, first = turn.incoming.reminder, turn.context.last_referenced_todo, found.refs[0]
    if isinstance(target, Exactly) and (target.occurrence or target.confirmed):
        return target.occurrence
    if above and len(found.refs) == 1 and (above.id, above.channel) == (first.id, first.channel):
        return turn.incoming.occurrence
    return reference.occurrence if reference and isinstance(target, It) else None


async def fetched(turn: Turn, found: Found) -> Sequence[Todo]:
    """The todos as they are now. All of them must still exist."""
    if found.todos is not None:
        return found.todos
    if len(found.refs) == 1:
        return [await turn.todos(found.channel).get(found.refs[0].id)]
    todos = await surviving(turn, found.refs)
    if len(todos) < len(found.refs):
        raise Stop(not_found(turn))
    return todos


async def surviving(turn: Turn, wanted: Sequence[Ref]) -> list[Todo]:
    lists = dict.fromkeys(ref.channel for ref in wanted)
    turn.spans_lists |= len(lists) > 1
    found: dict[tuple[str | None, int], Todo] = {}
    for channel in lists:
        ids = tuple(ref.id for ref in wanted if ref.channel == channel)
        todos = await turn.todos(channel).select(Filter(status="all", ids=ids if len(ids) <= MOST_IDS else None))
        found |= {place(todo, channel): todo for todo in (located(todos, channel) if len(lists) > 1 else todos)}
    return [found[ref.channel, ref.id] for ref in wanted if (ref.channel, ref.id) in found]


def _could_mean_own_list(turn: Turn) -> bool:
    """In a channel's thread that has shown the person's own list, for a command that names neither."""
    names_neither = turn.action.personal is None and not turn.action.channel
    return bool(turn.incoming.channel and turn.context.showed_own_list and names_neither)


def _by_id(turn: Turn, target: Ids) -> Found:
    def on(channel: str | None) -> tuple[Ref, ...]:
        return tuple(Ref(id, channel=channel) for id in target.ids)

    action, channel = turn.action, turn.incoming.channel
    if _could_mean_own_list(turn):
        raise which_list(turn, action, action)
    # "Remind me" picks their own list, but the id may be one that the channel's list has just shown.
    reminds = isinstance(action.command, Change) and action.command.target is target and action.command.edit.reminds
    if reminds and turn.channel is None and turn.context.showed_channel_list:
        raise which_list(turn, retargeted(action, Exactly(on(None))), retargeted(action, Exactly(on(channel))))
    return Found(turn.channel, on(turn.channel))


def _names_another_list(turn: Turn, channel: str | None) -> bool:
    return bool(turn.action.personal or turn.action.channel) and channel != turn.channel


def _listing(turn: Turn) -> Listing:
    listing = turn.context.last_listed_todos
    if not listing or listing.at > turn.now or _names_another_list(turn, listing.channel):
        raise which_todo(turn)
    return listing


def _by_position(turn: Turn, target: Positions) -> Found:
    listing = _listing(turn)
    if not all(-len(listing.shown) <= index < len(listing.shown) for index in target.indexes):
        raise Stop(Note("no_such_position"))
    return Found.at(tuple(dict.fromkeys(listing.shown[index] for index in target.indexes)))


async def _it(turn: Turn) -> Found:
    reference, command = turn.context.last_referenced_todo, turn.action.command
    if not reference and (ref := turn.incoming.reminder):
        return Found(ref.channel, (ref,))
    if not reference or reference.at > turn.now:
        raise which_todo(turn)
    first = reference.todos[0]
    if turn.action.channel and first.channel != turn.action.channel:
        raise which_todo(turn)
    if len(reference.todos) > 1 and not (isinstance(command, Change) and command.edit.snooze):
        if any(ref.channel != first.channel for ref in reference.todos):
            raise which_todo(turn)
        todos = await surviving(turn, reference.todos)
        if len(todos) > 1:
            raise choose(turn, "it", todos, first.channel)
    return Found(first.channel, (first,))


def is_reopening(command: Command) -> bool:
    return isinstance(command, Change) and command.edit.status == "pending"


async def _by_name(turn: Turn, name: Named) -> Found:
    if _could_mean_own_list(turn) and await _names_other_work(turn, name):
        if (await candidates.matching(turn, turn.unshown_todos(turn.channel), name)).todos:
            raise which_list(turn, turn.action, turn.action)
        turn.action = replace(turn.action, personal=True)
    matches = await _matching(turn, name)
    if (matches.share < 1 or len(matches.todos) > 1) and name.parts and (several := await _each_part(turn, name.parts)):
        return several
    if len(matches.todos) == 1:
        return Found.of(matches.todos, turn.channel, matches.sure and not name.tentative)
    if matches.todos:
        raise choose(turn, name.name, matches.todos, turn.channel)
    near = await candidates.for_name(turn, turn.todos(turn.channel), name)
    raise Stop(not_found(turn, name.name, names.similar(near, name)))


async def _names_other_work(turn: Turn, name: Named) -> bool:
    """Whether it fits any of their work that is not on this channel's list."""
    matches = await candidates.matching(turn, turn.unshown_todos(None), name)
    return any(todo.channel != turn.channel for todo in matches.todos)


async def _matching(turn: Turn, name: Named) -> names.Matches:
    reopens = is_reopening(turn.action.command)
    return await candidates.matching(turn, turn.todos(turn.channel), name, finished_first=reopens)


async def _without_choosing(turn: Turn, part: Target) -> Found:
    """For one part of a target. The answer to "which one?" would take the place of the whole target."""
    try:
        return await _resolved(turn, part)
    except Stop as stop:
        if isinstance(stop.outcome, Asking) and stop.outcome.question.kind == "which_list":
            raise
        raise Stop(not_found(turn)) from None


async def _each_part(turn: Turn, parts: Sequence[Target]) -> Found | None:
    """Reads "milk and eggs" as two todos, if each part names exactly one."""
    found: dict[tuple[str | None, int], Todo] = {}
    for part in parts:
        if isinstance(part, Named):
            todos = (await _matching(turn, part)).todos
        elif (each := await _without_choosing(turn, part)).channel == turn.channel:
            todos = await fetched(turn, each)
        else:
            return None
        if len(todos) != 1:
            return None
        found[place(todos[0], turn.channel)] = todos[0]
    return Found.of(list(found.values()), turn.channel, sure=False)


async def _in_bulk(turn: Turn, target: Matching) -> Found:
    if target.words and (await _matching(turn, Named(target.words))).share == 1:
        return await _by_name(turn, Named(target.words))
    all_but_some = target.excluding and not turn.context.last_listed_todos  # "all done except the badges"
    if wanted := target.filter or (Filter() if all_but_some else None):
        if is_reopening(turn.action.command) and "status" not in wanted.model_fields_set:
            wanted = wanted.model_copy(update={"status": "completed"})
        channel, todos = turn.channel, await _within_the_limit(turn, target, wanted)
        # "Everything" said of one's own list must not change what a team shares.
        if any(todo.channel for todo in todos) and target.count != 1 and not isinstance(turn.action.command, Inspect):
            todos, wanted = [todo for todo in todos if not todo.channel], wanted.model_copy(update={"my_work": False})
    else:
        channel, todos = await _last_listed(turn)
    for exception in target.excluding:
        spared = await _spared(turn, exception, todos, channel)
        todos = [todo for todo in todos if place(todo, channel) not in spared]
    if not todos:
        turn.refer_to([], None)
        nothing = Listed(
            Page(todos=[], total=0), Show(wanted or Filter()), channel, elsewhere=turn.is_elsewhere(channel)
        )
        raise Stop(Note("nothing_left") if target.excluding else nothing)
    if target.count == 1 and len(todos) > 1:
        raise choose(turn, "that", todos, channel)
    if target.count and len(todos) != target.count:
        raise which_todo(turn)
    return Found.of(todos, channel)


async def _last_listed(turn: Turn) -> tuple[str | None, list[Todo]]:
    listing = _listing(turn)
    channel, whole = listing.channel, listing.whole
    if isinstance(whole, Show):
        return channel, await turn.todos(channel).select(with_assigned(whole.filter, channel))
    return Found.at(whole).channel if whole else channel, await surviving(turn, whole)


async def _within_the_limit(turn: Turn, target: Matching, wanted: Filter) -> list[Todo]:
    """A change to all that pass is refused before they are fetched, if they are too many."""
    command, todos = turn.action.command, turn.todos(turn.channel)
    may_be_fewer = wanted.search or target.excluding or target.count
    if may_be_fewer or not isinstance(command, Change | Delete):
        return await _passing(turn, wanted)
    reads_each = isinstance(command, Change) and (command.edit.postpone or command.edit.assignee)
    in_full = MOST_AT_ONCE if reads_each else min(MANY, MOST_AT_ONCE)
    found = await todos.select_up_to(with_assigned(wanted, turn.channel), in_full)
    if found is None and (found := await todos.outline(wanted, MOST_AT_ONCE)) is None:
        raise Stop(Note("too_many_todos"))
    return found


async def _passing(turn: Turn, wanted: Filter) -> list[Todo]:
    """A bulk change reaches whole words of titles or else a tag, never a mere substring."""
    todos, wanted = turn.todos(turn.channel), with_assigned(wanted, turn.channel)
    if not (name := wanted.search):
        return await todos.select(wanted)
    found = await todos.select(wanted.model_copy(update={"search": words.search_text(name)}))
    if titled := [todo for todo in found if words.has_words(todo.title, name)]:
        return titled
    return [
        todo for todo in await todos.select(wanted.model_copy(update={"search": None})) if name.lower() in todo.tags
    ]


async def _spared(
    turn: Turn, exception: Target, todos: Sequence[Todo], channel: str | None
) -> set[tuple[str | None, int]]:
    """An exception that matches nothing stops the change, which would otherwise take what it meant to spare."""
    if not isinstance(exception, Named):
        whole = replace(exception, count=None) if isinstance(exception, Matching) else exception
        wanted = whole.filter if isinstance(whole, Matching) and channel == turn.channel else None
        if wanted and (passing := await _passing(turn, wanted)):  # sparing reaches all of their work
            return {place(todo, channel) for todo in passing}
        found = await _without_choosing(turn, whole)
        spared = {place(todo, found.channel) for todo in await fetched(turn, found)}
        lists, places = {each[0] for each in spared}, {place(todo, channel) for todo in todos}
        may_mean_a_namesake = {id for _, id in spared - places} & {id for _, id in places}
        if may_mean_a_namesake or not lists <= {channel, *(each[0] for each in places)}:
            raise Stop(not_found(turn))
        return spared
    matches = names.among(todos, exception, turn.now)
    if matches.share == 1 or (matches.todos and not exception.parts):
        return {place(todo, channel) for todo in matches.todos}
    if not exception.parts:
        raise Stop(not_found(turn, exception.name))
    return {each for part in exception.parts for each in await _spared(turn, part, todos, channel)}
