"""Markdown checklists. Text with no checkbox at all is a plain list, and each of its lines is a todo."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from bot.files import obsidian
from bot.files.carrying import leave_out
from bot.files.dates import Dates
from bot.files.items import MOST_NESTING, MOST_ROWS, Item, Reading, check_nesting, check_rows
from bot.language.matching.sentence import LocalTime
from todo_mcp.models import Status

_LINES_TO_A_TASK = 5  # with its notes and blank lines
_LEVELS_TO_A_LIST = 2  # the parser counts the list and its item
# Only blocks are parsed, as titles are literal. In pasted text, indentation means steps and never code.
_PARSER = MarkdownIt("commonmark", {"maxNesting": _LEVELS_TO_A_LIST * (MOST_NESTING + 2), "html": False}).disable(
    ["inline", "code", "reference"]
)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:(?: +|- ).*\n)*)+---$", re.MULTILINE)
_COMMENT = re.compile(r"^ *<!--(?:(?!<!--).)*?-->", re.MULTILINE | re.DOTALL)
_LINE = re.compile(
    r"(?P<indent>(?:\s*>(?=[\s>]|$))*\s*)(?P<bullet>(?:[-*+–—]|\d{1,9}[.)])(?:\s+|$|(?=\[.?\]))|[•◦▪▫‣·●○]\ufe0e?\s*)?"
    r"(?:(?:\[(?P<box>[ xX]?|(?(bullet)[^\w\]]|(?!)))\](?![(\[:])|(?P<symbol>[☐☑☒])\ufe0f?)\s*)?(?P<text>.*)",
    re.DOTALL,
)
_STATUSES: dict[str, Status] = {**dict.fromkeys("xX☑☒✓✔", "completed"), "-": "archived"}
_UNDER_EVERY_HEADING = 7


@dataclass(slots=True)
class _Line:
    text: str
    indent: int = 0
    box: str | None = None  # what its checkbox holds
    is_bullet: bool = False
    heading: int = 0  # its level


def read(text: str, local: LocalTime) -> Reading:
    reading = Reading("Markdown")
    lines = list(_lines(reading, text))
    is_checklist = any(line.box is not None for line in lines)
    reading.format = "Markdown" if is_checklist else "plain list"
    dates = Dates(local, (each for line in lines for each in obsidian.date_texts(line.text)))
    reading.date_order = dates.order
    sections: list[_Line] = []
    above: list[tuple[int, Item]] = []  # the tasks that the line may be indented under
    for line in lines:
        if line.heading:
            sections, above = [*(each for each in sections if each.heading < line.heading), line], []
            continue
        above = [each for each in above if each[0] < line.indent]
        if line.box is not None or not is_checklist:
            item = obsidian.item_of(reading, line.text, dates)
            item.status = _STATUSES.get(line.box or "", "pending")
            item.tags = [*(each.text for each in sections), *item.tags]
            item.place, item.parent = str(len(reading.items)), above[-1][1].place if above else None
            above.append((line.indent, item))
            check_nesting(len(above))
            reading.add(item)
        elif above:
            above[-1][1].note(line.text)
        else:
            leave_out(reading, "lines without a checkbox")
    return reading


def _lines(reading: Reading, text: str) -> Iterator[_Line]:
    text = text.replace("\xa0", " ")  # pasted from a web page, it would hide a heading
    text, hidden = _COMMENT.subn("", _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", text)))
    leave_out(reading, "hidden comments", hidden)
    source = text.split("\n")
    if len(source) > MOST_ROWS:
        check_rows(max(sum(map(bool, source)), len(source) // _LINES_TO_A_TASK))
    headings, skipped = _blocks(reading, text)
    lines = [headings.get(at) or _line(each) for at, each in enumerate(source) if at in headings or at not in skipped]
    lines = [line for line in lines if line.text or line.box is not None]
    for line, following in zip(lines, [*lines[1:], _Line("")], strict=False):
        is_bare = not (line.is_bullet or line.heading or line.indent) and line.box is None
        if is_bare and line.text.endswith(":") and following.is_bullet:  # "Shopping:" over its bullets
            line.text, line.heading = line.text[:-1], _UNDER_EVERY_HEADING
        yield line


def _blocks(reading: Reading, text: str) -> tuple[dict[int, _Line], set[int]]:
    """The headings by line, and the lines that hold no task."""
    headings: dict[int, _Line] = {}
    skipped: set[int] = set()
    tokens = _PARSER.parse(text)
    for at, token in enumerate(tokens):
        check_nesting(token.level // _LEVELS_TO_A_LIST)
        if not token.map:
            continue
        first, end = token.map
        if token.type == "fence":
            leave_out(reading, "lines of code", token.content.count("\n"))
            skipped.update(range(first, end))
        elif token.type == "hr":
            skipped.add(first)
        elif token.type == "heading_open":
            if end - first <= 2 and not token.level:  # several lines over a rule are a list, not a title
                headings[first] = _Line(tokens[at + 1].content, heading=int(token.tag[1]))
            if not token.markup.startswith("#"):
                skipped.add(end - 1)
    return headings, skipped


def _line(source: str) -> _Line:
    found = _LINE.match(source)
    assert found  # every part of it is optional
    box = found["symbol"] or found["box"]
    return _Line(found["text"].strip(), len(found["indent"].expandtabs(4)), box, bool(found["bullet"]))
