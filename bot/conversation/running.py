"""Carries out a turn's actions in order, until one asks a question."""

import logging
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from bot import commands
from bot.commands import (
    Action,
    Add,
    AddSteps,
    Answer,
    Change,
    Command,
    Edit,
    Offer,
    Remark,
    Undo,
    Unsure,
    target_of,
)
from bot.conversation import account, adding, changes, channels, guessing, importing, queries, team, undo, views
from bot.conversation.clarifying import not_found
from bot.conversation.context import Listing, Said
from bot.conversation.import_replies import ImportKept, ImportPreviewed
from bot.conversation.long_links import with_links_moved
from bot.conversation.replies import (
    Asking,
    Choosing,
    Confirming,
    Created,
    Dropped,
    Failed,
    Guessing,
    Note,
    NotFound,
    Offering,
    Outcome,
    Progressed,
)
from bot.conversation.turn import Stop, Turn, refs
from bot.todos import AlreadyDone, NotAMember
from todo_mcp.models import DESCRIPTION_LIMIT, TITLE_LIMIT, Refusal, ToolError

log = logging.getLogger(__name__)

_MayAsk = Confirming | Choosing | Offering | Guessing | Asking | NotFound | Progressed | ImportPreviewed | ImportKept


async def _say(turn: Turn, remark: Remark) -> Outcome:
    return Remark("help", commands.IN_A_CHANNEL) if turn.incoming.channel and remark == Remark("help") else remark


async def _unasked(turn: Turn, answer: Answer) -> Outcome:
    return Note("nothing_to_answer")


_HANDLERS: dict[type, Callable[[Turn, Any], Awaitable[Outcome]]] = {
    commands.Add: adding.add,
    commands.AddSteps: adding.add_steps,
    commands.Offer: adding.offer,
    commands.Unsure: guessing.unsure,
    commands.Change: changes.change,
    commands.Delete: changes.delete,
    commands.Show: queries.show,
    commands.More: queries.more,
    commands.Inspect: queries.inspect,
    commands.Plan: views.plan,
    commands.Review: views.review,
    commands.ListTags: views.list_tags,
    commands.RenameTag: views.rename_tag,
    commands.Export: queries.export,
    commands.Import: importing.start,
    commands.ConfirmImport: importing.confirm,
    commands.Undo: undo.undo,
    commands.Instead: undo.instead,
    commands.Waiting: team.waiting,
    commands.Withdraw: team.withdraw,
    commands.Nudge: team.nudge,
    commands.MoveRequest: team.move_request,
    commands.Digest: account.digest,
    commands.Away: account.away,
    commands.Back: account.back,
    commands.Tokens: account.tokens,
    commands.Remark: _say,
    commands.Answer: _unasked,
}


async def run(turn: Turn, actions: Sequence[Action]) -> None:
    outcomes, actions = turn.reply.outcomes, [with_links_moved(each) for each in actions]
    if refusal := _over_a_limit(actions):
        outcomes.append(refusal)
        _leave_unanswered(turn)
        return
    queue = deque(actions)
    while queue:
        first = len(outcomes)
        outcome = await _attempt(turn, queue.popleft())
        if turn.elsewhere and not isinstance(outcome, Note):
            turn.reply.elsewhere |= dict.fromkeys(range(first, len(outcomes) + 1), turn.elsewhere)
        outcomes.append(outcome)
        if isinstance(outcome, _MayAsk) and (question := outcome.question):
            question.private, turn.reply.asked = turn.reply.private, question.token
            turn.context.ask(question)
            # Words that were carried out before a crash may read as a question now, which must not hold up the rest.
            if not isinstance(outcome, NotFound | Progressed) and Note("already_done") not in outcomes:
                question.paused = tuple(queue)
                break
        elif isinstance(outcome, Failed) and outcome.error.is_outage:  # the rest would only wait and fail too
            outcomes += [Dropped([action.words for action in queue])] if queue else []
            _leave_unanswered(turn)
            break
    _finish(turn)


async def _attempt(turn: Turn, action: Action) -> Outcome:
    turn.begin(action)
    try:
        turn.reply.intents.append(type(turn.action.command).__name__.lower())
        if not isinstance(turn.action.command, Remark | Answer):
            if action.channel and (barrier := await channels.barrier(turn, action.channel)):
                turn.context.last_action = turn.context.last_referenced_todo = None
                return Note(barrier)
            turn.context.last_action = Said(turn.now, turn.action)
        return await _HANDLERS[type(turn.action.command)](turn, turn.action.command)
    except Stop as stop:
        return stop.outcome
    except AlreadyDone:
        turn.refer_to([], None)
        return Note("already_done")
    except NotAMember:
        return Note("not_a_member")
    except Refusal as refusal:
        return Note(refusal.reason)
    except ToolError as error:
        turn.refer_to([], None)
        aimed = target_of(turn.action.command) or isinstance(turn.action.command, Undo)
        return not_found(turn) if error.code == "not_found" and aimed else Failed(error)
    except Exception:
        return crashed(turn)


def crashed(turn: Turn) -> Note:
    log.exception("turn failed")
    return Note("crashed_saved" if turn.reply.wrote else "crashed_unsaved")


def _leave_unanswered(turn: Turn) -> None:
    """So that the question can be answered again, after an answer that could not be carried out."""
    if not turn.reply.wrote and (question := turn.context.questions.get(turn.reply.answered or "")):
        question.answered, turn.reply.answered, turn.context.open_question = False, None, question


def _over_a_limit(actions: Sequence[Action]) -> Note | None:
    for text in (text for action in actions for text in _texts(action.command)):
        if len(text.title or "") > TITLE_LIMIT:
            return Note("title_too_long")
        if len(text.description or "") > DESCRIPTION_LIMIT:
            return Note("description_too_long")
    return None


def _texts(command: Command) -> Sequence[Add | Edit]:
    """The parts of a command that could store a title or a note."""
    match command:
        case Add():
            return [command, *command.steps]
        case AddSteps():
            return command.steps
        case Offer():
            return [text for todo in command.adds for text in _texts(todo)]
        case Change():
            return [command.edit]
        case Unsure():
            return [text for option in command.options for text in _texts(option)]
    return []


def _finish(turn: Turn) -> None:
    created = [outcome for outcome in turn.reply.outcomes if isinstance(outcome, Created)]
    if len(created) > 1 and len({each.channel for each in created}) == 1 and not turn.reply.asked:
        shown = refs([each.todo for each in created], created[0].channel)
        turn.context.last_action = None  # "due friday" could mean any of them
        turn.context.last_listed_todos = Listing(turn.now, created[0].channel, shown, shown)
    if turn.now < turn.context.last_active:
        turn.context.forget_references_from(turn.now)
    if undoable := turn.undoable:
        turn.reply.undo = Undo(undoable.token, undoable.reversals[0] if len(undoable.reversals) == 1 else None)
