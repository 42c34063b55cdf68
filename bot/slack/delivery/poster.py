"""The one way in which replies and notices are posted.

| Slack's answer | What follows |
|---|---|
| A passing error | The post is made again. |
| It may have been posted | It is looked for, and made again only if it isn't there. |
| Its blocks are refused | Its words are posted as plain text. |
| Its thread is refused | It is posted in the channel. |
"""

import asyncio
import random
import time
from functools import partial

from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.delivery.failures import PATIENCE, SLACK_TROUBLE, Fault, Undelivered, fault_of, patiently
from bot.slack.delivery.outbox import Outbox
from bot.slack.delivery.plain import plain_texts, well_formed
from bot.slack.workspace import Json
from bot.wording.message import Message

LANDING = 2.0  # seconds that a post in doubt is given to show up
_CLOCKS_APART = 60  # seconds by which Slack's clock may be behind ours


class Poster:
    def __init__(self, web: AsyncWebClient, outbox: Outbox, patience: float = PATIENCE) -> None:
        self._web, self._outbox, self._patience = web, outbox, patience
        # The SDK would send a post again, unchecked, when its connection drops.
        self._once = AsyncWebClient(web.token, web.base_url, session=web.session, proxy=web.proxy, retry_handlers=[])

    async def post(self, body: Json, message: Message) -> Json:
        """Gives what was posted, with its channel and ts. `body` is `message` drawn; with a `user` it is ephemeral."""
        try:
            return await self._post(body)
        except Undelivered as failure:
            if failure.fault is Fault.THREAD and "thread_ts" in body:
                return await self.post({key: body[key] for key in body if key != "thread_ts"}, message)
            if failure.fault is not Fault.BLOCKS or not body["blocks"]:
                raise
        posted = [await self.post(body | {"blocks": [], "text": text}, message) for text in plain_texts(message)]
        return posted[-1]

    async def _post(self, body: Json) -> Json:
        body = well_formed(body)
        try:
            if "user" in body:  # nothing can look for an ephemeral message
                call = partial(self._web.api_call, "chat.postEphemeral", json=body)
                await patiently(call, self._patience, after=[Fault.PASSING])
            else:
                body = _signed(body)
                body |= await patiently(partial(self._post_or_find, body, time.time()), self._patience)
        except SLACK_TROUBLE as error:
            raise Undelivered(error) from None
        self._outbox.token_problem = None
        return body

    async def _post_or_find(self, body: Json, since: float) -> Json:
        """Raises Slack's error only if the message is known not to be there."""
        try:
            answer = await self._once.api_call("chat.postMessage", json=body)
        except SLACK_TROUBLE as error:
            if fault_of(error) is not Fault.IN_DOUBT:
                raise
            await asyncio.sleep(LANDING)
            try:
                found = await patiently(partial(self._find, body, since), self._patience)
            except SLACK_TROUBLE:
                raise Undelivered(error) from None
            if not found:
                raise
            return found
        return {"channel": answer.get("channel"), "ts": answer.get("ts")}

    async def _find(self, body: Json, since: float) -> Json | None:
        channel, oldest = body["channel"], f"{since - _CLOCKS_APART:.6f}"
        if channel[0] in "UW":
            channel = (await self._web.conversations_open(users=channel))["channel"]["id"]
        if thread := body.get("thread_ts"):
            pages = await self._web.conversations_replies(channel=channel, ts=thread, oldest=oldest, limit=200)
        else:
            pages = await self._web.conversations_history(channel=channel, oldest=oldest, limit=200)
        async for page in pages:
            for message in page["messages"]:
                if _is_same(body, message):
                    return {"channel": channel, "ts": message["ts"]}
        return None


def _signed(body: Json) -> Json:
    """With a block_id of its own, which tells it from an earlier message in the same words."""
    if not body["blocks"]:
        return body
    *others, last = body["blocks"]
    return body | {"blocks": [*others, {"block_id": f"post:{random.getrandbits(64):x}"} | last]}


def _is_same(body: Json, message: Json) -> bool:
    if not body["blocks"]:
        return bool(message.get("bot_id") and message.get("text") == body["text"])
    return any(block.get("block_id") == body["blocks"][-1]["block_id"] for block in message.get("blocks") or [])
