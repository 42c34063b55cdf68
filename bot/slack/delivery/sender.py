"""Sends a reply to where its message came from, as privately as it needs to be."""

from dataclasses import dataclass
from functools import partial

from cachetools import TTLCache
from slack_sdk.errors import SlackApiError

from bot.conversation.context import IDLE_LIMIT
from bot.conversation.replies import Reply
from bot.slack.turns import TurnRunner
from bot.slack.views import blocks
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json, error_code
from bot.wording.reply import worded

_UNDRAWABLE = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long")


@dataclass(frozen=True, slots=True)
class Place:
    channel: str
    thread: str | None = None
    starts_thread: bool = False  # Slack would not show an ephemeral message under a message with no replies

    @classmethod
    def of_reply_to(cls, channel: str, ts: str, thread: str | None) -> "Place":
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
        self._web, self._outbox = runner.web, runner.outbox
        self._prompts: TTLCache[str, Json] = TTLCache(5000, IDLE_LIMIT.total_seconds())

    def post(self, reply: Reply, origin: Origin, place: Place) -> None:
        body = drawn(reply, origin) | {"channel": place.channel}
        ephemeral = reply.has_secret or (reply.private and not place.is_dm)
        if place.thread and not (ephemeral and place.starts_thread):
            body["thread_ts"] = place.thread
        if ephemeral:
            self._outbox.send(place.channel, partial(self._call, "chat.postEphemeral", body | {"user": origin.user}))
        else:
            self._outbox.send(place.channel, partial(self._post, body, reply.asked))

    def respond(self, url: str, body: Json, lane: object, *, replace: bool = False, thread: str | None = None) -> None:
        """Through a response URL, which also reaches channels that the bot is not in."""

        async def call() -> None:
            assert self._web.session
            how = {"replace_original": True} if replace else {"replace_original": False, "response_type": "ephemeral"}
            async with self._web.session.post(url, json=body | how, proxy=self._web.proxy, raise_for_status=True):
                pass

        self._outbox.send(lane, call)

    def retire_prompt(self, token: str, place: Place) -> None:
        """Takes the buttons off a question that was answered by typing."""

        async def call() -> None:
            if prompt := self._prompts.pop(token, None):
                await self._call("chat.update", prompt | {"blocks": blocks.without_buttons(prompt["blocks"], token)})

        # After the prompt's own post, but in a lane of its own: edits have a lower rate limit than replies.
        async def hand_over() -> None:
            self._outbox.send(("edits", place.channel), call)

        self._outbox.send(place.channel, hand_over)

    async def _post(self, body: Json, asked: str | None) -> None:
        posted = await self._call("chat.postMessage", body)
        if asked:
            self._prompts[asked] = {key: body[key] for key in ("text", "blocks", "parse")} | posted

    async def _call(self, method: str, body: Json) -> Json:
        try:
            answer = await self._web.api_call(method, json=body)
        except SlackApiError as error:
            if error_code(error) not in _UNDRAWABLE or not body["blocks"]:
                raise
            return await self._call(method, body | {"blocks": []})  # the headline still says what was saved
        return {"channel": answer.get("channel"), "ts": answer.get("ts")}
