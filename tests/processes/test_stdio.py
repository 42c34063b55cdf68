import asyncio
import json
import subprocess

import pytest

from tests.commands import BIN
from tests.processes.conftest import on_sqlite
from todo_mcp.transport.limits import LARGEST_REQUEST

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "sh", "version": "1"}}
GREETING = [{"id": "hello", "method": "initialize", "params": HELLO}, {"method": "notifications/initialized"}]


def call(id, tool, **arguments):
    return {"id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def lines(*messages):
    return "\n".join(each if isinstance(each, str) else json.dumps({"jsonrpc": "2.0"} | each) for each in messages)


def answers(commands, source, *messages):
    """By id, from a server that reads them all from a file or a pipe."""
    (file := commands.folder / "calls").write_text(lines(*GREETING, *messages))
    with file.open("rb") as opened:
        given = {"stdin": opened} if source == "file" else {"input": opened.read()}
        place = {"cwd": commands.folder, "env": commands.environment}
        done = subprocess.run([BIN / "todo-mcp"], **given, **place, stdout=subprocess.PIPE, timeout=100, check=True)
    return {answer["id"]: answer for answer in map(json.loads, done.stdout.splitlines())}


def test_every_call_in_a_file_is_answered_in_order(commands):
    creates = [call(n, "todos.create", title=f"chore {n}") for n in range(1, 201)]
    said = answers(commands, "file", *creates, "not json", {"id": "bad", "method": 7}, call("last", "todos.list"))
    assert [said[n]["result"]["structuredContent"]["id"] for n in range(1, 201)] == list(range(1, 201))
    assert "error" in said["bad"]
    assert said["last"]["result"]["structuredContent"]["total"] == 200


def test_a_flood_on_a_pipe_is_answered_and_cancelled_calls_hold_nothing_up(commands):
    cancelled = []
    for id in range(1000, 1100):
        cancelled += [call(id, "todos.select"), {"method": "notifications/cancelled", "params": {"requestId": id}}]
    said = answers(commands, "pipe", *cancelled, *(call(n, "todos.create", title=f"chore {n}") for n in range(500)))
    assert not any(said[n]["result"]["isError"] for n in range(500))


@on_sqlite
@pytest.mark.parametrize("source", ["file", "pipe"])
def test_stdio_refuses_a_request_past_the_limit_and_goes_on(commands, source):
    def padded(id, size):
        return lines(call(id, "todos.create", title="padded"))[:-1].ljust(size - 1) + "}"

    id_last = {"method": "tools/call", "params": {"id": 9, "x": "x" * LARGEST_REQUEST, "more": {"id": 8}}, "id": "z"}
    too_large = [padded(2, LARGEST_REQUEST + 1), id_last, "[" * 2 * LARGEST_REQUEST]
    said = answers(commands, source, padded(1, LARGEST_REQUEST), *too_large, call(3, "todos.tags"))
    assert {id for id in said if "result" in said[id]} == {"hello", 1, 3}
    assert all("8 MiB" in said[id]["error"]["message"] for id in (2, "z", None))


@on_sqlite
async def test_stdio_refuses_before_the_request_has_ended(commands):
    server = await commands.start("todo-mcp", piped=True)
    server.stdin.write(b'{"jsonrpc":"2.0","id":0,"method":"tools/call","params":"' + b"x" * LARGEST_REQUEST)
    answer = json.loads(await asyncio.wait_for(server.stdout.readline(), 60))
    assert (answer["id"], answer["error"]["code"]) == (0, -32600)


@on_sqlite
def test_a_bulk_update_of_ten_thousand_todos_passes(commands):
    ids = range(1, 10_001)
    updates = [{"id": id, "title": "t" * 200, "description": "d" * 500, "status": "completed"} for id in ids]
    answers(commands, "pipe", *(call(id, "todos.create", title=f"chore {id}") for id in ids))
    said = answers(commands, "file", call(1, "todos.update_many", todos=updates))
    assert len(said[1]["result"]["structuredContent"]["todos"]) == 10_000
