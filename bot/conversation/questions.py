"""Decides whether a typed message answers the open question, and what follows if it does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.commands import (
    Action,
    Add,
    Answer,
    Change,
    Command,
    Edit,
    Ids,
    Inspect,
    Instead,
    It,
    Matching,
    Remark,
    Reminder,
    Show,
    Undo,
    When,
    target_of,
)
from bot.conversation import picking
from bot.conversation.clarifying import retargeted
from bot.conversation.context import CONFIRMATION_LIMIT, Question
from bot.conversation.replies import Asking, Dropped
from bot.conversation.turn import Stop, Turn
from bot.language import answers
from bot.language.matching.sentence import LocalTime

Actions = Sequence[Action]


def is_answerable(question: Question, turn: Turn) -> bool:
    """A message that was sent before the question, and arrived late, cannot have meant it."""
    age = turn.now - question.asked_at
    return age.total_seconds() >= 0 and (question.kind != "confirm" or age <= CONFIRMATION_LIMIT)


async def answered(turn: Turn, question: Question, text: str, actions: Actions) -> Actions | None:
    """The actions to run in the message's place: none for a refusal, and None if it is no answer at all."""
    first = actions[0].command
    if question.kind == "confirm" and (narrowed := picking.narrowed(turn, question, text)):
        return _on_the_list_named([narrowed], turn, text)
    if _is_a_no(question, first):
        if not isinstance(first, Answer) or first.abandons:
            drop_paused(turn, question)
        return _without_remarks(actions[1:])
    if "yes" in question.options and (agreed := _agreed(question, text, actions, turn.incoming.local)):
        return agreed
    return await _neither_yes_nor_no(turn, question, text, actions)


def _is_a_no(question: Question, command: Command) -> bool:
    if isinstance(command, Answer):
        return not command.yes
    return command == Remark("negation") and question.kind == "confirm"


def _without_remarks(actions: Actions) -> Actions:
    return [action for action in actions if not isinstance(action.command, Remark)]


async def _neither_yes_nor_no(turn: Turn, question: Question, text: str, actions: Actions) -> Actions | None:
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
            own = answers.as_own_list(text, turn.incoming.local)
            return None if own is None else question.options["mine" if own else "channel"]
        case "which_todo" | "show_list":
            picked = await picking.picked(turn, question, text, actions[0].command)
            return _on_the_list_named([picked], turn, text) if picked else None


def _agreed(question: Question, text: str, actions: Actions, local: LocalTime) -> Actions | None:
    """A yes, and what comes after it."""
    rest, is_a_yes = answers.after_a_yes(text, local), actions[0].command == Answer(yes=True)
    if question.kind == "confirm":
        if is_a_yes:
            return _confirmed(question, text, actions[1:], local)
        return (_instead_of_confirming(question, actions) or [question.action]) if rest else None
    if question.kind == "offer" and rest:
        gives_a_date = rest.when and not rest.title
        if gives_a_date or not is_a_yes:
            return _offer_taken(question, [Action(rest)])
    return [*question.options["yes"], *actions[1:]] if is_a_yes else None


def _confirmed(question: Question, text: str, after_the_yes: Actions, local: LocalTime) -> Actions:
    """A yes with a reservation confirms nothing."""
    if after_the_yes:
        more = _without_remarks(after_the_yes)
        if instead := _instead_of_confirming(question, more):
            return instead
        if answers.has_a_reservation(text, local):
            return more or [question.action]
    return [*question.options["yes"], *after_the_yes]


def _on_the_list_named(chosen: Actions | None, turn: Turn, text: str) -> Actions | None:
    if chosen and answers.names_own_list(text, turn.incoming.local):
        return [action.on_list(None) for action in chosen]
    return chosen


def drop_paused(turn: Turn, question: Question) -> None:
    if question.paused:
        turn.reply.outcomes.append(Dropped([action.words for action in question.paused]))
        turn.reply.private |= question.private
        question.paused = ()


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
