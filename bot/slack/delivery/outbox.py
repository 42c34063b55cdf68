"""Calls to Slack that nobody waits for: in order within a lane, and patient with rate limits."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from http import HTTPStatus
from typing import TypeVar

import aiohttp
from slack_sdk.errors import SlackApiError

from bot.slack.workspace import error_code

T = TypeVar("T")
log = logging.getLogger(__name__)

SLACK_TROUBLE = (SlackApiError, aiohttp.ClientError, TimeoutError)


def pause_asked(error: Exception) -> float | None:
    """The seconds that a rate limit asks us to wait, if the error is one."""
    status, headers = _answer(error)
    return float(headers.get("retry-after", 1)) if status == HTTPStatus.TOO_MANY_REQUESTS else None


def _answer(error: Exception) -> tuple[int, dict[str, str]]:
    source = error.response if isinstance(error, SlackApiError) else error
    status = getattr(source, "status_code", None) or getattr(source, "status", 0)
    return status or 0, {name.lower(): value for name, value in (getattr(source, "headers", None) or {}).items()}


def _never_arrived(error: Exception) -> bool:
    return isinstance(error, aiohttp.ClientConnectorError) or _answer(error)[0] >= HTTPStatus.INTERNAL_SERVER_ERROR


async def patiently(call: Callable[[], Awaitable[T]], seconds: float = 600) -> T:
    """Repeats a call that Slack refused or never got. One that timed out may have been shown, so it is not."""
    back_off = 1.0
    while True:
        try:
            return await call()
        except SLACK_TROUBLE as error:
            pause = pause_asked(error)
            if pause is None and _never_arrived(error):
                pause, back_off = back_off, min(back_off * 2, 30)
            if pause is None or (seconds := seconds - max(pause, 1)) < 0:
                raise
        await asyncio.sleep(pause)


class Outbox:
    def __init__(self) -> None:
        self._last: dict[Hashable, asyncio.Task[None]] = {}
        self.token_problem: str | None = None  # Slack's error code, while it refuses the bot token

    def __len__(self) -> int:
        return len(self._last)

    def send(self, lane: Hashable, call: Callable[[], Awaitable[object]]) -> None:
        self._last[lane] = asyncio.create_task(self._in_turn(lane, self._last.get(lane), call))

    async def drain(self, seconds: float) -> None:
        deadline = asyncio.get_running_loop().time() + seconds
        while self._last and (left := deadline - asyncio.get_running_loop().time()) > 0:
            await asyncio.wait(self._last.values(), timeout=left)

    async def _in_turn(
        self, lane: Hashable, ahead: Awaitable[None] | None, call: Callable[[], Awaitable[object]]
    ) -> None:
        try:
            if ahead:
                await ahead
            await patiently(call)
        except SlackApiError as error:
            log.warning("Slack refused a call", extra={"fields": {"cause": error_code(error)}})
        except Exception:
            log.exception("a call to Slack failed")
        finally:
            if self._last[lane] is asyncio.current_task():
                del self._last[lane]
