"""Calls to Slack that nobody waits for: in order within a lane, patient with failures, and limited in number."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable

from bot.slack.delivery.failures import SLACK_TROUBLE, Fault, Undelivered, patiently

log = logging.getLogger(__name__)

MOST_IN_LANE = 1000  # at Slack's one post a second, the last is already a quarter of an hour late
MOST_WAITING = 10_000  # past this, only an idle lane is given a call, so that floods don't silence everyone
MOST_IN_ALL = 20_000


class Outbox:
    def __init__(self) -> None:
        self._last: dict[Hashable, asyncio.Task[None]] = {}
        self._in_lane = Counter[Hashable]()
        self._waiting = 0
        self.token_problem: str | None = None  # Slack's error code, while it refuses the bot token

    def __len__(self) -> int:
        return len(self._last)

    def has_room(self, lane: Hashable) -> bool:
        ahead = self._in_lane[lane]
        return ahead < MOST_IN_LANE and self._waiting < (MOST_WAITING if ahead else MOST_IN_ALL)

    def send(self, lane: Hashable, call: Callable[[], Awaitable[object]]) -> None:
        """The call may be made more than once, so a new message goes through `Poster`. Without room it is dropped."""
        if not self.has_room(lane):
            log.warning("the outbox is full, so a call to Slack was dropped")
            return
        self._in_lane[lane] += 1
        self._waiting += 1
        self._last[lane] = asyncio.create_task(self._in_turn(lane, self._last.get(lane), call))

    async def emptied(self, lane: Hashable, within: float) -> None:
        """Waits for the calls that are in the lane now, but no longer than that many seconds."""
        if last := self._last.get(lane):
            await asyncio.wait([last], timeout=within)

    async def drain(self, seconds: float) -> None:
        deadline = asyncio.get_running_loop().time() + seconds
        while self._last and (left := deadline - asyncio.get_running_loop().time()) > 0:
            await asyncio.wait(self._last.values(), timeout=left)

    def report(self, failure: Undelivered) -> None:
        log.warning("a call to Slack failed", extra={"fields": {"cause": failure.cause}})
        if failure.fault is Fault.TOKEN:
            self.token_problem = failure.cause

    async def _in_turn(
        self, lane: Hashable, ahead: Awaitable[None] | None, call: Callable[[], Awaitable[object]]
    ) -> None:
        try:
            if ahead:
                await ahead
            await patiently(call)
        except Undelivered as failure:
            self.report(failure)
        except SLACK_TROUBLE as error:
            self.report(Undelivered(error))
        except Exception:
            log.exception("a call to Slack failed")
        finally:
            self._waiting -= 1
            self._in_lane[lane] -= 1
            if not self._in_lane[lane]:
                del self._in_lane[lane], self._last[lane]
