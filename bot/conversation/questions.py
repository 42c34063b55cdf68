"""Decides whether a typed message answers the open question, and what follows if it does."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.commands import (
    Action,
    Add,
    Answer,
    Change,
    Edit,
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
    Reminder,
    Show,
    Target,
    Undo,
    Unsure,
    When,
    target_of,
)
from bot.conversation.clarifying import retargeted
from bot.conversation.context import CONFIRMATION_LIMIT, Listing, Question
from bot.conversation.references import Found, surviving
from bot.conversation.replies import Asking, Dropped
from bot.conversation.turn import Stop, Turn, place
from bot.language import answers, names
from bot.language.matching.sentence import LocalTime
from todo_mcp.arguments import Filter

Actions = Sequence[Action]
_IN_A_CHANNEL = re.compile(r"\s+(?:in|on|from) <#(\w+)(?:\|[^>]*)?>\W*$", re.I)


def is_answerable(question: Question, turn: Turn) -> bool:
    """A message that was sent before the question, and arrived late, cannot have meant it."""
    age = turn.now - question.asked_at
    return age.total_seconds() >= 0 and (question.kind != "confirm" or age <= CONFIRMATION_LIMIT)


async def answered(turn: Turn, question: Question, text: str, actions: Actions) -> Actions | None:
    """The actions to run in the message's place: none for a refusal, and None if it is no answer at all."""
    first, local = actions[0].command, turn.incoming.local
    if question.kind == "confirm" and (narrowed := _narrowed(turn, question, text)):
        return _on_the_list_named([narrowed], turn, text)
    if (isinstance(first, Answer) and not first.yes) or (first == Remark("negation") and question.kind == "confirm"):
        if not isinstance(first, Answer) or first.abandons:
            drop_paused(turn, question)
        return [action for action in actions[1:] if not isinstance(action.command, Remark)]
    if "yes" in question.options and (agreed := _agreed(question, text, actions, local)):
        return agreed
    match question.kind:
        case "confirm":
            return _on_the_list_named(_instead_of_confirming(question, actions), turn, text)
        case "offer":
            return _offer_taken(question, actions)
        case "reading":
            return None
        case "title":
            return _titled(turn, question, text, actions)
        case "date":
            return _dated(turn, question, text)
        case "which_list":
            own = answers.as_own_list(text, local)
            return None if own is None else question.options["mine" if own else "channel"]
        case _:
            return _on_the_list_named(await _chosen(turn, question, text, actions), turn, text)


def _agreed(question: Question, text: str, actions: Actions, local: LocalTime) -> Actions | None:
    """A yes, and what comes after it. One with a reservation confirms nothing."""
    rest = answers.after_a_yes(text, local)
    gives_a_date = question.kind == "offer" and rest and rest.when and not rest.title
    if actions[0].command == Answer(yes=True) and not gives_a_date:
        more = [action for action in actions[1:] if not isinstance(action.command, Remark)]
        if question.kind == "confirm" and actions[1:]:
            if instead := _instead_of_confirming(question, more):
                return instead
            if answers.has_a_reservation(text, local):
                return more or [question.action]
        return [*question.options["yes"], *actions[1:]]
    if not rest:
        return None
    if question.kind == "confirm":
        return _instead_of_confirming(question, actions) or [question.action]
    return _offer_taken(question, [Action(rest)]) if question.kind == "offer" else None


def _on_the_list_named(chosen: Actions | None, turn: Turn, text: str) -> Actions | None:
    if chosen and answers.names_own_list(text, turn.incoming.local):
        return [action.on_list(None) for action in chosen]
    return chosen


def drop_paused(turn: Turn, question: Question) -> None:
    if question.paused:
        turn.reply.outcomes.append(Dropped([action.words for action in question.paused]))
        turn.reply.private |= question.private
        question.paused = ()


def _narrowed(turn: Turn, question: Question, text: str) -> Action | None:
    """After "only #1" or "yes, but not #4". What is left is confirmed afresh."""
    whole, seen = target_of(question.action.command), target_of(question.options["yes"][0].command)
    assert isinstance(seen, Exactly)
    text, channel = _without_its_channel(text)
    said, named = _narrowing(text, turn.incoming.local), _of_the_list_named(turn, seen.refs, text, channel)
    if channel and any(said) and not all(isinstance(each, Ids) and _by_id(each, named) for each in said if each):
        return question.action
    if any(isinstance(each, Ids) and _is_ambiguous(each, named) for each in said):
        return question.action
    only, spared = (_in_the_prompt(each, seen, named) for each in said)
    if only or not spared:
        return retargeted(question.action, only) if only else None
    if isinstance(whole, Matching):
        return retargeted(question.action, replace(whole, excluding=(*whole.excluding, spared)))
    return _all_but(turn, question.action, seen.refs, spared)


def _narrowing(text: str, local: LocalTime) -> tuple[Target | None, Target | None]:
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


def _is_ambiguous(target: Ids, shown: Sequence[Ref]) -> bool:
    return any(len(_with_id(id, shown)) > 1 for id in target.ids)


def _by_id(target: Ids, shown: Sequence[Ref]) -> Exactly | None:
    """If each id is that of exactly one."""
    found = [_with_id(id, shown) for id in dict.fromkeys(target.ids)]
    return Exactly(tuple(each[0] for each in found)) if all(len(each) == 1 for each in found) else None


def _instead_of_confirming(question: Question, actions: Actions) -> Actions | None:
    match actions:
        case [Action(Change(It() | Matching(None), Edit(status="archived")))]:
            return question.options.get("archive")
        case [Action(Instead(target))]:
            return [retargeted(question.action, target)]
    return None


def _offer_taken(question: Question, actions: Actions) -> Actions | None:
    """Matches "add it", "add that to my shopping list for friday" and "remind me"."""
    match actions:
        case [Action(Add(title="") as more, personal, channel=channel)]:
            offered = question.options["yes"]
            return [
                replace(
                    each,
                    command=more.merged(each.command),
                    personal=personal or each.personal,
                    channel=channel or each.channel,
                )
                for each in offered
                if isinstance(each.command, Add)
            ]
    return None


def _titled(turn: Turn, question: Question, text: str, actions: Actions) -> Actions | None:
    first = actions[0].command
    by_id = isinstance(target_of(first), Ids)
    is_a_title = isinstance(first, Remark) and first.topic in ("unclear", "negation") and "?" not in text
    asks = isinstance(first, Show | Inspect) and answers.is_a_question(text, turn.incoming.local)
    if first in (Show(), Undo()) or by_id or asks or (isinstance(first, Answer | Remark) and not is_a_title):
        return None
    untitled = question.action.command
    assert isinstance(untitled, Add)
    todos = (untitled.merged(todo) for todo in answers.as_titles(text, turn.incoming.local))
    personal = True if any(action.personal for action in actions) else question.action.personal
    return [replace(question.action, command=todo, personal=personal) for todo in todos]


def _dated(turn: Turn, question: Question, text: str) -> Actions | None:
    command, local = question.action.command, turn.incoming.local
    asked = unsettled_date(command) if isinstance(command, Add | Change) else None
    # "8am and 8pm" completes "twice a day".
    completed = answers.as_date(f"{asked.impossible} {text}", local) if asked and asked.impossible else None
    when = completed if completed and completed.repeat else answers.as_date(text, local)
    if when == When() and not isinstance(question.action.command, Add):
        return []
    return None if when is None else [redated(question.action, when)]


def check_dates(turn: Turn, command: Add | Change) -> None:
    if when := unsettled_date(command):
        accepted = {"yes": (redated(turn.action, When(when.due)),)} if when.due else {}
        raise Stop(Asking(turn.question("date", **accepted), when))


def unsettled_date(command: Add | Change) -> When | None:
    """The first of its dates that has to be asked about."""
    part = command if isinstance(command, Add) else command.edit
    dates = [part.when, *(each.at for each in part.reminders), part.snooze if isinstance(part, Edit) else None]
    return next((each for each in dates if isinstance(each, When) and each.needs_asking), None)


def redated(action: Action, when: When) -> Action:
    """With the answer in place of the date that was asked about."""
    command = action.command
    assert isinstance(command, Add | Change)
    asked = unsettled_date(command)

    def settled(reminders: Sequence[Reminder]) -> tuple[Reminder, ...]:
        every = (replace(each, at=when) if each.at is asked else each for each in reminders)
        return tuple(each for each in every if each != Reminder(When()))  # after "no date"

    if isinstance(command, Add):
        due = when if command.when is asked else command.when
        return replace(action, command=replace(command, when=due, reminders=settled(command.reminders)))
    answered: dict[str, Any] = {name: when for name, value in vars(command.edit).items() if value is asked}
    edit = replace(command.edit, more_reminders=settled(command.edit.more_reminders), **answered)
    return replace(action, command=replace(command, edit=edit))


async def _chosen(turn: Turn, question: Question, text: str, actions: Actions) -> Actions | None:
    candidates, first = question.candidates, actions[0].command
    if question.kind == "show_list" and not candidates:
        return None
    text, channel = _without_its_channel(text) if candidates else (text, None)
    candidates = _of_the_list_named(turn, candidates, text, channel)
    if channel and not candidates:
        return None
    choice, is_a_name = answers.as_choice(text, turn.incoming.local), answers.is_a_name(text, turn.incoming.local)
    is_a_command = not (is_a_name or isinstance(first, Offer | Unsure | Remark | Instead | Inspect))
    if channel and not isinstance(choice, Ids | Named):
        return None
    match choice:
        case Named() if candidates:
            todos = await surviving(turn, candidates)
            matches = names.among(todos, choice, turn.now)
            channel = Found.at(candidates).channel
            places = {place(todo, channel) for todo in matches.todos if matches.share == 1 or not is_a_command}
            if len(places) == 1:
                choice = Exactly(tuple(ref for ref in candidates if (ref.channel, ref.id) in places))
            elif not (places or choice.parts) or is_a_command or channel:
                return None
        case Named() if not (is_a_name or isinstance(first, Offer | Instead)):
            return None
        case Ids() if candidates:
            if not (choice := _by_id(choice, candidates)):
                return [question.action]  # a number that is not one choice's id may have meant a row, so ask again
        case Matching(None) if candidates:
            pass
        case Matching() if candidates and text.strip().lower() in ("all", "everything"):
            choice = Matching()
        case Matching() | It() | None:
            return None
    return [retargeted(question.action, choice)]
