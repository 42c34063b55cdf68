"""Where the database is, and who is at the terminal."""

import os
from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError
from tzlocal import get_localzone_name

from todo_mcp.caller import LOCAL, Caller

_DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
_EPHEMERAL_DISKS = {"DYNO": "Heroku", "K_SERVICE": "Cloud Run", "AWS_LAMBDA_FUNCTION_NAME": "AWS Lambda"}


class CannotStart(Exception):
    """One line for the operator, with the cause and the cure."""


class DatabaseSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    database_url: str | None = Field(None, repr=False)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except UnicodeDecodeError:
            raise CannotStart(".env is not UTF-8 text. Save it as UTF-8.") from None
        except ValidationError as error:
            problem = error.errors()[0]
            raise CannotStart(f"{str(problem['loc'][0]).upper()} is not valid: {problem['msg']}.") from None

    def url(self) -> URL:
        if not self.database_url:
            return URL.create("sqlite", database=str(_default_file()))
        try:
            url = make_url(self.database_url)
            url = url.set(drivername=_DRIVERS[url.get_backend_name()])
        except (ArgumentError, KeyError, ValueError):
            raise CannotStart(
                "DATABASE_URL is not valid. Use sqlite:///todos.db or postgresql://user@host/name."
            ) from None
        if url.drivername == "sqlite" and url.database in (None, "", ":memory:"):
            raise CannotStart("DATABASE_URL names no file, so todos would vanish. Use sqlite:///todos.db.")
        return url


def _default_file() -> Path:
    for variable, platform in _EPHEMERAL_DISKS.items():
        if variable in os.environ:
            raise CannotStart(f"{platform} wipes its disk, so todos would vanish. Set DATABASE_URL to a Postgres URL.")
    return user_data_path("todo-bot") / "todos.db"


def local_caller(team: str | None = None, user: str | None = None, timezone: str | None = None) -> Caller:
    """The person at the terminal, unless the command's options name a Slack member."""
    if bool(team) != bool(user):
        raise CannotStart("--team and --user go together. Give both, or neither for the local user.")
    team, user = (id.strip().upper() if id else LOCAL for id in (team, user))
    try:
        return Caller(team=team, user=user, timezone=timezone or get_localzone_name() or "UTC")
    except ValidationError as error:
        problem = error.errors()[0]
        raise CannotStart(f"--{problem['loc'][0]} is not valid: {problem['msg']}.") from None
