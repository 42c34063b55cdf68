"""Carries the notifier's messages into Slack."""

import math
import time
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from bot.notifier import Attempt, Recipient, Subject
from bot.slack.delivery.failures import SLACK_TROUBLE, Fault, Undelivered
from bot.slack.delivery.poster import Poster
from bot.slack.delivery.sender import Place
from bot.slack.directory import mark
from bot.slack.listeners.home import Home
from bot.slack.public import for_a_channel
from bot.slack.turns import TurnRunner
from bot.slack.views import blocks
from bot.slack.views.buttons import Origin
from bot.wording.message import Message, audience
from todo_mcp.models import Inbox

TOKEN_CHECKS = 2.0  # seconds between tries of a token that Slack refuses


class NoticePoster:
    def __init__(self, runner: TurnRunner, home: Home) -> None:
        self._runner, self._home = runner, home
        # No patience: by the next try the todo may be finished, which only the schedule knows.
        self._poster = Poster(runner.web, runner.outbox, patience=0)
        self._held_until = self._next_token_check = 0.0

    async def look_up(self, inbox: Inbox) -> Recipient:
        if inbox.recipient[0] not in "CG":
            return Recipient(inbox.recipient, zone=inbox.timezone)
        if any(notice.kind == "digest" for notice in inbox.notices):
            return Recipient(inbox.recipient, True, inbox.timezone)
        # A channel's reminder is told in the zone of whoever set it.
        for todo in [notice.todo for notice in inbox.notices if notice.todo][:1]:
            with suppress(*SLACK_TROUBLE):
                profile = await self._runner.directory.profile(todo.creator, patience=0)
                return Recipient(inbox.recipient, True, profile.zone.key)
        return Recipient(inbox.recipient, True)

    async def deliver(self, to: Recipient, message: Message, about: Subject | None) -> Attempt:
        if to.is_channel:
            now = datetime.now(ZoneInfo(to.zone) if to.zone else UTC)
            message = await for_a_channel(message, now, self._runner.directory, pings=not audience(message))
        body = blocks.body(message, Origin(to.id, "", to.id if to.is_channel else None))
        if about:
            body["blocks"][0]["block_id"] = mark(about)
        try:
            posted = await self._poster.post(body | {"channel": to.id}, message)
        except Undelivered as failure:
            self._runner.outbox.report(failure)
            self._held_until = max(self._held_until, time.monotonic() + (failure.pause or 0))
            if failure.fault is Fault.TOKEN:
                return "held"
            return "unreachable" if failure.fault is Fault.REFUSED and failure.cause != "missing_scope" else "failed"
        if about and not to.is_channel:
            now, origin = datetime.now(UTC), Origin(to.id, Place(posted["channel"]).conversation)
            self._runner.agent.contexts.open(origin.context_key, now).reminded_of(about.todo, now, about.occurrence)
        self._home.touch(to.id)
        return "delivered"

    async def is_member(self, user: str, channel: str) -> bool | None:
        with suppress(*SLACK_TROUBLE):
            return await self._runner.directory.channels.includes(user, channel)
        return None

    def is_held_up(self) -> bool:
        now, outbox = time.monotonic(), self._runner.outbox
        if outbox.token_problem and now >= self._next_token_check and outbox.has_room("token"):
            self._next_token_check = math.inf
            outbox.send("token", self._check_token)
        return bool(outbox.token_problem) or now < self._held_until

    async def _check_token(self) -> None:
        try:
            with suppress(*SLACK_TROUBLE):
                await self._runner.web.auth_test()
                self._runner.outbox.token_problem = None
        finally:
            self._next_token_check = time.monotonic() + TOKEN_CHECKS
