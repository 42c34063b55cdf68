"""What Slack knows of people, channels and threads. None of it is a todo, so it may be cached."""

from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cachetools import TTLCache
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.commands import Ref
from bot.slack.delivery.outbox import SLACK_TROUBLE, patiently, pause_asked
from bot.slack.views import markup
from bot.slack.workspace import Json, Workspace

_MONTH_FIRST = ("en-US", "ja", "ko", "zh")
_MARK = "about"


@dataclass(frozen=True, slots=True)
class Profile:
    zone: ZoneInfo
    day_first: bool
    team: str | None
    in_our_organisation: bool  # by Enterprise Grid
    is_stranger: bool
    is_active: bool
    is_bot: bool


def mark(about: Ref) -> str:
    """A block_id by which a reminder says which todo it is about, for as long as Slack keeps the message."""
    return f"{_MARK}:{about.channel or ''}:{about.id}"


class Directory:
    def __init__(self, web: AsyncWebClient, workspace: Workspace, on_news: Callable[[str, Profile], None]) -> None:
        self._web, self._workspace, self._on_news = web, workspace, on_news
        # `user_change` keeps profiles fresh; the expiry covers events that were missed.
        self._profiles: TTLCache[str, Profile] = TTLCache(20_000, 6 * 3600)
        self._threads: TTLCache[tuple[str, str], Ref | None] = TTLCache(10_000, 3600)
        self._departures: TTLCache[tuple[str, str], bool] = TTLCache(20_000, 24 * 3600)

    async def profile(self, user: str, patience: float = 60) -> Profile:
        return self._profiles.get(user) or await self.refresh(user, patience)

    async def refresh(self, user: str, patience: float = 60) -> Profile:
        answer = await patiently(lambda: self._web.users_info(user=user, include_locale=True), patience)
        return self.learn(answer["user"])

    def learn(self, user: Json) -> Profile:
        known, locale = self._profiles.get(user["id"]), user.get("locale")  # `user_change` events have no locale
        grid = (user.get("enterprise_user") or {}).get("enterprise_id")
        profile = Profile(
            zone=_zone(user.get("tz")),
            day_first=not locale.startswith(_MONTH_FIRST) if locale else bool(known and known.day_first),
            team=user.get("team_id"),
            in_our_organisation=bool(grid) and grid == self._workspace.enterprise,
            is_stranger=bool(user.get("is_stranger")),
            is_active=not user.get("deleted"),
            is_bot=bool(user.get("is_bot")) or user["id"] == "USLACKBOT",
        )
        if known or locale:
            self._profiles[user["id"]] = profile
        if profile != known:
            self._on_news(user["id"], profile)
        return profile

    def is_insider(self, profile: Profile, claimed_team: str | None = None) -> bool:
        ours = (None, self._workspace.team, self._workspace.enterprise)
        in_our_workspace = profile.team in ours and claimed_team in ours
        return not profile.is_stranger and (profile.in_our_organisation or in_our_workspace)

    async def zone_if_assignable(self, user: str) -> str | None:
        try:
            profile = await self.refresh(user, patience=0)
        except SlackApiError as error:
            if error.response.get("error") in ("user_not_found", "user_not_visible"):
                return None
            raise
        return profile.zone.key if profile.is_active and not profile.is_bot and self.is_insider(profile) else None

    def membership_changed(self, channel: str, user: str, is_member: bool) -> None:
        if is_member:
            self._departures.pop((channel, user), None)
        else:
            self._departures[channel, user] = True

    async def is_member(self, user: str, channel: str) -> bool:
        """Asked afresh each time, since it guards a private channel's todos. Unknown counts as no."""
        try:
            async for page in await self._web.conversations_members(channel=channel, limit=1000):
                if user in page["members"]:
                    return True
        except SLACK_TROUBLE:
            pass
        return False

    async def channel_name(self, channel: str) -> str:
        try:
            return str((await self._web.conversations_info(channel=channel))["channel"]["name"])
        except SLACK_TROUBLE:
            return channel

    async def reminder_above(self, event: Json) -> Ref | None:
        """The todo, if the message is in the thread of one of our reminders."""
        key, us = (event["channel"], event.get("thread_ts", "")), self._workspace.bot_user
        if not key[1] or event.get("parent_user_id", us) != us:
            return None
        if key not in self._threads:
            try:
                parent = await self._first_message(*key)
            except SlackApiError as error:
                if pause_asked(error) is not None:
                    raise  # Slack delivers the message again
                parent = {}
            marks = [block.get("block_id", "").split(":") for block in parent.get("blocks", [])[:1]]
            marked = marks and marks[0][0] == _MARK and parent.get("user") == us
            self._threads[key] = Ref(int(marks[0][2]), channel=marks[0][1] or None) if marked else None
        return self._threads[key]

    async def thread_opener(self, channel: str, thread: str) -> tuple[str, str] | None:
        text = markup.plain((await self._first_message(channel, thread)).get("text") or "")
        return (text, await self.permalink(channel, thread)) if text.strip() else None

    async def permalink(self, channel: str, ts: str) -> str:
        try:
            return str((await self._web.chat_getPermalink(channel=channel, message_ts=ts))["permalink"])
        except SlackApiError:
            # Slack refuses for conversations that the bot is not in, but this form of link works anywhere.
            return f"https://app.slack.com/archives/{channel}/p{ts.replace('.', '')}"

    async def _first_message(self, channel: str, thread: str) -> Json:
        messages = (await self._web.conversations_replies(channel=channel, ts=thread, limit=1))["messages"]
        return dict(messages[0]) if messages else {}


def _zone(name: str | None) -> ZoneInfo:
    try:
        return ZoneInfo(name or "UTC")
    except ZoneInfoNotFoundError:
        return ZoneInfo("UTC")
