import os
from datetime import datetime
from zoneinfo import ZoneInfo

import dateparser  # noqa: F401  Loaded before any clock is frozen.
import freezegun
import pytest
from hypothesis import settings

import bot.language.matching.phrases
import bot.slack.service  # noqa: F401  So are spaCy and the models.
from tests.loopback import LoopbackSlack
from tests.people import Person
from tests.postgres import Postgres, programs
from tests.tasks import in_own_task
from todo_mcp.settings import DatabaseSettings
from todo_mcp.store.migrate import migrate
from todo_mcp.transport.embedded import open_session

NEW_YORK = ZoneInfo("America/New_York")
WEDNESDAY = datetime(2027, 3, 10, 10, tzinfo=NEW_YORK)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
freezegun.configure(extend_ignore_list=["spacy", "thinc", "numpy", "pydantic", "mcp", "sqlalchemy", "psycopg"])


def pytest_report_header():
    return f"databases: SQLite and {'Postgres' if programs() else 'no Postgres, as it is not installed'}"


@pytest.fixture(scope="session")
def postgres_installed():
    if not programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Postgres is not installed")


@pytest.fixture(scope="session")
def postgres(postgres_installed):
    with Postgres() as server:
        yield server


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/todos.db"


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, sqlite_url):
    """An empty database on each engine."""
    return sqlite_url if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


def parsed(database_url):
    return DatabaseSettings(database_url=database_url).url()


def migrated(database_url):
    migrate(url := parsed(database_url))
    return url


@pytest.fixture
async def session(database_url):
    async with in_own_task(open_session(migrated(database_url))) as opened:
        yield opened


@pytest.fixture
def clock():
    with freezegun.freeze_time(WEDNESDAY, real_asyncio=True) as frozen:
        yield frozen


@pytest.fixture
async def idle_slack():
    async with LoopbackSlack() as slack:
        yield slack
    assert slack.refused == []


@pytest.fixture
def ana(slack):
    return Person(slack)


@pytest.fixture
def ben(slack):
    return Person(slack)
