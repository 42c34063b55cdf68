"""The fields that Obsidian's Tasks plugin writes after a title, as emoji or as [name:: value]."""

import re
from collections.abc import Iterator

from bot.files.carrying import dated, keep
from bot.files.dates import Dates
from bot.files.items import Item, Reading
from bot.files.marked_words import title_and_tags
from todo_mcp.models import Priority

_NAMES = {
    **dict.fromkeys("📅📆🗓", "due"),
    "⏳": "scheduled",
    "🛫": "start",
    "➕": "created",
    "✅": "completion",
    "❌": "cancelled",
    "🔁": "repeat",
    "🆔": "id",
    "⛔": "dependson",
    "🏁": "oncompletion",
}
_MARKS = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
_PRIORITIES: dict[str, Priority] = {
    "highest": "high",
    "high": "high",
    "medium": "medium",
    "normal": "medium",
    "low": "low",
    "lowest": "low",
}
# An emoji with no value after it is part of the title.
_FIELD = re.compile(
    r"(?P<dated>[📅📆🗓⏳🛫➕✅❌])\ufe0f? *(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T]\d\d?:\d\d(?::\d\d)?)?)"
    r"|(?P<repeats>🔁)\ufe0f? *(?P<rule>(?i:every)[\w ,!:]*)"
    r"|(?P<linked>[🆔⛔🏁])\ufe0f? *(?P<word>[\w,-]+)(?= *$| +[^\w ])"
    r"|(?P<mark>[🔺⏫🔼🔽⏬])\ufe0f?"
    r"|[\[(](?P<name>\w{1,30})::(?P<value>[^\[\]()]{1,200})[\])]"
)
_TAG = re.compile(r"#([^\W\d_][\w/-]*)")
_TASK_FILTER = "task"  # a tag that only tells the plugin which lines are its own
_WHEN_DONE = " when done"
_DATES = {"due": ("due", "Due"), "created": ("created_at", "Created"), "completion": ("completed_at", "Completed")}
_NOTED = {"scheduled": ("scheduled dates", "Scheduled"), "start": ("start dates", "Starts")}


def fields(text: str) -> Iterator[tuple[str, str]]:
    for found in _FIELD.finditer(text):
        if found["mark"]:
            yield "priority", _MARKS[found["mark"]]
        elif found["name"]:
            yield found["name"].lower(), found["value"].strip()
        else:
            emoji = found["dated"] or found["repeats"] or found["linked"]
            yield _NAMES[emoji], (found["date"] or found["rule"] or found["word"]).strip()


def date_texts(text: str) -> Iterator[str]:
    return (value for name, value in fields(text) if name in _DATES)


def item_of(reading: Reading, text: str, dates: Dates) -> Item:
    title, tags = title_and_tags(_FIELD.sub(" ", text), _TAG)
    item = Item(title or text, tags=[tag for tag in tags if tag != _TASK_FILTER])
    for name, value in fields(text):
        if name in _DATES and not getattr(item, _DATES[name][0]):
            attribute, label = _DATES[name]
            setattr(item, attribute, dated(reading, item, label, value, dates.read))
            if name == "due":
                item.due_as_written = value
        elif name == "priority" and value.lower() in _PRIORITIES:
            item.priority = _PRIORITIES[value.lower()]
        elif name == "repeat":
            _set_repeat(reading, item, value, dates)
        else:
            keep(reading, item, *_NOTED.get(name, ("other fields", name)), value)
    return item


def _set_repeat(reading: Reading, item: Item, phrase: str, dates: Dates) -> None:
    when = dates.repeat(phrase.lower().removesuffix(_WHEN_DONE))
    rule, from_completion = when.repeat if when else None, phrase.lower().endswith(_WHEN_DONE)
    if rule and from_completion and not (rule.weekdays or rule.month_days or rule.months):
        rule = rule.model_copy(update={"from_completion": True})  # named days come round whenever it was done
    item.repeat = rule
    keep(reading, item, "repeats that we can't follow", "Repeats", None if rule else phrase)
