import sqlite3
import stat
import threading
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select, text

from tests.conftest import migrated, parsed
from todo_mcp.settings import CannotStart, DatabaseSettings
from todo_mcp.store import migrate as migration
from todo_mcp.store import request_keys, tables
from todo_mcp.store.engines import connect


@pytest.fixture
def db(database_url):
    engine = connect(migrated(database_url))
    with engine.connect() as connection:
        yield connection
    engine.dispose()


def test_migrations_build_the_schema_that_the_code_uses(db):
    assert ScriptDirectory(str(migration.SCRIPTS)).get_heads() == [tables.REVISION]
    options = {
        "include_name": lambda name, *_: not str(name).startswith("trigrams"),
        "include_object": lambda each, *_: each.info.get("engine") in (None, db.dialect.name),
    }
    context = MigrationContext.configure(db, opts=options)
    assert compare_metadata(context, tables.metadata) == []


def next_release(folder, monkeypatch, upgrade):
    (folder / "versions").mkdir(parents=True)
    for file in (migration.SCRIPTS / "env.py", *migration.SCRIPTS.glob("versions/*.py")):
        (folder / file.relative_to(migration.SCRIPTS)).write_text(file.read_text())
    header = f"from alembic import op\nrevision, down_revision = '9999', '{tables.REVISION}'\n"
    (folder / "versions/9999.py").write_text(f"{header}def upgrade():\n    {upgrade}\n")
    monkeypatch.setattr(migration, "SCRIPTS", folder)


async def test_a_migration_carries_todos_forward_and_a_failed_one_changes_nothing(
    call, database_url, tmp_path, monkeypatch
):
    todo = await call("todos.create", title="Résumé", due_date="2027-03-11T15:00", repeat={"frequency": "weekly"})
    with monkeypatch.context() as patch:
        next_release(tmp_path / "bad", patch, "op.execute('DELETE FROM todos'); op.execute('nonsense')")
        with pytest.raises(CannotStart):
            migration.migrate(parsed(database_url), "9999")
    next_release(tmp_path / "good", monkeypatch, "op.execute('ALTER TABLE todos ADD COLUMN colour TEXT')")
    migration.migrate(parsed(database_url), "9999")
    assert (await call("todos.list", search="resume"))["todos"] == [todo]


def test_a_start_waits_for_a_file_that_another_process_has_locked(sqlite_url):
    url = migrated(sqlite_url)
    other = sqlite3.connect(url.database, check_same_thread=False)
    other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")  # as one that is closing the file does
    threading.Timer(0.1, other.close).start()
    with connect(url).connect() as db:
        assert db.execute(select(tables.todos)).all() == []
        assert db.exec_driver_sql("PRAGMA busy_timeout").scalar() == 0


def test_a_database_from_a_newer_release_is_refused(db, database_url):
    db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(CannotStart, match="newer release"):
        migration.migrate(parsed(database_url))


async def test_request_keys_hold_no_text_and_are_pruned_after_two_days(call, db, clock):
    await call("todos.create", title="a secret", key="k1")
    await call("todos.delete", id=1, key="k2")
    assert "secret" not in str([db.execute(select(table)).all() for table in tables.metadata.tables.values()])
    for hours, left in ((47, 2), (2, 0)):
        clock.tick(timedelta(hours=hours))
        request_keys.prune(db)
        assert len(db.execute(select(tables.requests)).all()) == left


def test_the_default_database_is_private_and_durable(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    url = migrated("")
    with connect(url).connect() as db:
        assert [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")] == ["wal", 2]
        files = [Path(url.database), Path(f"{url.database}-wal")]
        assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600, 0o600]


def test_the_default_database_is_refused_where_the_disk_is_wiped(monkeypatch):
    monkeypatch.setenv("DYNO", "worker.1")
    with pytest.raises(CannotStart, match="Heroku"):
        DatabaseSettings(database_url="").url()
