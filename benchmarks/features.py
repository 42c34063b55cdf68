"""One round of every feature through every interface, for one person."""

import random
import time

from benchmarks.seeding import novel_title, novel_word

DATES = ["tomorrow at 3pm", "on friday", "by june 12", "in 3 business days", "next tuesday morning", "on 11/5 at 9:30"]


async def through_slack(person, timed):
    """`timed` takes a name, something that ends with what the bot showed, and words that must be in it."""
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
    for word in words:
        prompt = await timed("delete: ask", person.says(f"delete the {word} task"), "cannot be undone")
        await timed("button: Delete", person.clicks(prompt, "Delete"), "Deleted")


async def heavy_through_slack(person, timed):
    await timed("App Home", person.opens_home(), "No date")
    await timed("bulk: ask", person.says("complete everything"), "yes/no")
    await timed("bulk: complete all", person.says("yes"), "Marked")
    await timed("bulk: undo", person.says("undo"), "Undone")


async def through_mcp(client, interface, record):
    async def timed(tool, arguments):
        started = time.perf_counter()
        result = await client.call_tool(f"todos.{tool}", arguments)
        record(f"{interface}: {tool}", time.perf_counter() - started)
        assert not result.is_error, result
        return result.structured_content

    id = (await timed("create", {"title": novel_title()}))["id"]
    await timed("list", {})
    await timed("update", {"id": id, "status": "completed"})
    await client.call_tool("todos.delete", {"id": id})
