"""Brings a database to the current schema, safely when several processes start together."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, inspect
from sqlalchemy.exc import SQLAlchemyError

from todo_mcp.settings import CannotStart
from todo_mcp.store.engines import SLOW_WORK, SMALL_WORK, connect, discard, within
from todo_mcp.store.failures import first_line, postgres_cause
from todo_mcp.store.tables import REVISION
from todo_mcp.store.transactions import begin

_OLDEST_POSTGRES = 14  # the election needs idle_session_timeout
_OLDEST_SQLITE = (3, 35)  # for RETURNING
_LONGEST_MIGRATION = 600  # seconds
_PACKAGED = Path(__file__).parents[1] / "_migrations"
SCRIPTS = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2] / "alembic"


def migrate(url: URL, revision: str = REVISION) -> None:
    is_sqlite = url.drivername == "sqlite"
    try:
        with _alone_in_sqlite(url) if is_sqlite else _alone_in_postgres(url) as db:
            with within(SMALL_WORK, db):
                current = _revision(db)
            if current > REVISION:
                raise CannotStart(
                    f"The database is from a newer release (schema {current}; this one knows {REVISION}). "
                    "Upgrade, or restore a backup."
                )
            if current != revision:
                with within(_LONGEST_MIGRATION, db):
                    _upgrade(db, revision)
    except _errors(url) as error:
        place, cause = (url.database, first_line(error)) if is_sqlite else ("in Postgres", postgres_cause(error))
        raise CannotStart(f"Can't open the database {place} ({cause}). Check it and DATABASE_URL.") from None


def _errors(url: URL) -> tuple[type[Exception], ...]:
    """Statements that run on the driver raise its own errors, and a malformed host or option raises ValueError."""
    return SQLAlchemyError, OSError, ValueError, url.get_dialect().import_dbapi().Error


@contextmanager
def _alone_in_sqlite(url: URL) -> Iterator[Connection]:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise CannotStart(
            f"This Python has SQLite {sqlite3.sqlite_version}, and 3.35 or later is needed. "
            "Use a newer Python, or set DATABASE_URL to a Postgres URL."
        )
    file, engine = Path(str(url.database)), connect(url)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(f"{file}.migrate.lock", timeout=_LONGEST_MIGRATION):
            if not file.exists():
                file.touch(mode=0o600)  # SQLite gives its WAL files the same mode
            with engine.connect() as db:
                db.exec_driver_sql("PRAGMA busy_timeout = 10000")
                db.exec_driver_sql("PRAGMA journal_mode = WAL")
                yield db
    finally:
        engine.dispose()


@contextmanager
def _alone_in_postgres(url: URL) -> Iterator[Connection]:
    db = connect(url).connect()
    try:
        if (db.dialect.server_version_info or ()) < (_OLDEST_POSTGRES,):
            raise CannotStart(f"This Postgres is too old. Upgrade it to version {_OLDEST_POSTGRES} or later.")
        with within(SMALL_WORK, db):
            # A machine that vanishes while it holds the lock must not stop the others from starting.
            for setting in ("idle_session_timeout", "idle_in_transaction_session_timeout", "lock_timeout"):
                db.exec_driver_sql(f"SET {setting} = '{SLOW_WORK}s'")
            db.exec_driver_sql(f"SET statement_timeout = '{_LONGEST_MIGRATION}s'")
        _take_lock(db)
        yield db
    finally:
        discard(db)


def _take_lock(db: Connection) -> None:
    """Asks again and again, as one long wait could not be told from a silent server."""
    deadline = time.monotonic() + _LONGEST_MIGRATION
    while time.monotonic() < deadline:
        with within(SMALL_WORK, db):
            if db.exec_driver_sql("SELECT pg_try_advisory_lock(hashtext('todo-bot migrations'))").scalar():
                return
        time.sleep(0.1)
    raise CannotStart("Another process is still migrating the database. Let it finish, or stop it.")


def _revision(db: Connection) -> str:
    if not inspect(db).has_table("alembic_version"):
        return ""
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""


def _upgrade(db: Connection, revision: str) -> None:
    # Imported here, as most starts have nothing to migrate and Alembic is slow to load.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    begin(db)
    command.upgrade(config, revision)
    db.commit()
