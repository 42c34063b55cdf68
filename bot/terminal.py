"""The same conversation in a terminal."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator
from contextlib import nullcontext, suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import typer
import uvloop
from prompt_toolkit import PromptSession
from prompt_toolkit.patch_stdout import patch_stdout
from rich.console import Console
from sqlalchemy import URL

from bot.commands import Action, Show, Waiting
from bot.conversation.agent import Agent
from bot.conversation.context import new_token
from bot.conversation.import_replies import Imported
from bot.conversation.importing import prepared
from bot.conversation.replies import Exported
from bot.conversation.turn import Incoming
from bot.export import exported
from bot.files.items import MOST_BYTES, Unreadable, check_size
from bot.language.matching.sentence import LocalTime
from bot.language.parser import BULLET
from bot.notifier import Notifier, Recipient, Subject
from bot.todos import Fields, Todos
from bot.wording.importing import report
from bot.wording.message import QUIET_MENTION, Button, Buttons, Line, Message, Row, count, mention
from bot.wording.reply import worded
from todo_mcp import models
from todo_mcp.caller import Caller
from todo_mcp.models import Delivery, Inbox, ToolError
from todo_mcp.transport.embedded import open_session

# Escape sequences and direction overrides in a title would act on the terminal.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def draw(message: Message) -> None:
    for part in message:
        match part:
            case Line(text, style, link):
                typer.secho(_inert(f"{text} {link}" if link else text), dim=style == "aside", bold=style == "heading")
            case Row(id, title, details, late=late, indented=indented):
                number = typer.style(f"#{id}".rjust(5) if id else "    •", fg="cyan")
                number = f"    {number}" if indented else number
                facts = typer.style(_inert(details), fg="red" if late else None, dim=not late)
                typer.echo(f"{number} {_inert(' '.join(title.split()))}" + (f"  {facts}" if details else ""))
            case Buttons(buttons) if any(_pages(button) for button in buttons):
                typer.secho('Say "more" for the next page.', dim=True)


def _pages(button: Button) -> bool:
    command = button.action.command if isinstance(button.action, Action) else None
    return isinstance(command, Show | Waiting) and command.offset > 0


def _inert(text: str) -> str:
    return _CONTROLS.sub("�", QUIET_MENTION.sub(lambda found: mention(found[1]), text))


class Chat:
    def __init__(self, agent: Agent, caller: Caller, day_first: bool) -> None:
        self._agent, self._caller, self._day_first = agent, caller, day_first

    async def say(self, text: str) -> None:
        local = LocalTime(self._now(), self._day_first)
        reply = await self._agent.hear(Incoming(self._caller.team, self._caller.user, local, "chat", new_token()), text)
        draw(worded(reply))
        for outcome in reply.outcomes:
            if isinstance(outcome, Exported):
                _save(outcome, self._now())

    async def look_up(self, inbox: Inbox) -> Recipient:
        return Recipient(inbox.recipient, zone=self._caller.timezone)

    async def deliver(self, to: Recipient, message: Message, about: Subject | None) -> Delivery:
        if to.id != self._caller.user:
            return "unreachable"
        if about:
            self._agent.contexts.open("chat", self._now()).reminded_of(about.todo, self._now(), about.occurrence)
        draw(message)
        return "delivered"

    async def is_member(self, user: str, channel: str) -> bool:
        return False

    def is_held_up(self) -> bool:
        return False

    def _now(self) -> datetime:
        return datetime.now(ZoneInfo(self._caller.timezone))


def _save(export: Exported, now: datetime) -> None:
    file = Path(f"todos-{now:%Y%m%d-%H%M%S}.{export.format}")
    try:
        file.touch(mode=0o600)
        file.write_bytes(exported(export.todos, export.format))
    except OSError as error:
        draw([Line(f"I couldn't write {file}: {error.strerror}.")])
    else:
        draw([Line(f"Saved as {file}", "aside")])


def import_file(url: URL, caller: Caller, file: Path, day_first: bool) -> None:
    now = datetime.now(ZoneInfo(caller.timezone))
    try:
        with Console(stderr=True).status("Reading the file") as progress:  # drawn only on a terminal
            todos, contents = prepared([(file.name, _within_the_limit(file))], LocalTime(now, day_first))
            progress.update(f"Saving {count(sum(1 + len(each.get('steps', ())) for each in todos))}")
            counts = uvloop.run(_stored(url, caller, now, todos))
    except (OSError, Unreadable, ToolError) as error:
        sys.exit(_inert(" ".join(f"{file}: {_failure(error)}".split())))
    draw(report(Imported(contents, counts)))


def _failure(error: Exception) -> str:
    if isinstance(error, ToolError) and error.code == "unconfirmed":
        return "The database was lost while saving. Run this again, which doubles nothing."
    cause = error.strerror if isinstance(error, OSError) else error.message if isinstance(error, ToolError) else error
    return f"{str(cause).rstrip('.')}. Nothing was imported."


def _within_the_limit(file: Path) -> bytes:
    check_size(file.stat().st_size)
    with file.open("rb") as opened:
        return opened.read(MOST_BYTES + 1)  # a pipe has no size


async def _stored(url: URL, caller: Caller, now: datetime, todos: list[Fields]) -> models.Imported:
    async with open_session(url) as session:
        try:
            return await Todos(session, caller.team, caller.user, now).import_todos(todos)
        except ToolError as error:
            failure = error  # raised within the session, it would come out wrapped in a group
    raise failure


async def _typed_lines() -> AsyncIterator[str]:
    draw([Line('Tell me what to do, in plain English. "help" shows examples, and Ctrl-D leaves.', "aside")])
    prompt = PromptSession[str]("› ")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := await prompt.prompt_async()).strip().lower() not in ("exit", "quit"):
            yield line


async def _piped_lines() -> AsyncIterator[str]:
    """Each line is a message, but one that ends in a colon keeps the bulleted lines below it."""
    held: list[str] = []
    while chunk := await asyncio.to_thread(sys.stdin.buffer.readline):
        for line in chunk.decode("utf-8-sig").splitlines():
            if held and not BULLET.match(line):
                yield "\n".join(held)
                held = []
            if held or line.rstrip().endswith(":"):
                held.append(line)
            else:
                yield line
    yield "\n".join(held)


async def chat(url: URL, caller: Caller, day_first: bool) -> None:
    interactive = sys.stdin.isatty()
    async with open_session(url) as session:
        await Todos(session, caller.team, caller.user, datetime.now(ZoneInfo(caller.timezone))).sync_person()
        conversation = Chat(Agent(session), caller, day_first)
        notifier = Notifier(session, caller.team, conversation)
        with patch_stdout(raw=True) if interactive else nullcontext():
            await asyncio.gather(*await notifier.step())
            reminding = asyncio.create_task(notifier.run())
            try:
                async for line in _typed_lines() if interactive else _piped_lines():
                    if line.strip():
                        await conversation.say(line)
            finally:
                reminding.cancel()
                await notifier.finish(1)
