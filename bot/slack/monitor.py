"""An optional port with a health check and Prometheus metrics."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.conversation.replies import Reply
from bot.slack.turns import Interaction, TurnRunner
from todo_mcp.settings import CannotStart

_HEALTHY = ("serving", "standby")
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3)


def _metrics(runner: TurnRunner) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    turns = Histogram("todo_turn_seconds", "Time to handle a turn", ["surface"], buckets=_BUCKETS, registry=registry)
    counters = {
        name: Counter(f"todo_{name}s", text, [name], registry=registry)
        for name, text in {
            "intent": "Commands understood",
            "tool": "MCP tool calls",
            "outcome": "What came of them",
        }.items()
    }
    Gauge("todo_outbox_lanes", "Conversations with a call to Slack pending", registry=registry).set_function(
        lambda: len(runner.outbox)
    )

    def count(interaction: Interaction, reply: Reply, seconds: float) -> None:
        turns.labels(interaction.surface).observe(seconds)
        for name, values in {"intent": reply.intents, "tool": reply.tools, "outcome": reply.kinds}.items():
            for value in values:
                counters[name].labels(value).inc()

    runner.observers.append(count)
    return registry


@asynccontextmanager
async def monitoring(
    runner: TurnRunner, state: Callable[[], Awaitable[str]], host: str, port: int
) -> AsyncIterator[None]:
    async def health(request: web.Request) -> web.Response:
        now = await state()
        return web.json_response({"state": now}, status=200 if now in _HEALTHY else 503)

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/metrics", make_aiohttp_handler(_metrics(runner)))])
    server = web.AppRunner(app, access_log=None)
    await server.setup()
    try:
        try:
            await web.TCPSite(server, host, port).start()
        except OSError as error:
            raise CannotStart(f"Can't listen on {host}:{port} ({error.strerror}). Change MONITOR_PORT.") from None
        yield
    finally:
        await server.cleanup()
