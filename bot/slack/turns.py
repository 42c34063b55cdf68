"""What every turn goes through, whichever surface it came from."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from weakref import WeakValueDictionary

from slack_sdk.web.async_client import AsyncWebClient

from bot.conversation.agent import Agent
from bot.conversation.replies import Failed, Note, Outcome, Reply
from bot.conversation.turn import Incoming
from bot.language.matching.sentence import LocalTime
from bot.slack.delivery.failures import SLACK_TROUBLE
from bot.slack.delivery.outbox import Outbox
from bot.slack.directory import Directory
from bot.slack.downloads import SlackFile
from bot.slack.membership import Membership
from bot.slack.profiles import Profile
from bot.slack.surroundings import SlackSurroundings
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json, Workspace
from bot.todos import Todos
from todo_mcp.models import ToolError

log = logging.getLogger(__name__)

ACK_WITHIN = 2.5  # seconds; after 3 Slack drops the acknowledgement, and any reply in it
MOST_WAITING = 500  # of one person's turns

Act = Callable[[Incoming], Awaitable[Reply]]
Send = Callable[[Reply], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Interaction:
    surface: str
    origin: Origin
    request_key: str  # the same when Slack delivers it again
    team: str | None = None  # the one that Slack says the person is from
    at: float | None = None  # a message's own time; otherwise now
    message: Json | None = None
    seen_in: str | None = None  # the channel of a command, or of the message that a button was on
    files: Sequence[Json] = ()  # to import


class TurnRunner:
    def __init__(self, agent: Agent, web: AsyncWebClient, workspace: Workspace, is_leading: Callable[[], bool]) -> None:
        self.agent, self.web, self.workspace, self._is_leading = agent, web, workspace, is_leading
        self.outbox = Outbox()
        self.directory = Directory(web, workspace, self.follow_account, self._stored_zone)
        self.observers: list[Callable[[Interaction, Reply, float], None]] = [_log_turn]
        self._queues = WeakValueDictionary[str, asyncio.Lock]()
        self._waiting = Counter[str]()

    async def turn(self, interaction: Interaction, act: Act, send: Send | None = None) -> Reply:
        """`send` gets the reply before the observers do, so that logs and App Home don't delay it."""
        started = time.perf_counter()
        reply = await self._in_order(interaction, act)
        seconds = time.perf_counter() - started
        try:
            if send:
                await send(reply)
        finally:
            for observer in self.observers if reply.outcomes else ():
                observer(interaction, reply, seconds)
        return reply

    async def _in_order(self, interaction: Interaction, act: Act) -> Reply:
        """A person's turns run one at a time, so a flood from one of them delays only their own."""
        user = interaction.origin.user
        if self._waiting[user] >= MOST_WAITING:
            return refusal(Note("busy"))
        self._waiting[user] += 1
        try:
            async with self._queues.setdefault(user, asyncio.Lock()):
                return await self._admit(interaction, act)
        finally:
            self._waiting[user] -= 1
            if not self._waiting[user]:
                del self._waiting[user]

    async def in_time(self, work: Awaitable[None]) -> None:
        """Returns while Slack can still be acknowledged. Work that takes longer, as an import may, carries on."""
        task = asyncio.ensure_future(work)
        if (await asyncio.wait([task], timeout=ACK_WITHIN))[0]:
            task.result()
        else:
            self.outbox.send(task, lambda: task)  # so that stopping waits for it

    async def todos_of(
        self, user: str, team: str | None = None, channel: str | None = None, clicked_in: str | None = None
    ) -> Todos | None:
        """For a surface that only reads. None for someone from outside."""
        profile = await self.directory.identify(user, team)
        return (
            self._todos(user, profile.zone, channel, clicked_in) if self.directory.is_insider(profile, team) else None
        )

    def own_todos(self) -> Todos:
        """For tools that work across the workspace."""
        return self._todos(self.workspace.bot_user, UTC)

    def _todos(self, user: str, zone: tzinfo, channel: str | None = None, seen_in: str | None = None) -> Todos:
        is_member = Membership(self.directory.channels, user, seen_in)
        return Todos(self.agent.session, self.workspace.team, user, datetime.now(zone), channel, is_member=is_member)

    async def _stored_zone(self, user: str) -> str | None:
        try:
            return await self._todos(user, UTC).stored_zone()
        except ToolError:
            return None

    async def _admit(self, interaction: Interaction, act: Act) -> Reply:
        origin, message = interaction.origin, interaction.message
        try:
            profile = await self.directory.identify(origin.user, interaction.team)
        except SLACK_TROUBLE:
            return refusal(Note("no_profile"))
        if not self.directory.is_insider(profile, interaction.team):
            return refusal(Note("outsider"))
        reminder = None
        with suppress(*SLACK_TROUBLE):  # "it" then gets a question
            reminder = await self.directory.reminder_above(message) if message else None
        if not self._is_leading():
            return refusal(Failed(ToolError("unavailable", "")))
        local = LocalTime(datetime.fromtimestamp(interaction.at or time.time(), profile.zone), profile.day_first)
        seen_in = message.get("channel") if message else interaction.seen_in
        incoming = Incoming(
            team=self.workspace.team,
            user=origin.user,
            local=local,
            conversation=origin.context_key,
            request_key=interaction.request_key,
            channel=origin.channel,
            reminder=reminder.todo if reminder else None,
            occurrence=reminder.occurrence if reminder else None,
            surroundings=SlackSurroundings(self.directory, origin.user, message),
            is_member=Membership(self.directory.channels, origin.user, seen_in),
            typed_in=seen_in if interaction.surface == "command" and seen_in and seen_in[0] != "D" else None,
            uploads=[SlackFile(self.web, file, self.workspace.reads_files) for file in interaction.files],
        )
        return await act(incoming)

    def follow_account(self, user: str, profile: Profile) -> None:
        self.outbox.send(("account", user), lambda: self._todos(user, profile.zone).sync_person(profile.is_active))


def refusal(outcome: Outcome) -> Reply:
    return Reply(datetime.now(UTC), [outcome], private=True, refused=True)


def _log_turn(interaction: Interaction, reply: Reply, seconds: float) -> None:
    fields = {
        "surface": interaction.surface,
        "user": interaction.origin.user,
        "intents": reply.intents,
        "tools": reply.tools,
    }
    log.info("turn", extra={"fields": fields | {"outcomes": reply.kinds, "ms": round(seconds * 1000, 2)}})
