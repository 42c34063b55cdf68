"""App Home: its listeners, and when it is published."""

import asyncio
from dataclasses import dataclass, field, replace
from functools import partial

from cachetools import TTLCache
from slack_bolt.context.ack.async_ack import AsyncAck

from bot.conversation.replies import Failed, Reply
from bot.slack.turns import Interaction, TurnRunner, refusal
from bot.slack.views import blocks
from bot.slack.views.buttons import Origin
from bot.slack.views.home_sections import Position
from bot.slack.views.home_tab import ALL_TAGS, home_view
from bot.slack.views.todo_form import reply_view
from bot.slack.workspace import Json
from bot.wording.message import Message
from bot.wording.reply import worded
from todo_mcp.models import ToolError

HOME = "home"
_WATCHED_FOR = 1800  # seconds after a visit in which changes are published; the next visit publishes anyway
_SETTLE = 1.0  # seconds in which further changes join a refresh
_BETWEEN_REFRESHES = 1.0  # views.publish allows 100 a minute, and visits need their share


@dataclass
class _Watcher:
    position: Position = field(default_factory=Position)
    news: Message = field(default_factory=list)


class Home:
    def __init__(self, runner: TurnRunner) -> None:
        self._runner = runner
        self._watchers: TTLCache[str, _Watcher] = TTLCache(5000, _WATCHED_FOR)
        self._stale: dict[str, None] = {}
        self._queued: set[str] = set()
        self._has_stale = asyncio.Event()
        runner.directory.channels.on_departure.append(self._outdate)

    async def on_opened(self, event: Json) -> None:
        if event.get("tab") == "home":
            self._watch(event["user"]).news = []
            self._publish(event["user"])

    async def on_quick_add(self, ack: AsyncAck, body: Json, action: Json) -> None:
        user = body["user"]
        interaction = Interaction(HOME, Origin(user["id"], HOME), body["trigger_id"], user.get("team_id"))
        reply = await self._runner.turn(
            interaction, partial(self._runner.agent.hear, text=action["value"] or "", quick_add=True)
        )
        self.announce(interaction.origin.user, reply, body)
        await ack()

    async def on_navigate(self, ack: AsyncAck, body: Json, action: Json) -> None:
        watcher = self._watch(body["user"]["id"])
        if "selected_option" in action:
            tag = action["selected_option"]["value"]
            watcher.position = replace(watcher.position, offset=0, tag=None if tag == ALL_TAGS else tag)
        else:
            offset, _, section = action["value"].partition(" ")
            watcher.position = replace(watcher.position, offset=int(offset), section=section or None)
        watcher.news = []
        self._publish(body["user"]["id"])
        await ack()

    def announce(self, user: str, reply: Reply, trigger: Json | None = None) -> None:
        """Shows a reply at the top of Home. Slack keeps what Home shows, so a secret goes to a window instead."""
        if reply.has_secret and trigger:
            self.open_window(trigger, reply)
        self._watch(user).news = [] if reply.has_secret else worded(reply)
        self._publish(user)

    def touch(self, user: str) -> None:
        """Their todos changed elsewhere. If they are looking at Home, it is refreshed soon."""
        if user in self._watchers:
            self._stale[user] = None
            self._has_stale.set()

    async def keep_fresh(self) -> None:
        while await self._has_stale.wait():
            await asyncio.sleep(_SETTLE)
            while self._stale:
                del self._stale[user := next(iter(self._stale))]
                self._publish(user)
                await asyncio.sleep(_BETWEEN_REFRESHES)
            self._has_stale.clear()

    def after_turn(self, interaction: Interaction, reply: Reply, seconds: float) -> None:
        affected = {interaction.origin.user, *reply.assignees} if reply.wrote else set()
        if interaction.origin.conversation == HOME:
            affected.discard(interaction.origin.user)  # it has just been published there
        for user in affected:
            self._outdate(user)

    def _outdate(self, user: str) -> None:
        if watcher := self._watchers.get(user):
            watcher.news = []
        self.touch(user)

    def _watch(self, user: str) -> _Watcher:
        self._watchers[user] = watcher = self._watchers.get(user) or _Watcher()
        return watcher

    def open_window(self, trigger: Json, reply: Reply) -> None:
        view, id = reply_view(reply, Origin(trigger["user"]["id"], HOME)), trigger["trigger_id"]
        self._runner.outbox.send(id, lambda: self._runner.web.views_open(trigger_id=id, view=view))

    def _publish(self, user: str) -> None:
        if user not in self._queued and self._runner.outbox.has_room((HOME, user)):
            self._queued.add(user)
            self._runner.outbox.send((HOME, user), partial(self._draw, user))

    async def _draw(self, user: str) -> None:
        self._queued.discard(user)
        watcher, origin = self._watchers.get(user) or _Watcher(), Origin(user, HOME)
        if not (todos := await self._runner.todos_of(user)):
            return
        try:
            view = await home_view(todos, origin, watcher.position, watcher.news)
        except ToolError as error:
            view = {"type": "home", "blocks": blocks.draw(watcher.news or worded(refusal(Failed(error))), origin)}
        await self._runner.web.api_call("views.publish", json={"user_id": user, "view": view})
