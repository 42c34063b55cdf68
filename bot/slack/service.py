"""The running bot. Only the process that holds the database's lock talks to Slack; the others wait, ready."""

import asyncio
import gc
import logging
import signal
import time
from contextlib import AsyncExitStack, suppress
from datetime import date

from bot.conversation.agent import Agent
from bot.language import learned
from bot.language.dates.calendar import typed_date
from bot.notifier import Notifier
from bot.settings import Settings
from bot.slack.app import build_app
from bot.slack.delivery.connection import Connection
from bot.slack.delivery.notices import NoticePoster
from bot.slack.delivery.outbox import SLACK_TROUBLE
from bot.slack.listeners.home import Home
from bot.slack.turns import TurnRunner
from bot.slack.workspace import http_session, verify, web_client
from todo_mcp.models import ToolError
from todo_mcp.store.leadership import Election, Standing, election
from todo_mcp.transport.embedded import open_session

log = logging.getLogger(__name__)

_TICK = 0.25  # seconds between looks at the lock and the socket
_APOLOGISE_FOR = 30  # seconds; cut off from the database, the bot can still say that nothing was saved
_ACCOUNT_CHECKS = 3600
_GOODBYE = 8  # seconds for each of the three steps of stopping; Heroku and Kubernetes allow 30


class Service:
    def __init__(self, runner: TurnRunner, vote: Election, app_token: str, socket_url: str) -> None:
        self.runner, self.home, self._election = runner, Home(runner), vote
        self.notifier = Notifier(runner.agent.session, runner.workspace.team, NoticePoster(runner, self.home))
        self._connection = Connection(build_app(runner, self.home), app_token, runner.web, socket_url)
        self._standing: Standing | None = None
        self._since = time.monotonic()

    async def state(self) -> str:
        if self._standing is Standing.LEADING:
            return "serving" if await self._connection.is_up() else "connecting"
        return "standby" if self._standing is Standing.FOLLOWING else "no database"

    async def run(self, stopping: asyncio.Event) -> None:
        chores = [
            self.notifier.run(self._election.is_leading),
            self.home.keep_fresh(),
            self._check_accounts(),
            _warm_up(),
        ]
        await self._follow_election()
        tasks = [asyncio.create_task(chore) for chore in chores]
        try:
            while not stopping.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), _TICK)
                await self._follow_election()
        finally:
            for task in tasks:
                task.cancel()
            await self._stop()

    async def _follow_election(self) -> None:
        standing = await asyncio.to_thread(self._election.contend)
        if standing is not self._standing:
            log.info("standing changed", extra={"fields": {"standing": standing.name.lower()}})
            self._standing, self._since = standing, time.monotonic()
            self.runner.agent.contexts.clear()  # another process may have carried on these conversations
        if standing is Standing.LEADING:
            await self._connection.keep_open()
        elif standing is Standing.FOLLOWING or time.monotonic() - self._since > _APOLOGISE_FOR:
            await self._connection.close(0)

    async def _stop(self) -> None:
        finishing = asyncio.gather(self._connection.close(_GOODBYE), self.notifier.finish(_GOODBYE))
        while not (await asyncio.wait([finishing], timeout=_TICK))[0]:
            if self._election.is_leading():
                await asyncio.to_thread(self._election.contend)  # accepted work needs the lock kept
        self._election.resign()
        await asyncio.sleep(0.01)  # the last turns' observers may still queue a call
        await self.runner.outbox.drain(2 * _GOODBYE)

    async def _check_accounts(self) -> None:
        """Catches a deactivation whose event came while no bot was connected, and so ends that person's tokens."""
        while True:
            while not self._election.is_leading():  # noqa: ASYNC110
                await asyncio.sleep(1)
            with suppress(ToolError):
                for user in {token.user for token in await self.runner.own_todos().tokens(whole_team=True)}:
                    with suppress(*SLACK_TROUBLE):
                        self.runner.follow_account(user, await self.runner.directory.refresh(user))
                    await asyncio.sleep(1)  # users.info allows 100 a minute
            await asyncio.sleep(_ACCOUNT_CHECKS)


async def _warm_up() -> None:
    """Loads the weights and dateparser off the event loop, once the socket has had its turn."""
    await asyncio.sleep(1)
    await asyncio.to_thread(learned.load)
    await asyncio.to_thread(typed_date, "1/1", date.min)


async def serve(settings: Settings) -> None:
    stopping = asyncio.Event()
    for stop in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(stop, stopping.set)
    # What is loaded by now lives for ever. At Python's default threshold, collecting took a sixth of a busy bot's time.
    gc.freeze()
    gc.set_threshold(20_000)
    await serve_until(settings, stopping)


async def serve_until(settings: Settings, stopping: asyncio.Event) -> None:
    async with http_session() as http:
        web = web_client(settings, http)
        workspace, socket_url = await verify(web, settings)
        async with open_session(settings.url()) as session, AsyncExitStack() as extras:
            vote = election(settings.url(), workspace.team)
            runner = TurnRunner(Agent(session), web, workspace, vote.is_leading)
            service = Service(runner, vote, settings.slack_app_token.get_secret_value(), socket_url)
            if settings.monitor_port:
                from bot.slack.monitor import monitoring

                await extras.enter_async_context(
                    monitoring(runner, service.state, settings.monitor_host, settings.monitor_port)
                )
            await service.run(stopping)
