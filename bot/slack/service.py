"""The running bot. Only the process that holds the database's lock talks to Slack; the others wait, ready."""

import asyncio
import gc
import logging
import os
import signal
import threading
import time
from contextlib import AsyncExitStack, suppress
from datetime import date

from bot.conversation.agent import Agent
from bot.language import learned
from bot.language.dates.calendar import typed_date
from bot.language.matching.chart import chart_of
from bot.notifier import Notifier
from bot.settings import Settings
from bot.slack.app import build_app
from bot.slack.delivery.connection import Connection
from bot.slack.delivery.failures import SLACK_TROUBLE
from bot.slack.delivery.notices import NoticePoster
from bot.slack.listeners.home import Home
from bot.slack.turns import TurnRunner
from bot.slack.workspace import http_session, verify, web_client
from todo_mcp.models import ToolError
from todo_mcp.store.leadership import Election, Standing
from todo_mcp.transport.embedded import open_session

log = logging.getLogger(__name__)

_TICK = 0.25  # seconds between looks at the lock and the socket
# Seconds for which the socket outlasts the lock. While Postgres is stopped no other bot can serve, so this one stays to
# say that nothing was saved. Otherwise it would take its share of the next leader's messages, and refuse them.
_LINGER = {Standing.DATABASE_STOPPED: 10, Standing.CUT_OFF: 1}
_STATES = {Standing.FOLLOWING: "standby", Standing.ON_REPLICA: "read-only database"}
_ACCOUNT_CHECKS = 3600
_GOODBYE = 8  # seconds for each of the three steps of stopping; Heroku and Kubernetes allow 30
_LAST_MOMENT = 28  # seconds after a signal


class Service:
    def __init__(self, runner: TurnRunner, vote: Election, app_token: str, socket_url: str) -> None:
        self.runner, self.home, self._election = runner, Home(runner), vote
        self.notifier = Notifier(runner.agent.session, runner.workspace.team, NoticePoster(runner, self.home))
        app, on_gap = build_app(runner, self.home), runner.directory.channels.forget_all
        self._connection = Connection(app, app_token, runner.web, socket_url, on_gap)
        self._seen: tuple[Standing | None, int] = (None, 0)
        self._led_at = 0.0
        self._token_problem: str | None = None

    async def state(self) -> str:
        standing = self._election.standing()
        if standing is not Standing.LEADING:
            return _STATES.get(standing, "no database") if standing else "connecting"
        if self.runner.outbox.token_problem:
            return "token refused"
        return "serving" if await self._connection.is_up() else "connecting"

    async def run(self, stopping: asyncio.Event) -> None:
        chores = [
            self.notifier.run(self._election.is_leading),
            self.home.keep_fresh(),
            self._check_accounts(),
            _warm_up(),
        ]
        self._election.enter()
        tasks = [asyncio.create_task(chore) for chore in chores]
        try:
            while not stopping.is_set():
                await self._follow_election()
                self._report_token()
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), _TICK if self._seen[0] else _TICK / 50)
        finally:
            for task in tasks:
                task.cancel()
            await self._stop()

    async def _follow_election(self) -> None:
        if not (standing := self._election.standing()):
            return
        if (seen := (standing, self._election.changes)) != self._seen:
            log.info("standing changed", extra={"fields": {"standing": standing.name.lower()}})
            self._seen = seen
            self.runner.agent.contexts.clear()  # another process may have carried on these conversations
        if standing is Standing.LEADING:
            self._led_at = time.monotonic()
            await self._connection.keep_open()
        elif time.monotonic() - self._led_at >= _LINGER.get(standing, 0):
            await self._connection.close(0)

    def _report_token(self) -> None:
        problem = self.runner.outbox.token_problem
        if problem and problem != self._token_problem:
            fields = {"cause": problem, "cure": "Reinstall the app, set SLACK_BOT_TOKEN and restart."}
            log.error("Slack refuses the bot token", extra={"fields": fields})
        elif self._token_problem and not problem:
            log.info("Slack accepts the bot token again")
        self._token_problem = problem

    async def _stop(self) -> None:
        await asyncio.gather(self._connection.close(_GOODBYE), self.notifier.finish(_GOODBYE))
        self._election.resign()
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
    chart_of([])  # loads spaCy, so that the first message doesn't wait for it
    stopping = asyncio.Event()

    def stop() -> None:
        log.info("stopping")
        stopping.set()
        # Whatever is still stuck by then, such as a thread, must not keep the process alive.
        last_resort = threading.Timer(_LAST_MOMENT, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    gc.freeze()  # what is loaded by now lives for ever
    await serve_until(settings, stopping)


async def serve_until(settings: Settings, stopping: asyncio.Event) -> None:
    async with http_session() as http:
        web = web_client(settings, http)
        verifying, stopped = asyncio.create_task(verify(web, settings)), asyncio.create_task(stopping.wait())
        await asyncio.wait([verifying, stopped], return_when=asyncio.FIRST_COMPLETED)
        stopped.cancel()
        if verifying.cancel():
            return
        workspace, socket_url = verifying.result()
        async with open_session(settings.url()) as session, AsyncExitStack() as extras:
            vote = Election(settings.url(), workspace.team)
            runner = TurnRunner(Agent(session), web, workspace, vote.is_leading)
            service = Service(runner, vote, settings.slack_app_token.get_secret_value(), socket_url)
            if settings.monitor_port:
                from bot.slack.monitor import monitoring

                await extras.enter_async_context(
                    monitoring(runner, service.state, settings.monitor_host, settings.monitor_port)
                )
            await service.run(stopping)
