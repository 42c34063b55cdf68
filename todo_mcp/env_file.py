"""Whose database a `.env` names. MCP clients start `todo-mcp` in any project's folder, and many have a DATABASE_URL."""

from collections.abc import Collection
from pathlib import Path

from sqlalchemy import URL, inspect

from todo_mcp.store.engines import SMALL_WORK, connect, discard, within

_OUR_TABLES = {"alembic_version", "todos", "notices", "delegations"}  # in every release
_OUR_SETTINGS = {
    *("DATABASE_URL", "POSTGRES_PASSWORD", "MONITOR_HOST", "MONITOR_PORT"),
    *("SLACK_API_URL", "SLACK_APP_TOKEN", "SLACK_BOT_TOKEN"),
}
_PROJECT_FILES = (
    *("Cargo.toml", "Gemfile", "Pipfile", "build.gradle", "composer.json", "deno.json", "go.mod", "manage.py"),
    *("mix.exs", "package.json", "pom.xml", "pyproject.toml", "requirements.txt", "setup.py"),
)


def looks_ours(names: Collection[str]) -> bool:
    """Going by the current folder, and the names that its `.env` sets."""
    if Path("todo_mcp/env_file.py").exists():
        return True
    return set(names) <= _OUR_SETTINGS and not any(Path(file).exists() for file in _PROJECT_FILES)


def may_use(url: URL, *, if_empty: bool) -> bool:
    """What a database holds says whose it is better than any file can, so only an empty one is left in doubt."""
    tables = _tables(url)
    return tables >= _OUR_TABLES if tables else if_empty


def _tables(url: URL) -> set[str]:
    """Only reads, and creates no file."""
    if url.drivername == "sqlite" and not Path(str(url.database)).exists():
        return set()
    db = connect(url).connect()
    try:
        with within(SMALL_WORK, db):
            return set(inspect(db).get_table_names())
    finally:
        discard(db)
