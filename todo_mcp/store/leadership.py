"""Elects one process for each workspace among those that share a database."""

import logging
import threading
import time
from enum import Enum, auto
from typing import Any, Protocol

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection

from todo_mcp.store.engines import connect, discard, within
from todo_mcp.store.failures import is_stopped

log = logging.getLogger(__name__)

_RENEW_EVERY = 0.25  # seconds
# Postgres frees a silent holder's lock only after the holder has stopped trusting it.
_TRUSTED_FOR = 3
_FREED_AFTER = 4
_HUNG_AFTER = 30  # seconds without a look at the standing


class Standing(Enum):
    LEADING = auto()
    FOLLOWING = auto()
    CUT_OFF = auto()  # the database is out of reach, so another process may lead
    DATABASE_STOPPED = auto()  # so nobody leads
    ON_REPLICA = auto()  # whose locks are its own, and keep out nobody on the primary


class _Lock(Protocol):
    def contend(self) -> Standing:
        """Takes the lock or renews it."""

    def is_held(self) -> bool: ...

    def release(self) -> None: ...


class Election:
    """Contends on a thread of its own, so that the lock waits for no other work, and no other work for the lock."""

    def __init__(self, url: URL, team: str) -> None:
        is_file = url.drivername == "sqlite"
        self._lock: _Lock = _FileLock(f"{url.database}.{team}.lock") if is_file else _AdvisoryLock(url, team)
        self.changes = 0  # counts even those that came and went between two looks
        self._standing: Standing | None = None
        self._unwatched_for = 0.0
        self._resigning = threading.Event()
        self._thread = threading.Thread(target=self._contend, name="election", daemon=True)

    def enter(self) -> None:
        self._thread.start()

    def standing(self) -> Standing | None:
        """None until the first answer. Keep asking: a process that stops is taken to have hung, and loses the lock."""
        self._unwatched_for = 0
        standing = self._standing
        return Standing.CUT_OFF if standing is Standing.LEADING and not self.is_leading() else standing

    def is_leading(self) -> bool:
        return self._lock.is_held() and not self._resigning.is_set()

    def resign(self) -> None:
        self._resigning.set()
        self._thread.join(_RENEW_EVERY)  # if it is waiting for Postgres, the lock expires instead

    def _contend(self) -> None:
        while not self._resigning.is_set():
            if (standing := self._next_standing()) is not self._standing:
                self.changes += 1
                self._standing = standing
            self._resigning.wait(_RENEW_EVERY)
            self._unwatched_for += _RENEW_EVERY
        self._lock.release()

    def _next_standing(self) -> Standing:
        standing = Standing.CUT_OFF
        try:
            if self._unwatched_for < _HUNG_AFTER:
                standing = self._lock.contend()
        except Exception as error:
            standing = Standing.DATABASE_STOPPED if is_stopped(error) else Standing.CUT_OFF
            if standing is not self._standing:
                cause = type(getattr(error, "orig", error)).__name__
                log.warning("can't reach the lock", extra={"fields": {"cause": cause}})
        if standing not in (Standing.LEADING, Standing.FOLLOWING):
            self._lock.release()
        return standing


class _FileLock:
    def __init__(self, path: str) -> None:
        self._lock = FileLock(path, thread_local=False)

    def contend(self) -> Standing:
        try:
            if not self._lock.is_locked:
                self._lock.acquire(blocking=False)
        except Timeout:
            return Standing.FOLLOWING
        return Standing.LEADING

    def is_held(self) -> bool:
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release(force=True)


class _AdvisoryLock:
    def __init__(self, url: URL, team: str) -> None:
        self._engine = connect(url)
        self._name = f"todo-bot {team}"
        self._session: Connection | None = None
        self._holding = False
        self._trusted_until = 0.0

    def contend(self) -> Standing:
        is_new = self._session is None
        self._session = self._session or self._engine.connect()
        driver: Any = self._session.connection.driver_connection
        asked_at = time.monotonic()
        with within(_TRUSTED_FOR, self._session):
            if is_new:
                driver.execute(f"SET idle_session_timeout = '{_FREED_AFTER}s'")
                if driver.execute("SELECT pg_is_in_recovery()").fetchone()[0]:
                    return Standing.ON_REPLICA
            # The lock lives as long as its session, so any answer renews it.
            if self._holding:
                driver.execute("SELECT true")
            else:
                taking = driver.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [self._name])
                self._holding = taking.fetchone()[0]
        self._trusted_until = asked_at + _TRUSTED_FOR
        return Standing.LEADING if self._holding else Standing.FOLLOWING

    def is_held(self) -> bool:
        return self._holding and time.monotonic() < self._trusted_until

    def release(self) -> None:
        self._holding = False
        if self._session:
            discard(self._session)
            self._session = None
