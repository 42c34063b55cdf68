"""What a turn needs to know that only Slack can tell."""

from dataclasses import dataclass

from bot.slack.directory import Directory
from bot.slack.views import reading
from bot.slack.workspace import Json


@dataclass(frozen=True, slots=True)
class SlackSurroundings:
    """The conversation's `Surroundings`, in Slack."""

    directory: Directory
    user: str
    message: Json | None = None

    def group_id(self, handle: str) -> str | None:
        return self.directory.group_id(self.user, handle)

    async def has_bot(self, channel: str) -> bool:
        is_here = bool(self.message and self.message["channel"] == channel)
        return is_here or await self.directory.channels.has_bot(channel)

    async def has_member(self, channel: str, user: str) -> bool:
        return await self.directory.channels.is_member(user, channel)

    async def zone_if_assignable(self, user: str) -> str | None:
        return await self.directory.zone_if_assignable(user)

    def encloses_a_message(self) -> bool:
        return bool(self.message and reading.enclosed(self.message))

    async def message_pointed_at(self) -> tuple[str, str] | None:
        """What the message forwards, or else the one that opens its thread."""
        if not self.message:
            return None
        channel, thread = self.message["channel"], self.message.get("thread_ts")
        if enclosed := reading.enclosed(self.message):
            text, link = enclosed
            return text, link or await self.directory.permalink(channel, self.message["ts"])
        if thread and (text := reading.content(await self.directory.first_message(channel, thread))):
            return text, await self.directory.permalink(channel, thread)
        return None
