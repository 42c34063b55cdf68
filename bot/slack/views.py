"""Modals: the form for a todo, and a reply shown in a window."""

from dataclasses import dataclass, field
from datetime import date, datetime, time

from pydantic import ValidationError

from bot.conversation.replies import Reply
from bot.language import answers
from bot.language.commands import When
from bot.language.sentence import Reader
from bot.slack import blocks
from bot.slack.blocks import plain_text
from bot.slack.buttons import Origin
from bot.slack.workspace import Json
from bot.wording import dates
from bot.wording.reply import worded
from todo_mcp.arguments import Details
from todo_mcp.clock import day_of, on_day, time_of
from todo_mcp.models import DESCRIPTION_LIMIT, MOST_TAGS, TITLE_LIMIT, YEARS, Priority, Repeat, Todo

FORM = "todo_form"
_VALUE_KEYS = ("value", "selected_date", "selected_time")


def reply_view(reply: Reply, origin: Origin) -> Json:
    drawn = blocks.draw(worded(reply), origin)
    return {"type": "modal", "title": plain_text("Todo"), "close": plain_text("Close"), "blocks": drawn}


def option(label: str, value: str) -> Json:
    return {"text": plain_text(label), "value": value}


def form(todo: Todo | None, now: datetime, metadata: str) -> Json:
    shown = shown_values(todo, now)
    levels = {level: option(level.title(), level) for level in ("high", "medium", "low")}
    text = "plain_text_input"
    inputs = [
        _input("title", "Title", text, initial_value=shown["title"], max_length=TITLE_LIMIT),
        _input(
            "description",
            "Description",
            text,
            initial_value=shown["description"],
            max_length=DESCRIPTION_LIMIT,
            multiline=True,
        ),
        _input("date", "Due date", "datepicker", initial_date=shown["date"]),
        _input("time", "Time", "timepicker", initial_time=shown["time"], timezone=str(now.tzinfo)),
        _input(
            "priority",
            "Priority",
            "static_select",
            options=list(levels.values()),
            initial_option=levels[shown["priority"]],
        ),
        _input("tags", "Tags", text, initial_value=shown["tags"], placeholder=plain_text("work, home")),
        _input("repeat", "Repeat", text, initial_value=shown["repeat"], placeholder=plain_text("every other tuesday")),
    ]
    title = plain_text(f"Edit #{todo.id}" if todo else "New todo")
    labels = {"title": title, "submit": plain_text("Save"), "close": plain_text("Cancel")}
    return {"type": "modal", "callback_id": FORM, "private_metadata": metadata, "blocks": inputs, **labels}


def _input(name: str, label: str, kind: str, **settings: object) -> Json:
    element = {"type": kind, "action_id": name} | {key: value for key, value in settings.items() if value}
    optional = name not in ("title", "priority")
    return {"type": "input", "block_id": name, "label": plain_text(label), "element": element, "optional": optional}


def shown_values(todo: Todo | None, now: datetime) -> dict[str, str]:
    assert now.tzinfo
    due = todo.due_date if todo else None
    return {
        "title": todo.title if todo else "",
        "description": (todo.description if todo else "") or "",
        "date": day_of(due, now.tzinfo).isoformat() if due else "",
        "time": f"{clock:%H:%M}" if (clock := time_of(due, now.tzinfo)) else "",
        "priority": todo.priority if todo else "medium",
        "tags": ", ".join(todo.tags) if todo else "",
        "repeat": dates.rule(todo.repeat) if todo and todo.repeat else "",
    }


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
