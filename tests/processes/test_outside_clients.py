"""The documented configurations and MCP's conformance suite, run by programs that are not ours."""

import asyncio
import json
import os
import re
from pathlib import Path

import pytest

from tests.commands import BIN
from tests.loopback import TEAM
from tests.processes.conftest import on_sqlite
from tests.processes.web import proxy

pytestmark = on_sqlite

CLIENTS = Path(__file__).parents[1] / "clients"
DOCS = CLIENTS.parents[1] / "docs"

# Each host's key for its servers, and how it spells a variable. In Claude Desktop the bridge fills that in.
HOSTS = {
    "Claude Desktop": ("mcpServers", "todo_…"),
    "Claude Code": ("mcpServers", "${TODO_TOKEN}"),
    "Cursor": ("mcpServers", "${env:TODO_TOKEN}"),
    "VS Code": ("servers", "${input:todo-token}"),
}

# The suite's other scenarios call fixture tools by name (tools-call-*, json-schema-*, elicitation-*), or need what this
# server doesn't offer: resources, prompts, logging, completion, or sessions with event streams (server-sse-*).
SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]


@pytest.fixture
def node(commands):
    if not (CLIENTS / "node_modules").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run: npm install --prefix tests/clients")

    async def run(script, *arguments):
        process = await asyncio.create_subprocess_exec(
            "node", script, *arguments, cwd=commands.folder, env=commands.environment, stdout=asyncio.subprocess.PIPE
        )
        commands.started.append(process)
        said = (await asyncio.wait_for(process.communicate(), 60))[0].decode()
        assert process.returncode == 0, said
        return said

    return run


def section(page, title):
    return (DOCS / page).read_text(encoding="utf-8").split(f"\n## {title}\n")[1].split("\n## ")[0]


def options_in(text):
    return re.search(r"```sh\ntodo-mcp --http (.*)\n```", text)[1].split()


def servers_in(text, filled_in, token=""):
    """Each host's entry for the server, as that host would read it."""
    servers = {}
    for hosts, block in re.findall(r"^### ([^\n]+).*?```json\n(.*?)```", text, re.DOTALL | re.MULTILINE):
        for host in hosts.split(", "):
            (key, variable), configuration = HOSTS[host], block
            for example, real in (filled_in | {variable: token}).items():
                configuration = configuration.replace(example, real)
            servers[host] = json.loads(configuration)[key]["todos"]
    assert servers.keys() == HOSTS.keys()
    return servers.values()


async def each_adds_to_one_list(node, servers):
    for total, server in enumerate(servers, 1):
        # npx must find the documented version among those installed for the tests.
        local = {"cwd": str(CLIENTS), "env": server.get("env", {}) | {"npm_config_offline": "true"}}
        said = await node(CLIENTS / "client.js", json.dumps(server | local))
        assert json.loads(said) == {"total": total, "missing": "not_found", "dotted": False}


async def test_the_stdio_configurations_reach_the_persons_slack_list(node, ana, start_bot, database_url):
    await start_bot()
    filled_in = {"/path/to/todo-mcp": str(BIN / "todo-mcp"), "sqlite:////path/to/todos.db": database_url}
    filled_in |= {"T0123456789": TEAM, "U0123456789": ana.id}
    await each_adds_to_one_list(node, servers_in(section("mcp.md", "On stdio"), filled_in))
    assert "You have 4 todos" in (await ana.says("list")).text


async def test_the_http_configurations_work(node, start_server, token):
    text = section("mcp.md", "Over HTTP")
    url = await start_server(*options_in(text))
    await each_adds_to_one_list(node, servers_in(text, {"http://127.0.0.1:8765/mcp": url}, token))


async def test_the_http_configurations_work_behind_a_proxy_that_keeps_the_public_host(node, start_server, token):
    behind = await start_server(*options_in(section("deployment.md", "MCP behind a proxy")))
    async with proxy(behind, Host="todos.example.com") as url:
        servers = servers_in(section("mcp.md", "Over HTTP"), {"http://127.0.0.1:8765/mcp": url}, token)
        await each_adds_to_one_list(node, servers)


async def test_the_conformance_suite_passes(node, start_server, token):
    suite = CLIENTS / "node_modules/.bin/conformance"
    async with proxy(await start_server(), Authorization=f"Bearer {token}") as url:  # the suite can't send a token
        for scenario in SCENARIOS:
            said = await node(suite, "server", "--url", url, "--scenario", scenario)
            assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed, 0 warnings", said), said
