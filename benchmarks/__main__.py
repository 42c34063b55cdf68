"""Times every feature through every interface, beside a Bolt app that only echoes: `python -m benchmarks`."""

import argparse
import asyncio
import re
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median

from mcp import Client
from mcp.client.oauth import BearerAuth

from benchmarks import features, load
from benchmarks.seeding import novel_title, seed
from tests.commands import Commands
from tests.loopback import LoopbackSlack, eventually
from tests.people import Person
from tests.postgres import Postgres, free_port, programs
from todo_mcp.settings import DatabaseSettings

SIZES = (50, 10_000)
HEAVY_ROUNDS = 5


async def connected(stack, slack, *command, **environment):
    """The process, its folder's commands, and the seconds from start to connected."""
    slack.checks_blocks = False
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    commands = await stack.enter_async_context(Commands(folder, **slack.environment, **environment))
    started = time.perf_counter()
    process = await commands.start(*command)
    await eventually(lambda: slack.sockets, 60)
    return process, commands, time.perf_counter() - started


async def one_list(stack, commands, person, echoer, http_url, rounds):
    """Each feature's median time over the median of the echoes timed between them."""
    times = defaultdict(list)

    async def timed(name, step, expected):
        started = time.perf_counter()
        shown = await step
        times[name].append(shown.at - started)
        assert expected in shown.text, f"{name}: {shown.text[:200]}"
        if name != "echo":
            await asyncio.sleep(0.002)
            await timed("echo", echoer.says(novel_title()), "")
        return shown

    token = re.search(r"todo_\S+", (await person.commands("token")).text)[0]
    stdio = await stack.enter_async_context(commands.mcp(user=person.id, validate_tool_results=False))
    http = await stack.enter_async_context(Client(http_url, auth=BearerAuth(token), validate_tool_results=False))
    for _ in range(rounds):
        await features.through_slack(person, timed)
        for name, client in {"stdio": stdio, "HTTP": http}.items():
            await features.through_mcp(client, name, lambda name, seconds: times[name].append(seconds))
    for _ in range(HEAVY_ROUNDS):
        await features.heavy_through_slack(person, timed)
    echo = median(times.pop("echo"))
    return {"echo, ms": f"{echo * 1000:.2f}"} | {name: f"{median(each) / echo:.1f}" for name, each in times.items()}


async def one_engine(database_url, options):
    url = DatabaseSettings(database_url=database_url).url()
    async with LoopbackSlack() as slack, LoopbackSlack() as echo_slack, AsyncExitStack() as stack:
        people = {size: Person(slack) for size in SIZES}
        await seed(url, {person.id: size for size, person in people.items()}, options.crowd)
        _, _, echo_start = await connected(stack, echo_slack, "python", str(Path(__file__).with_name("echo.py")))
        bot, commands, start = await connected(stack, slack, "todo-bot", "run", DATABASE_URL=database_url)
        await commands.start("todo-mcp", "--http", "--port", str(port := free_port()))
        await asyncio.sleep(5)
        measure = partial(one_list, stack, commands, http_url=f"http://127.0.0.1:{port}/mcp", rounds=options.rounds)
        columns = {size: await measure(person, Person(echo_slack)) for size, person in people.items()}
        whole = {"start to connected": f"{start:.1f} s ({start / echo_start:.1f} × echo)"}
        return columns, whole | await under_load(slack, echo_slack, bot, url, options)


async def under_load(slack, echo_slack, bot, url, options):
    crowd, rates, memory = [Person(slack) for _ in range(40)], [], []
    for _ in range(10):
        rates.append(await load.messages_a_second(crowd, options.messages // 400))
        memory.append(load.megabytes(bot))
    echo_rate = await load.messages_a_second([Person(echo_slack) for _ in range(40)], 100)
    late, slowdown, posts = await load.reminders(slack, url, options.reminders)
    return {
        "messages a second, 40 people": f"{median(rates):,.0f} ({median(rates) / echo_rate:.2f} × echo)",
        f"memory after a third, and all, of {options.messages:,} messages": f"{memory[2]:.0f} MB, {memory[-1]:.0f} MB",
        "one reminder's lateness": f"{late:.2f} s",
        f"reply time with {options.reminders:,} reminders due": f"{slowdown:.1f} × as with none",
        "of those, posted in the first 10 s": str(posts),
    }


def print_table(corner, columns):
    print(f"\n| {corner} | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--crowd", type=int, default=1_000_000, help="other people's todos in the database")
    parser.add_argument("--messages", type=int, default=100_000, help="sent under load")
    parser.add_argument("--reminders", type=int, default=10_000, help="due at one moment")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = {"SQLite": asyncio.run(one_engine(f"sqlite:///{folder}/todos.db", options))}
    if programs():
        with Postgres() as postgres:
            results["Postgres"] = asyncio.run(one_engine(postgres.new_database(), options))
    print_table(
        "× echo", {f"{engine}, {size:,}": lists[size] for engine, (lists, _) in results.items() for size in SIZES}
    )
    print_table("Whole bot", {engine: whole for engine, (_, whole) in results.items()})


main()
