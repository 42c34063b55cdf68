"""Settles what a fragment means, by the command that came before it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.commands import (
    Action,
    Add,
    Answer,
    Change,
    Command,
    Delete,
    Edit,
    Exactly,
    FollowUp,
    Ids,
    Inspect,
    Instead,
    It,
    Remark,
    Reversal,
    Show,
    Target,
    Undo,
    When,
    reminder_for,
    target_of,
)
from bot.conversation.context import CONFIRMATION_LIMIT, Said
from bot.conversation.turn import Turn
from todo_mcp.repeat import Repeat


def in_context(turn: Turn, actions: Sequence[Action]) -> list[Action]:
    last = turn.context.last_action
    if last and last.at <= turn.now and (meant := _leaning_on(last, turn, actions)):
        return [_on_the_same_list(replace(actions[-1], command=each), last.action) for each in meant]
    return [_alone(action) for action in actions]


def _leaning_on(last: Said, turn: Turn, actions: Sequence[Action]) -> Sequence[Command]:
    """Empty if the last action gives them no meaning."""
    before, question = last.action.command, turn.context.open_question
    if corrected := _for_someone_else(turn, actions, last):
        return corrected
    if question and question.kind != "confirm":
        return []
    command = _about_the_new_todo(actions, before) if isinstance(before, Add) and _is_fresh(last, turn) else None
    command = command or _continued(actions, before, is_asking=bool(question))
    return [command] if command else []


def _is_fresh(last: Said, turn: Turn) -> bool:
    around = turn.incoming.surroundings
    this_is_a_message = around and around.encloses_a_message()
    return turn.now - last.at <= CONFIRMATION_LIMIT and not this_is_a_message


def _for_someone_else(turn: Turn, actions: Sequence[Action], last: Said) -> Sequence[Command]:
    """After an add or an assignment, "sorry, I meant @dev"."""
    match [action.command for action in actions], last.action.command:
        case [FollowUp(edit=Edit(assignee=str(user)))], Add(announces_to=None) as todo:
            if todo.for_users[1:]:
                return [Remark("unclear", "assign")]  # it could replace any of them
            again: Command = replace(todo, for_users=(user,))
        case [FollowUp(edit=Edit(assignee=str(user)))], Change(edit=Edit(assignee=str()) as edit) as change:
            again = replace(change, edit=replace(edit, assignee=user))
        case _:
            return []
    history = turn.context.undoable
    if turn.context.open_question or not (history and history[-1].at == last.at):
        return [again] if again != last.action.command else []  # nothing came of it yet
    return _passed_to(user, history[-1].reversals, again)


def _passed_to(user: str, done: Sequence[Reversal], again: Command) -> Sequence[Command]:
    """A request is withdrawn and made again. A channel's todo changes hands."""
    if requests := sum(each.delegated for each in done):
        return [Undo(), again] if requests == 1 else []
    given = tuple(each.ref for each in done if each.previous and "assignee" in each.previous)
    if isinstance(again, Change):
        return [Change(Exactly(given), Edit(assignee=user))] if given else [again]
    return [Change(It(), Edit(assignee=user))] if any(each.ref.channel for each in done) else []


def _on_the_same_list(action: Action, before: Action) -> Action:
    if action.channel:
        return action
    if before.channel and (not action.personal or isinstance(target_of(action.command), It)):
        return action.on_list(before.channel)
    # A bare id says nothing of whose list it is on, even after a command that did.
    inherited = None if isinstance(target_of(action.command), Ids) else before.personal
    return replace(action, personal=action.personal or inherited)


def _alone(action: Action) -> Action:
    return replace(action, command=action.command.alone) if isinstance(action.command, FollowUp) else action


def _about_the_new_todo(actions: Sequence[Action], todo: Add) -> Command | None:
    match [action.command for action in actions]:
        case [FollowUp(tone="plain", edit=Edit() as edit)] if _completes(edit, todo):
            # One word, such as "today" or "urgent", is also how people ask for a list.
            return Change(It(sure=" " in actions[0].words), edit)
        case [FollowUp(tone="adds", edit=Edit(when=When(repeat=Repeat() as more)))] if todo.when and todo.when.repeat:
            days = tuple(sorted({*todo.when.repeat.weekdays, *more.weekdays}))  # "also on mondays"
            both = todo.when.repeat.model_copy(update={"weekdays": days})
            return Change(It(), Edit(when=When(repeat=both))) if todo.when.repeat.weekdays and more.weekdays else None
        case [FollowUp(alone=Add(when=When() as when) as again)] if again.title == todo.title:
            return Change(It(), Edit(when=when, corrects=True))  # "sorry, remind me to call Bob at 4"
        case [Add(title="", remind=True, when=When(repeat=None) as when, for_users=(), announces_to=None)]:
            return Change(It(), Edit(when=when, corrects=True) if todo.remind else reminder_for(todo, when))
        case [Add(title="", points=True) as more] if more.when or more.priority or more.tags:
            return Change(It(), Edit(when=more.when, priority=more.priority, add_tags=more.tags))
    return None


def _completes(edit: Edit, todo: Add) -> bool:
    """Whether it gives what the new todo lacks. A second day would be a question, such as "due this week"."""
    return not (todo.when and edit.when) or bool(edit.when and (edit.when.time_alone or edit.when.repeat))


def _continued(actions: Sequence[Action], before: Command, is_asking: bool) -> Command | None:
    match [action.command for action in actions], before:
        case [Answer(yes=False), Change() as again] | [FollowUp(alone=Change() as again, edit=None)], Change():
            return Instead(again.target) if again.edit == before.edit and not is_asking else None  # "no, complete #4"
        case [FollowUp(target=Ids(), edit=Edit() as hour, tone="corrects")], _ if _could_take_an_hour(before):
            by_id = isinstance(before, Change) and isinstance(before.target, Ids)
            return Remark("id_or_hour") if by_id else _redated(before, hour, is_asking)
        case [FollowUp(target=target, tone="adds")], Change() | Delete() as asked if target and is_asking:
            if isinstance(target, Ids) and isinstance(asked.target, Ids):
                return replace(asked, target=Ids(tuple(dict.fromkeys(asked.target.ids + target.ids))))
            return asked
        case [FollowUp(target=target, tone=tone)], _ if target:
            return _for_another(before, target, also=tone == "adds")
        case [FollowUp(question=Show() as question)], Show():
            return question
        case [FollowUp(edit=Edit() as edit, tone="corrects") | Change(It(), edit)], _ if edit.corrects:
            return None if "due" in actions[0].words.lower() else _redated(before, edit, is_asking)
    return None


def _for_another(before: Command, target: Target, also: bool) -> Command | None:
    match before:
        case Delete():
            return Delete(target)
        case Change(edit=Edit(title=None) as same) if also:
            return Change(target, same)
        case Show() | Inspect():
            return Inspect(target)
    return None


def _redated(before: Command, edit: Edit, is_asking: bool) -> Change:
    """A corrected date goes where the wrong one went."""
    if isinstance(before, Change) and (when := edit.when):
        if is_asking and before.edit.when:
            return replace(before, edit=replace(before.edit, when=when))
        if before.edit.remind:
            return Change(It(), Edit(remind=when.on_day_of(before.edit.remind)))
        if snooze := before.edit.snooze:
            return Change(It(), Edit(snooze=when.on_day_of(snooze if isinstance(snooze, When) else None)))
    return Change(It(), edit)


def _could_take_an_hour(command: Command) -> bool:
    if isinstance(command, Add):
        return bool(command.when)
    when = command.edit.when or command.edit.remind if isinstance(command, Change) else None
    return bool(when and isinstance(when.due, datetime))
