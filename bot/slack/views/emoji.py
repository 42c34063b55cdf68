"""Emoji in rich text, which shows a :code: as typed unless it has an element of its own."""

import re

from bot.slack.workspace import Json

_NAME = r"(?:[0-9_+'-]{0,20}[a-z][a-z0-9_+'-]{0,100}|[+-]1|100|1234)"
# Whole runs of codes, so that 10:30:45, aa:bb:cc and std::vector::at stay text.
_RUN = re.compile(rf"(?<!:)((?::{_NAME}:)+)(?![^\W_]|:)")
_CODE = re.compile(r":([^:]+):(?::skin-tone-([2-6]):)?")


def with_emoji(elements: list[Json]) -> list[Json]:
    return [drawn for element in elements for drawn in _split(element)]


def _split(element: Json) -> list[Json]:
    if element["type"] != "text" or ":" not in element["text"]:
        return [element]
    drawn: list[Json] = []
    for n, piece in enumerate(_RUN.split(element["text"])):
        if n % 2:
            drawn += [_emoji(*code) for code in _CODE.findall(piece)]
        elif piece:
            drawn.append(element | {"text": piece})
    return drawn


def _emoji(name: str, tone: str) -> Json:
    return {"type": "emoji", "name": name} | ({"skin_tone": int(tone)} if tone else {})
