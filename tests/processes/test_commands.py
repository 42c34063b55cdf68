import json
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
    assert (code, "You have 2 todos" in said, "\x1b" in said) == (0, True, False)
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
        ({"DATABASE_URL": "postgres://me:hunter2@127.0.0.1:{port}/todos"}, "Can't open the database"),
        ({"DATABASE_URL": "mysql://me:hunter2@127.0.0.1/todos"}, "DATABASE_URL is not valid"),
        ({"DATABASE_URL": "", "DYNO": "worker.1"}, "Heroku"),
    ],
)
async def test_a_bad_start_ends_with_one_line(commands, environment, cause):
    code, said = await commands.run(
        "todo-bot", "run", **{k: v.format(port=free_port()) for k, v in environment.items()}
    )
    assert (code, len(said.splitlines()), cause in said) == (1, 1, True)
    assert not any(secret in said for secret in ("hunter2", "-wrong"))


async def test_a_missing_scope_is_named(commands, slack):
    slack.scopes.remove("files:write")
    assert "lacks files:write" in (await commands.run("todo-bot", "run"))[1]


async def test_setup_checks_the_tokens_and_writes_a_private_env_file(commands, ana, start_bot, tmp_path):
    del commands.environment["SLACK_BOT_TOKEN"], commands.environment["SLACK_APP_TOKEN"]
    (tmp_path / ".env").write_text("MONITOR_HOST=127.0.0.1\n")
    typed = "\n".join(["xoxb-wrong", APP_TOKEN, APP_TOKEN, f" {BOT_TOKEN} ", APP_TOKEN, ""])
    code, said = await commands.run("todo-bot", "setup", typed=typed)
    assert (code, "manifest_json=" in said, "refused SLACK_BOT_TOKEN" in said, BOT_TOKEN in said) == (
        0,
        True,
        True,
        False,
    )
    assert (stat.S_IMODE((tmp_path / ".env").stat().st_mode), "MONITOR_HOST" in (tmp_path / ".env").read_text()) == (
        0o600,
        True,
    )
    await start_bot()
    assert "Created" in (await ana.says("add it works")).text


def test_help_and_the_server_do_not_load_spacy(database_url):
    script = "import sys, bot.cli, todo_mcp.cli, todo_mcp.stdio, todo_mcp.http; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
