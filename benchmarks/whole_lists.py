"""Work that has to grow with the list: bulk changes, import and export."""

import asyncio
import csv
import io
import random
from datetime import date, timedelta

from benchmarks.load import megabytes
from benchmarks.seeding import NOUNS, novel_title
from benchmarks.timing import reply_times, usual_reply
from tests.loopback import TEAM
from tests.people import Person

MARK_OF_A_TODO = {"csv": '"pending"', "json": '"pending"', "ics": "STATUS:NEEDS-ACTION"}


async def bulk(person, size, bot, timed):
    """Completes the whole list and undoes that. Returns what it cost someone else, and the bot's memory."""
    other = Person(person.slack)
    usual, before = await usual_reply(other, 1), megabytes(bot)
    await timed("bulk: ask", person.says("complete everything"), f"{size:,} ")
    completing = asyncio.create_task(timed("bulk: complete all", person.says("yes"), f"Marked {size:,} "))
    worst = max(await reply_times(other, completing))
    await completing
    await asyncio.sleep(1)
    after = megabytes(bot)
    await timed("bulk: undo", person.says("undo"), "Undone")
    return {
        f"another's worst wait while {size:,} are completed": f"{worst * 1000:.0f} ms ({worst / usual:.0f} × usual)",
        f"memory before and after completing {size:,}": f"{before:.0f} MB, {after:.0f} MB",
    }


def _spreadsheet(size):
    def row():
        due = random.choice(["", date.today() + timedelta(random.randint(-20, 200))])
        return novel_title(), due, random.choice(["", "high", "low"]), random.choice(NOUNS), novel_title()

    sheet = io.StringIO()
    csv.writer(sheet).writerows([("Title", "Due", "Priority", "Tags", "Notes"), *(row() for _ in range(size))])
    return sheet.getvalue().encode()


async def files_through_slack(slack, size, timed):
    person = Person(slack)
    file = person.file("tasks.csv", _spreadsheet(size))
    preview = await timed("import: preview", person.shares(file), f"Import {size:,} todos")
    await timed("button: Import", person.clicks(preview, "Import"), f"Imported {size:,} todos")
    for format, mark in MARK_OF_A_TODO.items():
        seen = len(person.inbox)
        with timed.block(f"export: {format}"):
            await person.says(f"export as {format}")
            await slack.next_in(person.dm, seen + 1, 60)  # a line, and the file
        assert slack.files.pop().decode().count(mark) == size


async def files_through_commands(commands, size, timed):
    """These times include the start of the process."""
    whose = ["--team", TEAM, "--user", f"UFILES{size}"]
    (commands.folder / "tasks.csv").write_bytes(_spreadsheet(size))
    with timed.block("todo-bot import"):
        _, printed = await commands.run("todo-bot", "import", "tasks.csv", *whose)
    assert f"Imported {size:,} todos" in printed, printed
    for format, mark in MARK_OF_A_TODO.items():
        with timed.block(f"todo-bot export: {format}"):
            _, printed = await commands.run("todo-bot", "export", "--format", format, *whose)
        assert printed.count(mark) == size, printed[:300]
