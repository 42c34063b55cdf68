"""Taking back one message's changes, unless someone has changed those todos since."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands import Change, Exactly, Instead, Ref, Remark, Reversal, Undo
from bot.conversation import changes, importing
from bot.conversation.context import Said, Undoable
from bot.conversation.references import fetched, resolve
from bot.conversation.replies import Failed, Note, Outcome, Undone, Withdrawn
from bot.conversation.turn import Stop, Turn
from bot.todos import MANY, Fields
from todo_mcp.models import Todo, ToolError


async def undo(turn: Turn, command: Undo) -> Outcome:
    undoable = _find(turn, command)
    try:
        outcome = await _revert(turn, undoable.reversals)
    except ToolError as error:
        # A button may be refused only because later changes stand in its way, and undoing those clears it.
        if error.code != "unavailable" and not command.token:
            _forget(turn, undoable)
        raise
    _forget(turn, undoable)
    return outcome


async def instead(turn: Turn, command: Instead) -> Outcome:
    """Moves the last change from the wrong todo to the right one."""
    history = turn.context.undoable
    last = history[-1] if history else None
    if not last or not last.edits or len(last.reversals) != 1 or not last.reversals[0].previous:
        return Remark("unclear")
    if turn.is_elsewhere(channel := last.reversals[0].ref.channel) and not (
        turn.action.personal or turn.action.channel
    ):
        turn.action = turn.action.on_list(channel)
    found = await resolve(turn, command.target)
    if len(await fetched(turn, found)) > 1 or not found.sure:
        return Remark("unclear")
    outcome = await undo(turn, Undo())
    for edit in last.edits:
        turn.reply.outcomes.append(outcome)
        outcome = await changes.change(turn, Change(Exactly(found.refs), edit))
        turn.context.last_action = Said(turn.now, replace(turn.action, command=Change(command.target, edit)))
    return outcome


def _find(turn: Turn, command: Undo) -> Undoable:
    history = turn.context.undoable
    if command.token:
        if own := next((each for each in history if each.token == command.token), None):
            return own
        if not command.reversal:
            raise Stop(Note("expired"))
        return Undoable(turn.now, [command.reversal])
    if not history or history[-1].at > turn.now:
        raise Stop(Note("nothing_to_undo"))
    if history[-1].mark == "delete":
        raise Stop(Note("undo_stops_at_delete"))
    if history[-1].mark:
        history.pop()
        raise Stop(Note("cannot_undo"))
    return history[-1]


def _forget(turn: Turn, undoable: Undoable) -> None:
    if undoable in turn.context.undoable:
        turn.context.undoable.remove(undoable)
    if turn.undoable is undoable:
        turn.undoable = None


async def _revert(turn: Turn, reversals: Sequence[Reversal]) -> Outcome:
    restored: list[Todo] = []
    removed: list[Todo] = []
    single = [each for each in reversals if not (each.delegated or each.imported_up_to)]
    for channel in dict.fromkeys(each.ref.channel for each in single):
        own = [each for each in single if each.ref.channel == channel]
        if changed := [each for each in own if each.previous]:
            todos = await turn.todos(channel).undo([_which(each) | (each.previous or {}) for each in changed])
            _carry_versions(turn, changed, todos)
            restored += todos
        if created := [each for each in own if not each.previous]:
            try:
                removed += await turn.todos(channel).delete([_which(each) for each in created])
            except ToolError:
                turn.reply.outcomes += [Undone(restored, removed)] if restored else []
                raise
        turn.reply.wrote = True
        if len(restored) >= MANY:
            turn.candidates = None  # todos in brief must not join them
        turn.saw(restored, channel)
        turn.refer_to([] if removed else restored, channel)
    outcomes: list[Outcome] = [Undone(restored, removed)] if restored or removed else []
    outcomes += [await _withdrawn(turn, each.ref.id) for each in reversals if each.delegated]
    outcomes += [await importing.take_back(turn, each) for each in reversals if each.imported_up_to]
    turn.reply.outcomes += outcomes[:-1]
    return outcomes[-1]


async def _withdrawn(turn: Turn, request: int) -> Outcome:
    """One person having done it already is no reason to leave the others' requests standing."""
    try:
        return Withdrawn(await turn.todos(None).withdraw(request))
    except ToolError as error:
        if error.is_outage:
            raise
        return Failed(error)


def _which(reversal: Reversal) -> Fields:
    ref = reversal.ref
    return {"id": ref.id, "expected_version": ref.version, "expected_created_at": ref.created_at}


def _carry_versions(turn: Turn, reverted: Sequence[Reversal], todos: Sequence[Todo]) -> None:
    """Undoing raises a todo's version, which an earlier undo must not mistake for someone else's change.

    If two edits took a todo from 1 to 2 to 3, undoing the second makes it 4, which the first must now expect for 2.
    """
    pairs = zip(reverted, todos, strict=True)
    now_at = {Ref(each.ref.id, each.previous_version, each.ref.channel): todo.version for each, todo in pairs}
    for undoable in turn.context.undoable:
        undoable.reversals = [
            replace(each, ref=replace(each.ref, version=now_at[each.ref])) if each.ref in now_at else each
            for each in undoable.reversals
        ]
