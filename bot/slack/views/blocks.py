"""Draws a message in Block Kit, within Slack's limits."""

from collections.abc import Iterable

from bot.slack.views import markup
from bot.slack.views.buttons import Origin, encode
from bot.slack.views.emoji import with_emoji
from bot.slack.workspace import Json
from bot.wording.message import Button, Buttons, Line, Message, Row, audience

PRESS = "press"  # every button's action_id starts with this
_MOST_BLOCKS = 50
_SECTION_LIMIT = 3000
_MOST_CHARACTERS = 30_000  # Slack documents no limit for rich text; this stays under its one for a message's text
_TEXT_LIMIT = 4000  # `chat.update` takes no more
_SURELY_DRAWN = 10_000  # characters; Slack may refuse blocks that hold more
_STYLES = {"code": {"code": True}, "heading": {"bold": True}}
_STEP = "↳ "


def plain_text(text: str) -> Json:
    return {"type": "plain_text", "text": text}


def _mrkdwn(text: str) -> Json:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def aside(text: str) -> Json:
    """Small grey print. The text must be ours, or escaped."""
    return {"type": "context", "elements": [_mrkdwn(text)]}


def heading(text: str) -> Json:
    return {"type": "section", "text": _mrkdwn(f"*{text}*")}


def body(message: Message, origin: Origin) -> Json:
    """What `chat.postMessage` and its kin take, with everything that could ping or unfurl turned off."""
    return {
        **_top_level_text(message),
        "blocks": draw(message, origin),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _top_level_text(message: Message) -> Json:
    """A screen reader reads `text` and not the blocks, unless there is no `text`."""
    lines = (_as_line(part) if isinstance(part, Row) else part for part in message)
    whole = "\n".join(line.text for line in lines if isinstance(line, Line))
    if len(text := markup.ping(audience(message)) + markup.notification(whole)) <= _TEXT_LIMIT:
        return {"text": text}
    if len(whole) <= _SURELY_DRAWN:
        return {}
    # This is all that shows if a response URL refuses the blocks. Cut at a space, so within no mention or escape.
    return {"text": text[: _TEXT_LIMIT - 2].rsplit(maxsplit=1)[0] + " …"}


def _as_line(row: Row) -> Line:
    return Line(" · ".join(filter(None, [f"{_number(row)} {row.title}".lstrip(), row.details])))


def _number(row: Row) -> str:
    return (_STEP if row.indented else "") + (f"#{row.id}" if row.id else "")


def draw(message: Message, origin: Origin, most: int = _MOST_BLOCKS) -> list[Json]:
    blocks = _blocks(message, origin, compact=False)
    return blocks if len(blocks) <= most else _blocks(_shortened(message), origin, compact=True)


def _blocks(message: Message, origin: Origin, compact: bool) -> list[Json]:
    blocks: list[Json] = []
    for part in message:
        if isinstance(part, Buttons):
            elements = [button(each, origin, n) for n, each in enumerate(part.buttons)]
            blocks.append({"type": "actions", "elements": elements})
        elif isinstance(part, Row):
            blocks += row(part, button(part.button, origin) if part.button else None)
        elif part.style == "aside" and not compact and (text := _linked(markup.mrkdwn(part.text), part.link)):
            blocks.append(aside(text))
        else:
            style = _STYLES.get(part.style)
            elements = markup.rich_text(part.text, **style) if style else _literal(part.text)
            elements = markup.rich_ping(part.announces_to) + elements + _source(part.link)
            if blocks and blocks[-1]["type"] == "rich_text":
                blocks[-1]["elements"][0]["elements"] += [{"type": "text", "text": "\n"}, *elements]
            else:
                blocks.append({"type": "rich_text", "elements": [_section(elements)]})
    return blocks


def _shortened(message: Message) -> Message:
    """A reply with too many parts becomes plain lines, and keeps only its last buttons."""
    lines: Message = []
    room = _MOST_CHARACTERS
    for part in message:
        if isinstance(part, Row):
            part = _as_line(part)
        if isinstance(part, Line):
            if (room := room - len(part.text)) < 0:
                said = [each for each in message if isinstance(each, Line)]
                ending = next((each for each in reversed(said) if each.style == "plain"), said[-1])
                lines += [Line("… (too long to show in full)"), ending]
                break
            lines.append(part)
    return [*lines, message[-1]] if isinstance(message[-1], Buttons) else lines


def button(source: Button, origin: Origin, place: int = 0) -> Json:
    drawn = {"type": "button", "text": plain_text(markup.label(source.label)), "action_id": f"{PRESS}{place}"}
    return drawn | {"value": encode(source, origin), **({"style": source.style} if source.style else {})}


def row(source: Row, control: Json | None) -> list[Json]:
    title, number = " ".join(source.title.split()), _number(source).rstrip()
    text = markup.mrkdwn(f"{title}\n{source.details}" if source.details else title)
    if text and source.details and "_" not in text:
        text = text.replace("\n", "\n_") + "_"
    if text := _linked(text, source.link):
        label = f"*{number}*" if number and "*" not in text else number
        section = {"type": "section", "text": _mrkdwn(f"{label}  {text}".lstrip())}
        return [section | {"accessory": control} if control else section]
    # Only rich text shows * _ ~ and ` as they are, and it takes no control beside it.
    elements = markup.rich_text(number, bold=True) + _literal(f"  {title}\n{source.details}".rstrip())
    literal = {"type": "rich_text", "elements": [_section(elements + _source(source.link))]}
    return [literal, {"type": "actions", "elements": [control]}] if control else [literal]


def packed(rows: Iterable[Row]) -> Json:
    """In one block, a line each, with no controls."""
    lines = "\n".join(" ".join(_as_line(each).text.split()) for each in rows)
    return {"type": "rich_text", "elements": [_section(_literal(lines))]}


def _literal(text: str) -> list[Json]:
    return with_emoji(markup.rich_text(text))


def _linked(text: str | None, link: str | None) -> str | None:
    if text and link:
        text += f" · <{markup.escaped(link)}|message>" if _is_slack(link) else f" · <{markup.escaped(link)}>"
    return text if text and len(text) < _SECTION_LIMIT - 20 else None


def _is_slack(link: str) -> bool:
    """Any other link shows its address, since an MCP client can set it."""
    host = link.split("/")[2]
    return host.replace("-", "").replace(".", "").isalnum() and host.endswith((".slack.com", ".slack-gov.com"))


def _source(link: str | None) -> list[Json]:
    return markup.rich_text(f" · {link}") if link else []


def _section(elements: list[Json]) -> Json:
    return {"type": "rich_text_section", "elements": elements}


def without_buttons(blocks: Iterable[Json], sign: str) -> list[Json]:
    """Less the buttons whose value holds `sign`, and those beside them."""
    kept = []
    for block in blocks:
        if sign in block.get("accessory", {}).get("value", ""):
            kept.append({key: value for key, value in block.items() if key != "accessory"})
        elif block["type"] != "actions" or not any(sign in each.get("value", "") for each in block["elements"]):
            kept.append(block)
    return kept
