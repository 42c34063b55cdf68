"""Brings a database to the current schema, safely when several processes start together."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, inspect
from sqlalchemy.exc import DBAPIError

from todo_mcp.settings import CannotStart
from todo_mcp.store.database import connect
from todo_mcp.store.tables import REVISION
from todo_mcp.store.transactions import begin

_OLDEST_POSTGRES = 14  # the election needs idle_session_timeout
_PACKAGED = Path(__file__).parents[1] / "_migrations"
SCRIPTS = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2] / "alembic"


def migrate(url: URL, revision: str = REVISION) -> None:
    try:
        with _alone(url) as db:
            current = _revision(db)
            if current > REVISION:
                raise CannotStart(
                    f"The database is from a newer release (schema {current}; this one knows {REVISION}). "
                    "Upgrade, or restore a backup."
                )
            if current != revision:
                _upgrade(db, revision)
    except (DBAPIError, OSError, sqlite3.Error) as error:
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        place = url.set(query={}).render_as_string()
        raise CannotStart(f"Can't open the database {place} ({cause}). Check it and DATABASE_URL.") from None


@contextmanager
def _alone(url: URL) -> Iterator[Connection]:
    engine = connect(url)
    try:
        if url.drivername == "sqlite":
            file = Path(str(url.database))
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{file}.migrate.lock"):
                if not file.exists():
                    file.touch(mode=0o600)  # SQLite gives its WAL files the same mode
                with engine.connect() as db:
                    db.exec_driver_sql("PRAGMA busy_timeout = 10000")
                    db.exec_driver_sql("PRAGMA journal_mode = WAL")
                    yield db
        else:
            with engine.connect() as db:
                if (db.dialect.server_version_info or ()) < (_OLDEST_POSTGRES,):
                    raise CannotStart(f"This Postgres is too old. Upgrade it to version {_OLDEST_POSTGRES} or later.")
                db.exec_driver_sql("SET lock_timeout = 0")
                db.exec_driver_sql("SELECT pg_advisory_lock(hashtext('todo-bot migrations'))")
                yield db
    finally:
        engine.dispose()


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
