"""Typed words: direct messages, mentions, thread replies and the slash command."""

import asyncio
import re
import time
from functools import partial

from cachetools import TTLCache
from slack_bolt.context.ack.async_ack import AsyncAck

from bot.slack import markup
from bot.slack.buttons import Origin
from bot.slack.desk import Desk, Visit
from bot.slack.replying import Place, Replies, drawn
from bot.slack.workspace import Json

_SPOKEN = (None, "thread_broadcast", "file_share", "me_message")
_ACK_WITHIN = 2.5  # seconds; after 3 Slack drops the acknowledgement, and the reply in it


class Messages:
    def __init__(self, desk: Desk, replies: Replies) -> None:
        self._desk, self._replies = desk, replies
        self._mention = re.compile(rf"<@{desk.workspace.bot_user}(?:\|[^<>]*)?>[:,]? *")
        # Spares a second reply. What stops a second change, also after a restart, is the request key.
        self._handled: TTLCache[str, bool] = TTLCache(20_000, 600)
        self._handling: dict[str, asyncio.Event] = {}

    async def on_message(self, event: Json) -> None:
        """Slack gets its acknowledgement when this returns, which is after the change is committed."""
        if event.get("subtype") not in _SPOKEN or "bot_id" in event or "edited" in event or "user" not in event:
            return
        place = _place(event)
        origin = Origin(event["user"], f"{place.channel}:{place.thread or ''}", None if place.is_dm else place.channel)
        text, mentions = self._mention.subn("", event.get("text") or "", count=1)
        overheard = not (place.is_dm or mentions)
        if overheard and not await self._may_concern_us(event, origin):
            return
        if place.is_dm and mentions and not self._mention.match(event["text"]):
            text = event["text"]
        request = f"{place.channel}:{event['ts']}"
        if request in self._handling:
            await self._handling[request].wait()
        elif request not in self._handled:
            self._handling[request] = finished = asyncio.Event()
            try:
                visit = Visit(
                    "message", origin, request, event.get("user_team") or event.get("team"), float(event["ts"]), event
                )
                await self._answer(visit, place, markup.plain(text), overheard)
                self._handled[request] = True
            finally:
                del self._handling[request]
                finished.set()

    async def _may_concern_us(self, event: Json, origin: Origin) -> bool:
        if "thread_ts" not in event:
            return False
        asked = self._desk.agent.sessions.has_question((origin.user, origin.conversation))
        return asked or await self._desk.directory.reminder_above(event) is not None

    async def _answer(self, visit: Visit, place: Place, text: str, overheard: bool) -> None:
        reply = await self._desk.turn(visit, partial(self._desk.agent.hear, text=text, overheard=overheard))
        if reply.outcomes and not (overheard and reply.intents == ["refused"]):
            self._replies.post(reply, visit.origin, place)
        if reply.answered:
            self._replies.retire_prompt(reply.answered, place)
        await asyncio.sleep(0)  # people wait for the reply and not for the acknowledgement, so it leaves first

    async def on_command(self, ack: AsyncAck, command: Json) -> None:
        started = time.monotonic()
        origin = Origin(command["user_id"], f"/{command['channel_id']}")
        visit = Visit("command", origin, command["trigger_id"], command.get("team_id"))
        text = markup.plain(command.get("text") or "")
        reply = await self._desk.turn(visit, partial(self._desk.agent.hear, text=text, quick_add=True))
        body = drawn(reply, origin) | {"response_type": "ephemeral"}
        if time.monotonic() - started < _ACK_WITHIN:
            await ack(body)  # the reply rides on the acknowledgement, which saves a call
        else:
            await ack()
            self._replies.respond(command["response_url"], body, origin)


def _place(event: Json) -> Place:
    channel, thread = event["channel"], event.get("thread_ts")
    return (
        Place(channel, thread) if thread or channel.startswith("D") else Place(channel, event["ts"], starts_thread=True)
    )
