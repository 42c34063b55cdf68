"""Settles what a fragment means, by the command that came before it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.conversation.context import CONFIRMATION_LIMIT
from bot.conversation.turn import Turn
from bot.language.commands import (
    Action,
    Add,
    Answer,
    Change,
    Command,
    Delete,
    Edit,
    FollowUp,
    Ids,
    Inspect,
    Instead,
    It,
    Remark,
    Show,
    When,
)


def in_context(turn: Turn, actions: Sequence[Action]) -> list[Action]:
    last, question = turn.context.last_action, turn.context.open_question
    if not last or last.at > turn.now or len(actions) > 2 or (question and question.kind != "confirm"):
        return [_alone(action) for action in actions]
    before, fresh = last.action.command, turn.now - last.at <= CONFIRMATION_LIMIT
    command: Command | None = None
    match actions:
        case [Action(FollowUp(tone="plain", edit=Edit() as edit), words=words)] if fresh and isinstance(before, Add):
            # One word, such as "today" or "urgent", is also how people ask for a list.
            command = Change(It(sure=" " in words), edit) if _completes(edit, before) else None
        case [Action(FollowUp(tone="corrects" | "adds") as fragment)]:
            command = _continued(fragment, before)
        case [Action(Add(title="") as details)] if fresh and isinstance(before, Add) and (edit_ := _edit_of(details)):
            command = Change(It(), edit_)
        case [Action(Answer(yes=False)), Action(Change() as again)] if not question and isinstance(before, Change):
            command = Instead(again.target) if again.edit == before.edit else None  # "no, complete #4"
    if command:
        return [replace(actions[-1], command=command, personal=last.action.personal)]
    return [_alone(action) for action in actions]


def _alone(action: Action) -> Action:
    return replace(action, command=action.command.alone) if isinstance(action.command, FollowUp) else action


def _continued(fragment: FollowUp, before: Command) -> Command | None:
    aim, edit = fragment.target, fragment.edit
    if aim and edit and _could_take_an_hour(before) and fragment.tone == "corrects":  # a bare number
        by_id = isinstance(before, Change) and isinstance(before.target, Ids)
        return Remark("id_or_hour") if by_id else Change(It(), edit)
    match before:
        case Show() if not aim:
            return fragment.question or Remark("unclear")
        case Delete() if aim:
            return Delete(aim)
        case Change(edit=Edit(title=None) as same) if aim and fragment.tone == "adds":
            return Change(aim, same)
        case Show() | Inspect() if aim:
            return Inspect(aim)
    return None


def _completes(edit: Edit, todo: Add) -> bool:
    """Whether it gives what the new todo lacks. A second day would be a question, such as "due this week"."""
    return not (todo.when and edit.when) or bool(edit.when and (edit.when.time_alone or edit.when.repeat))


def _could_take_an_hour(command: Command) -> bool:
    if isinstance(command, Add):
        return bool(command.when)
    return isinstance(command, Change) and isinstance((command.edit.when or When()).due, datetime)


def _edit_of(details: Add) -> Edit | None:
    """For "add it to my work list" and "remind me at 5", said of the todo that was just added."""
    when = details.when or When()
    if details.remind:
        return Edit(remind=when) if when.due else None
    said = details.when or details.priority or details.tags
    return (
        Edit(when=details.when, priority=details.priority, add_tags=details.tags) if said and details.points else None
    )
