"""A crowd of digests or reminders that fall due at one moment, as at 09:00."""

import asyncio
import time
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete

from benchmarks.seeding import call_by, copy_person, fill, novel_title, write
from benchmarks.timing import usual_reply
from tests.people import Person
from todo_mcp.arguments import CreateTodo
from todo_mcp.store.schedule import Plan, plan
from todo_mcp.store.tables import notices
from todo_mcp.tools import writes

CALM, BUSY = 3, 6  # seconds in which replies are timed, before that moment and after it
_ON_THE_DOT = 30  # reminders that are due with the digests; one more follows each second


async def digests(slack, url, count, *, silent):
    """A digest with nothing to say posts nothing, so Slack's pace does not slow a crowd of those."""
    template = "USILENT" if silent else "UDIGEST"

    def enrol(db):
        fill(call_by(db, template), 10, **({"due_date": None} if silent else {}))
        return copy_person(db, template, count)

    def schedule(db):
        plan(call_by(db, template), [Plan(user, "digest", 0, due) for user in users])
        _remind(db, reminded)

    users = await write(url, enrol)
    due = datetime.now(UTC) + timedelta(seconds=CALM + count / 5000)
    times = [due] * _ON_THE_DOT + [due + timedelta(seconds=n + 0.3) for n in range(BUSY)]
    reminded = dict(zip(reversed(users), times, strict=False))
    await write(url, schedule)
    slowdown = await _slowdown(slack, due)
    late = max([await _lateness(slack, user, at) for user, at in reminded.items()])
    await write(url, lambda db: db.execute(delete(notices).where(notices.c.kind == "digest")))
    assert silent or any("Your digest" in shown.text for user in users for shown in slack.shown[f"D{user}"])
    crowd = f"{count:,} {'empty ' if silent else ''}digests due"
    return {f"latest reminder with {crowd}": f"{late:.2f} s", f"reply time with {crowd}": slowdown}


async def reminders(slack, url, count):
    """Leaves a backlog, so it runs last."""
    users = [f"UREMINDED{number}" for number in range(count)]
    due = datetime.now(UTC) + timedelta(seconds=CALM + count / 250)
    await write(url, lambda db: _remind(db, dict.fromkeys(users, due)))
    slowdown = await _slowdown(slack, due)
    posts = sum("Reminder" in shown.text for user in users for shown in slack.shown[f"D{user}"])
    assert posts
    return {f"reply time with {count:,} reminders due": slowdown, f"of those, posted in the first {BUSY} s": str(posts)}


def _remind(db, times):
    for user, at in times.items():
        writes.create(call_by(db, user), CreateTodo(title=novel_title(), due_date=at))


async def _slowdown(slack, due):
    person, left = Person(slack), due.timestamp() - time.time()
    assert left > 0, "the schedule took too long to write"
    calm = await usual_reply(person, left)
    return f"{await usual_reply(person, BUSY) / calm:.1f} × as with none"


async def _lateness(slack, user, due):
    async with asyncio.timeout(60):
        seen = 0
        while "Reminder" not in (shown := await slack.next_in(f"D{user}", seen, 60)).text:
            seen += 1
    return shown.at - time.perf_counter() + time.time() - due.timestamp()
