import pytest
from mcp import Client

from tests.conftest import WEDNESDAY, migrated
from tests.tasks import in_own_task
from todo_mcp.store.database import Database
from todo_mcp.transport.server import build_server, from_meta


@pytest.fixture
async def call(database_url):
    """Calls a tool as an outside client would, which also checks each result against the tool's schema."""
    database = Database(migrated(database_url))

    async def call(tool, *, who=None, key=None, now=WEDNESDAY, **arguments):
        caller = {"team": "T1", "user": "U1", "timezone": "America/New_York", "now": now.isoformat()} | (who or {})
        meta = {"todo/caller": caller} | ({"todo/request": key} if key else {})
        result = await client.call_tool(tool, arguments, meta=meta)
        assert result.is_error == ("code" in result.structured_content)
        return result.structured_content

    async with in_own_task(Client(build_server(database, from_meta()))) as client:
        call.client = client
        yield call
    database.close()


async def titles(call, **arguments):
    return [todo["title"] for todo in (await call("todos.list", **arguments))["todos"]]
