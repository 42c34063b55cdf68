"""What Todoist's tables have beyond columns: rows for sections and comments, indents, and labels in the title."""

import re
from collections.abc import Iterable

from bot.files.items import Item, Reading, check_nesting
from bot.files.rows import Row

_LABEL = re.compile(r"(?<!\S)@([^\s@]+)")
_PROJECT_ID = re.compile(r" ?\[\w+\]$")  # in the names of a backup's files
_ATTACHMENT = re.compile(r'\[\[file ?\{[^\n]{0,2000}?"file_url": ?"([^"]+)"[^\n]{0,2000}?\}\]\]')


def items(project: str, rows: Iterable[Row], reading: Reading) -> list[Item]:
    found: list[Item] = []
    section = ""
    above: list[tuple[int, Item]] = []  # the latest task at each indent
    for row in rows:
        kind = row.take("type").lower()
        if kind == "section":
            section, above = row.take("title"), []
        elif kind == "note" and above:
            above[-1][1].note(_ATTACHMENT.sub(r"\1", row.take("title")))
        elif kind == "note":
            reading.lost["comments on a project left out"] += 1
        elif kind != "meta":
            indent = row.read("indent", lambda text: int(float(text))) or 1
            item = row.item(reading.lost)
            labels = _LABEL.findall(item.title)
            item.title = " ".join(_LABEL.sub("", item.title).removeprefix("* ").split()) or item.title
            item.tags = [_PROJECT_ID.sub("", project), section, *labels, *item.tags]
            above = [each for each in above if each[0] < indent]
            item.place, item.parent = str(len(found)), above[-1][1].place if above else None
            above.append((indent, item))
            check_nesting(len(above))
            found.append(item)
    return found
