"""Which database a command opens."""

import tomllib
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine, inspect

from tests.conftest import migrated, parsed
from tests.postgres import free_port
from tests.processes.conftest import on_sqlite
from todo_mcp.settings import CannotStart


def opened(database_url):
    return create_engine(parsed(database_url), poolclass=NullPool).begin()


def tables(database_url):
    with opened(database_url) as db:
        return inspect(db).get_table_names()


@pytest.fixture
def write_env(commands, tmp_path, database_url):
    del commands.environment["DATABASE_URL"]
    return lambda text: (tmp_path / ".env").write_text(text.format(url=database_url, port=free_port()))


@pytest.mark.parametrize("more", ["", "SLACK_BOT_TOKEN=xoxb-theirs\nSLACK_APP_TOKEN=xapp-theirs"])
async def test_no_command_adopts_another_projects_database(commands, write_env, database_url, more):
    with opened(database_url) as db:
        db.exec_driver_sql("CREATE TABLE customers (id INTEGER)")
    write_env("DATABASE_URL={url}\n" + more)
    async with commands.mcp() as client:
        await client.call_tool("todos.create", {"title": "mine"})
    assert '"mine"' in (await commands.run("todo-bot", "export"))[1]
    code, said = await commands.run("todo-bot", "run")
    assert (code, len(said.splitlines())) == (1, 1)
    assert "TODO_DATABASE_URL" in said
    assert tables(database_url) == ["customers"]


@on_sqlite
@pytest.mark.parametrize(
    ("text", "beside"),
    [
        ("DATABASE_URL={url}\nSECRET_KEY=x", "notes.txt"),
        ("DATABASE_URL={url}", "package.json"),
        ("DATABASE_URL=mysql://me@127.0.0.1:{port}/shop\nSECRET_KEY=x", "notes.txt"),
        ("DATABASE_URL=postgres://me@127.0.0.1:{port}/shop", "Gemfile"),
    ],
)
async def test_another_projects_new_or_stopped_database_is_passed_over(commands, write_env, tmp_path, text, beside):
    write_env(text)
    (tmp_path / beside).touch()
    code, said = await commands.run("todo-mcp")
    assert code == 0
    assert "Using the default database" in said
    assert not (tmp_path / "todos.db").exists()


@pytest.mark.parametrize(
    "text",
    [
        "DATABASE_URL={url}",
        "SLACK_BOT_TOKEN=xoxb-1\nSLACK_APP_TOKEN=xapp-1\nDATABASE_URL={url}\nMONITOR_PORT=9100\nPOSTGRES_PASSWORD=x",
        "DATABASE_URL=mysql://theirs\nSECRET_KEY=x\nTODO_DATABASE_URL={url}",
    ],
)
async def test_an_env_file_written_from_the_docs_gets_its_new_database(commands, write_env, database_url, text):
    write_env(text)
    assert await commands.run("todo-mcp") == (0, "")
    assert "todos" in tables(database_url)


async def test_an_env_file_keeps_the_database_that_has_its_todos(
    commands, write_env, database_url, tmp_path, start_bot, ana
):
    migrated(database_url)
    tokens = [f"{name}={commands.environment.pop(name)}" for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN")]
    write_env("\n".join([*tokens, "DATABASE_URL={url}", "EDITOR=vi"]))
    (tmp_path / "requirements.txt").touch()
    await start_bot()
    await ana.says("add still here")
    with opened(database_url) as db:
        assert db.exec_driver_sql("SELECT title FROM todos").scalar() == "still here"


@on_sqlite
@pytest.mark.parametrize("more", ["", "SLACK_APP_TOKEN=xapp-1\nEDITOR=vi"])
async def test_our_own_database_being_down_starts_no_second_list(commands, write_env, tmp_path, more):
    write_env("DATABASE_URL=postgres://me:hunter2@127.0.0.1:{port}/todos\n" + more)
    code, said = await commands.run("todo-mcp")
    assert (code, len(said.splitlines())) == (1, 1)
    assert "hunter2" not in said
    assert not list(tmp_path.rglob("*.db"))


@on_sqlite
async def test_a_tilde_means_the_home_folder(commands, tmp_path):
    settings = {"DATABASE_URL": "sqlite:///~/lists/mine.db", "HOME": str(tmp_path / "home")}
    assert await commands.run("todo-mcp", **settings) == (0, "")
    assert (tmp_path / "home/lists/mine.db").exists()
    assert not (tmp_path / "~").exists()


@on_sqlite
async def test_todos_in_a_folder_named_tilde_are_not_left_behind(commands, tmp_path):
    migrated(f"sqlite:///{tmp_path}/~/mine.db")
    code, said = await commands.run("todo-mcp", DATABASE_URL="sqlite:///~/mine.db")
    assert code == 1
    assert "./~/mine.db" in said


@pytest.mark.parametrize(
    "url",
    [
        *(f"postgresql://me:hun@ter2{more}@127.0.0.1/todos" for more in ("", "@x", "/x", "?x", "?x=y", ":x", "/x?y")),
        "postgresql://me:hunter2/todos",
        "postgresql:/me:hunter2@127.0.0.1/todos",
        "postgresql:///me:hunter2@127.0.0.1/todos",
        "postgresql://127.0.0.1:5432/todos?password=hun@ter2",
        "postgresql://127.0.0.1/todos&password=hunter2",
        "host=127.0.0.1 password=hunter2",
        "sqlite://me:hunter2@127.0.0.1/todos",
    ],
)
def test_a_url_that_cannot_be_read_never_shows_its_password(url):
    with pytest.raises(CannotStart, match="not valid") as refusal:
        parsed(url)
    assert "ter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "user", "password"),
    [
        ("postgres://me:a%40b@db/todos", "me", "a@b"),
        ("postgres://me@azure:a/b?c#d:e@db:5432/todos?sslmode=require", "me@azure", "a/b?c#d:e"),
        ("postgres://db/todos?user=me@corp&password=a@b", None, None),
    ],
)
def test_an_unusual_url_with_one_reading_is_taken(url, user, password):
    read = parsed(url)
    assert (read.username, read.password, read.host, read.database) == (user, password, "db", "todos")


@on_sqlite
@pytest.mark.parametrize("command", ["todo-bot", "todo-mcp"])
async def test_both_commands_give_their_version_and_open_nothing(commands, tmp_path, command):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert await commands.run(command, "--version") == (0, f"slack-todo-bot {project['version']}\n")
    assert not (tmp_path / "todos.db").exists()
