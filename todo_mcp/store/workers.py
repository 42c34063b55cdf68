"""Threads that run work on connections. Python waits for a `ThreadPoolExecutor` at exit, but not for these."""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from sqlalchemy import Connection, Engine

from todo_mcp.models import ToolError
from todo_mcp.store.engines import PATIENCE, WORKERS
from todo_mcp.store.failures import is_read_only
from todo_mcp.store.transactions import is_closed

# Seconds. The event loop waits this long for a busy thread after each read, write and statement; the default is 0.005.
_SWITCH_INTERVAL = 0.0005


class Disconnected(Exception):
    """The connection died before any commit, so the work can be tried again on a new one."""


class Workers:
    def __init__(self, engine: Engine) -> None:
        sys.setswitchinterval(_SWITCH_INTERVAL)
        self._engine = engine
        self._jobs = SimpleQueue[tuple[Callable[[Connection], Any], Future[Any]] | None]()
        self._threads = [threading.Thread(target=self._serve, name="database", daemon=True) for _ in range(WORKERS)]
        for thread in self._threads:
            thread.start()

    def submit[T](self, work: Callable[[Connection], T]) -> Future[T]:
        """The future can be cancelled until the work has both a thread and a connection."""
        self._jobs.put((work, outcome := Future[T]()))
        return outcome

    def close(self) -> None:
        for _ in self._threads:
            self._jobs.put(None)
        deadline = time.monotonic() + PATIENCE
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _serve(self) -> None:
        while job := self._jobs.get():
            self._do(*job)
            del job  # its result may be large, and the next job a long time coming

    def _do[T](self, work: Callable[[Connection], T], outcome: Future[T]) -> None:
        if outcome.cancelled():
            return
        try:
            with self._engine.connect() as db:
                if not outcome.set_running_or_notify_cancel():
                    return
                result = self._on(db, work)
        except Exception as error:
            if outcome.running() or outcome.set_running_or_notify_cancel():
                outcome.set_exception(error)
        else:
            outcome.set_result(result)

    def _on[T](self, db: Connection, work: Callable[[Connection], T]) -> T:
        driver = db.connection.driver_connection
        try:
            return work(db)
        except Exception as error:
            is_lost = is_closed(driver)
            if is_lost or is_read_only(error):
                # The others lead to the same place, and a new one may find a new primary.
                db.invalidate()
                self._engine.dispose()
            if is_lost and not isinstance(error, ToolError):
                raise Disconnected from None
            raise
