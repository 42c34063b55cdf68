import asyncio
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

import pytest

from bot.settings import Settings
from bot.slack.service import serve_until
from bot.todos import Todos
from tests.conftest import NEW_YORK, migrated
from tests.loopback import TEAM, eventually
from tests.tasks import in_own_task
from todo_mcp.transport.embedded import open_session


@asynccontextmanager
async def serving(slack, database_url, **more):
    migrated(database_url)
    environment = {name.lower(): value for name, value in slack.environment.items()}
    stopping = asyncio.Event()
    service = asyncio.create_task(serve_until(Settings(database_url=database_url, **environment, **more), stopping))
    await eventually(lambda: slack.sockets or service.done())
    try:
        yield
    finally:
        stopping.set()
        await service
        await eventually(lambda: not slack.sockets)


@pytest.fixture
async def slack(idle_slack, sqlite_url):
    """With the real Bolt app connected over its WebSocket."""
    async with serving(idle_slack, sqlite_url):
        yield idle_slack


@pytest.fixture
async def todos_of(sqlite_url):
    """A list in the bot's database, through the tools. What was set some time `ago` can be due now."""
    async with in_own_task(open_session(migrated(sqlite_url))) as session:

        def todos_of(person, channel=None, **ago):
            now = datetime.now(NEW_YORK) - timedelta(**ago)
            return Todos(session, TEAM, person.id, now, channel)

        yield todos_of


def from_now(**length):
    return (datetime.now(NEW_YORK) + timedelta(**length)).replace(second=0, microsecond=0)
