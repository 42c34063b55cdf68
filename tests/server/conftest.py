from datetime import datetime

import pytest
from mcp import Client

from tests.conftest import NEW_YORK, WEDNESDAY, migrated
from tests.tasks import in_own_task
from todo_mcp.store.database import Database
from todo_mcp.transport.server import build_server, from_meta

BEARINGS = {"now": WEDNESDAY.isoformat(), "timezone": "America/New_York"}


@pytest.fixture
def in_process():
    return False


@pytest.fixture
async def call(database_url, in_process):
    """Calls a tool as an outside client would, which also checks each result against the tool's schema."""
    database = Database(migrated(database_url))

    async def call(tool, *, who=None, key=None, now=WEDNESDAY, **arguments):
        caller = {"team": "T1", "user": "U1", "timezone": "America/New_York", "now": now.isoformat()} | (who or {})
        meta = {"todo/caller": caller} | ({"todo/request": key} if key else {})
        result = await client.call_tool(tool, arguments, meta=meta)
        assert result.is_error == ("code" in result.structured_content)
        return result.structured_content

    async with in_own_task(Client(build_server(database, from_meta(), in_process=in_process))) as client:
        call.client, call.database = client, database
        yield call
    database.close()


async def titles(call, **arguments):
    return [todo["title"] for todo in (await call("todos.list", **arguments))["todos"]]


def march(day, hour=0, minute=0):
    return datetime(2027, 3, day, hour, minute, tzinfo=NEW_YORK)


async def due(call, now, recipient="U1"):
    inboxes = (await call("notices.due", recipients=100, digests=100, now=now))["inboxes"]
    return [notice for inbox in inboxes if inbox["recipient"] == recipient for notice in inbox["notices"]]


async def deliver(call, now, recipient="U1", delivery="delivered"):
    """Settles what is due, and returns it."""
    notices = await due(call, now, recipient)
    receipts = [{name: each.get(name) for name in ("kind", "subject", "at", "channel")} for each in notices]
    settled = await call("notices.settle", recipient=recipient, notices=receipts, delivery=delivery, now=now)
    assert settled == {"count": len(notices)}
    return notices


def subjects(notices):
    return [(each["kind"], each["subject"]) for each in notices]
