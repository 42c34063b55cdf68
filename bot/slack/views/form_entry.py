"""Reads a submitted form, with a message for each field that is wrong."""

from dataclasses import dataclass, field
from datetime import date, time

from pydantic import ValidationError

from bot.commands import Add, Edit, When
from bot.language import answers
from bot.language.matching.sentence import LocalTime
from bot.slack.workspace import Json
from todo_mcp.arguments import CreateTodo
from todo_mcp.clock import on_day
from todo_mcp.models import DESCRIPTION_LIMIT, MOST_TAGS, TITLE_LIMIT, Priority
from todo_mcp.repeat import Repeat
from todo_mcp.values import YEARS

_RULES = {
    "title": f"A title has 1 to {TITLE_LIMIT} characters.",
    "description": f"A description has up to {DESCRIPTION_LIMIT:,} characters.",
    "tags": f"Give up to {MOST_TAGS} tags. Each starts with a letter, and has letters, digits, - or _.",
}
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
    touched: set[str]  # the fields that differ from what the form first showed
    priority: Priority = "medium"
    tags: tuple[str, ...] = ()
    due: date | None = None
    repeat: Repeat | None = None
    errors: dict[str, str] = field(default_factory=dict)

    def add(self) -> Add:
        return Add(self.title, self.description, self.priority, When(self.due, repeat=self.repeat), self.tags)

    def edit(self) -> Edit:
        # What they left alone is not sent, as the form shows neither seconds nor where a repeat stands.
        due = self.due if self.touched & {"date", "time"} else None
        when = When(due, repeat=self.repeat if self.touched & {"repeat", "time"} else None)
        optional = {"description": self.description, "due_date": self.due or self.repeat, "repeat": self.repeat}
        return Edit(
            title=self.title,
            description=self.description,
            priority=self.priority,
            when=when,
            tags=self.tags,
            clear=tuple(name for name, value in optional.items() if not value),
            from_form=True,
        )


def read_form(values: dict[str, str], local: LocalTime, before: dict[str, str] | None) -> Entry:
    """`before` is what the form showed of an existing todo."""
    touched = {name for name, value in values.items() if not before or value != before[name]}
    entry = Entry(" ".join(values["title"].split()), values["description"] or None, touched)
    typed = {"title": entry.title, "description": entry.description, "tags": values["tags"].replace(",", " ").split()}
    try:
        todo = CreateTodo.model_validate(typed | {"priority": values["priority"] or "medium"})
        entry.tags, entry.priority = todo.tags, todo.priority
    except ValidationError as error:
        entry.errors = {name: _RULES[name] for name in (str(each["loc"][0]) for each in error.errors())}
    _read_timing(entry, values, local)
    return entry


def _read_timing(entry: Entry, values: dict[str, str], local: LocalTime) -> None:
    assert local.now.tzinfo
    clock = time.fromisoformat(values["time"]) if values["time"] else None
    if values["date"] and int(values["date"][:4]) in YEARS:
        entry.due = on_day(date.fromisoformat(values["date"]), clock, local.now.tzinfo)
    elif values["date"]:
        entry.errors["date"] = f"Pick a date between {YEARS[0]} and {YEARS[-1]}."
    elif clock and not values["repeat"]:
        entry.errors["date"] = "A time needs a date."
    elif values["repeat"] and "date" in entry.touched and "repeat" not in entry.touched:
        entry.errors["date"] = "A repeating todo needs a date. Empty Repeat too, or pick one."
    if values["repeat"]:
        if rule := (answers.as_date(values["repeat"], local) or When()).repeat:
            entry.repeat = rule if rule.times or not clock else rule.model_copy(update={"times": (clock,)})
        else:
            entry.errors["repeat"] = 'Say it like "every weekday", "every 2 weeks" or "the 1st of every month".'
