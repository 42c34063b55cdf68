"""Many faults at once, where the other tests have one at a time."""

import os
import random

from tests.loopback import TEAM, eventually
from tests.people import Person

ZONES = ["Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kolkata", "America/New_York"]
ENDINGS = ["", " by 2999-12-31 at 11pm", " tomorrow at 3pm", " every day", " p1"]
CHORES = 8


async def test_in_a_storm_each_message_is_saved_once_and_answered_once(slack, commands, start_bot):
    chance = random.Random(int(os.environ.get("STORM_SEED", "1")))
    people = [Person(slack) for _ in range(12)]
    await start_bot()
    for person in people:
        slack.users[person.id]["tz"] = chance.choice(ZONES)
        await person.says("add keep the log")
    troubles = ["internal_error", "ratelimited", 503, *[None] * 27]
    slack.trouble = lambda method, _: chance.choice(troubles) if method.startswith(("chat.", "users.")) else None
    slack.lost_answer = lambda method: chance.choice([504, "drop", *[None] * 38]) if "post" in method else None

    for number in range(CHORES):
        for person in people:
            for text in (f"add chore n{number}{chance.choice(ENDINGS)}", f"note on #1: entry n{number}"):
                envelope = person.envelope(person.message(text))
                for _ in range(chance.choice([1, 1, 2, 3])):
                    await slack.send(*envelope)
    for person in people:
        await slack.send(*person.envelope(person.message("remind me in 2 seconds to check the oven")))

    expected = 1 + 2 * CHORES + 2  # the last two are the reminder's reply and the reminder
    await eventually(lambda: all(len(person.inbox) >= expected for person in people), 90)
    async with commands.mcp() as client:
        for person in people:
            listed = await client.call_tool("todos.list", {}, meta={"todo/caller": {"team": TEAM, "user": person.id}})
            todos = sorted(listed.structured_content["todos"], key=lambda todo: todo["id"])
            assert [todo["title"] for todo in todos[1:-1]] == [f"chore n{number}" for number in range(CHORES)]
            assert todos[0]["description"].split("\n") == [f"entry n{number}" for number in range(CHORES)]
            assert len(person.inbox) == expected
