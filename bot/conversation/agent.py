"""Runs a turn: parse, answer or ask, call the tools, and collect what came of it."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, get_args

from mcp import Client

from bot.conversation import account, changes, naming, queries, questions, team, undo
from bot.conversation.context import Listing, Question, Sessions
from bot.conversation.references import not_found
from bot.conversation.replies import (
    Asking,
    Choosing,
    Confirming,
    Created,
    Dropped,
    Failed,
    Note,
    NotFound,
    Offering,
    Outcome,
    Reply,
)
from bot.conversation.turn import Occasion, Stop, Turn, refs
from bot.language import commands
from bot.language.commands import Action, Add, Answer, Change, Command, Either, It, Offer, Remark, Undo
from bot.language.parser import parse
from bot.todos import AlreadyDone
from todo_mcp.models import DESCRIPTION_LIMIT, TITLE_LIMIT, ToolError

log = logging.getLogger(__name__)

_LONG_TEXT = 500  # characters; from here, parsing could keep other people waiting


async def _say(turn: Turn, remark: Remark) -> Outcome:
    return remark


async def _unasked(turn: Turn, answer: Answer) -> Outcome:
    return Note("nothing_to_answer")


_HANDLERS: dict[type, Callable[[Turn, Any], Awaitable[Outcome]]] = {
    commands.Add: changes.add,
    commands.Offer: changes.offer,
    commands.Change: changes.change,
    commands.Delete: changes.delete,
    commands.Show: queries.show,
    commands.More: queries.more,
    commands.Inspect: queries.inspect,
    commands.Export: queries.export,
    commands.Undo: undo.undo,
    commands.Instead: undo.instead,
    commands.Waiting: team.waiting,
    commands.Withdraw: team.withdraw,
    commands.Digest: account.digest,
    commands.Tokens: account.tokens,
    commands.Remark: _say,
    commands.Answer: _unasked,
}


class Agent:
    def __init__(self, session: Client) -> None:
        self.session = session
        self.sessions = Sessions()

    async def hear(self, occasion: Occasion, text: str, *, quick_add: bool = False, overheard: bool = False) -> Reply:
        """`quick_add` adds text that has no command. What is only `overheard` gets no outcomes unless it answers us."""
        turn = self._turn(occasion)
        try:
            actions = await _meant(turn, text, overheard)
        except ToolError as error:
            turn.reply.outcomes.append(Failed(error))
        except Exception:
            turn.reply.outcomes.append(_crashed(turn))
        else:
            await _run(turn, _added_at_once(actions) if quick_add else actions)
        return turn.reply

    async def press(
        self, occasion: Occasion, action: Action | None, token: str | None = None, option: str = ""
    ) -> Reply:
        """A button or a form. `action` is what it carries, for when the question behind `token` is forgotten."""
        turn = self._turn(occasion)
        question = turn.context.questions.get(token or "")
        if question and question.answered:
            turn.reply.outcomes.append(Note("already_answered"))
        elif question:
            await _run(turn, _settle(turn, question, question.options.get(option, ())))
        elif action:
            await _run(turn, [action])
        else:
            turn.reply.outcomes.append(Note("cancelled" if option == "no" else "expired"))
        return turn.reply

    def _turn(self, occasion: Occasion) -> Turn:
        now = occasion.reader.now
        return Turn(self.session, occasion, self.sessions.open(occasion.conversation, now), Reply(now))


async def _meant(turn: Turn, text: str, overheard: bool) -> Sequence[Action]:
    reader = turn.occasion.reader
    parsed = parse(text, reader) if len(text) < _LONG_TEXT else await asyncio.to_thread(parse, text, reader)
    actions = [_in_its_thread(action, turn) for action in parsed]
    question = turn.context.open_question
    if question and questions.is_answerable(question, turn):
        answer = await questions.answered(turn, question, text, actions)
        if answer is not None:
            return _settle(turn, question, answer)
    if overheard:
        about_it = turn.occasion.reminder and all(getattr(each.command, "target", None) == It() for each in actions)
        return actions if about_it else []
    # What was not understood may have been an attempt to narrow a confirmation, so a later "yes" must not stand.
    harmless = ("greeting", "thanks") if turn.context.pending_confirmation else get_args(commands.Topic)
    moves_on = any(not isinstance(each.command, Remark) or each.command.topic not in harmless for each in actions)
    if question and moves_on and question.asked_at <= turn.now:
        turn.context.open_question = None
        questions.drop_paused(turn, question)
    return [each for each in actions if not isinstance(each.command, Answer)] or actions


def _in_its_thread(action: Action, turn: Turn) -> Action:
    """Under a reminder, "remind me at 5" is about that todo."""
    match action.command:
        case Add(title="", remind=True, when=when) if turn.occasion.reminder and when and not when.repeat:
            return Action(Change(It(), commands.Edit(snooze=when)), words=action.words)
    return action


def _added_at_once(actions: Sequence[Action]) -> list[Action]:
    return [
        replace(action, command=command)
        for action in actions
        for command in (action.command.adds if isinstance(action.command, Offer) else [action.command])
    ]


def _settle(turn: Turn, question: Question, chosen: Sequence[Action]) -> list[Action]:
    question.answered, turn.reply.answered = True, question.token
    turn.reply.private |= question.private
    if turn.context.open_question is question:
        turn.context.open_question = None
    if not chosen:
        turn.reply.outcomes.insert(0, Note("cancelled"))
    return [*chosen, *question.paused]


async def _run(turn: Turn, actions: Sequence[Action]) -> None:
    outcomes = turn.reply.outcomes
    if refusal := next(filter(None, (_over_a_limit(action.command) for action in actions)), None):
        outcomes.append(refusal)
        _leave_unanswered(turn)
        return
    queue = deque(actions)
    while queue:
        outcome = await _attempt(turn, queue)
        outcomes.append(outcome)
        if isinstance(outcome, Confirming | Choosing | Offering | Asking | NotFound):
            question = outcome.question
            question.private, turn.reply.asked = turn.reply.private, question.token
            turn.context.ask(question)
            if not isinstance(outcome, NotFound):
                question.paused = tuple(queue)
                break
        elif _is_fatal(outcome):
            outcomes += [Dropped([action.words for action in queue])] if queue else []
            _leave_unanswered(turn)
            break
    _finish(turn)


async def _attempt(turn: Turn, queue: deque[Action]) -> Outcome:
    turn.begin(queue.popleft())
    try:
        while isinstance(either := turn.action.command, Either):
            probe = either.probe
            found = (await naming.matching(turn.todos(turn.channel), probe)).todos
            pending = any(todo.status == "pending" for todo in found)
            turn.action, *rest = either.if_found if pending else either.otherwise
            queue.extendleft(reversed(rest))
        turn.reply.intents.append(type(turn.action.command).__name__.lower())
        return await _HANDLERS[type(turn.action.command)](turn, turn.action.command)
    except Stop as stop:
        return stop.outcome
    except AlreadyDone:
        turn.refer_to([], None)
        return Note("already_done")
    except ToolError as error:
        turn.refer_to([], None)
        aimed = hasattr(turn.action.command, "target") or isinstance(turn.action.command, Undo)
        return not_found(turn) if error.code == "not_found" and aimed else Failed(error)
    except Exception:
        return _crashed(turn)


def _crashed(turn: Turn) -> Note:
    log.exception("turn failed")
    return Note("crashed_saved" if turn.reply.wrote else "crashed_unsaved")


def _is_fatal(outcome: Outcome) -> bool:
    """With the database away, each further action would only wait and fail too."""
    return isinstance(outcome, Failed) and outcome.error.code in ("unavailable", "unconfirmed")


def _leave_unanswered(turn: Turn) -> None:
    """So that the question can be answered again, after an answer that could not be carried out."""
    if not turn.reply.wrote and (question := turn.context.questions.get(turn.reply.answered or "")):
        question.answered, turn.reply.answered, turn.context.open_question = False, None, question


def _over_a_limit(command: Command) -> Note | None:
    for each in command.adds if isinstance(command, Offer) else [getattr(command, "edit", command)]:
        if len(getattr(each, "title", None) or "") > TITLE_LIMIT:
            return Note("title_too_long")
        if len(getattr(each, "description", None) or "") > DESCRIPTION_LIMIT:
            return Note("description_too_long")
    return None


def _finish(turn: Turn) -> None:
    created = [outcome for outcome in turn.reply.outcomes if isinstance(outcome, Created)]
    if len(created) > 1 and len({each.channel for each in created}) == 1 and not turn.reply.asked:
        shown = refs([each.todo for each in created], created[0].channel)
        turn.context.last_listed_todos = Listing(turn.now, created[0].channel, shown, shown)
    if undoable := turn.undoable:
        turn.reply.undo = Undo(undoable.token, undoable.reversals[0] if len(undoable.reversals) == 1 else None)
