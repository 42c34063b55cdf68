"""A throwaway Postgres server, for tests and benchmarks."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import psycopg


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def programs():
    """The folder with Postgres's server programs, if they are installed."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = shutil.which("initdb") or (debian and debian[-1])
    return Path(found).resolve().parent if found else None


class Postgres:
    def __enter__(self):
        self._folder, self.port, self._names = tempfile.mkdtemp(), free_port(), count()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", f"{self._folder}/log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "fast")

    def become_replica(self):
        self.stop()
        Path(self._folder, "standby.signal").touch()
        self.start()

    def new_database(self):
        name, server = f"todos_{next(self._names)}", f"postgres://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


class Relay:
    """Stands before a test's Postgres, as a network does, and can swallow traffic without closing anything."""

    def __init__(self, database_url):
        self._target, self._links, self._silenced, self._tasks = urlsplit(database_url), [], set(), []
        self.admits, self.delay = True, 0  # for new connections
        self.silence_after = None  # bytes: the connection that sends them goes silent once they have arrived

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = self._target._replace(
            netloc=f"postgres@127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        ).geturl()
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        for link in self._links:
            for end in link:
                end.close()

    def silence(self, for_good=False):
        self._silenced.update(self._links)
        self.admits = not for_good

    async def _serve(self, from_client, to_client):
        self._tasks.append(asyncio.current_task())
        with suppress(OSError, asyncio.CancelledError):
            await asyncio.sleep(self.delay)
            from_server, to_server = await asyncio.open_connection(self._target.hostname, self._target.port)
            self._links.append(link := (to_client, to_server))
            if not self.admits:
                self._silenced.add(link)
            await asyncio.gather(self._pump(link, from_client, to_server), self._pump(link, from_server, to_client))

    async def _pump(self, link, source, sink):
        while data := await source.read(65536):
            if link not in self._silenced:
                sink.write(data)
                if self.silence_after and self.silence_after in data:
                    self._silenced.add(link)
                    self.silence_after = None
        if link not in self._silenced:
            sink.close()
