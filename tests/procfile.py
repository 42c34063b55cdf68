"""Starts the Procfile's worker with the given venv, as a dyno would, and talks to it. `.ci/heroku` runs this."""

import asyncio
import sys
from pathlib import Path

from tests.loopback import LoopbackSlack, eventually
from tests.people import Person
from tests.postgres import Postgres

CHECKOUT = Path(__file__).parents[1]


async def check(command, venv, database_url):
    async with LoopbackSlack() as slack:
        dyno = {"PATH": f"{venv}/bin", "HOME": venv, "DYNO": "worker.1", "DATABASE_URL": database_url}
        worker = await asyncio.create_subprocess_shell(f"exec {command}", cwd=CHECKOUT, env=dyno | slack.environment)
        try:
            await eventually(lambda: slack.sockets or worker.returncode is not None, 120)
            assert worker.returncode is None, f"`{command}` exited"
            assert "Created" in (await Person(slack).says("add try the dyno")).text
            worker.terminate()
            assert await asyncio.wait_for(worker.wait(), 30) == 0
        finally:
            if worker.returncode is None:
                worker.kill()
                await worker.wait()


if __name__ == "__main__":
    processes = dict(line.split(": ", 1) for line in (CHECKOUT / "Procfile").read_text().splitlines())
    with Postgres() as postgres:
        asyncio.run(check(processes["worker"], sys.argv[1], postgres.new_database()))
