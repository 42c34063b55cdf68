"""Begins and commits, for one piece of work or for several at once."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, text

from todo_mcp.models import ToolError
from todo_mcp.store.statements import Statement

_MOST_IN_A_COMMIT = 32
_QUIET = 0.002  # seconds without a commit, after which a write does not wait for company
_BEGIN = {"sqlite": Statement(text("BEGIN IMMEDIATE")), "postgresql": Statement(text("BEGIN"))}


def begin(db: Connection) -> None:
    """Connections autocommit, which saves a read two round trips. A write opens its own transaction."""
    _BEGIN[db.dialect.name].run(db, [{}])


def transact[T](db: Connection, work: Callable[[Connection], T]) -> T:
    driver: Any = db.connection.driver_connection
    begin(db)
    try:
        result = work(db)
        try:
            driver.commit()
        except Exception:
            if is_closed(driver):
                raise ToolError("unconfirmed", "The connection broke mid-save, so it may have been saved.") from None
            raise
    except BaseException:
        if not is_closed(driver):
            driver.rollback()
        raise
    return result


def is_closed(driver: Any) -> bool:
    return not isinstance(driver, sqlite3.Connection) and bool(driver.closed)


class GroupCommit:
    """Writes that arrive in one pass of the event loop share a commit, and so one wait for the disk."""

    def __init__(self, db: Connection) -> None:
        self.db = db
        self._committed_at = 0.0
        self._waiting: list[tuple[Callable[[Connection], Any], asyncio.Future[Any]]] = []

    def write[T](self, work: Callable[[Connection], T]) -> asyncio.Future[T]:
        loop = asyncio.get_running_loop()
        self._waiting.append((work, committed := loop.create_future()))
        if len(self._waiting) == 1:
            if time.monotonic() - self._committed_at > _QUIET:
                self._flush()
            else:
                loop.call_soon(self._flush)
        return committed

    def _flush(self) -> None:
        batch, self._waiting = self._waiting[:_MOST_IN_A_COMMIT], self._waiting[_MOST_IN_A_COMMIT:]
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._flush)
        self._commit([(work, committed) for work, committed in batch if not committed.cancelled()])
        self._committed_at = time.monotonic()

    def _commit(self, batch: list[tuple[Callable[[Connection], Any], asyncio.Future[Any]]]) -> None:
        try:
            results = transact(self.db, lambda db: [work(db) for work, _ in batch])
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
                return
            for each in batch:
                self._commit([each])  # all were rolled back, so each gets its own outcome
        else:
            for (_, committed), result in zip(batch, results, strict=True):
                committed.set_result(result)
