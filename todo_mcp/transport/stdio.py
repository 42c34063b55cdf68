"""Serves MCP on standard input and output."""

import asyncio
import os
import stat
import sys
from collections import Counter
from typing import Any, cast

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCError, JSONRPCNotification, JSONRPCRequest, JSONRPCResponse

from todo_mcp.transport.lines import input_lines

_MOST_AT_ONCE = 64  # the rest wait in the pipe, where they use up neither memory nor their deadlines
_LONGEST_SILENCE = 120  # seconds; far past any call's own deadline


class _Output:
    """What the SDK needs of a file, without the thread hops that its own wrapper makes."""

    async def write(self, text: str) -> None:
        sys.stdout.buffer.write(text.encode())

    async def flush(self) -> None:
        sys.stdout.buffer.flush()


class _Unanswered:
    """The requests that are still owed an answer."""

    def __init__(self) -> None:
        self._ids = Counter[str]()
        self._changed = asyncio.Event()

    def note(self, item: SessionMessage) -> None:
        match item.message:
            case JSONRPCRequest(id=id):
                self._ids[str(id)] += 1
            case (
                JSONRPCResponse(id=id)
                | JSONRPCError(id=id)
                | JSONRPCNotification(method="notifications/cancelled", params={"requestId": id})  # never answered
            ):
                self._ids -= Counter([str(id)])
                self._changed.set()

    async def fewer_than(self, count: int) -> None:
        while self._ids.total() >= count:
            self._changed.clear()
            with anyio.move_on_after(_LONGEST_SILENCE) as waiting:
                await self._changed.wait()
            if waiting.cancelled_caught:
                self._ids.clear()


async def serve_stdio(server: Server[None]) -> None:
    # A file can't wait for one answer before it makes its next call, so its calls run in order.
    at_once = 1 if stat.S_ISREG(os.fstat(0).st_mode) else _MOST_AT_ONCE
    unanswered = _Unanswered()
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()

    async with stdio_server(cast(Any, input_lines()), cast(Any, _Output())) as (incoming, outgoing):

        async def pass_requests() -> None:
            async with incoming, to_server:
                async for item in incoming:
                    if isinstance(item, SessionMessage):
                        unanswered.note(item)
                    await to_server.send(item)
                    await unanswered.fewer_than(at_once)
                await unanswered.fewer_than(1)  # at the end of its input the SDK cancels what it is doing

        async def pass_answers() -> None:
            async with from_server, outgoing:
                async for item in from_server:
                    await outgoing.send(item)
                    unanswered.note(item)

        async with anyio.create_task_group() as tasks, answers:
            tasks.start_soon(pass_requests)
            tasks.start_soon(pass_answers)
            await server.run(requests, answers, server.create_initialization_options())
