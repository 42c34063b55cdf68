from datetime import datetime
from itertools import count

import pytest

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


class Talker:
    def __init__(self, session, user="U1"):
        self.agent, self.user, self.now, self._serial = Agent(session), user, WEDNESDAY, count()

    @property
    def todos(self):
        return Todos(self.agent.session, "T1", self.user, self.now)

    def at(self, local_time):
        self.now = datetime.fromisoformat(local_time).replace(tzinfo=NEW_YORK)

    async def reply_to(self, text, request=None):
        incoming = Incoming("T1", self.user, LocalTime(self.now), "chat", request or str(next(self._serial)))
        return await self.agent.hear(incoming, text)

    async def says(self, text, request=None):
        return lines(worded(await self.reply_to(text, request)))

    async def stored(self):
        return {todo.id: todo for todo in await self.todos.select(Filter(status="all"))}


@pytest.fixture
def person(session):
    return Talker(session)
