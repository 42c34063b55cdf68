"""Times every feature through every interface, beside a Bolt app that only echoes: `python -m benchmarks`."""

import argparse
import asyncio
import re
import socket
import tempfile
import time
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from mcp import Client
from mcp.client.oauth import BearerAuth
from sqlalchemy import text

from benchmarks import features, load, mornings, seeding, whole_lists
from benchmarks.cast import Cast
from benchmarks.timing import Timer
from tests.commands import Commands
from tests.loopback import LoopbackSlack, eventually
from tests.people import Person
from tests.postgres import Postgres, free_port, programs
from todo_mcp.settings import DatabaseSettings
from todo_mcp.store.database import Database
from todo_mcp.store.migrate import migrate

SIZES = (50, 10_000)
PARTS = ("features", "bulk", "files", "load", "mornings")


async def seed(url, casts, crowd):
    migrate(url)
    for work in (partial(seeding.crowd, size=crowd), *(cast.seed for cast in casts)):
        await seeding.write(url, work)
    if url.drivername != "sqlite":
        database = Database(url)
        await database.run(lambda db: db.execute(text("VACUUM ANALYZE")), slow=True)  # as autovacuum soon would
        database.close()


async def connected(stack, slack, *command, **environment):
    """The process, its folder's commands, and the seconds from start to connected."""
    slack.checks_blocks = False
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    commands = await stack.enter_async_context(Commands(folder, **slack.environment, **environment))
    started = time.perf_counter()
    process = await commands.start(*command)
    await eventually(lambda: slack.sockets, 60)
    return process, commands, time.perf_counter() - started


async def mcp_clients(stack, commands, person):
    await commands.start("todo-mcp", "--http", "--port", str(port := free_port()))
    token = re.search(r"todo_\S+", (await person.commands("token")).text)[0]
    stdio = await stack.enter_async_context(commands.mcp(user=person.id, validate_tool_results=False))
    await eventually(partial(is_listening, port), 60)
    http = Client(f"http://127.0.0.1:{port}/mcp", auth=BearerAuth(token), validate_tool_results=False)
    return {"stdio": stdio, "HTTP": await stack.enter_async_context(http)}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def every_feature(commands, timers, rounds):
    """The sizes take turns, so that a busy moment on the machine slows both."""
    async with AsyncExitStack() as stack:
        clients = {cast: await mcp_clients(stack, commands, cast.owner) for cast in timers}
        for cast, timed in [*timers.items()] * rounds:
            await features.everyday(cast.owner, timed)
            await features.steps(cast.owner, timed)
            await features.views(cast.owner, timed)
            await features.team_views(cast.team, cast.channel, timed)
            await features.my_work(cast.worker, cast.size, timed)
            for name, client in clients[cast].items():
                await features.through_mcp(client, name, timed)


async def one_engine(engine, database_url, options):
    url = DatabaseSettings(database_url=database_url).url()
    async with LoopbackSlack() as slack, LoopbackSlack() as echo_slack, AsyncExitStack() as stack:
        timers = {Cast(slack, size): Timer(Person(echo_slack)) for size in SIZES}
        await seed(url, timers, options.crowd)
        _, _, echo_start = await connected(stack, echo_slack, "python", str(Path(__file__).with_name("echo.py")))
        bot, commands, start = await connected(stack, slack, "todo-bot", "run", DATABASE_URL=database_url)
        whole = {"start to connected": f"{start:.1f} s ({start / echo_start:.1f} × echo)"}
        if "features" in options.only:
            await every_feature(commands, timers, options.rounds)
        for cast, timed in timers.items():
            if "bulk" in options.only:
                whole |= await whole_lists.bulk(cast.owner, cast.size, bot, timed)
            if "files" in options.only:
                await whole_lists.files_through_slack(slack, cast.size, timed)
                await whole_lists.files_through_commands(commands, cast.size, timed)
        print_features(engine, *(timed.medians() for timed in timers.values()))
        if "load" in options.only:
            whole |= await load.throughput(slack, echo_slack, bot, options.messages)
        if "mornings" in options.only:
            whole |= await mornings.digests(slack, url, options.digests, silent=True)
            whole |= await mornings.digests(slack, url, options.digests, silent=False)
            whole |= await mornings.reminders(slack, url, options.reminders)
        print_table(["Whole bot", engine], whole.items())


def print_features(engine, few, many):
    def row(name):
        return name, *(f"{each[name] / each['echo']:,.1f}" for each in (few, many)), f"{many[name] / few[name]:.1f}"

    if few:
        echo = ("echo, ms", f"{few['echo'] * 1000:.2f}", f"{many['echo'] * 1000:.2f}", "")
        heading = [f"{engine}, × echo", *(f"{size:,} todos" for size in SIZES), "Growth"]
        print_table(heading, [echo, *(row(name) for name in few if name != "echo")])


def print_table(heading, rows):
    lines = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
    print("", lines[0], f"|---|{'---:|' * (len(heading) - 1)}", *lines[1:], sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--engine", choices=["sqlite", "postgres"], help="only this one")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument("--rounds", type=int, default=15, help="of each feature; bulk changes and files run once")
    parser.add_argument("--crowd", type=int, default=100_000, help="other people's todos in the database")
    parser.add_argument("--messages", type=int, default=6_000, help="sent under load")
    parser.add_argument("--digests", type=int, default=5_000, help="due at one moment")
    parser.add_argument("--reminders", type=int, default=500, help="due at one moment")
    options = parser.parse_args()
    if options.engine != "postgres":
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(one_engine("SQLite", f"sqlite:///{folder}/todos.db", options))
    if options.engine != "sqlite":
        if not programs():
            parser.exit(bool(options.engine), "Postgres was not measured: its server programs are not installed.\n")
        with Postgres() as postgres:
            asyncio.run(one_engine("Postgres", postgres.new_database(), options))


main()
