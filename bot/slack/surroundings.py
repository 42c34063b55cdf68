"""What a turn needs to know that only Slack can tell."""

from dataclasses import dataclass

from bot.slack.directory import Directory
from bot.slack.workspace import Json


@dataclass(frozen=True, slots=True)
class SlackSurroundings:
    """The conversation's `Surroundings`, in Slack."""

    directory: Directory
    message: Json | None = None

    async def zone_if_assignable(self, user: str) -> str | None:
        return await self.directory.zone_if_assignable(user)

    async def message_pointed_at(self) -> tuple[str, str] | None:
        if not (self.message and "thread_ts" in self.message):
            return None
        return await self.directory.thread_opener(self.message["channel"], self.message["thread_ts"])
