"""Requests to the HTTP server, and a proxy to put before it."""

import asyncio
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web
from aiohttp.test_utils import RawTestServer


async def status(url, token=None, **headers):
    headers["Accept"] = "application/json, text/event-stream"
    if token:
        headers["Authorization"] = f"Bearer {token}"
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    async with aiohttp.ClientSession() as http, http.post(url, json=ping, headers=headers) as response:
        return response.status


async def comes_to(wanted, url, token=None):
    async with asyncio.timeout(30):
        while True:
            with suppress(aiohttp.ClientConnectionError):
                if await status(url, token) == wanted:
                    return True
            await asyncio.sleep(0.05)


@asynccontextmanager
async def proxy(url, **overrides):
    """A loopback URL that passes requests on to `url` with their own headers, `Host` too, but for the overrides."""

    async def forward(request):
        headers = request.headers.copy()
        headers.update(overrides)
        async with http.request(request.method, url, headers=headers, data=await request.read() or None) as answer:
            response = web.StreamResponse(status=answer.status, headers=answer.headers)
            await response.prepare(request)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
            return response

    async with aiohttp.ClientSession() as http, RawTestServer(forward) as server:
        yield str(server.make_url("/mcp"))
