"""Whether a person may use a channel's list. `Todos` asks before each call on one."""

from bot.slack.directory import Directory


class Membership:
    """Lasts for one turn or one view, so that leaving a channel counts from the next."""

    __slots__ = ("_answers", "_directory", "_seen_in", "_user")

    def __init__(self, directory: Directory, user: str, seen_in: str | None = None) -> None:
        """`seen_in` is the channel that their message or click came from."""
        self._directory, self._user, self._seen_in = directory, user, seen_in
        self._answers: dict[str, bool] = {}

    async def __call__(self, channel: str) -> bool:
        if channel == self._seen_in and not self._directory.has_left(self._user, channel):
            return True
        if channel not in self._answers:
            self._answers[channel] = await self._directory.is_member(self._user, channel)
        return self._answers[channel]
