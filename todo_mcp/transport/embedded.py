"""Serves MCP to a client in the same process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial

import anyio
from mcp import ClientSession
from mcp.server.connection import Connection
from mcp.server.runner import serve_connection
from mcp.shared.direct_dispatcher import create_direct_dispatcher_pair
from sqlalchemy import URL

from todo_mcp.store.database import Database
from todo_mcp.transport.server import build_server, from_meta


@asynccontextmanager
async def open_session(url: URL) -> AsyncIterator[ClientSession]:
    """One connection for all calls. `Client(server)` would set up and tear down another for each."""
    client_end, server_end = create_direct_dispatcher_pair()
    with closing(Database(url)) as database:
        server = build_server(database, from_meta(), in_process=True)
        serve = partial(serve_connection, connection=Connection.for_loop(server_end), lifespan_state=None)
        async with server.lifespan(server), anyio.create_task_group() as tasks:
            await tasks.start(serve, server, server_end)
            # Each result is built from its model and read back into one, so a third check adds nothing.
            async with ClientSession(dispatcher=client_end, validate_tool_results=False) as session:
                await session.initialize()
                yield session
            server_end.close()
