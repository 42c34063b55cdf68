"""Runs work in a transaction without holding up the event loop."""

import asyncio
import logging
import random
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, Executable, Table, create_engine, event
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from todo_mcp.models import ToolError

T = TypeVar("T")
InsertInto = Callable[[Table], sqlite.Insert | postgresql.Insert]
log = logging.getLogger(__name__)

PATIENCE = 2  # seconds to wait for a lock or a connection; Slack wants its acknowledgement in 3
WORKERS = 8


def connect(url: URL) -> Engine:
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": WORKERS + 1}
    if url.drivername == "sqlite":
        engine = create_engine(url, connect_args={"timeout": 0, "isolation_level": None}, **options)
        event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = FULL"))
        return engine
    limits = {"connect_timeout": PATIENCE, "tcp_user_timeout": 5000, "keepalives_idle": 5, "keepalives_interval": 1}
    engine = create_engine(url, connect_args=limits, isolation_level="AUTOCOMMIT", **options)
    event.listen(engine, "connect", lambda connection, _: connection.execute(f"SET lock_timeout = '{PATIENCE}s'"))
    return engine


def upsert(build: Callable[[InsertInto], Executable]) -> Callable[[Connection], Executable]:
    """Builds an INSERT … ON CONFLICT once for each dialect, as SQLAlchemy has no common spelling."""
    for_dialect = cache(lambda name: build(sqlite.insert if name == "sqlite" else postgresql.insert))
    return lambda db: for_dialect(db.dialect.name)


def begin(db: Connection) -> None:
    """Connections autocommit, which saves a read two round trips. A write opens its own transaction."""
    db.exec_driver_sql("BEGIN IMMEDIATE" if db.dialect.name == "sqlite" else "BEGIN")


class Database:
    def __init__(self, url: URL) -> None:
        self._engine = connect(url)
        self._workers = ThreadPoolExecutor(WORKERS, "database")
        # A small SQLite transaction takes less time than a hop to a thread, and never waits for a lock.
        self._on_loop = self._engine.connect() if url.drivername == "sqlite" else None

    async def run(self, work: Callable[[Connection], T], *, writes: bool = False, slow: bool = False) -> T:
        """Raises `unavailable` if nothing was saved, and `unconfirmed` if there is no telling."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + PATIENCE
        while True:
            try:
                if self._on_loop and not slow:
                    return _transact(self._on_loop, work, writes)
                return await loop.run_in_executor(self._workers, self._pooled, work, writes)
            except (OperationalError, InterfaceError) as error:
                if loop.time() > deadline or not (error.connection_invalidated or _is_busy(error)):
                    log.warning("database unavailable", extra={"fields": {"cause": type(error.orig).__name__}})
                    raise ToolError("unavailable", "The database is unavailable. Nothing was saved.") from None
            await asyncio.sleep(random.uniform(0.001, 0.005))

    def _pooled(self, work: Callable[[Connection], T], writes: bool) -> T:
        with self._engine.connect() as db:
            return _transact(db, work, writes)

    def close(self) -> None:
        self._workers.shutdown()
        if self._on_loop:
            self._on_loop.close()
        self._engine.dispose()


def _transact(db: Connection, work: Callable[[Connection], T], writes: bool) -> T:
    if not writes:
        return work(db)
    try:
        begin(db)
        result = work(db)
        _commit(db)
    except BaseException:
        db.rollback()
        raise
    return result


def _commit(db: Connection) -> None:
    try:
        db.commit()
    except DBAPIError as error:
        if error.connection_invalidated:
            raise ToolError("unconfirmed", "The connection broke while saving, so it may have been saved.") from None
        if driver := db.connection.dbapi_connection:
            driver.rollback()  # SQLAlchemy counts a failed commit as the transaction's end; SQLite may not
        raise


def _is_busy(error: DBAPIError) -> bool:
    return isinstance(error.orig, sqlite3.Error) and error.orig.sqlite_errorname.startswith("SQLITE_BUSY")
