"""One round of every feature through every interface. Each leaves the lists as long as it found them."""

import random
from datetime import date, timedelta

from benchmarks.seeding import novel_title, novel_word

DATES = ["tomorrow at 3pm", "on friday", "by june 12", "in 3 business days", "next tuesday morning", "on 11/5 at 9:30"]
DAYS = ["fri", "monday", "tomorrow", "next wed"]


async def everyday(person, timed):
    words = [novel_word() for _ in range(4)]
    await timed("add", person.says(f"add {novel_title(words[0])}"), "Created")
    await timed("add with a date", person.says(f"add {novel_title(words[1])} {random.choice(DATES)} #work"), "due")
    await timed(
        "add a repeat", person.says(f"remind me to {novel_title(words[2])} every other tuesday at 9"), "repeats"
    )
    await timed("list", person.says(random.choice(["show my tasks", "what's on my list?"])), "You have")
    await timed("filter", person.says(random.choice(["what's overdue?", "what's due next week?"])), "You have")
    await timed("filter by tag", person.says("show my work list"), "You have")
    await timed("search", person.says(f"search {words[1]}"), words[1])
    await timed("no match", person.says(f"complete {novel_word()}"), "couldn't find")
    await timed(
        "reschedule by name", person.says(f"move {words[1]} to {random.choice(['next month', 'eoy'])}"), "Moved"
    )
    done = await timed("complete by name", person.says(f"complete {words[0]}"), "Marked")
    await timed("button: Undo", person.clicks(done, "Undo"), "Undone")
    await timed("/todo add", person.commands(f"add {novel_title(words[3])}"), "Created")
    await timed("/todo list", person.commands("list"), "You have")
    await timed("news: due", person.says(f"{words[3]} due {random.choice(DAYS)}"), "Moved")
    await timed("news: done", person.says(f"{words[3]} is {random.choice(['done', 'finished'])}"), "Marked")
    await timed("undo", person.says("undo"), "Undone")
    for word in words:
        await _delete(person, word, timed)


async def _delete(person, word, timed):
    prompt = await timed("delete: ask", person.says(f"delete the {word} task"), "cannot be undone")
    await timed("button: Delete", person.clicks(prompt, "Delete"), "Deleted")


async def steps(person, timed):
    parent, first, second = novel_word(), novel_word(), novel_word()
    outline = f"add:\n- {novel_title(parent)}\n  - {novel_title(first)}\n  - {novel_title()}"
    await timed("steps: add with a parent", person.says(outline), "0/2 steps")
    await timed("steps: add one", person.says(f"add a step to {parent}: {novel_title(second)}"), "Added 1 step")
    await timed("steps: complete one", person.says(f"complete {first}"), "1 of 3 steps done")
    prompt = await person.says(f"delete the {parent} task")
    await timed("steps: delete the parent", person.clicks(prompt, "Delete"), "Deleted")


async def views(person, timed):
    await timed("plan my day", person.says(random.choice(["plan my day", "what's next"])), "Overdue")
    await timed("my week", person.says(random.choice(["my week", "what's coming up next week"])), "You have")
    await timed("weekly review", person.says("weekly review"), "Finished")
    await timed("App Home", person.opens_home(), "No date")


async def team_views(team, channel, timed):
    asker, other = random.sample(team[1:], 2)
    await timed("channel: who has what", asker.mentions(channel, "who has what?"), "in this channel")
    await timed("channel: who is late", asker.mentions(channel, "who's late?"), "overdue")
    await timed("channel: unassigned", asker.mentions(channel, "what's unassigned?"), "no owner")
    await timed("channel: finished", asker.mentions(channel, f"what did {other} finish this week?"), "You have")


async def my_work(worker, size, timed):
    await timed("my work: list", worker.says(random.choice(["show my tasks", "what's on my list?"])), f"{size:,} todos")
    await timed("my work: filter", worker.says("what's overdue?"), "overdue")
    await timed("my work: no match", worker.says(f"complete {novel_word()}"), "couldn't find")
    await timed("my work: plan my day", worker.says("plan my day"), "Overdue")


async def through_mcp(client, interface, timed):
    async def call(tool, **arguments):
        with timed.block(f"{interface}: {tool}"):
            result = await client.call_tool(f"todos.{tool}", arguments)
        assert not result.is_error, result
        return result.structured_content

    title, day = novel_title(), str(date.today() + timedelta(random.randint(2, 90)))
    todo = await call("create", title=title)
    assert todo["title"] == title
    assert len((await call("list"))["todos"]) == 20
    assert (await call("update", id=todo["id"], priority="high"))["priority"] == "high"
    assert (await call("reschedule", id=todo["id"], to=day))["due_date"] == day
    several = (await call("create_many", todos=[{"title": novel_title()} for _ in range(5)]))["todos"]
    assert len(several) == 5
    assert (await call("complete", ids=[todo["id"]]))["todos"][0]["status"] == "completed"
    assert len((await call("delete_many", todos=[{"id": each["id"]} for each in (todo, *several)]))["todos"]) == 6
