"""The socket to Slack: rebuilt if it stays dead, and closed without dropping accepted work."""

import asyncio
import logging
import time
from collections.abc import Callable

from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

log = logging.getLogger(__name__)

DEAD_AFTER = 15  # seconds; the SDK gets this long, as it may retry an expired URL for ever
_URL_LASTS = 10


class _Handler(AsyncSocketModeHandler):
    def __init__(self, app: AsyncApp, token: str, web: AsyncWebClient) -> None:
        super().__init__(app, token, web_client=web, ping_interval=5)
        self.accepting = True
        self.unfinished = 0

    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        if not self.accepting:
            return  # left unacknowledged, so Slack gives it to whoever connects next
        self.unfinished += 1
        try:
            await super().handle(client, req)
        finally:
            self.unfinished -= 1


class Connection:
    def __init__(
        self, app: AsyncApp, token: str, web: AsyncWebClient, first_url: str, on_gap: Callable[[], None]
    ) -> None:
        """`on_gap` is called when events may have been missed."""
        self._app, self._token, self._web, self._on_gap = app, token, web, on_gap
        self._first_url, self._made_at = first_url, time.monotonic()
        self._handler: _Handler | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._alive_at = 0.0
        self._was_up = False

    async def is_up(self) -> bool:
        return self._handler is not None and await self._handler.client.is_connected()

    async def keep_open(self) -> None:
        now = time.monotonic()
        is_up = await self.is_up()
        if is_up != self._was_up:
            log.info("connected to Slack" if is_up else "lost the connection to Slack")
            self._was_up = is_up
        if is_up:
            self._alive_at = now
            return
        self._on_gap()
        if self._handler is None or now - self._alive_at > DEAD_AFTER:
            await self.close(0)
            log.info("connecting to Slack")
            self._handler, self._alive_at = _Handler(self._app, self._token, self._web), now
            self._handler.client.message_listeners.append(self._on_frame)
            if self._first_url and now - self._made_at < _URL_LASTS:
                self._handler.client.wss_uri, self._first_url = self._first_url, ""
            self._connecting = asyncio.create_task(self._handler.client.connect())  # type: ignore[no-untyped-call]

    async def _on_frame(self, client: object, frame: dict[str, object], raw: str | None) -> None:
        if frame.get("type") == "hello":  # also after the SDK's own reconnections, which are over in a moment
            self._on_gap()

    async def close(self, patience: float) -> None:
        if not (handler := self._handler):
            return
        log.info("disconnecting from Slack")
        self._handler, handler.accepting, self._was_up = None, False, False
        deadline = time.monotonic() + patience
        while handler.unfinished and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        if self._connecting:
            self._connecting.cancel()
        # A dead socket takes its time to say goodbye, and the election cannot wait for it.
        await asyncio.wait([asyncio.ensure_future(handler.client.close())], timeout=1)  # type: ignore[no-untyped-call]
