"""Serves MCP on standard input and output."""

import asyncio
import os
import stat
import sys
from contextlib import suppress
from typing import Any, cast

import orjson
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

_LONGEST_LINE = 2**26
_LONGEST_CALL = 5  # seconds


class _Pipes:
    """What the SDK needs of a file, without the three thread hops a call that its own wrapper makes."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader
        self._unanswered = 0
        self._answered = asyncio.Event()

    def __aiter__(self) -> "_Pipes":
        return self

    async def __anext__(self) -> str:
        if line := await self._reader.readline():
            self._unanswered += _is_request(line)
            return line.decode(errors="replace")
        # At the end of its input the SDK cancels what it is doing, which would lose the calls of `cat … | todo-mcp`.
        with suppress(TimeoutError):
            while self._unanswered > 0:
                self._answered.clear()
                await asyncio.wait_for(self._answered.wait(), _LONGEST_CALL)
        raise StopAsyncIteration

    async def write(self, text: str) -> None:
        sys.stdout.buffer.write(text.encode())
        self._unanswered = max(self._unanswered - 1, 0)  # this server says nothing unasked
        self._answered.set()

    async def flush(self) -> None:
        sys.stdout.buffer.flush()


def _is_request(line: bytes) -> bool:
    try:
        return {"id", "method"} <= set(orjson.loads(line))
    except (ValueError, TypeError):
        return False


async def serve_stdio(server: Server[None]) -> None:
    pipes = None
    if stat.S_ISFIFO(os.fstat(sys.stdin.fileno()).st_mode) or _is_own_socket():
        reader = asyncio.StreamReader(_LONGEST_LINE)
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
        pipes = cast(Any, _Pipes(reader))
    async with stdio_server(pipes, pipes) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _is_own_socket() -> bool:
    """Node's pipes are sockets. One that is also standard output must stay blocking for the writes."""
    return stat.S_ISSOCK(os.fstat(0).st_mode) and not os.path.sameopenfile(0, 1)
