"""Whether a person may use a channel's list. `Todos` asks before each call on one."""

from bot.slack.channels import Channels


class Membership:
    """Lasts for one turn or one view, which so waits only once for a Slack that does not answer."""

    __slots__ = ("_answers", "_channels", "_seen_in", "_user")

    def __init__(self, channels: Channels, user: str, seen_in: str | None = None) -> None:
        """`seen_in` is the channel that their message or click came from."""
        self._channels, self._user, self._seen_in = channels, user, seen_in
        self._answers: dict[str, bool] = {}

    async def __call__(self, channel: str) -> bool:
        if channel == self._seen_in and not self._channels.has_left(self._user, channel):
            return True
        if channel not in self._answers:
            self._answers[channel] = await self._channels.is_member(self._user, channel)
        return self._answers[channel]
