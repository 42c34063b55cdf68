"""Elects one process for each workspace among those that share a database."""

import time
from enum import Enum, auto
from typing import Protocol

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, text
from sqlalchemy.exc import DBAPIError

from todo_mcp.store.database import connect

# Postgres frees a silent holder's lock only after the holder has stopped trusting it.
_TRUSTED_FOR = 3
_FREED_AFTER = 4


class Standing(Enum):
    LEADING = auto()
    FOLLOWING = auto()
    CUT_OFF = auto()  # the database is out of reach, so there is no telling who leads


class Election(Protocol):
    def contend(self) -> Standing:
        """Takes the lock or renews it. Blocks briefly; call it at least once a second."""

    def is_leading(self) -> bool: ...

    def resign(self) -> None: ...


def election(url: URL, team: str) -> Election:
    return _FileElection(f"{url.database}.{team}.lock") if url.drivername == "sqlite" else _AdvisoryElection(url, team)


class _FileElection:
    def __init__(self, path: str) -> None:
        self._lock = FileLock(path, thread_local=False)

    def contend(self) -> Standing:
        try:
            if not self._lock.is_locked:
                self._lock.acquire(blocking=False)
        except Timeout:
            return Standing.FOLLOWING
        return Standing.LEADING

    def is_leading(self) -> bool:
        return self._lock.is_locked

    def resign(self) -> None:
        self._lock.release(force=True)


class _AdvisoryElection:
    def __init__(self, url: URL, team: str) -> None:
        self._engine = connect(url)
        self._name = f"todo-bot {team}"
        self._session: Connection | None = None
        self._holding = False
        self._trusted_until = 0.0

    def contend(self) -> Standing:
        asked_at = time.monotonic()
        try:
            if self._session is None:
                self._session = self._engine.connect()
                self._session.exec_driver_sql(f"SET idle_session_timeout = '{_FREED_AFTER}s'")
            # The lock lives as long as its session, so any answer renews it.
            question = "SELECT true" if self._holding else "SELECT pg_try_advisory_lock(hashtextextended(:name, 0))"
            self._holding = bool(self._session.scalar(text(question), {"name": self._name}))
        except DBAPIError:
            self.resign()
            return Standing.CUT_OFF
        self._trusted_until = asked_at + _TRUSTED_FOR
        return Standing.LEADING if self._holding else Standing.FOLLOWING

    def is_leading(self) -> bool:
        return self._holding and time.monotonic() < self._trusted_until

    def resign(self) -> None:
        self._holding = False
        if self._session:
            self._session.invalidate()
            self._session.close()
            self._session = None
