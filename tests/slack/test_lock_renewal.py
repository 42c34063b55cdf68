import asyncio
import threading

import pytest

from tests.slack.conftest import serving


@pytest.fixture
async def slack(idle_slack, postgres):
    async with serving(idle_slack, postgres.new_database()):
        yield idle_slack


async def test_the_lock_is_renewed_while_every_thread_is_busy(ana):
    await ana.says("add before")
    done, loop = threading.Event(), asyncio.get_running_loop()
    busy = [loop.run_in_executor(None, done.wait) for _ in range(40)]  # as long messages keep them
    try:
        await asyncio.sleep(3.5)  # longer than one renewal is trusted
        assert "Created 'during'" in (await ana.says("add during")).text
    finally:
        done.set()
        await asyncio.gather(*busy)
