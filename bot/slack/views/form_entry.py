"""Reads a submitted form, with a message for each field that is wrong."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from bot.commands import Add, Edit, Reminder, When
from bot.language import answers
from bot.language.matching.sentence import LocalTime
from bot.slack.workspace import Json
from todo_mcp.arguments import CreateTodo
from todo_mcp.clock import on_day
from todo_mcp.models import DESCRIPTION_LIMIT, MOST_REMINDERS, MOST_TAGS, TITLE_LIMIT, Priority
from todo_mcp.repeat import Repeat
from todo_mcp.values import YEARS

_MOST_STEPS = 49  # with their parent, as many as a message may add
_RULES = {
    "title": f"A title has 1 to {TITLE_LIMIT} characters.",
    "description": f"A description has up to {DESCRIPTION_LIMIT:,} characters.",
    "tags": f"Give up to {MOST_TAGS} tags. Each starts with a letter, and has letters, digits, - or _.",
    "repeat": 'Say it like "every weekday", "every 2 weeks" or "the 1st of every month".',
    "reminders": f'Give up to {MOST_REMINDERS}, like "1 hour before, friday 9am".',
    "steps": f"Give up to {_MOST_STEPS} steps, each of up to {TITLE_LIMIT} characters.",
}
_VALUE_KEYS = ("value", "selected_date", "selected_time", "selected_user", "selected_conversation")
_BULLET = re.compile(r"^\s*[-*•] ")


def submitted_values(view: Json) -> dict[str, str]:
    values = defaultdict[str, str](str)  # not every form has every field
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
    reminders: tuple[Reminder, ...] = ()  # only if they were touched
    assignee: str | None = None
    steps: tuple[Add, ...] = ()
    errors: dict[str, str] = field(default_factory=dict)

    def add(self) -> Add:
        when = When(self.due, repeat=self.repeat)
        add = Add(self.title, self.description, self.priority, when, self.tags, reminders=self.reminders)
        return replace(add, for_users=(self.assignee,) if self.assignee else (), steps=self.steps)

    def edit(self) -> Edit:
        # What they left alone is not sent, as the form shows neither seconds nor where a repeat stands.
        due = self.due if self.touched & {"date", "time"} else None
        when = When(due, repeat=self.repeat if "repeat" in self.touched else None)
        optional = {"description": self.description, "due_date": self.due or self.repeat, "repeat": self.repeat}
        emptied = ["remind_at"] if "reminders" in self.touched and not self.reminders else []
        emptied += ["assignee"] if "assignee" in self.touched and not self.assignee else []
        first, *others = self.reminders or (Reminder(),)
        return Edit(
            title=self.title,
            description=self.description,
            priority=self.priority,
            when=when,
            tags=self.tags,
            remind=first.at,
            remind_before=first.before,
            more_reminders=tuple(others),
            clear=(*(name for name, value in optional.items() if not value), *emptied),
            assignee=self.assignee if "assignee" in self.touched else None,
            from_form=True,
        )


def read_form(values: dict[str, str], local: LocalTime, before: dict[str, str] | None, stored: Repeat | None) -> Entry:
    """`before` is what the form showed of an existing todo, and `stored` is that todo's rule."""
    touched = {name for name, value in values.items() if not before or value != before[name]}
    entry = Entry(" ".join(values["title"].split()), values["description"] or None, touched)
    typed = {"title": entry.title, "description": entry.description, "tags": values["tags"].replace(",", " ").split()}
    try:
        todo = CreateTodo.model_validate(typed | {"priority": values["priority"] or "medium"})
        entry.tags, entry.priority = todo.tags, todo.priority
    except ValidationError as error:
        entry.errors = {name: _RULES[name] for name in (str(each["loc"][0]) for each in error.errors())}
    _read_due(entry, values, local)
    if values["repeat"]:
        _read_repeat(entry, values, local, stored)
    if values["reminders"] and "reminders" in touched:
        _read_reminders(entry, values["reminders"], local)
    entry.assignee = values["assignee"] or None
    _read_steps(entry, values["steps"])
    return entry


def _read_steps(entry: Entry, lines: str) -> None:
    titles = [" ".join(_BULLET.sub("", line).split()) for line in lines.splitlines()]
    entry.steps = tuple(Add(title) for title in titles if title)
    if len(entry.steps) > _MOST_STEPS or any(len(title) > TITLE_LIMIT for title in titles):
        entry.errors["steps"] = _RULES["steps"]


def _read_due(entry: Entry, values: dict[str, str], local: LocalTime) -> None:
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


def _read_repeat(entry: Entry, values: dict[str, str], local: LocalTime, stored: Repeat | None) -> None:
    """Words that were left alone are not read again, so no part of the stored rule is lost."""
    assert local.now.tzinfo
    clock = time.fromisoformat(values["time"]) if values["time"] else None
    picked = entry.due or on_day(local.now.date(), clock, local.now.tzinfo)
    if stored and "repeat" not in entry.touched:
        entry.repeat = stored
        # Where a day has several occurrences, another time moves only this one.
        if "time" in entry.touched and not _has_several_a_day(stored):
            entry.repeat = _at(_unanchored(stored), picked)
            entry.touched.add("repeat")
    elif rule := (answers.as_date(values["repeat"], local) or When()).repeat:
        entry.repeat = rule if rule.times or rule.window else _at(rule, picked)
    else:
        entry.errors["repeat"] = _RULES["repeat"]
    if entry.repeat and stored and stored.paused:
        entry.repeat = _after_a_pause(entry.repeat, stored, has_a_date=bool(entry.due))


def _after_a_pause(rule: Repeat, stored: Repeat, has_a_date: bool) -> Repeat:
    """A date resumes it. Without one, it waits where it stopped."""
    waits = {"paused": True, "start": rule.start or stored.start}
    return rule.model_copy(update={"paused": False} if has_a_date else waits)


def _has_several_a_day(rule: Repeat) -> bool:
    return rule.is_within_a_day or len({at for pattern in rule.patterns for at in pattern.times}) > 1


def _unanchored(rule: Repeat) -> Repeat:
    """For the server to lay on the calendar again, from the due date."""
    zone = rule.timezone if rule.keeps_timezone else None
    also = tuple(pattern.model_copy(update={"times": ()}) for pattern in rule.also)
    return rule.model_copy(update={"start": None, "start_time": None, "timezone": zone, "also": also})


def _at(rule: Repeat, picked: date) -> Repeat:
    """The picker is on the person's clock, and a rule may keep another."""
    if not isinstance(picked, datetime):
        return rule.model_copy(update={"times": ()})
    there = picked.astimezone(ZoneInfo(rule.timezone)) if rule.timezone else picked
    return rule.model_copy(update={"times": (there.time(),)})


def _read_reminders(entry: Entry, words: str, local: LocalTime) -> None:
    entry.reminders = answers.as_reminders(words, local) or ()
    if not 0 < len(entry.reminders) <= MOST_REMINDERS or any(each.at and each.at.repeat for each in entry.reminders):
        entry.errors["reminders"] = _RULES["reminders"]
    elif any(each.before for each in entry.reminders) and not (entry.due or entry.repeat):
        entry.errors["reminders"] = "A reminder before the due date needs a due date."
