"""Each example in the manual is said in one situation, and `manual.txt` has what the bot answers."""

import re
from pathlib import Path

import pytest

from tests.conversation.test_transcripts import retold

PAGE = (Path(__file__).parents[2] / "docs" / "what-to-say.md").read_text(encoding="utf-8")
TODOS = [
    '= {"title": "buy milk", "tags": ["shopping"]}',
    '= {"title": "fix the flaky test", "tags": ["work"], "priority": "high", "due_date": "2027-03-09"}',
    '= {"title": "send the report", "tags": ["work"], "due_date": "2027-03-12T15:00"}',
    '= {"title": "water the plants", "due_date": "2027-03-12T09:00", "repeat": {"frequency": "weekly"}}',
    '= {"title": "give the demo", "due_date": "2027-03-11"}',
]
# What is said first, for an example that needs it.
AFTER = {
    "complete the grocery|groceries task": "add buy groceries",
    "Denver": "add book flights to Denver",
    r"\*deck": "add polish the dekc",
    "no, friday|actually|undo": "add call the vet tomorrow",
    "meant prod": "add upgrade staging⏎add upgrade prod⏎complete upgrade staging",
    "the launch": "add run the launch",
    "isnt done|reopen|clear completed|did I finish|and #4$": "done 3",
    "same for": "add pay the rent⏎make #3 urgent",
    "restore|show archived": "archive #3",
    "first one|all of them|^more": "show my tasks",
    "complete it|^snooze|about it|skip this": "show #4",
    "and tomorrow": "what's due today?",
    "resume": "pause #4",
    "I'm back": "ooo until friday",
    "except call mom": "add call mom",
    "waiting on|owe me|postmortem request|nudge|until friday for": "ask <@U2> to write the postmortem by thursday",
    "unassign|has what|who's late": "assign #2 to <@U2>⏎assign #3 to <@U2>",
}


def examples():
    for section in PAGE.partition("## Dates")[0].split("\n## "):
        for row in re.findall(r"^\| (`[^|]*)\|", section, re.MULTILINE):
            yield from ((each, section.startswith("In a channel")) for each in re.findall(r"`([^`]+)`", row))


async def answer_to(person, example, in_a_channel):
    if in_a_channel or example.startswith(("remind the team", "remind @here")):
        await retold(person, ["~ C1", *(f"> add write the {each}" for each in ("plan", "deck", "memo", "test", "map"))])
    before = [said for needs, each in AFTER.items() if re.search(needs, example) for said in each.split("⏎")]
    await retold(person, TODOS + [f"> {said}" for said in before])
    typed = example.replace("@someone", "<@U2>").replace("#ops", "<#C2>")
    return [re.sub(r"todo_[\w-]{20,}", "todo_…", line.removeprefix("#None ")) for line in await person.says(typed)]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(("example", "in_a_channel"), list(examples()))
async def test_an_example_does_what_the_manual_says(person, example, in_a_channel):
    stories = f"\n{Path(__file__).with_name('manual.txt').read_text(encoding='utf-8')}".split("\n> ")[1:]
    answers = dict(story.rstrip("\n").split("\n", 1) for story in stories)
    assert "\n".join(await answer_to(person, example, in_a_channel)) == answers[example]
