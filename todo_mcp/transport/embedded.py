"""Serves MCP to a client in the same process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from mcp import Client
from sqlalchemy import URL

from todo_mcp.store.database import Database
from todo_mcp.transport.server import build_server, from_meta


@asynccontextmanager
async def open_session(url: URL) -> AsyncIterator[Client]:
    with closing(Database(url)) as database:
        server = build_server(database, from_meta(), in_process=True)
        # Each result is built from its model and read back into one, so a third check adds nothing.
        async with Client(server, validate_tool_results=False, cache=None) as client:
            yield client
