import asyncio

import aiohttp
import pytest

from tests.conftest import migrated
from tests.loopback import eventually
from tests.postgres import Postgres, Relay, free_port
from tests.processes.conftest import on_postgres, on_sqlite


@pytest.fixture
async def relay(database_url):
    async with Relay(database_url) as relay:
        yield relay


async def health(port):
    async with aiohttp.ClientSession() as http, http.get(f"http://127.0.0.1:{port}/healthz") as answer:
        return answer.status, (await answer.json())["state"]


@on_postgres
async def test_a_leader_that_cannot_renew_lets_go_and_says_so(slack, ana, commands, start_bot, relay):
    await start_bot(DATABASE_URL=relay.url, MONITOR_PORT=str(port := free_port()))
    await commands.start("todo-bot", "run")
    await eventually(lambda: '"following"' in commands.log, 60)
    first = slack.sockets[0]
    relay.silence(for_good=True)
    await eventually(lambda: slack.sockets and first not in slack.sockets, 15)
    assert await health(port) == (503, "no database")
    assert "Created" in (await ana.says("add stretch")).text


@on_postgres
async def test_a_lone_bot_recovers_from_silent_connections(slack, ana, start_bot, relay):
    await start_bot(DATABASE_URL=relay.url)
    await ana.says("add before")
    first = slack.sockets[0]
    relay.silence()
    await eventually(lambda: slack.sockets and first not in slack.sockets, 20)
    assert "Created 'after' (#2)" in (await ana.says("add after")).text


@on_postgres
async def test_sigterm_is_honoured_while_the_database_is_silent(slack, ana, start_bot, relay):
    bot = await start_bot(DATABASE_URL=f"{relay.url}?connect_timeout=120")
    await ana.says("add before")
    relay.silence(for_good=True)
    await slack.send(*ana.envelope(ana.message("add during")))
    await eventually(lambda: not slack.sockets, 15)
    bot.terminate()
    assert await asyncio.wait_for(bot.wait(), 30) == 0


@on_sqlite
async def test_sigterm_is_honoured_while_slack_is_silent_at_the_start(slack, commands):
    asked = asyncio.Event()
    slack.trouble = lambda *_: asked.set() or asyncio.sleep(60)
    bot = await commands.start("todo-bot", "run")
    await asyncio.wait_for(asked.wait(), 60)
    bot.terminate()
    assert await asyncio.wait_for(bot.wait(), 20) == 0


@on_sqlite
async def test_a_bot_on_a_replica_never_leads(slack, commands, postgres_installed):
    with Postgres() as server:
        migrated(url := server.new_database())
        server.become_replica()
        await commands.start("todo-bot", "run", DATABASE_URL=url, MONITOR_PORT=str(port := free_port()))
        await eventually(lambda: "standing changed" in commands.log, 60)
        assert (await health(port), slack.sockets) == ((503, "read-only database"), [])


@on_sqlite
async def test_the_log_and_health_show_the_connection_and_a_refused_token(slack, ana, commands, start_bot):
    await start_bot(MONITOR_PORT=str(port := free_port()))
    await eventually(lambda: '"connected to Slack"' in commands.log)
    slack.trouble = lambda method, _: "token_revoked" if method.startswith(("chat.", "auth.")) else None
    await slack.send(*ana.envelope(ana.message("add stretch")))
    await eventually(lambda: "Slack refuses the bot token" in commands.log)
    assert await health(port) == (503, "token refused")
    slack.trouble = lambda *_: None
    await slack.send(*ana.envelope(ana.message("list")))
    await eventually(lambda: "accepts the bot token again" in commands.log, 30)
    assert await health(port) == (200, "serving")
