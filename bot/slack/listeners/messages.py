"""Typed words: direct messages, mentions, thread replies and the slash command."""

import asyncio
import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from cachetools import TTLCache
from slack_bolt.context.ack.async_ack import AsyncAck
from slack_sdk.errors import SlackApiError

from bot.conversation.context import CONFIRMATION_LIMIT
from bot.conversation.replies import Reply
from bot.language.matching.sentence import LocalTime, read
from bot.slack.delivery.sender import Place, Sender, drawn
from bot.slack.listeners.events import Said, said_in
from bot.slack.turns import ACK_WITHIN, Interaction, TurnRunner
from bot.slack.views import reading
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json, error_code

_REPLY_FIRST = 0.25  # seconds for which the acknowledgement gives way to the reply, which is what people wait for
_LONGEST_ANSWER = 60  # characters


def _is_a_bare_answer(text: str) -> bool:
    if len(text) > _LONGEST_ANSWER:
        return False
    words = read(" ".join(text.split()), LocalTime(datetime.now(UTC), False))
    return bool(words.match("answer") or words.without(closing="padding").match("answer"))


def _files(message: Json, place: Place) -> list[Json]:
    return message.get("files") or [] if place.is_dm else []


class Messages:
    def __init__(self, runner: TurnRunner, sender: Sender) -> None:
        self._runner, self._sender = runner, sender
        self._mention = re.compile(rf"<@{runner.workspace.bot_user}(?:\|[^<>]*)?>[:,]? *")
        # Spares a second reply. What stops a second change, also after a restart, is the request key.
        self._handled: TTLCache[str, bool] = TTLCache(20_000, 600)
        # A private question cannot start a thread, so its answer may come as a new mention.
        self._asked_at_top_level: TTLCache[tuple[str, str], Origin] = TTLCache(5000, CONFIRMATION_LIMIT.total_seconds())
        # One that was asked in a thread takes only a yes or no from the top level, and only as their next message.
        self._asked_in_thread: TTLCache[tuple[str, str], Place] = TTLCache(5000, CONFIRMATION_LIMIT.total_seconds())
        self._handling: dict[str, asyncio.Event] = {}

    async def on_message(self, event: Json) -> None:
        """Slack gets its acknowledgement when this returns, which is after the change is committed."""
        if not (said := said_in(event, self._runner.workspace.bot_user)):
            return
        message, request = said.message, said.event_key
        place = self._place(said)
        origin = self._origin(message["user"], place)
        overheard = not self._is_addressed(message.get("text") or "", place)
        if overheard and not await self._may_concern_us(said, origin):
            return
        if "bot_id" in message and not await self._is_a_person(origin.user):
            return
        if request in self._handling:
            await self._handling[request].wait()
        elif request not in self._handled:
            self._handling[request] = finished = asyncio.Event()
            try:
                answering = self._answer(said, origin, place, overheard)
                is_slow = _files(message, place) or self._runner.agent.contexts.is_importing(origin.context_key)
                await (self._runner.in_time(answering) if is_slow else answering)
                self._handled[request] = True
            finally:
                del self._handling[request]
                finished.set()

    def _place(self, said: Said) -> Place:
        """Where the reply goes. A bare answer at the top level joins the thread of its question."""
        message = said.message
        place = Place.of_reply_to(message["channel"], message["ts"], message.get("thread_ts"))
        thread = self._asked_in_thread.get((message["user"], place.channel))
        if not (thread and place.starts_thread) or said.text_before is not None:
            return place
        is_open = self._runner.agent.contexts.has_question(self._origin(message["user"], thread).context_key)
        is_for_us = is_open and self._is_addressed(message.get("text") or "", place)
        return thread if is_for_us and _is_a_bare_answer(self._text(message, place)) else place

    def _note_question(self, reply: Reply, origin: Origin, place: Place) -> None:
        key = origin.user, place.channel
        if reply.outcomes:
            self._asked_in_thread.pop(key, None)
        if not reply.asked or place.is_dm:
            return
        if reply.private and place.starts_thread:
            self._asked_at_top_level[key] = origin
        elif origin.conversation == place.conversation:
            self._asked_in_thread[key] = replace(place, starts_thread=False)

    def _is_addressed(self, text: str, place: Place) -> bool:
        return place.is_dm or bool(self._mention.search(text))

    async def _is_a_person(self, user: str) -> bool:
        """What a person posts through another app has a `bot_id` too."""
        try:
            return not (await self._runner.directory.profile(user, patience=0)).is_bot
        except SlackApiError as error:
            if error_code(error) in ("user_not_found", "user_not_visible"):
                return False
            raise  # Slack delivers the message again

    def _origin(self, user: str, place: Place) -> Origin:
        if place.is_dm:
            return Origin(user, place.conversation)
        asked = self._asked_at_top_level.get((user, place.channel)) if place.starts_thread else None
        if asked and self._runner.agent.contexts.has_question(asked.context_key):
            return asked
        return Origin(user, place.conversation, place.channel)

    async def _may_concern_us(self, said: Said, origin: Origin) -> bool:
        # An old remark that is edited must not answer a question that was asked since.
        if "thread_ts" not in said.message or said.text_before is not None:
            return False
        asked = self._runner.agent.contexts.has_question(origin.context_key)
        return asked or await self._runner.directory.reminder_above(said.message) is not None

    def _text(self, message: Json, place: Place) -> str:
        text = reading.words(message)
        if not place.is_dm or self._mention.match(text):
            text = self._mention.sub("", text, count=1)
        return text

    async def _answer(self, said: Said, origin: Origin, place: Place, overheard: bool) -> None:
        message, text = said.message, self._text(said.message, place)
        if not (text or overheard) and reading.enclosed(message):
            text = "add this"  # a forward with no comment
        # An edit that adds the mention is the first that we hear of the message.
        was_heard = said.text_before is not None and self._is_addressed(said.text_before, place)
        request, edits = (said.event_key, said.message_key) if was_heard else (said.message_key, None)
        self._runner.directory.learn_groups(origin.user, message.get("text") or "")
        team = message.get("user_team") or message.get("team")
        interaction = Interaction(
            "message", origin, request, team, float(said.ts), message, files=_files(message, place)
        )
        hear = partial(self._runner.agent.hear, text=text, overheard=overheard, edits=edits)
        await self._runner.turn(interaction, hear, partial(self._send, origin, place, overheard))

    async def _send(self, origin: Origin, place: Place, overheard: bool, reply: Reply) -> None:
        if reply.outcomes and not (overheard and reply.refused):
            self._sender.post(reply, origin, place)
        self._note_question(reply, origin, place)
        if reply.answered:
            self._sender.retire_prompt(reply.answered, place)
        await self._runner.outbox.emptied(place.channel, within=_REPLY_FIRST)

    async def on_command(self, ack: AsyncAck, command: Json) -> None:
        origin = Origin(command["user_id"], f"/{command['channel_id']}")
        team, typed = command.get("team_id"), command.get("text") or ""
        interaction = Interaction("command", origin, command["trigger_id"], team, seen_in=command["channel_id"])
        self._runner.directory.learn_groups(origin.user, typed)
        text = reading.lines(typed)
        turn = asyncio.ensure_future(
            self._runner.turn(interaction, partial(self._runner.agent.hear, text=text, quick_add=True))
        )
        if (await asyncio.wait([turn], timeout=ACK_WITHIN))[0]:
            await ack(drawn(turn.result(), origin) | {"response_type": "ephemeral"})  # which saves a call
            return

        async def answer_late() -> None:
            self._sender.respond(command["response_url"], drawn(await turn, origin), origin)

        self._runner.outbox.send(origin, answer_late)
        await ack()
