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

T = TypeVar("T")
log = logging.getLogger(__name__)

PATIENCE = 2  # seconds to wait for a lock or a connection; Slack wants its acknowledgement in 3
WORKERS = 8
_MOST_IN_A_COMMIT = 32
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


def begin(db: Connection) -> None:
    """Connections autocommit, which saves a read two round trips. A write opens its own transaction."""
    db.connection.cursor().execute("BEGIN IMMEDIATE" if db.dialect.name == "sqlite" else "BEGIN")


class _Disconnected(Exception):
    """The connection died before any commit, so the work can be tried again on a new one."""


class _OnLoop:
    """Writes that arrive in one pass of the event loop share a commit, and so one wait for the disk."""

    def __init__(self, db: Connection) -> None:
        self.db = db
        self._waiting: list[tuple[Callable[[Connection], Any], asyncio.Future[Any]]] = []

    def write(self, work: Callable[[Connection], T]) -> "asyncio.Future[T]":
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._flush)
        self._waiting.append((work, committed := loop.create_future()))
        return committed

    def _flush(self) -> None:
        batch, self._waiting = self._waiting[:_MOST_IN_A_COMMIT], self._waiting[_MOST_IN_A_COMMIT:]
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._flush)
        self._commit([(work, committed) for work, committed in batch if not committed.cancelled()])

    def _commit(self, batch: list[tuple[Callable[[Connection], Any], "asyncio.Future[Any]"]]) -> None:
        try:
            results = _transact(self.db, lambda db: [work(db) for work, _ in batch])
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            for each in batch if len(batch) > 1 else ():
                self._commit([each])  # all were rolled back, so each gets its own outcome
        else:
            for (_, committed), result in zip(batch, results, strict=True):
                committed.set_result(result)


class Database:
    def __init__(self, url: URL) -> None:
        self._engine = connect(url)
        driver = self._engine.dialect.loaded_dbapi
        self._outages: tuple[type[Exception], ...] = (OperationalError, driver.OperationalError, _Disconnected)
        self._workers = ThreadPoolExecutor(WORKERS, "database")
        self._idle: list[Connection] = []
        # A small SQLite transaction takes less time than a hop to a thread, and never waits for a lock.
        self._on_loop = _OnLoop(self._engine.connect()) if url.drivername == "sqlite" else None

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
            return _transact(db, work) if writes else work(db)
        except Exception as error:
            if _is_closed(driver) and not isinstance(error, ToolError):
                raise _Disconnected from None
            raise
        finally:
            if _is_closed(driver):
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


def _transact(db: Connection, work: Callable[[Connection], T]) -> T:
    driver: Any = db.connection.driver_connection
    begin(db)
    try:
        result = work(db)
        try:
            driver.commit()
        except Exception:
            if _is_closed(driver):
                raise ToolError("unconfirmed", "The connection broke mid-save, so it may have been saved.") from None
            raise
    except BaseException:
        if not _is_closed(driver):
            driver.rollback()
        raise
    return result


def _is_closed(driver: Any) -> bool:
    return not isinstance(driver, sqlite3.Connection) and bool(driver.closed)


def _is_busy(error: object) -> bool:
    return isinstance(error, sqlite3.Error) and error.sqlite_errorname.startswith("SQLITE_BUSY")
