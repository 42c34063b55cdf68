import asyncio
import io
import json
import re

import aiohttp
import pytest
from mcp import Client, MCPError
from mcp.client.oauth import BearerAuth
from mcp.types import INVALID_PARAMS

from tests.loopback import TEAM, eventually
from tests.people import Person
from tests.processes.conftest import on_postgres, on_sqlite
from tests.processes.web import comes_to, status
from todo_mcp.transport.limits import LARGEST_REQUEST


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
            with pytest.raises(MCPError) as refused:
                await client.call_tool("tokens.issue", {})
            assert refused.value.error.code == INVALID_PARAMS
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


@on_postgres
async def test_http_answers_503_while_the_database_is_down(postgres, commands, start_server, token):
    url = await start_server()
    await asyncio.to_thread(postgres.stop)
    try:
        assert (await status(url, token), await status(url)) == (503, 401)
    finally:
        await asyncio.to_thread(postgres.start)
    assert await comes_to(200, url, token)
    assert "Exception in ASGI" not in commands.log


@on_sqlite
async def test_a_public_name_is_accepted_only_where_it_is_allowed(start_server, token):
    plain, public = await asyncio.gather(
        start_server(), start_server("--allowed-host", "todos.example.com", "--allowed-host", "other.example.com")
    )
    for headers, expected in [
        ({}, [200, 200]),
        ({"Host": "todos.example.com"}, [421, 200]),
        ({"Host": "Other.example.com:8443"}, [421, 200]),
        ({"Host": "todos.example.com.example.org"}, [421, 421]),
        ({"Origin": "https://todos.example.com"}, [403, 200]),
        ({"Origin": "https://example.org"}, [403, 403]),
    ]:
        assert [await status(url, token, **headers) for url in (plain, public)] == expected, headers
    assert await status(public, Host="todos.example.com") == 401


@on_sqlite
@pytest.mark.parametrize("name", ["https://todos.example.com", "todos.example.com:443", "*", ""])
async def test_an_allowed_host_that_could_never_match_is_refused(commands, name):
    code, said = await commands.run("todo-mcp", "--http", "--allowed-host", name)
    assert code == 2
    assert "Give a name alone" in said
