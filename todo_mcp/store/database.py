"""Runs work in a transaction without holding up the event loop."""

import asyncio
import logging
import random
import sqlite3
import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import URL, Connection
from sqlalchemy.exc import OperationalError

from todo_mcp.models import ToolError
from todo_mcp.store import long_writes
from todo_mcp.store.engines import PATIENCE, SLOW_WORK, SMALL_WORK, connect, connect_timeout, within
from todo_mcp.store.failures import is_read_only
from todo_mcp.store.memory import Memory
from todo_mcp.store.transactions import GroupCommit, transact
from todo_mcp.store.workers import Disconnected, Workers

log = logging.getLogger(__name__)
_LONG_PAUSE = 0.004  # seconds
_LOCK_NOT_AVAILABLE = "55P03"


class Database:
    def __init__(self, url: URL) -> None:
        self._engine = connect(url)
        driver = self._engine.dialect.loaded_dbapi
        self._outages = (OperationalError, driver.OperationalError, Disconnected, TimeoutError)
        self._workers = Workers(self._engine)
        self._memory = Memory()
        is_sqlite = url.drivername == "sqlite"
        self._start_within = SLOW_WORK if is_sqlite else max(SMALL_WORK, connect_timeout(url) + 1)
        # A small SQLite transaction takes less time than a hop to a thread, and never waits for a lock.
        self._on_loop = GroupCommit(self._engine.connect()) if is_sqlite else None

    async def run[T](self, work: Callable[[Connection], T], *, writes: bool = False, slow: bool = False) -> T:
        """Raises `unavailable` if nothing was saved, and `unconfirmed` if there is no telling."""
        loop = asyncio.get_running_loop()
        deadline, at_the_latest = loop.time() + PATIENCE, loop.time() + 2 * SLOW_WORK
        while True:
            try:
                if self._on_loop and not slow:
                    return await self._on_loop.write(work) if writes else work(self._on_loop.db)
                return await self._in_thread(partial(_in_time, work, writes, slow))
            except Exception as error:
                if not (is_read_only(error) or isinstance(error, self._outages)):
                    raise
                cause = getattr(error, "orig", error)
                if _is_busy(cause) and loop.time() < at_the_latest and await self.run(long_writes.under_way):
                    deadline = loop.time() + 2 * PATIENCE  # with time for that one's commit
                    await asyncio.sleep(_LONG_PAUSE)
                elif loop.time() > deadline or not (isinstance(error, Disconnected) or _is_busy(cause)):
                    state = "read-only" if is_read_only(error) else "unavailable"
                    log.warning(f"database {state}", extra={"fields": {"cause": type(cause).__name__}})
                    raise ToolError("unavailable", f"The database is {state}. Nothing was saved.") from None
            await asyncio.sleep(random.uniform(0.001, 0.005))

    async def _in_thread[T](self, work: Callable[[Connection], T]) -> T:
        job, started = self._workers.submit(work), time.monotonic()
        # This does nothing to a job that has started, which has a deadline of its own.
        giving_up = asyncio.get_running_loop().call_later(self._start_within, job.cancel)
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise TimeoutError from None
        finally:
            giving_up.cancel()
            self._memory.give_back_after(time.monotonic() - started)

    def close(self) -> None:
        self._workers.close()
        if self._on_loop:
            self._on_loop.db.close()
        self._engine.dispose()


def _in_time[T](work: Callable[[Connection], T], writes: bool, slow: bool, db: Connection) -> T:
    if slow and db.dialect.name != "sqlite":
        with within(PATIENCE, db):  # a connection that is already silent doesn't get the long deadline
            db.exec_driver_sql("SELECT 1")
    with within(SLOW_WORK if slow else SMALL_WORK, db):
        return transact(db, work) if writes else work(db)


def _is_busy(error: object) -> bool:
    if isinstance(error, sqlite3.Error):
        return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return getattr(error, "sqlstate", None) == _LOCK_NOT_AVAILABLE
