"""What a Slack message says, as plain lines: no quote signs or code fences, and "• " before each item of a list.

An item of a nested list has two spaces before that for each level.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from bot.slack.views import markup
from bot.slack.workspace import Json

_FENCE = re.compile(r"```(.*?)```", re.DOTALL)
_QUOTE = re.compile(r"^(?:&gt;){1,3} ?", re.MULTILINE)
# Slack counts a nested list in letters, then in Roman numerals.
_BULLET = re.compile(r"^([ \t]*+)(?:([•◦▪])[\ufe0e\ufe0f]?|(?<=[ \t])(?:[a-z]|[ivx]{2,6})\.(?= )) *")
_DEEPEST = 8
_TYPED_ITEM = re.compile(r"([ \t]*+)(?:[-*]|\d{1,3}[.)]) ")


def words(message: Json) -> str:
    """What its author typed. The blocks know emoji and lists best, and `text` covers whatever Slack adds to them."""
    blocks = message.get("blocks")
    if blocks and all(block.get("type") == "rich_text" for block in blocks):
        try:
            return _rich_text(blocks)
        except KeyError, ValueError:
            pass
    return lines(message.get("text") or "")


def lines(text: str) -> str:
    """From Slack's markup."""
    read = ""
    for n, piece in enumerate(_FENCE.split(text)):
        read += _code_block(read, piece) if n % 2 else _QUOTE.sub("", piece)
    return _tidied(markup.plain(read))


def content(message: Json) -> str:
    """All that a reader sees in it, for a todo that is made of it."""
    own = words(message) or _layout(message.get("blocks") or [])
    # A link's preview says nothing that the link doesn't.
    attached = [_attached(each) for each in _attachments(message) if not own or "original_url" not in each]
    files = ", ".join(file.get("title") or file.get("name") or "" for file in message.get("files") or [])
    return "\n".join(filter(None, [own, *attached])).removeprefix("• ") or files


def enclosed(message: Json) -> tuple[str, str | None] | None:
    """The text of a message that it forwards or of a card that it carries, and a forward's link."""
    for each in _attachments(message):
        is_forward = each.get("is_share") or each.get("is_msg_unfurl")
        if (is_forward or "original_url" not in each) and (text := _attached(each)):
            return text.removeprefix("• "), each.get("from_url") if is_forward else None
    return None


def _attachments(message: Json) -> list[Json]:
    return message.get("attachments") or []


def _attached(attachment: Json) -> str:
    forwarded = [content(each.get("message") or {}) for each in attachment.get("message_blocks") or []]
    fields = [f"{each.get('title') or ''}: {each.get('value') or ''}" for each in attachment.get("fields") or []]
    card = [attachment.get("title"), attachment.get("pretext"), attachment.get("text"), *fields]
    return (
        "\n".join(filter(None, forwarded))
        or lines("\n".join(filter(None, card)))
        or content({"blocks": attachment.get("blocks"), "files": attachment.get("files")})
        or lines(attachment.get("fallback") or "")
    )


def _layout(blocks: list[Json]) -> str:
    """The headers, sections and small print of an app's post."""
    found: list[str] = []
    for block in blocks:
        if block.get("type") == "rich_text":
            found.append(words({"blocks": [block]}))
        elif block.get("type") in ("header", "section", "context"):
            texts = [block.get("text") or {}, *block.get("fields", []), *block.get("elements", [])]
            found += [lines(each.get("text") or "") for each in texts]
    return "\n".join(filter(None, found))


def _rich_text(blocks: list[Json]) -> str:
    read = ""
    for part in (part for block in blocks for part in block["elements"]):
        if part["type"] == "rich_text_section":
            read += _styled(part["elements"])
        elif part["type"] == "rich_text_preformatted":
            read += _code_block(read, "".join(map(_inline, part["elements"])))
        elif part["type"] == "rich_text_list":
            bullet = "  " * min(part.get("indent") or 0, _DEEPEST) + "• "
            read += _set_off(read, "\n".join(bullet + _styled(item["elements"]) for item in part["elements"]))
        else:
            read += _set_off(read, _styled(part["elements"]))
    return _tidied(read)


def _code_block(before: str, code: str) -> str:
    """Within a sentence it is inline code, which the parser takes word for word."""
    is_inline = before[-1:] == " " and not {"\n", "`"} & set(code)
    return f"`{code}`" if is_inline else _set_off(before, code.strip("\n"))


def _set_off(before: str, block: str) -> str:
    return f"{block}\n" if before[-1:] in ("", "\n") else f"\n{block}\n"


def _tidied(text: str) -> str:
    return "\n".join(_nested(text.split("\n"))).strip()


def _nested(lines: list[str]) -> Iterator[str]:
    """An item's level is the number of lines above it that are indented less, however wide the indents are."""
    above: list[int] = []
    for line in lines:
        if not (item := _BULLET.match(line) or _TYPED_ITEM.match(line)):
            above = [len(line) - len(line.lstrip())] if line.strip() else above
            yield line
            continue
        indent = len(item[1].expandtabs(4))
        above = [each for each in above if each < indent]
        rest = f"• {line[item.end() :]}" if item.re is _BULLET else line.lstrip()
        yield "  " * len(above) + rest
        above.append(indent)


def _styled(elements: list[Json]) -> str:
    return "".join(_runs(elements))


def _runs(elements: list[Json]) -> Iterator[str]:
    for sign, run in groupby(elements, _sign):
        yield f"{sign}{''.join(map(_inline, run))}{sign}"


def _sign(element: Json) -> str:
    """Code and struck words mean something else than plain ones. Bold and italic words don't."""
    style = element.get("style") or {}
    return "`" if style.get("code") else "~" if style.get("strike") else ""


def _inline(element: Json) -> str:
    match element["type"]:
        case "text":
            return str(element["text"])
        case "link":
            return markup.link(element["url"], element.get("text"))
        case "user":
            return f"<@{element['user_id']}>"
        case "channel":
            return f"<#{element['channel_id']}>"
        case "broadcast":
            return f"@{element['range']}"
        case "emoji" if element.get("unicode"):
            return "".join(chr(int(point, 16)) for point in element["unicode"].split("-"))
        case "emoji":
            return f":{element['name']}:"  # the workspace's own
    raise KeyError(element["type"])  # a group too, as only the message's `text` has its handle
