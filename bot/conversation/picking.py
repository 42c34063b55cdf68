"""Answers that pick todos: one of several matches, or some of those that a confirmation names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.commands import (
    Action,
    Command,
    Exactly,
    Ids,
    Inspect,
    Instead,
    It,
    Matching,
    Named,
    Offer,
    Positions,
    Ref,
    Remark,
    Target,
    Unsure,
    target_of,
)
from bot.conversation.clarifying import retargeted
from bot.conversation.context import Listing, Question
from bot.conversation.references import Found, surviving
from bot.conversation.turn import Turn, place
from bot.language import answers, names
from bot.language.matching.sentence import LocalTime
from todo_mcp.arguments import Filter

_IN_A_CHANNEL = re.compile(r"\s+(?:in|on|from) <#(\w+)(?:\|[^>]*)?>\W*$", re.I)


async def picked(turn: Turn, question: Question, text: str, command: Command) -> Action | None:
    """The question's action, aimed at the todo that was picked. `command` is how the text reads on its own."""
    if question.kind == "show_list" and not question.candidates:
        return None
    text, channel = _without_its_channel(text) if question.candidates else (text, None)
    candidates = _of_the_list_named(turn, question.candidates, text, channel)
    choice = answers.as_choice(text, turn.incoming.local)
    if channel and not (candidates and isinstance(choice, Ids | Named)):
        return None
    match choice:
        case Named() if candidates:
            is_a_command = _is_a_command(turn, text, command)
            choice = await _by_name(turn, choice, candidates, is_a_command, names_a_channel=bool(channel))
        case Ids() if candidates:
            if not (choice := _by_id(choice, candidates)):
                return question.action  # a number that is not one choice's id may have meant a row, so ask again
        case Named() if not (answers.is_a_name(text, turn.incoming.local) or isinstance(command, Offer | Instead)):
            return None
        case Matching():
            choice = _all_of_them(choice, text) if candidates else None
        case It():
            return None
    return retargeted(question.action, choice) if choice else None


def _is_a_command(turn: Turn, text: str, command: Command) -> bool:
    could_be_an_answer = isinstance(command, Offer | Unsure | Remark | Instead | Inspect)
    return not (could_be_an_answer or answers.is_a_name(text, turn.incoming.local))


async def _by_name(
    turn: Turn, name: Named, candidates: tuple[Ref, ...], is_a_command: bool, names_a_channel: bool
) -> Target | None:
    """The one candidate that it fits. A name that fits several, or has several parts, is looked up afresh."""
    matches = names.among(await surviving(turn, candidates), name, turn.now)
    channel = Found.at(candidates).channel
    places = {place(todo, channel) for todo in matches.todos if matches.share == 1 or not is_a_command}
    if len(places) == 1:
        return Exactly(tuple(ref for ref in candidates if (ref.channel, ref.id) in places))
    if is_a_command or names_a_channel:
        return None
    return name if places or name.parts else None


def _all_of_them(choice: Matching, text: str) -> Matching | None:
    """Here a bare "all" means the choices, and not the whole list."""
    if choice.filter is None:
        return choice
    return Matching() if text.strip().lower() in ("all", "everything") else None


def narrowed(turn: Turn, question: Question, text: str) -> Action | None:
    """After "only #1" or "yes, but not #4". What is left is confirmed afresh."""
    whole, seen = target_of(question.action.command), target_of(question.options["yes"][0].command)
    assert isinstance(seen, Exactly)
    text, channel = _without_its_channel(text)
    said = _only_and_spared(text, turn.incoming.local)
    named = _of_the_list_named(turn, seen.refs, text, channel)
    if any(_is_in_doubt(each, named, names_a_channel=bool(channel)) for each in said if each):
        return question.action
    only, spared = (_in_the_prompt(each, seen, named) for each in said)
    if only or not spared:
        return retargeted(question.action, only) if only else None
    if isinstance(whole, Matching):
        return retargeted(question.action, replace(whole, excluding=(*whole.excluding, spared)))
    return _all_but(turn, question.action, seen.refs, spared)


def _only_and_spared(text: str, local: LocalTime) -> tuple[Target | None, Target | None]:
    """Read afresh, "all except file the report" could be news of the very todo that it spares."""
    match answers.as_choice(text, local):
        case Matching(wanted, (spared,)) if wanted in (None, Filter()):
            return None, spared
    return answers.as_narrowing(text, local)


def _without_its_channel(text: str) -> tuple[str, str | None]:
    """Splits "#1 in #launch", which is how a row names a channel's todo."""
    found = _IN_A_CHANNEL.search(text)
    return (text[: found.start()], found[1]) if found else (text, None)


def _all_but(turn: Turn, action: Action, seen: tuple[Ref, ...], spared: Target) -> Action:
    if len({ref.channel for ref in seen}) == 1:
        counted = Matching(Filter(status="all", ids=tuple(ref.id for ref in seen)), (spared,))
        return retargeted(action, counted).on_list(seen[0].channel)
    # No filter picks todos from several lists, so they become "them". Positions keep their meaning.
    listing = turn.context.last_listed_todos
    turn.context.last_listed_todos = Listing(turn.now, None, listing.shown if listing else seen, seen)
    return retargeted(action, Matching(excluding=(spared,))).on_list(None)


def _in_the_prompt(target: Target | None, seen: Exactly, named: Sequence[Ref]) -> Target | None:
    """There, "the first one" is the first that the prompt names, and an id is that of one which it names."""
    if isinstance(target, Ids):
        return _by_id(target, named) or target
    if not isinstance(target, Positions):
        return target
    refs = tuple(seen.refs[index] for index in target.indexes if -len(seen.refs) <= index < len(seen.refs))
    return Exactly(refs) if refs else None


def _of_the_list_named(turn: Turn, shown: Sequence[Ref], text: str, channel: str | None) -> tuple[Ref, ...]:
    """All of them, if the answer names no list."""
    names_one = channel or answers.names_own_list(text, turn.incoming.local)
    return tuple(ref for ref in shown if not names_one or ref.channel == channel)


def _with_id(id: int, shown: Sequence[Ref]) -> list[Ref]:
    """Where lists share an id, it is one's own list's."""
    every = [ref for ref in shown if ref.id == id]
    return [ref for ref in every if not ref.channel] or every


def _is_in_doubt(target: Target, shown: Sequence[Ref], names_a_channel: bool) -> bool:
    """Beside a channel's name, only the ids of its todos will do. Elsewhere, an id must not fit several."""
    if names_a_channel:
        return not (isinstance(target, Ids) and _by_id(target, shown))
    return isinstance(target, Ids) and any(len(_with_id(id, shown)) > 1 for id in target.ids)


def _by_id(target: Ids, shown: Sequence[Ref]) -> Exactly | None:
    """If each id is that of exactly one."""
    found = [_with_id(id, shown) for id in dict.fromkeys(target.ids)]
    return Exactly(tuple(each[0] for each in found)) if all(len(each) == 1 for each in found) else None
