"""Slack's markup, read into plain text and written back so that people's text stays text.

Mentions of a person or a channel keep Slack's own form, <@U…> and <#C…>, since names change.
"""

import re
from collections.abc import Mapping

from bot.commands import ROOM
from bot.slack.workspace import Json
from bot.wording.message import QUIET_MENTION, mention, quieted

_BRACKETS = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_LIVE = re.compile(
    r"(<@[UW][A-Z0-9]{1,30}>|<#[CG][A-Z0-9]{1,30}(?:\|[^<>\n]{0,80})?>|https?://[^\s<>|]*[^\s<>|.,;:!?')])"
)
_GROUP = re.compile(r"<!subteam\^(S[A-Z0-9]{1,30})(?:\|@?([^<>]*))?>")
_CROWDS = ("here", "channel", "everyone")
_SCHEME = re.compile(r"^(https?://|mailto:)")
_ELISION = re.compile(r"\[…\]|…|\.\.\.")  # Slack shortens a long address for its label
_SPECIAL = re.compile(r"[&<>*_~`]|://")
_FORMATTING = re.compile(r"(?<![^\W_])([*_~])\S[^\n]*\1|`")
_LABEL_LIMIT = 75


def plain(text: str) -> str:
    return _BRACKETS.sub(_unbracketed, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _unbracketed(found: re.Match[str]) -> str:
    target, label = found.groups()
    if target.startswith("@"):
        return f"<{target}>"
    if target.startswith("#"):
        return found[0] if label else f"<{target}>"
    if handle := next(iter(groups(found[0])), None):
        return f"@{handle}"
    if target.startswith("!"):
        return label if label and target[1:] not in _CROWDS else f"@{target[1:]}"
    return link(target, label)


def groups(text: str) -> dict[str, str]:
    """The id of each group that it mentions, by handle. Where Slack sends no handle, the id stands in."""
    return {handle or id: id for id, handle in _GROUP.findall(text)}


def with_names(text: str, names: Mapping[str, str]) -> str:
    """Plain names in place of quiet mentions."""
    return QUIET_MENTION.sub(lambda found: "@" + re.sub("[<>]", "", names.get(found[1], found[1])), text)


def link(target: str, label: str | None) -> str:
    """The address once, and its label if that says something else."""
    if not label:
        return target
    bare = _SCHEME.sub("", target)
    # Slack links a typed address itself, with what was typed as the label.
    if label.rstrip("/") == bare.rstrip("/") or label == target or target.startswith("tel:"):
        return label
    start, *end = _ELISION.split(_SCHEME.sub("", label), maxsplit=1)
    is_the_address = bare.startswith(start) and bare.endswith(end[0]) if end else start.rstrip("/") == bare.rstrip("/")
    return target if is_the_address else f"{label} ({target})"


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _pieces(text: str) -> list[str]:
    """Literal text and live pieces in turn.

    A message for a channel has no quiet mention left. Anywhere else a real one notifies nobody, and needs no look-up.
    """
    if "<" not in text and "://" not in text:
        return [text]
    return _LIVE.split(QUIET_MENTION.sub(lambda found: mention(found[1]), text))


def mrkdwn(text: str) -> str | None:
    """None if Slack would take some of it for formatting, which mrkdwn has no way to escape."""
    if not _SPECIAL.search(text):
        return text
    pieces = _pieces(text)
    if _FORMATTING.search("x".join(pieces[::2])):
        return None
    return "".join([_live_mrkdwn(piece) if n % 2 else escaped(piece) for n, piece in enumerate(pieces)])


def _live_mrkdwn(piece: str) -> str:
    return f"<{escaped(piece)}>" if piece[0] != "<" else f"<{_id(piece, 1)}>"


def _id(mention: str, start: int = 2) -> str:
    return mention[start:-1].partition("|")[0]


def label(text: str) -> str:
    """A button can't draw a mention. A long one loses its middle, as both ends say what it does."""
    said = QUIET_MENTION.sub("them", quieted(text))
    half = (_LABEL_LIMIT - 1) // 2
    return said if len(said) <= _LABEL_LIMIT else f"{said[:half]}…{said[-half:]}"


def rich_text(text: str, **style: bool) -> list[Json]:
    elements: list[Json] = []
    for n, piece in enumerate(_pieces(text)):
        if n % 2 == 0:
            elements += [{"type": "text", "text": piece, **({"style": style} if style else {})}] if piece else []
        elif piece.startswith("<@"):
            elements.append({"type": "user", "user_id": _id(piece)})
        elif piece.startswith("<#"):
            elements.append({"type": "channel", "channel_id": _id(piece)})
        else:
            elements.append({"type": "link", "url": piece})
    return elements


def ping(audience: str | None) -> str:
    """What starts an announcement's `text`. The room is not pinged."""
    if audience in _CROWDS:
        return f"<!{audience}> "
    return f"<!subteam^{audience}> " if audience and audience != ROOM else ""


def rich_ping(audience: str | None) -> list[Json]:
    if not ping(audience):
        return []
    kind, key = ("broadcast", "range") if audience in _CROWDS else ("usergroup", "usergroup_id")
    return [{"type": kind, key: audience}, {"type": "text", "text": " "}]


def notification(text: str) -> str:
    """For a message's `text`, which shows in notifications. Only a person's mention stays live."""
    pieces = _pieces(text)
    return "".join([piece if n % 2 and piece.startswith("<@") else escaped(piece) for n, piece in enumerate(pieces)])
