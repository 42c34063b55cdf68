"""Opens connections, with a limit on every wait at both ends."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.pool import ConnectionPoolEntry

from todo_mcp.store.watchdog import Deadline

WORKERS = 8
PATIENCE = 2  # seconds to wait for a lock or a connection; Slack wants its acknowledgement in 3
SMALL_WORK = 5  # seconds
SLOW_WORK = 30  # seconds, for work that grows with the data
_ABANDONED_AFTER = 10  # seconds of silence from a client, after which Postgres frees its locks
# A short log is soon reused, and syncing a file that has not grown is a third faster.
# Opening the file waits for a lock; after that `Database.run` does the waiting, without blocking.
_PRAGMAS = (
    "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 250; PRAGMA foreign_keys = ON; PRAGMA busy_timeout = 0"
)
_SETTINGS = {
    "DateStyle": "ISO",  # reminders are read as text
    "lock_timeout": f"{PATIENCE}s",
    "statement_timeout": f"{SLOW_WORK}s",
    "idle_in_transaction_session_timeout": f"{_ABANDONED_AFTER}s",
    # A client that vanishes halfway through sending a statement is not idle, so TCP has to notice.
    "tcp_keepalives_idle": "5s",
    "tcp_keepalives_interval": "1s",
    "tcp_keepalives_count": "5",
    "tcp_user_timeout": f"{_ABANDONED_AFTER}s",
    # Every statement starts from one owner's rows, so planning it again for each owner's values would gain nothing.
    "plan_cache_mode": "force_generic_plan",
    # Statistics describe the average list, or none at first. A plan that follows indexes suits a list of any length.
    **dict.fromkeys(("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "jit"), "off"),
}


def connect(url: URL) -> Engine:
    # The connection that was used last has warm caches.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": WORKERS + 1, "pool_use_lifo": True}
    if url.drivername == "sqlite":
        opening = {"timeout": PATIENCE, "isolation_level": None}
        engine = create_engine(url, connect_args=opening, paramstyle="named", **options)
        event.listen(engine, "connect", lambda connection, _: connection.executescript(_PRAGMAS))
        return engine
    seconds = connect_timeout(url)
    # Linux applies the TCP limit to connecting too.
    limits = {"tcp_user_timeout": max(SMALL_WORK, seconds) * 1000, "keepalives_idle": 5, "keepalives_interval": 1}
    defaults = {name: value for name, value in limits.items() if name not in url.query}
    engine = create_engine(
        url, connect_args=defaults | {"connect_timeout": seconds}, isolation_level="AUTOCOMMIT", **options
    )

    # SQLAlchemy asks the server questions of its own between these two.
    @event.listens_for(engine, "connect", insert=True)
    def start_deadline(driver: Any, entry: ConnectionPoolEntry) -> None:
        entry.info["opening"] = Deadline(driver, max(SMALL_WORK, seconds))

    @event.listens_for(engine, "connect")
    def configure(driver: Any, entry: ConnectionPoolEntry) -> None:
        with entry.info.pop("opening"):
            driver.execute("; ".join(f"SET {name} = '{value}'" for name, value in _SETTINGS.items()))

    return engine


def connect_timeout(url: URL) -> int:
    """In seconds. Postgres takes 0 to mean for ever, which no wait here may be."""
    asked = url.normalized_query.get("connect_timeout", [os.environ.get("PGCONNECT_TIMEOUT") or PATIENCE])[-1]
    return int(asked) if int(asked) > 0 else SLOW_WORK


def within(seconds: float, db: Connection) -> AbstractContextManager[object]:
    """Breaks a Postgres connection that is still in use after that long. SQLite has no server to wait for."""
    return nullcontext() if db.dialect.name == "sqlite" else Deadline(db.connection.driver_connection, seconds)


def discard(db: Connection) -> None:
    """Closes it without waiting for the server."""
    db.invalidate()
    db.close()
