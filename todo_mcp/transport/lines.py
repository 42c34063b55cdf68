"""Standard input as lines, with any that is too large refused before it is parsed or even held whole."""

import asyncio
import os
import re
import stat
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio.to_thread
import orjson
from mcp.types import INVALID_REQUEST

from todo_mcp.transport.limits import LARGEST_REQUEST

Read = Callable[[], Awaitable[bytes]]

_CHUNK = 2**16
_EDGE = 1024  # bytes at each end of a refused line that are searched for its id
_VALUE = rb'\s*(?:"(?:[^"\\]|\\.)*"|-?\d+)\s*'
_MEMBER = rb'\s*"\w+"\s*:' + _VALUE
# A client waits until its id is answered. Python's SDK writes it before the parameters, and TypeScript's after them.
_ID_FIRST = re.compile(rb'\A\s*\{(?:%b,)*?\s*"id"\s*:(%b),' % (_MEMBER, _VALUE))
_ID_LAST = re.compile(rb',\s*"id"\s*:(%b)(?:,%b)*\}\s*\Z' % (_VALUE, _MEMBER))


async def input_lines() -> AsyncIterator[str]:
    line, refused, answered = bytearray(), False, False
    async for piece in _pieces(await _open_input()):
        line += piece
        if not refused and len(line) - piece.endswith(b"\n") > LARGEST_REQUEST:
            refused = True
            if answered := bool(found := _ID_FIRST.search(line[:_EDGE])):
                _refuse(found)
        if refused:
            del line[:-_EDGE]
        if piece.endswith(b"\n"):
            if not refused:
                yield line.decode(errors="replace")
            elif not answered:
                _refuse(_ID_LAST.search(line))
            line, refused = bytearray(), False


def _refuse(found: re.Match[bytes] | None) -> None:
    id = None
    with suppress(ValueError):
        id = found and orjson.loads(found[1])
    error = {"code": INVALID_REQUEST, "message": f"A request may have up to {LARGEST_REQUEST >> 20} MiB. Split it."}
    sys.stdout.buffer.write(orjson.dumps({"jsonrpc": "2.0", "id": id, "error": error}) + b"\n")
    sys.stdout.buffer.flush()


async def _pieces(read: Read) -> AsyncIterator[bytes]:
    """The input as it comes, cut after each newline. A last line that lacks one is given it."""
    rest = b""
    while chunk := await read():
        *whole, rest = chunk.split(b"\n")
        for piece in whole:
            yield piece + b"\n"
        if rest:
            yield rest
    if rest:
        yield b"\n"


async def _open_input() -> Read:
    """The event loop reads a pipe itself, which spares each call a hop to a thread. It can't watch a file."""
    if _is_pipe():
        reader = asyncio.StreamReader(_CHUNK)
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
        return partial(reader.read, _CHUNK)
    return partial(anyio.to_thread.run_sync, os.read, 0, _CHUNK)


def _is_pipe() -> bool:
    """Node's pipes are sockets. One that is also standard output must stay blocking for the writes."""
    mode = os.fstat(0).st_mode
    return stat.S_ISFIFO(mode) or (stat.S_ISSOCK(mode) and not os.path.sameopenfile(0, 1))
