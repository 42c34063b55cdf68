"""Reads a submitted form, with a message for each field that is wrong."""

from dataclasses import dataclass, field
from datetime import date, time

from pydantic import ValidationError

from bot.language import answers
from bot.language.commands import When
from bot.language.matching.sentence import Reader
from bot.slack.workspace import Json
from todo_mcp.arguments import Details
from todo_mcp.clock import on_day
from todo_mcp.models import DESCRIPTION_LIMIT, MOST_TAGS, TITLE_LIMIT, YEARS, Priority, Repeat

_VALUE_KEYS = ("value", "selected_date", "selected_time")


def submitted_values(view: Json) -> dict[str, str]:
    values = dict.fromkeys(("title", "description", "date", "time", "priority", "tags", "repeat"), "")
    for name, block in view["state"]["values"].items():
        state = block[name]
        chosen = (state.get("selected_option") or {}).get("value")
        values[name] = (chosen or next((state[key] for key in _VALUE_KEYS if state.get(key)), "")).strip()
    return values


@dataclass
class Entry:
    """A submitted form, read. `errors` has a message for each field that is wrong."""

    title: str
    description: str | None
    priority: Priority = "medium"
    tags: tuple[str, ...] = ()
    due: date | None = None
    repeat: Repeat | None = None
    errors: dict[str, str] = field(default_factory=dict)


def read_form(values: dict[str, str], reader: Reader) -> Entry:
    assert reader.now.tzinfo
    entry = Entry(" ".join(values["title"].split()), values["description"] or None)
    if not 0 < len(entry.title) <= TITLE_LIMIT:
        entry.errors["title"] = f"A title has 1 to {TITLE_LIMIT} characters."
    if len(values["description"]) > DESCRIPTION_LIMIT:
        entry.errors["description"] = f"A description has up to {DESCRIPTION_LIMIT:,} characters."
    try:
        details = Details.model_validate(
            {"tags": values["tags"].replace(",", " ").split(), "priority": values["priority"] or "medium"}
        )
        entry.tags, entry.priority = details.tags, details.priority
    except ValidationError:
        entry.errors["tags"] = (
            f"Give up to {MOST_TAGS} tags. Each starts with a letter, and has letters, digits, - or _."
        )
    clock = time.fromisoformat(values["time"]) if values["time"] else None
    if values["date"] and int(values["date"][:4]) in YEARS:
        entry.due = on_day(date.fromisoformat(values["date"]), clock, reader.now.tzinfo)
    elif values["date"] or (clock and not values["repeat"]):
        entry.errors["date"] = (
            f"Pick a date between {YEARS[0]} and {YEARS[-1]}." if values["date"] else "A time needs a date."
        )
    if values["repeat"]:
        if rule := (answers.as_date(values["repeat"], reader) or When()).repeat:
            entry.repeat = rule.model_copy(update={"time": rule.time or clock})
        else:
            entry.errors["repeat"] = 'Say it like "every weekday", "every 2 weeks" or "the 1st of every month".'
    return entry
