import json
import socket
import stat
import subprocess
import sys

import pytest

from tests.loopback import APP_TOKEN, BOT_TOKEN
from tests.postgres import free_port
from tests.processes.conftest import on_sqlite

pytestmark = on_sqlite


async def test_chat_stdio_and_export_share_the_local_users_list(commands):
    typed = "\ufeffadd buy milk\r\n\r\nadd \x1b[2Jwipe\nshow my tasks\n"
    code, said = await commands.run("todo-bot", "chat", typed=typed)
    assert code == 0
    assert "You have 2 todos" in said
    assert "\x1b" not in said
    async with commands.mcp("--underscores") as client:
        assert (await client.call_tool("todos_list", {})).structured_content["total"] == 2
    assert [todo["id"] for todo in json.loads((await commands.run("todo-bot", "export"))[1])] == [1, 2]
    assert '"buy milk"' in (await commands.run("todo-bot", "export", "--format", "csv"))[1]


async def test_chat_shows_a_reminder_that_fell_due_while_it_was_closed(commands):
    await commands.run("todo-bot", "chat", typed="remind me in 1 second to stretch")
    process = await commands.start("todo-bot", "chat", piped=True, PYTHONUNBUFFERED="1")
    assert "Reminder: stretch" in (await process.stdout.readline()).decode()


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"SLACK_BOT_TOKEN": ""}, "todo-bot setup"),
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "refused SLACK_BOT_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, "refused SLACK_APP_TOKEN"),
        ({"SLACK_API_URL": "http://127.0.0.1:{port}/api/"}, "Check the network and SLACK_API_URL"),
        ({"DATABASE_URL": "postgres://me:hunter2@127.0.0.1:{port}/todos"}, "Can't open the database"),
        ({"DATABASE_URL": "mysql://me:hunter2@127.0.0.1/todos"}, "DATABASE_URL is not valid"),
        ({"DATABASE_URL": "", "DYNO": "worker.1"}, "Heroku"),
    ],
)
async def test_a_bad_start_ends_with_one_line(commands, environment, cause):
    code, said = await commands.run(
        "todo-bot", "run", **{k: v.format(port=free_port()) for k, v in environment.items()}
    )
    assert code == 1
    assert (len(said.splitlines())) == 1
    assert cause in said
    assert not any(secret in said for secret in ("hunter2", "-wrong"))


async def test_an_env_file_that_is_not_utf8_is_named(commands, tmp_path):
    (tmp_path / ".env").write_text("MONITOR_PORT=9100", encoding="utf-16")
    code, said = await commands.run("todo-mcp")
    assert (code, len(said.splitlines())) == (1, 1)
    assert "UTF-8" in said


async def test_a_port_in_use_ends_with_one_line(commands):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, said = await commands.run("todo-mcp", "--http", "--port", str(taken.getsockname()[1]))
    assert (code, len(said.splitlines())) == (1, 1)
    assert "--port" in said


async def test_piped_chat_keeps_a_list_under_its_heading(commands):
    _, said = await commands.run("todo-bot", "chat", typed="add:\n- milk\n- eggs\nlist\n")
    assert "You have 2 todos" in said


async def test_stdio_answers_every_call_that_came_before_the_end_of_its_input(commands):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "sh", "version": "1"}}
    create = {"name": "todos.create", "arguments": {"title": "piped"}}
    messages = [{"id": 0, "method": "initialize", "params": hello}, {"method": "notifications/initialized"}]
    messages += [{"id": n, "method": "tools/call", "params": create} for n in range(1, 6)]
    _, said = await commands.run("todo-mcp", typed="".join(f"{json.dumps({'jsonrpc': '2.0'} | m)}\n" for m in messages))
    assert sorted(json.loads(line)["id"] for line in said.splitlines()) == list(range(6))


async def test_a_missing_scope_is_named(commands, slack):
    slack.scopes.remove("files:write")
    assert "lacks files:write" in (await commands.run("todo-bot", "run"))[1]


async def test_setup_checks_the_tokens_and_writes_a_private_env_file(commands, ana, start_bot, tmp_path):
    del commands.environment["SLACK_BOT_TOKEN"], commands.environment["SLACK_APP_TOKEN"]
    (tmp_path / ".env").write_text("MONITOR_HOST=127.0.0.1\n")
    typed = "\n".join(["xoxb-wrong", APP_TOKEN, APP_TOKEN, f" {BOT_TOKEN} ", APP_TOKEN, ""])
    code, said = await commands.run("todo-bot", "setup", typed=typed)
    assert code == 0
    assert "manifest_json=" in said
    assert "refused SLACK_BOT_TOKEN" in said
    assert BOT_TOKEN not in said
    assert (stat.S_IMODE((tmp_path / ".env").stat().st_mode)) == 0o600
    assert "MONITOR_HOST" in (tmp_path / ".env").read_text()
    await start_bot()
    assert "Created" in (await ana.says("add it works")).text


def test_help_and_the_server_do_not_load_spacy(database_url):
    modules = "bot.cli, todo_mcp.cli, todo_mcp.transport.stdio, todo_mcp.transport.http"
    script = f"import sys, {modules}; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
