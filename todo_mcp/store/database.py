"""Runs work in a transaction without holding up the event loop."""

import asyncio
import logging
import random
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import OperationalError

from todo_mcp.models import ToolError
from todo_mcp.store.transactions import GroupCommit, is_closed, transact

T = TypeVar("T")
log = logging.getLogger(__name__)

PATIENCE = 2  # seconds to wait for a lock or a connection; Slack wants its acknowledgement in 3
WORKERS = 8
# A short log is soon reused, and syncing a file that has not grown is a third faster.
# Opening the file waits for a lock; after that `Database.run` does the waiting, without blocking.
_PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 250; PRAGMA busy_timeout = 0"
# Every statement starts from one owner's rows, so planning it again for each owner's values would gain nothing.
_SETTINGS = f"SET lock_timeout = '{PATIENCE}s'; SET plan_cache_mode = force_generic_plan"


def connect(url: URL) -> Engine:
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": WORKERS + 1}
    if url.drivername == "sqlite":
        opening = {"timeout": PATIENCE, "isolation_level": None}
        engine = create_engine(url, connect_args=opening, paramstyle="named", **options)
        event.listen(engine, "connect", lambda connection, _: connection.executescript(_PRAGMAS))
        return engine
    limits = {"connect_timeout": PATIENCE, "tcp_user_timeout": 5000, "keepalives_idle": 5, "keepalives_interval": 1}
    engine = create_engine(url, connect_args=limits, isolation_level="AUTOCOMMIT", **options)
    event.listen(engine, "connect", lambda connection, _: connection.execute(_SETTINGS))
    return engine


class _Disconnected(Exception):
    """The connection died before any commit, so the work can be tried again on a new one."""


class Database:
    def __init__(self, url: URL) -> None:
        self._engine = connect(url)
        driver = self._engine.dialect.loaded_dbapi
        self._outages: tuple[type[Exception], ...] = (OperationalError, driver.OperationalError, _Disconnected)
        self._workers = ThreadPoolExecutor(WORKERS, "database")
        self._idle: list[Connection] = []
        # A small SQLite transaction takes less time than a hop to a thread, and never waits for a lock.
        self._on_loop = GroupCommit(self._engine.connect()) if url.drivername == "sqlite" else None

    async def run(self, work: Callable[[Connection], T], *, writes: bool = False, slow: bool = False) -> T:
        """Raises `unavailable` if nothing was saved, and `unconfirmed` if there is no telling."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + PATIENCE
        while True:
            try:
                if self._on_loop and not slow:
                    return await self._on_loop.write(work) if writes else work(self._on_loop.db)
                return await loop.run_in_executor(self._workers, self._pooled, work, writes)
            except self._outages as error:
                cause = getattr(error, "orig", error)
                if loop.time() > deadline or not (isinstance(error, _Disconnected) or _is_busy(cause)):
                    log.warning("database unavailable", extra={"fields": {"cause": type(cause).__name__}})
                    raise ToolError("unavailable", "The database is unavailable. Nothing was saved.") from None
            await asyncio.sleep(random.uniform(0.001, 0.005))

    def _pooled(self, work: Callable[[Connection], T], writes: bool) -> T:
        db = self._take()
        driver = db.connection.driver_connection
        try:
            return transact(db, work) if writes else work(db)
        except Exception as error:
            if is_closed(driver) and not isinstance(error, ToolError):
                raise _Disconnected from None
            raise
        finally:
            if is_closed(driver):
                db.invalidate()
                db.close()
            else:
                self._idle.append(db)

    def _take(self) -> Connection:
        """The connection that was used last, whose caches are warm."""
        try:
            return self._idle.pop()
        except IndexError:
            return self._engine.connect()

    def close(self) -> None:
        self._workers.shutdown()
        for db in [*self._idle, *([self._on_loop.db] if self._on_loop else [])]:
            db.close()
        self._engine.dispose()


def _is_busy(error: object) -> bool:
    return isinstance(error, sqlite3.Error) and error.sqlite_errorname.startswith("SQLITE_BUSY")
