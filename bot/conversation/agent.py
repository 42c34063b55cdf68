"""Starts a turn: works out which actions a message or a button means, given the conversation so far."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from mcp import ClientSession

from bot import commands
from bot.commands import Action, Add, Answer, Change, It, Offer, Remark, Show, target_of
from bot.conversation import questions
from bot.conversation.context import Contexts, Question
from bot.conversation.follow_ups import in_context
from bot.conversation.replies import Failed, Note, Reply
from bot.conversation.running import crashed, run
from bot.conversation.turn import Occasion, Turn
from bot.language import answers
from bot.language.parser import parse
from todo_mcp.models import ToolError

_LONG_TEXT = 500  # characters; from here, parsing could keep other people waiting


class Agent:
    def __init__(self, session: ClientSession) -> None:
        self.session = session
        self.contexts = Contexts()

    async def hear(self, occasion: Occasion, text: str, *, quick_add: bool = False, overheard: bool = False) -> Reply:
        """`quick_add` adds text that has no command. What is only `overheard` gets no outcomes unless it answers us."""
        turn = self._turn(occasion)
        try:
            actions = await _meant(turn, text, overheard)
        except ToolError as error:
            turn.reply.outcomes.append(Failed(error))
        except Exception:
            turn.reply.outcomes.append(crashed(turn))
        else:
            await run(turn, _added_at_once(actions) if quick_add else actions)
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
            await run(turn, _settle(turn, question, question.options.get(option, ())))
        elif action:
            await run(turn, [action])
        else:
            turn.reply.outcomes.append(Note("cancelled" if option == "no" else "expired"))
        return turn.reply

    def _turn(self, occasion: Occasion) -> Turn:
        now = occasion.local.now
        return Turn(self.session, occasion, self.contexts.open(occasion.conversation, now), Reply(now))


async def _meant(turn: Turn, text: str, overheard: bool) -> Sequence[Action]:
    local = turn.occasion.local
    parsed = parse(text, local) if len(text) < _LONG_TEXT else await asyncio.to_thread(parse, text, local)
    actions = in_context(turn, parsed)
    if turn.occasion.reminder:
        actions = [_under_a_reminder(each, turn, overheard) for each in actions]
    question = turn.context.open_question
    if question and questions.is_answerable(question, turn):
        answer = await questions.answered(turn, question, text, actions)
        if answer is not None:
            return _settle(turn, question, answer)
    if overheard:
        if turn.context.pending_confirmation and any(target_of(each.command) for each in actions):
            turn.context.open_question = None  # they may have changed their mind, so only its buttons can confirm it
        about_it = turn.occasion.reminder and all(target_of(each.command) == It() for each in actions)
        return actions if about_it else []
    # What was not understood may have been an attempt to narrow a confirmation, so a later "yes" must not stand.
    harmless = ("greeting", "thanks") if turn.context.pending_confirmation else get_args(commands.Topic)
    moves_on = any(not isinstance(each.command, Remark) or each.command.topic not in harmless for each in actions)
    if question and moves_on and question.asked_at <= turn.now:
        turn.context.open_question = None
        questions.drop_paused(turn, question)
    return [each for each in actions if not isinstance(each.command, Answer)] or actions


def _under_a_reminder(action: Action, turn: Turn, overheard: bool) -> Action:
    """There, "remind me at 5" and a plain "tomorrow" snooze its todo."""
    match action.command:
        case Add(title="", remind=True, when=when):
            until = when
        case Show() if not overheard and "due" not in action.words.lower():
            until = answers.as_date(action.words, turn.occasion.local)
        case _:
            until = None
    return Action(Change(It(), commands.Edit(snooze=until)), words=action.words) if until and until.due else action


def _added_at_once(actions: Sequence[Action]) -> list[Action]:
    return [
        replace(action, command=command, hunch=None if isinstance(command, Add) else action.hunch)
        for action in actions
        for command in (action.command.adds if isinstance(action.command, Offer) else [action.command])
    ]


def _settle(turn: Turn, question: Question, chosen: Sequence[Action]) -> list[Action]:
    question.answered, turn.reply.answered = True, question.token
    turn.reply.private |= question.private
    if turn.context.open_question is question:
        turn.context.open_question = None
    if not chosen:
        turn.context.last_action = None
        turn.reply.outcomes.insert(0, Note("cancelled"))
    return [*chosen, *question.paused]
