"""Fits a message for a channel, where a mention notifies and readers are in other time zones."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from bot.slack.directory import Directory
from bot.slack.views import markup
from bot.wording.message import QUIET_MENTION, Buttons, Line, Message, Part, Row, quieted

_CLOCK = re.compile(r"\b\d{1,2}:\d\d [AP]M\b(?! [A-Z]{2,5}\b| \([^()]+ time\))")  # with no zone after it
_MOST_NAMES = 100  # `users.info` allows as many in a minute


async def for_a_channel(message: Message, now: datetime, directory: Directory, *, pings: bool = True) -> Message:
    """A row's title never notifies those whom it mentions. Without `pings`, nothing else does."""
    message = [_rewritten(part, quieted) if not pings else _with_a_quiet_title(part) for part in message]
    text = "\n".join(map(_text, message))
    if users := list(dict.fromkeys(QUIET_MENTION.findall(text)))[:_MOST_NAMES]:
        names = dict(zip(users, await asyncio.gather(*map(directory.name, users)), strict=True))
        message = [_rewritten(part, lambda text: markup.with_names(text, names)) for part in message]
    if _CLOCK.search(text):
        message.insert(len(message) - isinstance(message[-1], Buttons), Line(_zone_of(now), "aside"))
    return message


def _zone_of(now: datetime) -> str:
    region, _, city = str(now.tzinfo).rpartition("/")
    is_a_place = region not in ("", "Etc")
    return f"Times are in {city.replace('_', ' ')} time ({now:%Z})" if is_a_place else f"Times are in {now:%Z}"


def _with_a_quiet_title(part: Part) -> Part:
    return replace(part, title=quieted(part.title)) if isinstance(part, Row) else part


def _text(part: Part) -> str:
    return part.text if isinstance(part, Line) else f"{part.title}\n{part.details}" if isinstance(part, Row) else ""


def _rewritten(part: Part, rewrite: Callable[[str], str]) -> Part:
    if isinstance(part, Row):
        return replace(part, title=rewrite(part.title), details=rewrite(part.details))
    return replace(part, text=rewrite(part.text)) if isinstance(part, Line) else part
