"""Says how a message was read, and why."""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path

from pydantic import BaseModel

from bot.language.kinds import BUILDERS
from bot.language.parser import Choice, Message


def explanation(message: Message) -> Iterator[str]:
    """For a message that has been understood."""
    yield f"Todos fetched by: {message.search}" if message.search else "No todos were fetched."
    if message.unread:
        yield f"Too long to read line by line, and so: {type(message.unread).__name__}"
    for choice in message.choices:
        yield f"\nClause: {choice.clause.words.text}"
        yield from _tokens(choice)
        for todo in choice.clause.matches.todos if choice.readings else ():
            yield f"  Matches #{todo.id} {todo.title} ({choice.clause.matches.share:.0%} of the name)"
        for reading in choice.readings:
            built = _brief(reading.command) if reading.command else "lacks a part that it needs"
            rule = f", as {reading.rule}" if reading.rule else ""
            yield f"  {reading.chance:4.0%} {reading.kind:9} {built}{rule}  [{_source(reading.kind)}]"
        yield f"  Chosen: {_brief(choice.command)}, because {choice.reason}."


def _tokens(choice: Choice) -> Iterator[str]:
    line, roles = choice.clause.line, choice.clause.roles
    for at in choice.clause.words.places:
        marks = [*line.marks[at], *["date"] * (at in line.dated), *["in a stored title"] * line.stored[at]]
        yield f"    {line.words.between(at, at + 1).text:16} {roles.get(at, ''):9} {', '.join(marks)}".rstrip()


def _source(kind: str) -> str:
    file = Path(inspect.getfile(BUILDERS[kind]))
    return f"{file.parent.name}/{file.name}:{inspect.getsourcelines(BUILDERS[kind])[1]}"


def _brief(value: object) -> str:
    """Without the fields that are at their defaults."""
    if isinstance(value, BaseModel):
        return str(value.model_dump(mode="json", exclude_defaults=True))
    if is_dataclass(value):
        said = [each.name for each in fields(value) if getattr(value, each.name) != each.default and each.compare]
        return f"{type(value).__name__}({', '.join(f'{name}={_brief(getattr(value, name))}' for name in said)})"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_brief, value))}]"
    return repr(value) if isinstance(value, str) else str(value)
