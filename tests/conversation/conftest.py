from dataclasses import replace
from datetime import datetime
from itertools import count

import pytest

from bot.commands import Action
from bot.conversation.agent import Agent
from bot.conversation.turn import Incoming
from bot.language.matching.sentence import LocalTime
from bot.todos import Todos
from bot.wording.message import Line, Row
from bot.wording.reply import worded
from tests.conftest import NEW_YORK, WEDNESDAY
from todo_mcp.arguments import Filter


def lines(message):
    """As the terminal would show it."""
    shown = [part for part in message if isinstance(part, Line | Row)]
    return [
        p.text if isinstance(p, Line) else " · ".join(filter(None, [f"#{p.id} {p.title}", p.details])) for p in shown
    ]


class Workspace:
    """Stands in for Slack. U1, U2 and U3 are in C1, C2 and CNOBOT, and the bot is in all but the last.

    To those who assign, U3 is not in C2.
    """

    async def zone_if_assignable(self, user):
        return {"U1": "America/New_York", "U2": "Europe/London", "U3": "Asia/Tokyo"}.get(user)

    def encloses_a_message(self):
        return False

    async def message_pointed_at(self):
        return None

    def group_id(self, handle):
        return {"@oncall": "S1"}.get(handle)

    async def has_bot(self, channel):
        return channel != "CNOBOT"

    async def has_member(self, channel, user):
        return (channel, user) != ("C2", "U3")

    async def is_member(self, channel):
        return channel in ("C1", "C2", "CNOBOT")


class Talker:
    def __init__(self, session, user="U1"):
        self.agent, self.user, self.now, self._serial = Agent(session), user, WEDNESDAY, count()
        self.place = {}  # the channel that they talk in, and the reminder that they answer

    @property
    def todos(self):
        return Todos(self.agent.session, "T1", self.user, self.now)

    def at(self, local_time):
        self.now = datetime.fromisoformat(local_time).replace(tzinfo=NEW_YORK)

    def _incoming(self, request):
        around, key = Workspace(), request or f"{self.user}.{next(self._serial)}"
        known = {"surroundings": around, "is_member": around.is_member, **self.place}
        return Incoming("T1", self.user, LocalTime(self.now), "chat", key, **known)

    async def reply_to(self, text, request=None):
        return await self.agent.hear(self._incoming(request), text)

    async def press(self, command, request=None, **aim):
        return await self.agent.press(self._incoming(request), Action(command, **aim))

    async def does(self, command, request=None, **aim):
        return lines(worded(await self.press(command, request, **aim)))

    async def says(self, text, request=None):
        return lines(worded(await self.reply_to(text, request)))

    async def stored(self, channel=None):
        return {todo.id: todo for todo in await replace(self.todos, channel=channel).select(Filter(status="all"))}


@pytest.fixture
def person(session):
    return Talker(session)


@pytest.fixture
def colleague(session):
    return Talker(session, "U2")
