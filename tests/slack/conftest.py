import asyncio
from contextlib import asynccontextmanager

import pytest

from bot.settings import Settings
from bot.slack.service import serve_until
from tests.conftest import migrated
from tests.loopback import eventually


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
