"""What Slack knows of people and threads. None of it is a todo, so it may be cached."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache, TTLCache
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.commands import Ref
from bot.notifier import Subject
from bot.slack.channels import Channels
from bot.slack.delivery.failures import SLACK_TROUBLE, Fault, patiently, pause_asked
from bot.slack.profiles import Profile, assumed_profile, read_profile
from bot.slack.views import markup
from bot.slack.workspace import Json, Workspace, error_code
from todo_mcp.values import read_moment

_MARK = "about"
_NO_SUCH_USER = ("user_not_found", "user_not_visible")
_NO_SUCH_THREAD = ("thread_not_found", "channel_not_found", "not_in_channel", "missing_scope")
# Seconds that a turn waits for Slack, out of the 3 in which it must be acknowledged.
_PROFILE_WAIT, _THREAD_WAIT = 0.75, 0.75


@dataclass(frozen=True, slots=True)
class _Lookup:
    """One `users.info`, which all who need it share, and which carries on after they stop waiting."""

    answer: asyncio.Task[Profile]
    late_at: float


def mark(about: Subject) -> str:
    """A block_id by which a reminder says which todo it is about, for as long as Slack keeps the message."""
    occurrence = f":{about.occurrence.isoformat()}" if about.occurrence else ""
    return f"{_MARK}:{about.todo.channel or ''}:{about.todo.id}{occurrence}"


def _marked(message: Json) -> Subject | None:
    block_id = message["blocks"][0].get("block_id", "") if message.get("blocks") else ""
    if not block_id.startswith(f"{_MARK}:"):
        return None
    _, channel, id, *occurrence = block_id.split(":", 3)
    return Subject(Ref(int(id), channel=channel or None), read_moment(occurrence[0]) if occurrence else None)


class Directory:
    def __init__(
        self,
        web: AsyncWebClient,
        workspace: Workspace,
        on_news: Callable[[str, Profile], None],
        stored_zone: Callable[[str], Awaitable[str | None]],
    ) -> None:
        self._web, self._workspace, self._on_news, self._stored_zone = web, workspace, on_news, stored_zone
        self.channels = Channels(web, workspace)
        # `user_change` keeps profiles fresh; the expiry covers events that were missed.
        self._profiles: TTLCache[str, Profile] = TTLCache(20_000, 6 * 3600)
        self._last_known: LRUCache[str, Profile] = LRUCache(20_000)
        self._lookups: dict[str, _Lookup] = {}
        self._threads: TTLCache[tuple[str, str], Subject | None] = TTLCache(10_000, 3600)
        self._groups: TTLCache[tuple[str, str], str] = TTLCache(5000, 3600)

    async def profile(self, user: str, patience: float = 60) -> Profile:
        return self._profiles.get(user) or await self.refresh(user, patience)

    async def refresh(self, user: str, patience: float = 60) -> Profile:
        """Waits out a rate limit, but tries an error of Slack's own only twice."""

        async def ask() -> Json:
            return dict((await self._web.users_info(user=user, include_locale=True))["user"])

        twice = partial(patiently, ask, min(patience, 2), after=[Fault.IN_DOUBT])
        return self.learn(await patiently(twice, patience, after=[Fault.PASSING]))

    async def identify(self, user: str, claimed_team: str | None = None) -> Profile:
        """Their profile, or what is remembered of them if Slack fails or is slow."""
        return self._profiles.get(user) or await self._asked_or_remembered(user, claimed_team)

    async def _asked_or_remembered(self, user: str, claimed_team: str | None) -> Profile:
        lookup = self._lookups.get(user) or self._look_up(user)
        try:
            async with asyncio.timeout_at(lookup.late_at):
                return await asyncio.shield(lookup.answer)
        except SLACK_TROUBLE as error:
            if _is_one_of(error, _NO_SUCH_USER):
                raise
        if known := self._last_known.get(user):
            return known
        # Only someone who was let in before has a stored zone. For anyone else, Slack's word is needed.
        if self._is_ours(claimed_team) and (zone := await self._stored_zone(user)):
            return assumed_profile(zone)
        return await asyncio.shield(lookup.answer)

    def _look_up(self, user: str) -> _Lookup:
        def finished(answer: asyncio.Task[Profile]) -> None:
            del self._lookups[user]
            if not answer.cancelled():
                answer.exception()  # there may be nobody left to hear of it

        answer = asyncio.create_task(self.refresh(user))
        answer.add_done_callback(finished)
        self._lookups[user] = _Lookup(answer, asyncio.get_running_loop().time() + _PROFILE_WAIT)
        return self._lookups[user]

    def learn(self, user: Json) -> Profile:
        id, known = user["id"], self._last_known.get(user["id"])
        profile = read_profile(user, self._workspace, known)
        if known or user.get("locale"):
            self._profiles[id] = self._last_known[id] = profile
        if profile != known:
            self._on_news(id, profile)
        return profile

    def is_insider(self, profile: Profile, claimed_team: str | None = None) -> bool:
        in_our_workspace = self._is_ours(profile.team) and self._is_ours(claimed_team)
        return not profile.is_stranger and (profile.in_our_organisation or in_our_workspace)

    def _is_ours(self, team: str | None) -> bool:
        return team in (None, self._workspace.team, self._workspace.enterprise)

    async def zone_if_assignable(self, user: str) -> str | None:
        try:
            profile = await self._asked_or_remembered(user, None)
        except SlackApiError as error:
            if _is_one_of(error, _NO_SUCH_USER):
                return None
            raise
        return profile.zone.key if profile.is_active and not profile.is_bot and self.is_insider(profile) else None

    def learn_groups(self, user: str, text: str) -> None:
        """From a person's own mentions, which takes no scope. They are kept, as a question may come between."""
        for handle, id in markup.groups(text).items():
            self._groups[user, handle.casefold()] = id

    def group_id(self, user: str, handle: str) -> str | None:
        return self._groups.get((user, handle.removeprefix("@").casefold()))

    async def name(self, user: str) -> str:
        """Their id, if Slack fails or is slow."""
        try:
            known = self._last_known.get(user) or await asyncio.wait_for(self.identify(user), 2 * _PROFILE_WAIT)
        except SLACK_TROUBLE:
            return user
        return known.name or user

    async def reminder_above(self, event: Json) -> Subject | None:
        """The todo, if the message is in the thread of one of our reminders. Only an answer is remembered."""
        key, us = (event["channel"], event.get("thread_ts", "")), self._workspace.bot_user
        if not key[1] or event.get("parent_user_id", us) != us:
            return None
        if key not in self._threads:
            try:
                parent = await self.first_message(*key)
            except SlackApiError as error:
                if _is_one_of(error, _NO_SUCH_THREAD):
                    return None
                raise  # unacknowledged, the message is delivered again
            self._threads[key] = _marked(parent) if parent.get("user") == us else None
        return self._threads[key]

    async def permalink(self, channel: str, ts: str) -> str:
        try:
            return str((await self._web.chat_getPermalink(channel=channel, message_ts=ts))["permalink"])
        except SlackApiError:
            # Slack refuses for conversations that the bot is not in, but this form of link works anywhere.
            return f"https://app.slack.com/archives/{channel}/p{ts.replace('.', '')}"

    async def first_message(self, channel: str, thread: str) -> Json:
        async def ask() -> Json:
            messages = (await self._web.conversations_replies(channel=channel, ts=thread, limit=1))["messages"]
            return dict(messages[0]) if messages else {}

        try:
            return await asyncio.wait_for(ask(), _THREAD_WAIT)
        except SLACK_TROUBLE as error:
            if _is_one_of(error, _NO_SUCH_THREAD) or pause_asked(error) is not None:
                raise
        return await asyncio.wait_for(ask(), 2 * _THREAD_WAIT)


def _is_one_of(error: Exception, codes: tuple[str, ...]) -> bool:
    return isinstance(error, SlackApiError) and error_code(error) in codes
