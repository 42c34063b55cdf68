"""Carries the notifier's messages into Slack."""

import time
from contextlib import suppress
from datetime import UTC, datetime

from slack_sdk.errors import SlackApiError

from bot.commands import Ref
from bot.notifier import Recipient
from bot.slack.delivery.outbox import SLACK_TROUBLE, pause_asked
from bot.slack.delivery.sender import Place
from bot.slack.directory import mark
from bot.slack.listeners.home import Home
from bot.slack.turns import TurnRunner
from bot.slack.views import blocks
from bot.slack.views.buttons import Origin
from bot.slack.workspace import UNREADABLE, error_code
from bot.wording.message import Message
from todo_mcp.models import Delivery, Inbox

_PASSING = ("ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout", UNREADABLE)


class NoticePoster:
    def __init__(self, runner: TurnRunner, home: Home) -> None:
        self._runner, self._home = runner, home
        self._held_until = 0.0

    async def look_up(self, inbox: Inbox) -> Recipient:
        if inbox.recipient[0] not in "CG":
            return Recipient(inbox.recipient, zone=inbox.timezone)
        # A channel has no zone, so its reminder is told in that of the person it concerns.
        for todo in [notice.todo for notice in inbox.notices if notice.todo][:1]:
            with suppress(*SLACK_TROUBLE):
                profile = await self._runner.directory.profile(todo.assignee or todo.creator, patience=0)
                return Recipient(inbox.recipient, True, profile.zone.key)
        return Recipient(inbox.recipient, True)

    async def deliver(self, to: Recipient, message: Message, about: Ref | None) -> Delivery:
        body = blocks.body(message, Origin(to.id, "", to.id if to.is_channel else None))
        if about:
            body["blocks"][0]["block_id"] = mark(about)
        try:
            posted = await self._runner.web.api_call("chat.postMessage", json=body | {"channel": to.id})
        except SLACK_TROUBLE as error:
            # Not retried here: by the next try the todo may be finished, which only the schedule knows.
            self._held_until = max(self._held_until, time.monotonic() + (pause_asked(error) or 0))
            return "unreachable" if isinstance(error, SlackApiError) and error_code(error) not in _PASSING else "failed"
        if about and not to.is_channel:
            now, origin = datetime.now(UTC), Origin(to.id, Place(posted["channel"]).conversation)
            self._runner.agent.contexts.open(origin.context_key, now).reminded_of(about, now)
        self._home.touch(to.id)
        return "delivered"

    def is_held_up(self) -> bool:
        return time.monotonic() < self._held_until
