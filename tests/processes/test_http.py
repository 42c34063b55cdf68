import asyncio
import io
import json
import os
import re
from contextlib import suppress
from pathlib import Path

import aiohttp
import pytest
from mcp import Client
from mcp.client.oauth import BearerAuth

from tests.commands import BIN
from tests.loopback import TEAM, eventually
from tests.people import Person
from tests.postgres import free_port
from tests.processes.conftest import on_sqlite
from todo_mcp.transport.limits import LARGEST_REQUEST

CLIENTS = Path(__file__).parents[1] / "clients"


async def status(url, token=None):
    headers = {"Accept": "application/json, text/event-stream"} | (
        {"Authorization": f"Bearer {token}"} if token else {}
    )
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    async with aiohttp.ClientSession() as http, http.post(url, json=ping, headers=headers) as response:
        return response.status


async def comes_to(wanted, url, token=None):
    async with asyncio.timeout(30):
        while True:
            with suppress(aiohttp.ClientConnectionError):
                if await status(url, token) == wanted:
                    return True
            await asyncio.sleep(0.05)


@pytest.fixture
def start_server(commands):
    async def start():
        await commands.start("todo-mcp", "--http", "--port", str(port := free_port()))
        await comes_to(401, url := f"http://127.0.0.1:{port}/mcp")
        return url

    return start


async def token_of(person):
    return re.search(r"todo_\S+", (await person.commands("token")).text)[0]


async def test_a_token_reaches_its_owners_todos_on_any_server_and_no_one_elses(
    slack, ana, commands, start_bot, start_server
):
    await start_bot()
    ben, token = Person(slack), await token_of(ana)
    await ben.says("add his secret")
    posing = {"todo/caller": {"team": TEAM, "user": ben.id}}
    for url in await asyncio.gather(start_server(), start_server()):
        async with Client(url, auth=BearerAuth(token)) as client:
            await client.call_tool(
                "todos.create", {"title": "from an agent", "due_date": "2030-01-01T09:00"}, meta=posing
            )
            assert "secret" not in str(await client.call_tool("todos.list", {}, meta=posing))
            assert (await client.call_tool("tokens.issue", {})).is_error
    assert (await ana.says("list")).text.count("from an agent\n_due Tue, Jan 1, 2030 at 9:00 AM") == 2
    assert await status(url, "todo_guess") == 401
    assert token not in commands.log


async def test_a_token_dies_when_revoked_or_when_its_owner_is_deactivated(slack, start_bot, start_server):
    bot, url = await asyncio.gather(start_bot(), start_server())
    revoker, leaver, unnoticed = people = [Person(slack) for _ in range(3)]
    tokens = [await token_of(person) for person in people]
    assert [await status(url, token) for token in tokens] == [200] * 3
    await revoker.commands("revoke token 1")
    await leaver.changes_profile(deleted=True)
    assert [await comes_to(401, url, token) for token in tokens[:2]] == [True, True]
    bot.kill()
    await eventually(lambda: not slack.sockets)
    unnoticed.profile["deleted"] = True
    await start_bot()
    assert await comes_to(401, url, tokens[2])


@on_sqlite
async def test_the_documented_configurations_work_in_the_typescript_sdk(
    ana, commands, start_bot, start_server, database_url
):
    if not (CLIENTS / "node_modules").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run: npm install --prefix tests/clients")
    _, url = await asyncio.gather(start_bot(), start_server())
    page = (CLIENTS.parents[1] / "docs/mcp.md").read_text(encoding="utf-8")
    filled_in = {"/path/to/todo-mcp": str(BIN / "todo-mcp"), "T0123456789": TEAM, "U0123456789": ana.id}
    filled_in |= {
        "sqlite:////path/to/todos.db": database_url,
        "http://127.0.0.1:8765/mcp": url,
        "todo_…": await token_of(ana),
    }
    for example, real in filled_in.items():
        page = page.replace(example, real)
    for total, configuration in enumerate(re.findall(r"```json\n(.*?)```", page, re.DOTALL), 1):
        server = json.dumps(json.loads(configuration)["mcpServers"]["todos"])
        node = await asyncio.create_subprocess_exec(
            "node", CLIENTS / "client.js", server, stdout=asyncio.subprocess.PIPE
        )
        assert json.loads((await node.communicate())[0]) == {"total": total, "missing": "not_found"}
    assert "You have 2 todos" in (await ana.says("list")).text


@on_sqlite
async def test_http_takes_a_request_up_to_the_limit_and_refuses_a_larger_one_unread(ana, start_bot, start_server):
    _, url = await asyncio.gather(start_bot(), start_server())
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    headers["Authorization"] = f"Bearer {await token_of(ana)}"
    largest = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}).ljust(LARGEST_REQUEST).encode()
    async with aiohttp.ClientSession(headers=headers) as http:
        async with http.post(url, data=io.BytesIO(largest)) as response:
            assert response.status == 200
        async with http.post(url, data=io.BytesIO(largest + b" "), chunked=True) as response:
            assert response.status == 413
        # Only its length is sent.
        async with http.post(url, data=b"{", headers={"Content-Length": str(LARGEST_REQUEST + 1)}) as response:
            assert response.status == 413
