"""Sends a reply to where its message came from, as privately as it needs to be."""

from dataclasses import dataclass
from functools import partial

from cachetools import TTLCache

from bot.conversation.context import IDLE_LIMIT
from bot.conversation.replies import Reply
from bot.slack.delivery.failures import SLACK_TROUBLE, Fault, Undelivered, patiently
from bot.slack.delivery.plain import well_formed
from bot.slack.delivery.poster import Poster
from bot.slack.public import for_a_channel
from bot.slack.turns import TurnRunner
from bot.slack.views import blocks
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json
from bot.wording.message import Message
from bot.wording.reply import worded

_EDITED = {"channel", "ts", "text", "blocks", "parse"}  # what `chat.update` needs


@dataclass(frozen=True, slots=True)
class Place:
    channel: str
    thread: str | None = None
    starts_thread: bool = False  # Slack would not show an ephemeral message under a message with no replies

    @classmethod
    def of_reply_to(cls, channel: str, ts: str, thread: str | None) -> Place:
        return cls(channel, thread) if thread or channel.startswith("D") else cls(channel, ts, starts_thread=True)

    @property
    def conversation(self) -> str:
        return f"{self.channel}:{self.thread or ''}"

    @property
    def is_dm(self) -> bool:
        return self.channel[0] in "DUW"


def drawn(reply: Reply, origin: Origin) -> Json:
    return blocks.body(worded(reply), origin)


class Sender:
    def __init__(self, runner: TurnRunner) -> None:
        self._web, self._outbox, self._directory = runner.web, runner.outbox, runner.directory
        self._poster = Poster(runner.web, runner.outbox)
        self._prompts: TTLCache[str, Json] = TTLCache(5000, IDLE_LIMIT.total_seconds())

    def post(self, reply: Reply, origin: Origin, place: Place) -> None:
        self._outbox.send(place.channel, partial(self._send, worded(reply), reply, origin, place))

    async def _send(self, message: Message, reply: Reply, origin: Origin, place: Place) -> None:
        ephemeral = reply.has_secret or (reply.private and not place.is_dm)
        if not (ephemeral or place.is_dm):
            message = await for_a_channel(message, reply.now, self._directory)
        body = blocks.body(message, origin) | {"channel": place.channel}
        if place.thread and not (ephemeral and place.starts_thread):
            body["thread_ts"] = place.thread
        if ephemeral:
            body["user"] = origin.user
        # Slack keeps a direct message, so a secret never goes there.
        instead = None if place.is_dm or reply.has_secret else origin.user
        await self._post(body, message, reply.asked, instead)

    def respond(self, url: str, body: Json, lane: object, *, replace: bool = False, thread: str | None = None) -> None:
        """Through a response URL, which also reaches channels that the bot is not in."""
        how: Json = {"replace_original": replace}
        if not replace:
            how |= {"response_type": "ephemeral"} | ({"thread_ts": thread} if thread else {})
        self._outbox.send(lane, partial(self._respond, url, well_formed(body | how)))

    def retire_prompt(self, token: str, place: Place) -> None:
        """Takes the buttons off a question that was answered by typing."""

        async def call() -> None:
            if prompt := self._prompts.pop(token, None):
                edited = prompt | {"blocks": blocks.without_buttons(prompt["blocks"], token)}
                await patiently(partial(self._web.api_call, "chat.update", json=edited))

        # After the prompt's own post, but in a lane of its own: edits have a lower rate limit than replies.
        async def hand_over() -> None:
            self._outbox.send(("edits", place.channel), call)

        self._outbox.send(place.channel, hand_over)

    async def _post(self, body: Json, message: Message, asked: str | None, instead: str | None) -> None:
        """`instead` is the person to tell directly if the channel takes no posts."""
        try:
            posted = await self._poster.post(body, message)
        except Undelivered as failure:
            if failure.fault is not Fault.REFUSED or not instead:
                raise
            direct = {key: body[key] for key in body if key not in ("thread_ts", "user")} | {"channel": instead}
            posted = await self._poster.post(direct, message)
        if asked and "ts" in posted and posted["blocks"]:
            self._prompts[asked] = {key: posted[key] for key in posted.keys() & _EDITED}

    async def _respond(self, url: str, body: Json) -> None:
        async def call() -> None:
            assert self._web.session
            async with self._web.session.post(url, json=body, proxy=self._web.proxy, raise_for_status=True):
                pass

        # A second replacement does no harm. A second answer would show, and nothing can look for the first.
        after = [Fault.PASSING, Fault.IN_DOUBT] if body["replace_original"] else [Fault.PASSING]
        try:
            await patiently(call, after=after)
        except SLACK_TROUBLE as error:
            if (failure := Undelivered(error)).fault is not Fault.BLOCKS or not body.get("blocks"):
                raise failure from None
            await self._respond(url, body | {"blocks": []})
