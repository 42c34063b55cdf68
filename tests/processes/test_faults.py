import asyncio
import resource
import signal
import sqlite3

import aiohttp
import pytest

from tests.loopback import TEAM, eventually
from tests.people import Person
from tests.postgres import free_port
from tests.processes.conftest import on_postgres, on_sqlite


async def titles(client, person):
    result = await client.call_tool("todos.select", {}, meta={"todo/caller": {"team": TEAM, "user": person.id}})
    return [todo["title"] for todo in result.structured_content["todos"]]


async def until_saved(person, text):
    async with asyncio.timeout(20):
        while "not saved" in (reply := await person.says(text)).text:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    return reply.text


async def test_kill_9_under_load_loses_and_doubles_nothing(slack, commands, start_bot):
    people, bot = [Person(slack) for _ in range(8)], await start_bot()
    for round in range(3):
        for number in range(20):
            for person in people:
                await slack.send(*person.envelope(person.message(f"add chore r{round}n{number}")))
        await eventually(lambda left=140 - 40 * round: len(slack.unacknowledged) <= left)
        bot.kill()
        await eventually(lambda: not slack.sockets)
        bot = await start_bot()
        await slack.redeliver_all()
    async with commands.mcp() as client:
        for person in people:
            assert await titles(client, person) == [f"chore r{round}n{n}" for round in range(3) for n in range(20)]


async def test_sigterm_finishes_accepted_work_and_its_replies(slack, ana, start_bot):
    bot = await start_bot()
    slack.trouble = lambda method, _: asyncio.sleep(0.1) if method == "chat.postMessage" else None
    await asyncio.gather(*(slack.deliver(*ana.envelope(ana.message(f"add chore x{n}"))) for n in range(10)))
    bot.terminate()
    assert (await bot.wait(), len(ana.inbox)) == (0, 10)


@on_postgres
async def test_a_postgres_restart_gives_not_saved_and_then_recovery(postgres, ana, start_bot):
    await start_bot()
    await ana.says("add before")
    await asyncio.to_thread(postgres.stop)
    try:
        assert "not saved" in (await ana.says("add during")).text
    finally:
        await asyncio.to_thread(postgres.start)
    assert "Created 'after' (#2)" in await until_saved(ana, "add after")


@on_sqlite
async def test_a_locked_file_gives_not_saved_and_holds_up_no_reader(slack, ana, start_bot, tmp_path):
    await start_bot()
    await ana.says("add before")
    other = sqlite3.connect(tmp_path / "todos.db", isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    waiting = asyncio.create_task(ana.says("add during"))
    assert "no todos" in (await Person(slack).says("list")).text
    assert not waiting.done()
    assert "not saved" in (await waiting).text
    other.close()
    assert "Created 'after' (#2)" in (await ana.says("add after")).text


@on_sqlite
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_full_disk_gives_not_saved_and_then_recovery(ana, start_bot):
    bot = await start_bot()
    await ana.says("add before")
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert "not saved" in (await ana.says("add during")).text
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert "Created 'after' (#2)" in (await ana.says("add after")).text


@on_sqlite
async def test_a_socket_that_stays_dead_is_rebuilt(slack, ana, start_bot):
    await start_bot()

    def expire_the_next_url(method, _):
        slack.trouble = lambda *_: None
        asyncio.get_running_loop().call_soon(setattr, slack, "socket_generation", 1)

    slack.trouble = expire_the_next_url  # the SDK would retry that one for ever
    await slack.sockets[0].close()
    await eventually(lambda: slack.socket_generation and slack.sockets, 60)
    assert "Created" in (await ana.says("add stretch")).text


async def test_concurrent_writers_never_share_an_id_or_lose_an_update(commands):
    async def writer(name):
        async with commands.mcp(user="U1") as client:  # all three also migrate at once
            ids = [
                (await client.call_tool("todos.create", {"title": name})).structured_content["id"] for _ in range(30)
            ]
            await asyncio.gather(
                *(client.call_tool("todos.update", {"id": 1, "add_tags": [f"{name}{n}"]}) for n in range(6))
            )
            return ids

    ids = await asyncio.gather(*map(writer, "abc"))
    assert sorted(id for each in ids for id in each) == list(range(1, 91))
    async with commands.mcp(user="U1") as client:
        first = (await client.call_tool("todos.get", {"id": 1})).structured_content
    assert (len(first["tags"]), first["version"]) == (18, 19)


async def test_one_bot_serves_and_a_standby_takes_over(slack, ana, commands, start_bot):
    leader, port = await start_bot(), free_port()
    await commands.start("todo-bot", "run", MONITOR_PORT=str(port))
    await eventually(lambda: '"following"' in commands.log, 60)
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as monitor:
        assert (await (await monitor.get("/healthz")).json(), len(slack.sockets)) == ({"state": "standby"}, 1)
        first = slack.sockets[0]
        leader.kill()
        await eventually(lambda: slack.sockets and first not in slack.sockets, 5)
        await ana.says("add after")
        await eventually(lambda: '"turn"' in commands.log)
        assert (await (await monitor.get("/healthz")).json()) == {"state": "serving"}
        assert 'todo_tools_total{tool="todos.create"} 1.0' in await (await monitor.get("/metrics")).text()


@on_postgres
async def test_a_bot_that_loses_its_lock_stops_serving(slack, commands, start_bot):
    frozen = await start_bot()
    await commands.start("todo-bot", "run")
    await eventually(lambda: '"following"' in commands.log, 60)
    frozen.send_signal(signal.SIGSTOP)
    _, successor = await eventually(lambda: len(slack.sockets) == 2 and list(slack.sockets), 15)
    frozen.send_signal(signal.SIGCONT)
    await eventually(lambda: slack.sockets == [successor])
    assert frozen.returncode is None
