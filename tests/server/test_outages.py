import asyncio
import socket
import sqlite3
from contextlib import asynccontextmanager

import psycopg
import pytest

from tests.conftest import migrated, parsed
from tests.postgres import Relay, free_port
from todo_mcp.settings import CannotStart
from todo_mcp.transport.embedded import open_session


@pytest.fixture
def url(postgres):
    migrated(url := postgres.new_database())
    return url


@pytest.fixture
async def relay(url):
    async with Relay(url) as relay:
        yield relay


@asynccontextmanager
async def tools(url):
    async def call(tool, **arguments):
        meta = {"todo/caller": {"team": "T1", "user": "U1"}}
        return (await asyncio.wait_for(session.call_tool(tool, arguments, meta=meta), 20)).structured_content

    async with open_session(parsed(url)) as session:
        yield call


async def test_a_frozen_database_fails_every_call_and_then_recovers(relay):
    async with tools(relay.url) as call:
        await asyncio.gather(*(call("todos.create", title="before") for _ in range(8)))
        relay.silence(for_good=True)
        reads = (call(tool) for tool in ("todos.list", "todos.select") * 50)
        results = await asyncio.gather(call("todos.create", title="during"), *reads)
        assert {result["code"] for result in results} == {"unavailable"}
        relay.admits = True
        assert (await call("todos.create", title="after"))["id"] == 9


async def test_a_commit_that_gets_no_answer_is_unconfirmed(relay):
    async with tools(relay.url) as call:
        await call("todos.create", title="before")
        await call("todos.select")
        relay.silence_after = b"COMMIT"
        assert (await call("todos.create", title="during"))["code"] == "unconfirmed"


async def test_the_locks_of_a_machine_that_vanishes_mid_write_expire(url, relay):
    async with tools(relay.url) as vanishing, tools(url) as call:
        await call("todos.create", title="before")
        relay.silence_after = b"buy eggs"
        assert (await vanishing("todos.create", title="buy eggs"))["code"] == "unavailable"
        async with asyncio.timeout(20):
            while "code" in (todo := await call("todos.create", title="buy tea")):
                pass
        assert todo["id"] == 2


@pytest.mark.parametrize("words", [b"pg_catalog.version", b"pg_try_advisory_lock"])
async def test_a_start_gives_up_on_a_database_that_goes_silent(relay, words):
    relay.silence_after = words
    with pytest.raises(CannotStart, match="stopped answering"):
        await asyncio.wait_for(asyncio.to_thread(migrated, relay.url), 20)


async def test_connect_timeout_can_be_raised(relay):
    relay.delay = 2.5
    with pytest.raises(CannotStart, match="connect_timeout"):
        await asyncio.to_thread(migrated, relay.url)
    await asyncio.to_thread(migrated, f"{relay.url}?connect_timeout=10")


def set_read_only(url, value):
    with psycopg.connect(url, autocommit=True, options="-c default_transaction_read_only=off") as db:
        db.execute(f"ALTER DATABASE {db.info.dbname} SET default_transaction_read_only = {value}")


async def test_a_read_only_postgres_says_so_and_still_reads(url, postgres):
    set_read_only(url, True)
    migrated(url)
    async with tools(url) as call:
        refusal = await call("todos.create", title="during")
        assert (refusal["code"], "read-only" in refusal["message"]) == ("unavailable", True)
        assert "code" not in await call("todos.list")
        set_read_only(url, False)
        await call("todos.create", title="on a session that may still be read-only")
        assert "id" in await call("todos.create", title="after")
    set_read_only(empty := postgres.new_database(), True)
    with pytest.raises(CannotStart, match="it is read-only"):
        migrated(empty)


async def test_a_stopped_postgres_says_so():
    url = f"postgres://me@127.0.0.1:{free_port()}/todos"
    with pytest.raises(CannotStart, match="is Postgres running"):
        migrated(url)
    async with tools(url) as call:
        assert (await call("todos.create", title="during"))["code"] == "unavailable"


@pytest.mark.parametrize("password", ["hun@ter2", "hun@ter2/ter2", "hun@ter2?ter2", "hun@ter2?ter2=ter2", "hun%40ter2"])
def test_no_start_up_error_shows_a_password(password, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)  # part of the password is taken for a host
    with pytest.raises(CannotStart) as refusal:
        migrated(f"postgres://me:{password}@127.0.0.1:{free_port()}/todos")
    assert "hun" not in str(refusal.value)
    assert "ter2" not in str(refusal.value)


def test_an_old_sqlite_is_refused_at_the_start(sqlite_url, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CannotStart, match=r"3\.35 or later"):
        migrated(sqlite_url)
