"""Makes "this" in a new todo mean the message that was forwarded with it, or that opens its thread."""

import re
import textwrap
from dataclasses import replace

from bot.commands import Add
from bot.conversation.turn import Turn
from todo_mcp.models import DESCRIPTION_LIMIT, TITLE_LIMIT

_CAPTURED_TITLE = 120  # characters; the description holds the rest
_QUOTED_TITLE = 80
_POINTER = re.compile(r"\b(?:(?:this|that)(?: one| message| thread)?|it|the above)\b", re.IGNORECASE)


def captured(add: Add, text: str, link: str) -> Add:
    """A todo made from a message. One that has a title quotes the message in it: "look at 'the build is red'"."""
    name = _shortened(text, _QUOTED_TITLE if add.title else _CAPTURED_TITLE)
    notes = [add.description, text.strip() if text.split() != name.split() else None]
    note = "\n".join(filter(None, notes))
    note = note if len(note) <= DESCRIPTION_LIMIT else f"{note[: DESCRIPTION_LIMIT - 1]}…"
    title = _quoting(add.title, name) if add.title else name
    if len(title) > TITLE_LIMIT:  # their own words are never cut
        title, note = add.title, note or name
    return replace(add, title=title, description=note or None, source_url=link, points=False)


def _shortened(text: str, width: int) -> str:
    first_line = next((line for line in text.splitlines() if line.strip()), "")
    short = textwrap.shorten(first_line, width, placeholder="…")
    return first_line.strip()[:width] if short == "…" else short


def _quoting(title: str, name: str) -> str:
    if not (pointers := list(_POINTER.finditer(title))):
        return f'{title} "{name}"'
    return f'{title[: pointers[-1].start()]}"{name}"{title[pointers[-1].end() :]}'


async def settled(turn: Turn, todo: Add) -> Add:
    """It still `points` if there is no such message."""
    around = turn.incoming.surroundings
    if todo.points and around and (message := await around.message_pointed_at()):
        return captured(todo, *message)
    return todo
