"""todo.txt, with the extensions that sleek, Simpletask and topydo write."""

import re
from contextlib import suppress

from bot.files.carrying import dated, keep
from bot.files.dates import Dates
from bot.files.items import Item, Reading, check_rows
from bot.files.marked_words import title_and_tags
from bot.language.matching.sentence import LocalTime
from todo_mcp.models import Priority
from todo_mcp.repeat import WORKING_WEEK, Repeat

_DATE = r"\d{4}-\d\d-\d\d"
_START = re.compile(
    rf"(?:(?P<done>x)\s+(?:\((?P<kept>[A-Z])\)\s+)?(?:(?P<completed>{_DATE})\s+)?)?"
    rf"(?:\((?P<priority>[A-Z])\)\s+)?(?:(?P<created>{_DATE})\s+)?"
)
# Any other word with a colon stays in the title, as it may be a link, a time or "Re:".
_FIELD = re.compile(r"(?<!\S)(due|t|rec|pri|created|h|id|p|pm):(\S+)", re.IGNORECASE)
_TAG = re.compile(r"[+@]((?![\d()+.:-]+$)\S+)")  # but not a phone number or a time
_RECURRENCE = re.compile(r"(\+?)(\d{0,4})([dbwmy])")
_FREQUENCIES = {"d": "daily", "w": "weekly", "m": "monthly", "y": "yearly"}
_PRIORITIES: dict[str, Priority] = {"A": "high", "B": "medium", "": "medium"}
_NOTED = {"t": ("start dates", "Starts"), "h": ("hidden marks", "Hidden")}


def read(text: str, local: LocalTime) -> Reading:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    check_rows(len(lines))
    dates = Dates(local, (value for name, value in _FIELD.findall(text) if name.lower() in ("due", "created")))
    reading = Reading("todo.txt", date_order=dates.order)
    for line in lines:
        reading.add(_item(reading, line, dates))
    return reading


def _item(reading: Reading, line: str, dates: Dates) -> Item:
    start = _START.match(line)
    assert start  # every part of it is optional
    rest = line[start.end() :]
    title, tags = title_and_tags(_FIELD.sub("", rest), _TAG)
    item = Item(title or rest, status="completed" if start["done"] else "pending", tags=tags)
    item.created_at = dated(reading, item, "Created", start["created"])
    item.completed_at = dated(reading, item, "Completed", start["completed"])
    item.priority = _PRIORITIES.get(start["priority"] or start["kept"] or "", "low")
    for name, value in _FIELD.findall(rest):
        _apply(reading, item, name.lower(), value, dates)
    return item


def _apply(reading: Reading, item: Item, name: str, value: str, dates: Dates) -> None:
    if name == "due" and not item.due:
        item.due = dated(reading, item, "Due", value, dates.read)
        item.due_as_written = value
    elif name == "created" and not item.created_at:
        item.created_at = dated(reading, item, "Created", value, dates.read)
    elif name == "pri" and len(value) == 1 and value.isalpha():
        item.priority = _PRIORITIES.get(value.upper(), "low")
    elif name == "rec" and not item.repeat:
        item.repeat = _repeat(value)
        keep(reading, item, "repeats that we can't follow", "Repeats", None if item.repeat else value)
    else:
        keep(reading, item, *_NOTED.get(name, ("other fields", name)), value)


def _repeat(text: str) -> Repeat | None:
    """It counts from completion unless it starts with a plus."""
    if not (found := _RECURRENCE.fullmatch(text.lower())):
        return None
    interval = int(found[2] or 1)
    if found[3] == "b":  # the next business day is the same however it is counted, once the todo is due
        return Repeat(frequency="weekly", weekdays=WORKING_WEEK) if interval == 1 else None
    with suppress(ValueError):
        fields = {"frequency": _FREQUENCIES[found[3]], "interval": interval, "from_completion": not found[1]}
        return Repeat.model_validate(fields)
    return None
