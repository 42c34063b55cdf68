import pytest

from bot.todos import Todos
from tests.commands import Commands
from tests.conftest import WEDNESDAY, migrated
from tests.loopback import TEAM, eventually
from tests.postgres import free_port
from tests.processes.web import comes_to
from todo_mcp.transport.embedded import open_session


@pytest.fixture
def slack(idle_slack):
    return idle_slack


@pytest.fixture
async def commands(tmp_path, slack, database_url):
    async with Commands(tmp_path, DATABASE_URL=database_url, **slack.environment) as commands:
        yield commands


@pytest.fixture
def start_bot(commands, slack):
    async def start(**environment):
        bot = await commands.start("todo-bot", "run", **environment)
        await eventually(lambda: slack.sockets, 60)
        return bot

    return start


@pytest.fixture
def start_server(commands):
    async def start(*options):
        await commands.start("todo-mcp", "--http", "--port", str(port := free_port()), *options)
        await comes_to(401, url := f"http://127.0.0.1:{port}/mcp")
        return url

    return start


@pytest.fixture
async def token(database_url):
    async with open_session(migrated(database_url)) as session:
        return (await Todos(session, TEAM, "U1", WEDNESDAY).issue_token()).secret


on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
