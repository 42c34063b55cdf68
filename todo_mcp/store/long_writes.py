"""Tells a write that is merely long from a lock that is stuck, so that others wait for the one and not the other.

The sign is outside the transaction's data, where other processes can see it: a file beside a SQLite database, or an
advisory lock on Postgres.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, text

from todo_mcp.store.engines import SLOW_WORK

_MANY = 2000  # todos; changing fewer takes a small part of the usual wait for a lock
_LOCK = "1953457263, 1"
_ANNOUNCE = text(f"SELECT pg_advisory_xact_lock_shared({_LOCK})")
_IS_ANNOUNCED = text(
    f"SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND (classid, objid, objsubid) = ({_LOCK}, 2) "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


@contextmanager
def announced(db: Connection) -> Iterator[None]:
    """Inside a transaction."""
    if db.dialect.name != "sqlite":
        db.execute(_ANNOUNCE)
        yield
        return
    sign = _sign(db.engine.url)
    sign.touch()
    try:
        yield
    finally:
        sign.unlink(missing_ok=True)


def announced_if_many(db: Connection, count: int) -> AbstractContextManager[None]:
    return announced(db) if count >= _MANY else nullcontext()


def under_way(db: Connection) -> bool:
    if db.dialect.name != "sqlite":
        return bool(db.scalar(_IS_ANNOUNCED))
    with suppress(OSError):
        return time.time() - _sign(db.engine.url).stat().st_mtime < SLOW_WORK  # a crash leaves it behind
    return False


def _sign(url: URL) -> Path:
    return Path(f"{url.database}-busy")
