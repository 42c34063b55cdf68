"""Makes any reader's items fit a todo's limits. What doesn't fit goes to the note, or is counted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any

from bot.files.items import Item, Reading, check_nesting
from bot.files.keys import Keys
from todo_mcp.models import DESCRIPTION_LIMIT, MOST_REMINDERS, MOST_TAGS, TAG_LIMIT, TITLE_LIMIT
from todo_mcp.values import YEARS

Arguments = dict[str, Any]

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LINK = re.compile(r"(?=.{0,500}\Z)https?://[^\s<>|\x00\ud800-\udfff]+")
_NOON = time(12)  # stays on its day when the person moves to a nearby zone


def to_todos(reading: Reading) -> list[Arguments]:
    """The `todos` of `todos.import`, as JSON values. It adds to `reading.lost`, so report that afterwards."""
    lost: Counter[str] = Counter()
    items = [item for item in reading.items if _has_words(item)]
    lost["tasks without a title left out"] = len(reading.items) - len(items)
    todos = [_fitted(item, lost) for item in items]
    tops = _tops(items, lost)
    keys = Keys()
    for index, (item, todo, top) in enumerate(zip(items, todos, tops, strict=True)):
        todo |= keys.of(item, items[top])
        if top != index:
            todos[top].setdefault("steps", []).append(todo)
    reading.lost |= lost
    return [todo for index, todo in enumerate(todos) if tops[index] == index]


def _has_words(item: Item) -> bool:
    return any(letter.isprintable() and not letter.isspace() for letter in item.title)


def _tops(items: Sequence[Item], lost: Counter[str]) -> list[int]:
    """For each item, the one at the top of its family. Steps are one level deep, so that is where it hangs."""
    places: dict[str | None, int] = {}
    for index, item in enumerate(items):
        for name in filter(None, (item.place, item.key)):
            places.setdefault(name, index)
    tops = []
    for index, item in enumerate(items):
        line = [index]
        while (above := places.get(items[line[-1]].parent)) is not None and above not in line:
            line.append(above)
            check_nesting(len(line))
        top = line[-1] if above is None else above  # in a circle, each is its own top
        tops.append(top)
        if item.parent and top == index:
            lost["subtasks without their parent made todos of their own"] += 1
        elif top != index and top != line[1]:
            lost["deeper subtasks made steps of the todo at the top"] += 1
    return tops


def _fitted(item: Item, lost: Counter[str]) -> Arguments:
    notes: list[str] = []

    def keep(cause: str, text: str) -> None:
        lost[f"{cause} kept in the note"] += 1
        notes.append(text)

    def moment(name: str, value: date | None) -> str | None:
        if value and value.year not in YEARS:
            keep(f"dates outside {YEARS[0]} to {YEARS[-1]}", f"{name}: {value}")
        return value.isoformat() if value and value.year in YEARS else None

    title, rest = _split(_storable(item.title))
    if rest:
        keep("ends of long titles", f"…{rest}")
    notes.append(item.description or "")
    tags, others = _tags(item.tags)
    if others:
        keep("names that can't be tags", f"Tags: {', '.join(others)}")
    link = item.source_url if item.source_url and _LINK.fullmatch(item.source_url) else None
    if item.source_url and not link:
        keep("unusual links", item.source_url)
    due = moment("Due", item.due)
    todo = {
        "title": title,
        "status": item.status,
        "priority": item.priority,
        "due_date": due,
        "tags": tags,
        "reminders": _reminders(item.reminders, lost),
        "repeat": item.repeat and item.repeat.model_dump(mode="json", exclude_defaults=True),
        "muted": item.muted,
        "snoozed_until": moment("Snoozed until", item.snoozed_until),
        "source_url": link,
        "created_at": moment("Created", _timed(item.created_at)),
        "completed_at": moment("Completed", _timed(item.completed_at)),
        "completions": [each.model_dump(mode="json") for each in item.completions if each.at.year in YEARS],
        "description": _description(notes, lost),
    }
    return {name: value for name, value in todo.items() if value}


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("", text).strip()


def _split(title: str) -> tuple[str, str]:
    """A title on one line, and what is too much for it."""
    title = " ".join(filter(None, map(str.strip, title.splitlines())))
    if len(title) <= TITLE_LIMIT:
        return title, ""
    space = title.rfind(" ", TITLE_LIMIT // 2, TITLE_LIMIT)
    end = space if space > 0 else TITLE_LIMIT - 1
    return f"{title[:end]}…", title[end:].lstrip()


def _description(notes: list[str], lost: Counter[str]) -> str:
    text = _storable("\n".join(filter(None, notes)))
    if len(text) <= DESCRIPTION_LIMIT:
        return text
    lost[f"notes cut at {DESCRIPTION_LIMIT:,} characters"] += 1
    return f"{text[: DESCRIPTION_LIMIT - 1]}…"


def _tags(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The tags, and the names that are too long, too many or have no letter."""
    tags: list[str] = []
    others = []
    for name in filter(str.strip, names):
        if (tag := _spelled(name)) in tags:
            continue
        if 0 < len(tag) <= TAG_LIMIT and len(tags) < MOST_TAGS:
            tags.append(tag)
        else:
            others.append(name)
    return tags, others


@lru_cache(maxsize=1024)
def _spelled(name: str) -> str:
    """A tag starts with a letter, so "2027 Goals" is goals-2027."""
    plain = unicodedata.normalize("NFC", name).lower().removeprefix("#")
    if plain[:1].isalpha() and re.fullmatch(r"[\w-]+", plain):
        return plain
    words = re.findall(r"\w+", re.sub("['’]|.\ufe0f?\u20e3", "", plain))  # without apostrophes and keycap emoji
    first = next((at for at, word in enumerate(words) if word[0].isalpha()), None)
    return "" if first is None else "-".join(words[first:] + words[:first])


def _timed(moment: date | None) -> date | None:
    return moment if moment is None or isinstance(moment, datetime) else datetime.combine(moment, _NOON)


def _reminders(given: Sequence[date], lost: Counter[str]) -> list[str]:
    distinct = dict.fromkeys(given)
    usable = [each for each in distinct if each.year in YEARS]
    lost["reminders without a usable date left out"] += len(distinct) - len(usable)
    lost[f"reminders after a todo's first {MOST_REMINDERS} left out"] += len(usable[MOST_REMINDERS:])
    return [each.isoformat() for each in usable[:MOST_REMINDERS]]
