"""Delivers reminders, announcements, digests and news. The schedule is the database's; this only reads and settles it.

A notice is posted first and settled after. If the process dies between the two, it is posted again on restart.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, Protocol
from zoneinfo import ZoneInfo

from mcp import Client

from bot.commands import Ref
from bot.conversation import owners, views
from bot.todos import Todos
from bot.wording import notices as wording
from bot.wording.message import Message
from bot.wording.team import assignment_overdue, request_news
from todo_mcp.arguments import PAGE_SIZE
from todo_mcp.models import Delivery, Inbox, Notice, Page, Todo, ToolError
from todo_mcp.values import Moment

log = logging.getLogger(__name__)

POLL = 0.5  # seconds
# Slack allows a workspace "several hundred" posts a minute, and a channel one a second. Replies need some too.
POSTS_A_SECOND = 4
BURST = 100
RESERVE = 50  # of the burst, which digests leave alone so that a reminder never waits for them
_MOST_STARTED = 10  # in one step, so that a crowd at 09:00 leaves the event loop to conversation
# Too few to fill a step, which would hurry the next. Empty digests post nothing, so only this paces a crowd of them.
DIGESTS_A_POLL = _MOST_STARTED - 2
_MOST_APART = 3  # more reminders than this at once come as one message
_ASKS_FOR_IT = ("asked", "nudged", "redated", "assigned", "nudged_here")  # "done" can answer these

Attempt = Delivery | Literal["held"]  # nobody can be reached, so the notice stays due and does not back off


@dataclass(frozen=True)
class Recipient:
    id: str
    is_channel: bool = False
    zone: str | None = None


@dataclass(frozen=True)
class Subject:
    """What an answer to a reminder means."""

    todo: Ref
    occurrence: Moment | None = None  # if it repeats


class Courier(Protocol):
    async def look_up(self, inbox: Inbox) -> Recipient: ...

    async def deliver(self, to: Recipient, message: Message, about: Subject | None) -> Attempt: ...

    async def is_member(self, user: str, channel: str) -> bool | None:
        """None if that can't be told just now."""

    def is_held_up(self) -> bool:
        """Whether the chat system has asked for a pause, or refuses the bot."""


class Notifier:
    def __init__(self, session: Client, team: str, courier: Courier) -> None:
        self._session, self._team, self._courier = session, team, courier
        self._busy: dict[str, asyncio.Task[None]] = {}
        self._resting: dict[str, float] = {}
        self._allowance, self._counted_at = float(BURST), time.monotonic()

    async def run(self, may_deliver: Callable[[], bool] = lambda: True) -> None:
        while True:
            started = await self.step() if may_deliver() else []
            await asyncio.sleep(POLL / 10 if len(started) == _MOST_STARTED else POLL)

    async def step(self) -> list[asyncio.Task[None]]:
        """Starts on what is due. Each recipient has a task of their own, so that none can hold up another."""
        now = time.monotonic()
        self._allowance = min(BURST, self._allowance + max(now - self._counted_at, 0) * POSTS_A_SECOND)
        self._counted_at = now
        self._resting = {id: until for id, until in self._resting.items() if until > now}
        if self._allowance < 1 or self._courier.is_held_up():
            return []
        most = min(int(self._allowance), _MOST_STARTED)
        digests = min(max(int(self._allowance) - RESERVE, 0), DIGESTS_A_POLL)
        try:
            inboxes = await self._todos().due_notices(most, [*self._busy, *self._resting], digests)
        except ToolError:
            return []
        except Exception:
            log.exception("reading the schedule failed")
            return []
        self._allowance -= len(inboxes)
        self._busy |= {inbox.recipient: asyncio.create_task(self._serve(inbox)) for inbox in inboxes}
        return [self._busy[inbox.recipient] for inbox in inboxes]

    async def finish(self, seconds: float) -> None:
        if self._busy:
            await asyncio.wait(self._busy.values(), timeout=seconds)

    def _todos(self) -> Todos:
        return Todos(self._session, self._team, "notifier", datetime.now(UTC))

    def _list_of(self, to: Recipient) -> Todos:
        async def is_member(channel: str) -> bool:
            return bool(await self._courier.is_member(to.id, channel))

        todos = replace(self._todos(), now=datetime.now(ZoneInfo(to.zone) if to.zone else UTC))
        return replace(todos, channel=to.id) if to.is_channel else replace(todos, user=to.id, is_member=is_member)

    async def _serve(self, inbox: Inbox) -> None:
        try:
            to = await self._courier.look_up(inbox)
            self._allowance += 1  # held since the step; from here each post pays for itself
            for batch in _batches(await self._theirs_to_hear(inbox)):
                await self._tell(to, batch)
        except Exception:
            log.exception("notice failed")
            await self._settle(inbox.recipient, inbox.notices, "failed")
        finally:
            self._resting[inbox.recipient] = time.monotonic() + 1
            del self._busy[inbox.recipient]

    async def _theirs_to_hear(self, inbox: Inbox) -> list[Notice]:
        """A notice about a channel's todo is dropped for someone who is not in it, and waits while that is unknown."""
        barred = []
        for channel in {each.channel for each in inbox.notices if each.channel}:
            if not (is_member := await self._courier.is_member(inbox.recipient, channel)):
                barred.append(channel)
                about_it = [each for each in inbox.notices if each.channel == channel]
                await self._settle(inbox.recipient, about_it, "failed" if is_member is None else "delivered")
        return [each for each in inbox.notices if each.channel not in barred]

    async def _tell(self, to: Recipient, batch: Sequence[Notice]) -> None:
        """A group that is too long, or that can't be put into words, is halved until the trouble stands alone."""
        if self._courier.is_held_up():
            return
        attempt: Attempt | None
        try:
            attempt = await self._deliver(to, batch)
        except Exception:
            log.exception("notice failed")
            attempt = "failed" if len(batch) == 1 else None
        if attempt is None:
            await self._tell(to, batch[: len(batch) // 2])
            await self._tell(to, batch[len(batch) // 2 :])
        elif attempt != "held":
            await self._settle(to.id, batch, attempt)

    async def _deliver(self, to: Recipient, batch: Sequence[Notice]) -> Attempt | None:
        """None if it needs more than one message."""
        if _is_unreadable(batch[0]):
            return "unreachable"
        todos = self._list_of(to)
        first, channel = batch[0], to.id if to.is_channel else None
        due = [wording.at_occurrence(each.todo, each.occurrence) for each in batch if each.todo]
        about = None
        if not _is_a_reminder(first):
            message = await _news(todos, first)
            about = _subject(due[0], channel) if due and first.kind in _ASKS_FOR_IT else None
        elif len(due) == 1:
            message, about = wording.reminder(due[0], channel, todos.now), _subject(due[0], channel)
        else:
            message = wording.reminders(due, channel, todos.now)
            if not wording.fits(message):
                return None
        if not message:
            return "delivered"
        self._allowance -= 1
        return await self._courier.deliver(to, message, about)

    async def _settle(self, recipient: str, notices: Sequence[Notice], delivery: Delivery) -> None:
        """Keeps trying, as a posted notice that is left unsettled would be posted again."""
        while True:
            try:
                return await self._todos().settle(recipient, notices, delivery)
            except ToolError:
                await asyncio.sleep(1)


def _is_unreadable(notice: Notice) -> bool:
    return notice.kind not in ("digest", "back") and not (notice.todo or notice.delegation)


def _is_a_reminder(notice: Notice) -> bool:
    """Only these can share a message."""
    return notice.kind == "reminder" and not (notice.todo and notice.todo.announces_to)


def _subject(todo: Todo, channel: str | None) -> Subject:
    return Subject(Ref(todo.id, channel=channel or todo.channel), todo.due_date if todo.repeat else None)


def _batches(notices: Sequence[Notice]) -> Iterator[list[Notice]]:
    readable = [each for each in notices if not _is_unreadable(each)]
    reminders = [each for each in readable if _is_a_reminder(each)]
    yield from [reminders] if len(reminders) > _MOST_APART else [[each] for each in reminders]
    # The rest of a long queue stays due, and comes on a later step.
    yield from [[each] for each in readable if not _is_a_reminder(each)][: _MOST_APART + 1]
    if unreadable := [each for each in notices if _is_unreadable(each)]:
        yield unreadable


async def _news(todos: Todos, notice: Notice) -> Message:
    """Empty if there is nothing to say."""
    if notice.kind == "digest":
        return await _digest(todos, notice)
    if notice.delegation:
        return request_news(notice, todos.now)
    if notice.todo and notice.kind == "reminder":
        return wording.announcement(wording.at_occurrence(notice.todo, notice.occurrence), todos.now)
    if notice.todo and notice.kind == "overdue_here":
        return assignment_overdue(notice.todo, todos.now)
    if notice.todo:
        return wording.assignment_news(notice, notice.todo, todos.now)
    missed = notice.missed and await _without_others_channels(todos, notice.missed)
    return wording.welcome_back(missed, todos.now) if missed and missed.total else []


async def _without_others_channels(todos: Todos, page: Page) -> Page:
    counts = dict(Counter(todo.channel for todo in page.todos if todo.channel)) | page.channels
    barred = [channel for channel in counts if not (todos.is_member and await todos.is_member(channel))]
    kept = [todo for todo in page.todos if todo.channel not in barred]
    return Page(todos=kept, total=page.total - sum(counts[channel] for channel in barred))


async def _digest(todos: Todos, notice: Notice) -> Message:
    planned = notice.at.astimezone(todos.now.tzinfo)
    if planned.date() < todos.now.date() and todos.now.time() < planned.time():
        return []  # missed on an earlier day, and today's is still to come
    day, channel = todos.now.date(), todos.channel
    today = await views.first(todos, views.due_today(day), PAGE_SIZE)
    # One's own backlog folds to a few. A channel's has the room that today leaves, as it is many people's.
    overdue = await views.first(todos, views.left_over(day), PAGE_SIZE if channel else views.FEW)
    if not (today.total or overdue.total):
        return []
    if channel:
        today, overdue = [await owners.inherited(todos, page) for page in (today, overdue)]
        return wording.channel_digest(today, overdue, channel, todos.now)
    return wording.digest(today, overdue, todos.now)
