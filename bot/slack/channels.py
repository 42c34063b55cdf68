"""Who is in each channel, and whether we can post there. Slack is asked once, and its events keep the answer true."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cachetools import TTLCache
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.delivery.failures import SLACK_TROUBLE
from bot.slack.workspace import Json, Workspace, error_code

KEPT_FOR = 600  # seconds; the longest that a missed event goes unnoticed
_WAIT = 2.0  # seconds, out of the 3 in which a turn must be acknowledged
_HIDDEN = ("channel_not_found", "not_in_channel", "missing_scope")


class Channels:
    def __init__(self, web: AsyncWebClient, workspace: Workspace) -> None:
        self._web, self._workspace = web, workspace
        self.on_departure: list[Callable[[str], None]] = []
        # The calls themselves are kept, so that all who need one share it and a slow one serves the next turn.
        self._members: TTLCache[str, asyncio.Future[set[str]]] = TTLCache(2000, KEPT_FOR)
        self._open_to_us: TTLCache[str, asyncio.Future[bool]] = TTLCache(2000, KEPT_FOR)
        self._departures: TTLCache[tuple[str, str], float] = TTLCache(20_000, 24 * 3600)

    async def is_member(self, user: str, channel: str) -> bool:
        """Unknown counts as no."""
        with suppress(*SLACK_TROUBLE):
            return await self.includes(user, channel)
        return False

    async def includes(self, user: str, channel: str) -> bool:
        """Raises if Slack can't say just now."""
        us, left_at = self._workspace.bot_user, self._departures.get((channel, user))
        # Events come only from channels that we are in, so no other's members are kept.
        members = await _kept(
            self._members, channel, self._ask_members, lambda found: us in found and self._workspace.follows_members
        )
        left_meanwhile = self._departures.get((channel, user)) not in (None, left_at)
        return user in members and not left_meanwhile

    async def has_bot(self, channel: str) -> bool:
        """Whether we can post there. Unknown counts as no."""
        with suppress(*SLACK_TROUBLE):
            return await _kept(self._open_to_us, channel, self._ask_if_open, bool)
        return False

    def has_left(self, user: str, channel: str) -> bool:
        return (channel, user) in self._departures

    def follow(self, event: Json) -> None:
        """Someone joined or left. Slack may deliver that late, so a join that is older than a departure is void."""
        channel, user, at = event["channel"], event["user"], float(event.get("event_ts") or time.time())
        asked = self._members.get(channel)
        if user == self._workspace.bot_user or not (asked and asked.done() and not _has_failed(asked)):
            self.forget(channel)  # an answer that is on its way may be from before this
            asked = None
        members = asked.result() if asked else set()
        if event["type"] == "member_left_channel":
            members.discard(user)
            self._departures[channel, user] = at
            for observer in self.on_departure:
                observer(user)
        elif at >= self._departures.get((channel, user), 0):
            members.add(user)
            self._departures.pop((channel, user), None)

    def forget(self, channel: str) -> None:
        self._members.pop(channel, None)
        self._open_to_us.pop(channel, None)

    def forget_all(self) -> None:
        """For when events may have been missed."""
        self._members.clear()
        self._open_to_us.clear()

    async def _ask_if_open(self, channel: str) -> bool:
        about = (await self._web.conversations_info(channel=channel))["channel"]
        return bool(about.get("is_member") and not about.get("is_archived"))

    async def _ask_members(self, channel: str) -> set[str]:
        try:
            pages = await self._web.conversations_members(channel=channel, limit=1000)
            return {user async for page in pages for user in page["members"]}
        except SlackApiError as error:
            if error_code(error) in _HIDDEN:
                return set()
            raise


def _has_failed[Answer](call: asyncio.Future[Answer]) -> bool:
    return call.cancelled() or call.exception() is not None


async def _kept[Answer](
    calls: TTLCache[str, asyncio.Future[Answer]],
    channel: str,
    ask: Callable[[str], Awaitable[Answer]],
    lasts: Callable[[Answer], bool],
) -> Answer:
    def finished(call: asyncio.Future[Answer]) -> None:
        if (_has_failed(call) or not lasts(call.result())) and calls.get(channel) is call:
            del calls[channel]

    if (call := calls.get(channel)) is None:
        calls[channel] = call = asyncio.ensure_future(ask(channel))
        call.add_done_callback(finished)
    return call.result() if call.done() else await asyncio.wait_for(asyncio.shield(call), _WAIT)
