"""Times steps, checks their replies, and compares them with an echo."""

import asyncio
import time
from collections import defaultdict
from contextlib import contextmanager
from statistics import median

from benchmarks.seeding import novel_title


class Timer:
    def __init__(self, echoer):
        self._echoer, self._seconds = echoer, defaultdict(list)

    async def __call__(self, name, step, expected):
        """`step` ends with what the bot showed, which must have the `expected` words. An echo is timed after it."""
        shown = await self._reply(name, step, expected)
        await asyncio.sleep(0.002)
        await self._reply("echo", self._echoer.says(words := novel_title()), words)
        return shown

    async def _reply(self, name, step, expected):
        started = time.perf_counter()
        shown = await step
        self._seconds[name].append(shown.at - started)
        assert expected in shown.text, f"{name}: {shown.text[:300]}"
        return shown

    @contextmanager
    def block(self, name):
        started = time.perf_counter()
        yield
        self._seconds[name].append(time.perf_counter() - started)

    def medians(self):
        return {name: median(each) for name, each in self._seconds.items()}


async def reply_times(person, until):
    """Of adds, one after another, until that task is done."""
    seconds = []
    while not (seconds and until.done()):
        started = time.perf_counter()
        shown = await person.says(f"add {novel_title()}")
        assert "Created" in shown.text, shown.text
        seconds.append(shown.at - started)
        await asyncio.sleep(0.02)
    return seconds


async def usual_reply(person, seconds):
    return median(await reply_times(person, asyncio.create_task(asyncio.sleep(seconds))))
