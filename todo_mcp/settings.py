"""Where the database is, and who is at the terminal."""

import os
import re
import sys
from pathlib import Path
from typing import Self

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError
from tzlocal import get_localzone_name

from todo_mcp import env_file
from todo_mcp.caller import LOCAL, Caller
from todo_mcp.store.failures import first_line, postgres_cause

_DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
_EPHEMERAL_DISKS = {"DYNO": "Heroku", "K_SERVICE": "Cloud Run", "AWS_LAMBDA_FUNCTION_NAME": "AWS Lambda"}
_CREDENTIALS = re.compile(r"^[\w+]+://(?:[^:/]*(?::[^@]*)?@)?")
_NAMED_CREDENTIALS = re.compile(r"(?:^|&)(?:user|password|sslpassword)=[^&]*")

NOT_OURS = "The DATABASE_URL in .env looks like another project's. If it is for todos, rename it TODO_DATABASE_URL."


class CannotStart(Exception):
    """One line for the operator, with the cause and the cure."""


class DatabaseSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    database_url: str | None = Field(None, repr=False)
    todo_database_url: str | None = Field(None, repr=False)  # the same, under a name that no other project uses

    @classmethod
    def as_written(cls) -> Self:
        """Not for opening the database, which may be another project's."""
        try:
            return cls()
        except UnicodeDecodeError:
            raise CannotStart(".env is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise CannotStart(f"Can't read .env ({error.strerror}). Check its owner and mode.") from None
        except ValidationError as error:
            problem = error.errors()[0]
            raise CannotStart(f"{str(problem['loc'][0]).upper()} is not valid: {problem['msg']}.") from None

    @classmethod
    def load(cls) -> Self:
        settings = cls.as_written()
        exported = {name.upper(): value.strip() for name, value in os.environ.items()}
        if chosen := exported.get("TODO_DATABASE_URL") or exported.get("DATABASE_URL") or settings.todo_database_url:
            settings.database_url = chosen
        elif settings.database_url and not _is_ours(settings.database_url):
            cls._pass_over_env_file()
            settings.database_url = None
        return settings

    @classmethod
    def _pass_over_env_file(cls) -> None:
        print(f"Using the default database. {NOT_OURS}", file=sys.stderr)

    def url(self) -> URL:
        return _parse(self.database_url) if self.database_url else URL.create("sqlite", database=str(_default_file()))


def _is_ours(database_url: str) -> bool:
    """Whether the DATABASE_URL that came from `.env` is meant for todos."""
    names = {name.upper() for name in dotenv_values(".env", encoding="utf-8-sig")}
    looks_ours = env_file.looks_ours(names)
    try:
        return env_file.may_use(_parse(database_url), if_empty=looks_ours)
    except Exception as error:  # each driver has errors of its own
        # Another project's database is often down, or of another kind. Ours being down must not start a second list.
        if not looks_ours and "SLACK_APP_TOKEN" not in names:
            return False
        if isinstance(error, CannotStart):
            raise
        cause = first_line(error) if database_url.startswith("sqlite") else postgres_cause(error)
        raise CannotStart(f"Can't open the database that .env names ({cause}). Check it and DATABASE_URL.") from None


def _parse(text: str) -> URL:
    """No error repeats any of the text: where it can't be read, there is no telling which part is the password."""
    try:
        url = make_url(text)
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except ArgumentError, KeyError, ValueError:
        raise CannotStart("DATABASE_URL is not valid. Use sqlite:///todos.db or postgresql://user@host/name.") from None
    if url.drivername == "sqlite":
        return _with_file(url)
    if _spills_password(text, url):
        raise CannotStart(
            "DATABASE_URL is not valid. Use postgresql://user:password@host/name, with any @ in the password as %40."
        )
    return url


def _spills_password(text: str, url: URL) -> bool:
    """Whether some of it would be taken for the host or the name, which errors show."""
    place, _, query = _CREDENTIALS.sub("", text).partition("?")
    rest = place + _NAMED_CREDENTIALS.sub("", query)
    swallowed_query = re.search(r"/.*\?\w+=", url.password or "")  # host:5432/name?password=a@b
    return bool(swallowed_query or re.search(r"@|password\s*=", rest, re.IGNORECASE))


def _with_file(url: URL) -> URL:
    if url.host or url.username or url.password or url.port:
        raise CannotStart("DATABASE_URL is not valid. A file's name follows three slashes, as in sqlite:///todos.db.")
    if not url.database or url.database == ":memory:":
        raise CannotStart("DATABASE_URL names no file, so todos would vanish. Use sqlite:///todos.db.")
    file = os.path.expanduser(url.database)
    if os.path.exists(url.database) and not os.path.exists(file):  # 0.1.0 made a folder named ~
        raise CannotStart(f"Your todos are in ./{url.database}. Move that file, and any -wal beside it, to {file}.")
    return url.set(database=file)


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
