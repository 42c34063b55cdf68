"""Many people at once: throughput and memory."""

import asyncio
import re
import time
from pathlib import Path
from statistics import median

from benchmarks.seeding import novel_title
from tests.people import Person

PEOPLE = 40
_SPELLS = 10


def megabytes(process):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


async def _messages_a_second(people, each):
    async def talk(person):
        for number in range(each):
            title = novel_title()
            said, expected = ("show my tasks", "tasks|You have") if number % 4 == 3 else (f"add {title}", title)
            shown = await person.says(said)
            assert re.search(expected, shown.body["text"]), shown.text
            person.inbox.clear()

    started = time.perf_counter()
    await asyncio.gather(*map(talk, people))
    people[0].slack.messages.clear()
    return len(people) * each / (time.perf_counter() - started)


async def throughput(slack, echo_slack, bot, messages):
    crowd, echoers = ([Person(each) for _ in range(PEOPLE)] for each in (slack, echo_slack))
    each, rates, echo_rates, memory = max(messages // (PEOPLE * _SPELLS), 1), [], [], []
    for _ in range(_SPELLS):
        rates.append(await _messages_a_second(crowd, each))
        echo_rates.append(await _messages_a_second(echoers, min(each, 10)))
        memory.append(megabytes(bot))
    rate = median(rates)
    return {
        f"messages a second, {PEOPLE} people": f"{rate:,.0f} ({rate / median(echo_rates):.2f} × echo)",
        f"memory after a third, and all, of {messages:,} messages": f"{memory[2]:.0f} MB, {memory[-1]:.0f} MB",
    }
