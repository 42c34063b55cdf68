"""Each file in `transcripts` tells stories, which start on Wednesday 10 March 2027 at 10:00 in New York.

## The story's name
= a todo that exists beforehand
> what the person says, with ⏎ for a line break
what the bot answers, line for line
@ 2027-03-11T09:00   the clock moves
! {"id": 1, ...}     another client updates a todo
~ C1                 the talk moves to a channel
"""

import json
from pathlib import Path

import pytest

STORIES = {
    f"{file.stem}: {story.partition(chr(10))[0]}": story.strip().splitlines()[1:]
    for file in sorted(Path(__file__).with_name("transcripts").glob("*.txt"))
    for story in f"\n{file.read_text(encoding='utf-8')}".split("\n## ")[1:]
}


async def retold(person, story):
    told = []
    for line in story:
        sign, _, rest = line.partition(" ")
        told += [line] if sign in "=>@!~" else []
        if sign == "=":
            await person.todos.create(json.loads(rest) if rest[0] == "{" else {"title": rest})
        elif sign == ">":
            told += await person.says(rest.replace("⏎", "\n"))
        elif sign == "@":
            person.at(rest)
        elif sign == "~":
            person.place = {"channel": rest}
        elif sign == "!":
            await person.todos.update([json.loads(rest)])
    return told


@pytest.mark.parametrize("name", STORIES)
async def test_story(person, name):
    assert await retold(person, STORIES[name]) == STORIES[name]
