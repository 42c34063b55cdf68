"""Starts a turn: works out which actions a message or a button means, given the conversation so far."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import get_args

from mcp import Client

from bot import commands
from bot.commands import Action, Add, Answer, Change, It, Offer, Remark, Show, target_of
from bot.conversation import candidates, channels, importing, questions
from bot.conversation.context import Contexts, LatestMessage, Question
from bot.conversation.follow_ups import in_context
from bot.conversation.replies import Failed, Note, Reply, Undone, Withdrawn
from bot.conversation.running import crashed, run
from bot.conversation.turn import Incoming, Turn
from bot.language import answers
from bot.language.matching.sentence import LocalTime
from bot.language.parser import Message, read_message, understand
from bot.todos import NotAMember
from todo_mcp.models import ToolError

_LONG_TEXT = 500  # characters; from here, parsing could keep other people waiting


class Agent:
    def __init__(self, session: Client) -> None:
        self.session = session
        self.contexts = Contexts()

    async def hear(
        self,
        incoming: Incoming,
        text: str,
        *,
        quick_add: bool = False,
        overheard: bool = False,
        edits: str | None = None,
    ) -> Reply:
        """`quick_add` adds text that has no command. What is only `overheard` gets no outcomes unless it answers us.

        `edits` is the request key of an earlier message whose text this now is.
        """
        turn = self._turn(incoming)
        if edits and not await _taken_back(turn, edits):
            return turn.reply
        newest = turn.context.undoable[-1] if turn.context.undoable else None
        try:
            actions = await _actions_meant(turn, text, overheard)
        except NotAMember:
            turn.reply.outcomes.append(Note("not_a_member"))
        except ToolError as error:
            turn.reply.outcomes.append(Failed(error))
        except Exception:
            turn.reply.outcomes.append(crashed(turn))
        else:
            await run(turn, _added_at_once(actions, incoming.local) if quick_add else actions)
        if turn.reply.outcomes:
            effects = list(takewhile(lambda each: each is not newest, reversed(turn.context.undoable)))
            took_back = not {"undo", "instead"}.isdisjoint(turn.reply.intents)
            turn.context.latest = None if took_back else LatestMessage(edits or incoming.request_key, effects)
        return turn.reply

    async def press(
        self, incoming: Incoming, action: Action | None, token: str | None = None, option: str = ""
    ) -> Reply:
        """A button or a form. `action` is what it carries, for when the question behind `token` is forgotten."""
        turn = self._turn(incoming)
        question = turn.context.questions.get(token or "")
        if question and question.answered:
            turn.reply.outcomes.append(Note("already_answered"))
        elif question:
            await run(turn, _settle(turn, question, question.options.get(option, ())))
        elif action:
            turn.from_an_old_button = True
            await run(turn, [action])
        else:
            turn.reply.outcomes.append(Note("cancelled" if option == "no" else "expired"))
        return turn.reply

    def _turn(self, incoming: Incoming) -> Turn:
        now = incoming.local.now
        return Turn(
            self.session, incoming, self.contexts.open(incoming.conversation, now), Reply(now), self.contexts.previews
        )


async def _taken_back(turn: Turn, key: str) -> bool:
    """Undoes the message that was edited, if it is the latest and all that it did can be undone."""
    context, latest = turn.context, turn.context.latest
    if not latest or latest.key != key or any(each.mark for each in latest.effects):
        turn.reply.outcomes.append(Note("edit_too_late"))
        return False
    if question := context.open_question:
        question.answered, turn.reply.answered, context.open_question = True, question.token, None
    context.last_action = None
    standing = [each for each in latest.effects if each in context.undoable]
    await run(turn, [Action(commands.Undo(each.token), places=("edit",)) for each in standing])
    turn.reply.intents.clear()
    return all(isinstance(each, Undone | Withdrawn) for each in turn.reply.outcomes)


async def _actions_meant(turn: Turn, text: str, overheard: bool) -> Sequence[Action]:
    actions, question = await _actions_said(turn, text, overheard), turn.context.open_question
    if question and (answer := await _as_an_answer(turn, question, text, actions)) is not None:
        return _settle(turn, question, answer)
    if overheard:
        return _meant_for_us(turn, actions)
    if question and question.asked_at <= turn.now and _moves_on_from(question, actions):
        turn.context.open_question = None
        questions.drop_paused(turn, question)
    return [each for each in actions if not isinstance(each.command, Answer)] or actions


async def _actions_said(turn: Turn, text: str, overheard: bool) -> list[Action]:
    """Before it is asked whether they answer the open question."""
    uploads = turn.incoming.uploads
    actions = in_context(turn, await _parsed(turn, text)) if text or not uploads else []
    if uploads:
        actions = importing.with_files(actions, uploads)
    if turn.incoming.reminder:
        actions = [_under_a_reminder(each, turn, overheard) for each in actions]
    return actions


async def _as_an_answer(
    turn: Turn, question: Question, text: str, actions: Sequence[Action]
) -> Sequence[Action] | None:
    if turn.incoming.uploads or not questions.is_answerable(question, turn):
        return None
    if question.token in turn.previews and [each.command for each in actions] == [commands.Import()]:
        return question.options["yes"]  # "import it"
    return await questions.answered(turn, question, text, actions)


def _meant_for_us(turn: Turn, overheard: Sequence[Action]) -> Sequence[Action]:
    """Without a mention, only what is said under a reminder and about its todo."""
    if turn.context.pending_confirmation and any(target_of(each.command) for each in overheard):
        turn.context.open_question = None  # they may have changed their mind, so only its buttons can confirm it
    about_it = turn.incoming.reminder and all(target_of(each.command) == It() for each in overheard)
    return overheard if about_it else []


def _moves_on_from(question: Question, actions: Sequence[Action]) -> bool:
    # What was not understood may have been an attempt to narrow a confirmation, so a later "yes" must not stand.
    harmless = ("greeting", "thanks") if question.kind == "confirm" else get_args(commands.Topic)
    return any(not isinstance(each.command, Remark) or each.command.topic not in harmless for each in actions)


async def _parsed(turn: Turn, text: str) -> list[Action]:
    is_long, local = len(text) >= _LONG_TEXT, turn.incoming.local
    message: Message = await asyncio.to_thread(read_message, text, local) if is_long else read_message(text, local)
    todos = []
    if (search := message.search) and not await channels.barrier(turn, message.channel):
        here = turn.incoming.channel if turn.incoming.channel and not message.may_be_personal else None
        channel = message.channel or here
        todos = await candidates.fetch(turn, turn.unshown_todos(channel), search)
    return await asyncio.to_thread(understand, message, todos) if is_long else understand(message, todos)


def _under_a_reminder(action: Action, turn: Turn, overheard: bool) -> Action:
    """There, "remind me at 5" and a plain "tomorrow" snooze its todo."""
    match action.command:
        case Add(title="", remind=True, when=when, for_users=(), announces_to=None):
            until = when
        case Show() if not overheard and "due" not in action.words.lower():
            until = answers.as_date(action.words, turn.incoming.local)
        case _:
            until = None
    return Action(Change(It(), commands.Edit(snooze=until)), words=action.words) if until and until.due else action


def _added_at_once(actions: Sequence[Action], local: LocalTime) -> list[Action]:
    return [replace(action, command=command) for action in actions for command in _as_adds(action, local)]


def _as_adds(action: Action, local: LocalTime) -> Sequence[commands.Command]:
    match action.command:
        case Offer(adds):
            return adds
        case commands.Unsure(options) if todos := [each for each in options if isinstance(each, Add) and each.title]:
            return todos[:1]
        case Remark("unclear") if answers.is_a_task(action.words, local):
            return answers.as_titles(action.words, local)
    return [action.command]


def _settle(turn: Turn, question: Question, chosen: Sequence[Action]) -> list[Action]:
    question.answered, turn.reply.answered = True, question.token
    turn.reply.private |= question.private
    if turn.context.open_question is question:
        turn.context.open_question = None
    if not chosen:
        turn.previews.pop(question.token, None)
        turn.context.last_action = None
        turn.reply.outcomes.insert(0, Note("cancelled"))
    return [*chosen, *question.paused]
