"""Many people at once: throughput, memory, and a crowd of reminders."""

import asyncio
import re
import time
from pathlib import Path
from statistics import median

from benchmarks.seeding import novel_title, remind_all
from tests.people import Person


def megabytes(process):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


async def messages_a_second(people, each):
    async def talk(person):
        for number in range(each):
            await person.says("show my tasks" if number % 4 == 3 else f"add {novel_title()}")
            person.inbox.clear()

    started = time.perf_counter()
    await asyncio.gather(*map(talk, people))
    people[0].slack.messages.clear()
    return len(people) * each / (time.perf_counter() - started)


async def reminders(slack, url, crowd):
    """Seconds late for one reminder; then, with a crowd due at once, replies' slowdown and the posts in ten seconds."""
    person = Person(slack)
    due = await remind_all(url, [person.id], 1)
    await slack.next_in(person.dm, 0)
    late = time.time() - due.timestamp()

    async def reply_time(seconds):
        samples, end = [], time.perf_counter() + seconds
        while (started := time.perf_counter()) < end:
            samples.append((await person.says(f"add {novel_title()}")).at - started)
            await asyncio.sleep(0.02)
        return median(samples)

    calm, users = await reply_time(3), [f"UREMINDED{number}" for number in range(crowd)]
    due = await remind_all(url, users, crowd / 250)
    await asyncio.sleep(due.timestamp() - time.time())
    busy = await reply_time(10)
    return late, busy / calm, sum(len(slack.shown[f"D{user}"]) for user in users)
