"""What a failed call to Slack means, and when to make it again."""

import asyncio
from collections.abc import Awaitable, Callable, Container
from enum import Enum, auto
from http import HTTPStatus

import aiohttp
from slack_sdk.errors import SlackApiError

from bot.slack.workspace import UNREADABLE, error_code

SLACK_TROUBLE = (SlackApiError, aiohttp.ClientError, TimeoutError)
PATIENCE = 600  # seconds


class Fault(Enum):
    PASSING = auto()  # nothing happened, and a later try may work
    IN_DOUBT = auto()  # it may have worked
    TOKEN = auto()
    BLOCKS = auto()
    THREAD = auto()
    REFUSED = auto()


_CODES = {
    Fault.PASSING: ("ratelimited", "rate_limited", "service_unavailable", "request_timeout", "team_added_to_org"),
    Fault.IN_DOUBT: ("internal_error", "fatal_error"),
    Fault.TOKEN: ("token_revoked", "token_expired", "invalid_auth", "not_authed", "account_inactive"),
    Fault.BLOCKS: ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"),
    Fault.THREAD: (
        "restricted_action_non_threadable_channel",
        "restricted_action_thread_locked",
        "cannot_reply_to_message",
        "thread_not_found",
    ),
}


def fault_of(error: Exception) -> Fault:
    status, code = _answer(error)[0], cause_of(error)
    if status == HTTPStatus.TOO_MANY_REQUESTS or isinstance(error, aiohttp.ClientConnectorError):
        return Fault.PASSING
    if known := next((fault for fault, codes in _CODES.items() if code in codes), None):
        return known
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Fault.IN_DOUBT
    if isinstance(error, SlackApiError) and code != UNREADABLE:
        return Fault.REFUSED
    if status < HTTPStatus.BAD_REQUEST:
        return Fault.IN_DOUBT
    if isinstance(error, SlackApiError):
        return Fault.PASSING  # a proxy's page, not Slack's answer
    return Fault.BLOCKS if status == HTTPStatus.BAD_REQUEST else Fault.REFUSED  # a response URL's answer


def cause_of(error: Exception) -> str:
    """Safe to log, unlike the error's text, which may hold a message or a response URL."""
    return error_code(error) if isinstance(error, SlackApiError) else type(error).__name__


def pause_asked(error: Exception) -> float | None:
    """The seconds that a rate limit asks us to wait, if the error is one."""
    status, headers = _answer(error)
    if status != HTTPStatus.TOO_MANY_REQUESTS:
        return None
    return float(asked) if (asked := headers.get("retry-after", "")).isdecimal() else 1


def _answer(error: Exception) -> tuple[int, dict[str, str]]:
    source = error.response if isinstance(error, SlackApiError) else error
    status = getattr(source, "status_code", None) or getattr(source, "status", 0)
    return status or 0, {name.lower(): value for name, value in (getattr(source, "headers", None) or {}).items()}


async def patiently[T](
    call: Callable[[], Awaitable[T]],
    seconds: float = PATIENCE,
    after: Container[Fault] = (Fault.PASSING, Fault.IN_DOUBT),
) -> T:
    """Repeats a call that failed. If doing it twice would show, `after` must leave out `IN_DOUBT`."""
    loop = asyncio.get_running_loop()
    deadline, back_off = loop.time() + seconds, 1.0
    while True:
        try:
            return await call()
        except SLACK_TROUBLE as error:
            pause, back_off = pause_asked(error) or back_off, min(back_off * 2, 30)
            if fault_of(error) not in after or loop.time() + pause > deadline:
                raise
        await asyncio.sleep(pause)


class Undelivered(Exception):
    """Every way to deliver a message has been tried, so the outbox must not start again."""

    def __init__(self, error: Exception) -> None:
        super().__init__(cause_of(error))
        self.fault, self.cause, self.pause = fault_of(error), cause_of(error), pause_asked(error)
