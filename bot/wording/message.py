"""A message, before any surface draws it. All of its text is literal: none of it is markup."""

import re
from dataclasses import dataclass
from typing import Literal

from bot.commands import Action
from bot.commands.controls import Control

_MENTION = re.compile(r"<@([UW][A-Z0-9]{1,30})>")
QUIET_MENTION = re.compile(r"<~@([UW][A-Z0-9]{0,30})>")


@dataclass(slots=True)
class Button:
    label: str
    action: Action | Control | None = None  # what it can do with no conversation behind it
    token: str | None = None  # the question that it answers; it then works once
    option: str = ""
    style: Literal["primary", "danger"] | None = None
    shared: bool = False  # anyone who sees it may press it


@dataclass(slots=True)
class Line:
    text: str
    style: Literal["plain", "aside", "code", "heading"] = "plain"
    link: str | None = None  # to the message that a todo came from
    announces_to: str | None = None  # on an announcement's first line: the only ones that it may ping


@dataclass(slots=True)
class Row:
    id: int | None
    title: str
    details: str = ""
    button: Button | None = None
    link: str | None = None
    late: bool = False
    indented: bool = False  # a step, under its parent


@dataclass(slots=True)
class Buttons:
    buttons: tuple[Button, ...]


Part = Line | Row | Buttons
Message = list[Part]


def audience(message: Message) -> str | None:
    """Whom it is for, if it is an announcement."""
    return message[0].announces_to if message and isinstance(message[0], Line) else None


def count(number: int, noun: str = "todo") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(phrases: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def channel_link(channel: str) -> str:
    return f"<#{channel}>"


def mention(user: str) -> str:
    return f"<@{user}>"


def quiet_mention(user: str) -> str:
    """Names a person without notifying them. Slack draws this marker as their plain name, and the terminal as it is.

    `QUIET_MENTION` finds it, with their id as its group.
    """
    return f"<~@{user}>"


def quieted(text: str) -> str:
    return _MENTION.sub(lambda found: quiet_mention(found[1]), text)
