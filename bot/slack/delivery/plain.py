"""Forms of a message that Slack takes when it would refuse the drawn one."""

import json
import re

import orjson

from bot.slack.views import markup
from bot.slack.workspace import Json
from bot.wording.message import Line, Message, Row, audience

_TEXT_LIMIT = 4000
_LONGEST_PIECE = _TEXT_LIMIT // len("&amp;")  # so that a piece fits however much of it needs escaping
_MOST_POSTS = 10
_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(body: Json) -> Json:
    """Half of an emoji, which a client that cuts text can leave, has no UTF-8 form."""
    try:
        orjson.dumps(body)
    except orjson.JSONEncodeError:
        return dict(json.loads(_SURROGATE.sub("\N{REPLACEMENT CHARACTER}", json.dumps(body, ensure_ascii=False))))
    return body


def plain_texts(message: Message) -> list[str]:
    """All of the words and none of the buttons, as the text of one post or of several."""
    texts = [markup.ping(audience(message))]
    for line in (_line(part) + "\n" for part in message if isinstance(part, Line | Row)):
        for start in range(0, len(line), _LONGEST_PIECE):
            piece = markup.notification(line[start : start + _LONGEST_PIECE])
            if len(texts[-1]) + len(piece) > _TEXT_LIMIT:
                texts.append("")
            texts[-1] += piece
    texts = [text.rstrip() for text in texts if text.strip()]
    return texts if len(texts) <= _MOST_POSTS else [*texts[: _MOST_POSTS - 1], "… (too long to show in full)"]


def _line(part: Line | Row) -> str:
    if isinstance(part, Line):
        return part.text
    return " · ".join(filter(None, [f"#{part.id} {part.title}" if part.id else part.title, part.details]))
