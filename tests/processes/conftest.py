import pytest

from tests.commands import Commands
from tests.loopback import eventually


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


on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
