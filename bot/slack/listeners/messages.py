"""Typed words: direct messages, mentions, thread replies and the slash command."""

import asyncio
import re
from functools import partial

from cachetools import TTLCache
from slack_bolt.context.ack.async_ack import AsyncAck

from bot.conversation.context import CONFIRMATION_LIMIT
from bot.slack.delivery.sender import Place, Sender, drawn
from bot.slack.turns import Interaction, TurnRunner
from bot.slack.views import markup
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json

_SPOKEN = (None, "thread_broadcast", "file_share", "me_message")
_ACK_WITHIN = 2.5  # seconds; after 3 Slack drops the acknowledgement, and the reply in it


class Messages:
    def __init__(self, runner: TurnRunner, sender: Sender) -> None:
        self._runner, self._sender = runner, sender
        self._mention = re.compile(rf"<@{runner.workspace.bot_user}(?:\|[^<>]*)?>[:,]? *")
        # Spares a second reply. What stops a second change, also after a restart, is the request key.
        self._handled: TTLCache[str, bool] = TTLCache(20_000, 600)
        # A private question cannot start a thread, so its answer may come as a new mention.
        self._asked_at_top_level: TTLCache[tuple[str, str], Origin] = TTLCache(5000, CONFIRMATION_LIMIT.total_seconds())
        self._handling: dict[str, asyncio.Event] = {}

    async def on_message(self, event: Json) -> None:
        """Slack gets its acknowledgement when this returns, which is after the change is committed."""
        if event.get("subtype") not in _SPOKEN or "bot_id" in event or "edited" in event or "user" not in event:
            return
        place = Place.of_reply_to(event["channel"], event["ts"], event.get("thread_ts"))
        origin = self._origin(event["user"], place)
        text = event.get("text") or ""
        overheard = not (place.is_dm or self._mention.search(text))
        if overheard and not await self._may_concern_us(event, origin):
            return
        if not place.is_dm or self._mention.match(text):
            text = self._mention.sub("", text, count=1)
        request, team = f"{place.channel}:{event['ts']}", event.get("user_team") or event.get("team")
        if request in self._handling:
            await self._handling[request].wait()
        elif request not in self._handled:
            self._handling[request] = finished = asyncio.Event()
            try:
                interaction = Interaction("message", origin, request, team, float(event["ts"]), event)
                await self._answer(interaction, place, markup.plain(text), overheard)
                self._handled[request] = True
            finally:
                del self._handling[request]
                finished.set()

    def _origin(self, user: str, place: Place) -> Origin:
        if place.is_dm:
            return Origin(user, place.conversation)
        asked = self._asked_at_top_level.get((user, place.channel)) if place.starts_thread else None
        if asked and self._runner.agent.contexts.has_question(asked.context_key):
            return asked
        return Origin(user, place.conversation, place.channel)

    async def _may_concern_us(self, event: Json, origin: Origin) -> bool:
        if "thread_ts" not in event:
            return False
        asked = self._runner.agent.contexts.has_question(origin.context_key)
        return asked or await self._runner.directory.reminder_above(event) is not None

    async def _answer(self, interaction: Interaction, place: Place, text: str, overheard: bool) -> None:
        reply = await self._runner.turn(interaction, partial(self._runner.agent.hear, text=text, overheard=overheard))
        if reply.outcomes and not (overheard and reply.refused):
            self._sender.post(reply, interaction.origin, place)
        if reply.asked and reply.private and place.starts_thread:
            self._asked_at_top_level[interaction.origin.user, place.channel] = interaction.origin
        if reply.answered:
            self._sender.retire_prompt(reply.answered, place)
        # People wait for the reply and not for the acknowledgement, so the reply gets two passes of the loop to leave.
        await asyncio.sleep(0)
        await asyncio.sleep(0)

    async def on_command(self, ack: AsyncAck, command: Json) -> None:
        origin = Origin(command["user_id"], f"/{command['channel_id']}")
        interaction = Interaction("command", origin, command["trigger_id"], command.get("team_id"))
        text = markup.plain(command.get("text") or "")
        turn = asyncio.ensure_future(
            self._runner.turn(interaction, partial(self._runner.agent.hear, text=text, quick_add=True))
        )
        if (await asyncio.wait([turn], timeout=_ACK_WITHIN))[0]:
            await ack(drawn(turn.result(), origin) | {"response_type": "ephemeral"})  # which saves a call
            return

        async def answer_late() -> None:
            self._sender.respond(command["response_url"], drawn(await turn, origin), origin)

        self._runner.outbox.send(origin, answer_late)
        await ack()
