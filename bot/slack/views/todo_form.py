"""Modals: the form for a todo, and a reply shown in a window."""

from datetime import datetime

from bot.conversation.replies import Reply
from bot.slack.views import blocks
from bot.slack.views.blocks import plain_text
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json
from bot.wording import dates
from bot.wording.message import count
from bot.wording.reply import worded
from todo_mcp.clock import day_of, same, time_of
from todo_mcp.models import DESCRIPTION_LIMIT, TITLE_LIMIT, Todo
from todo_mcp.rules.reminders import counted_from

_FIELDS = ("title", "description", "date", "time", "tags", "repeat", "reminders", "assignee", "list", "steps")
_BLANK = dict.fromkeys(_FIELDS, "") | {"priority": "medium"}
FORM = "todo_form"
_A_DAY = 24 * 60  # minutes
_REMINDERS_HINT = "Separate them with commas. A todo with a time also reminds you then."
_ASSIGNEE_HINT = "With no channel, this asks them, and the todo goes on their own list."
_PAUSED_HINT = "It is paused. A due date resumes it."


def reply_view(reply: Reply, origin: Origin) -> Json:
    drawn = blocks.draw(worded(reply), origin)
    return {"type": "modal", "title": plain_text("Todo"), "close": plain_text("Close"), "blocks": drawn}


def option(label: str, value: str) -> Json:
    return {"text": plain_text(label), "value": value}


def form(todo: Todo | None, channel: str | None, now: datetime, metadata: str) -> Json:
    shown = shown_values(todo, now)
    levels = {level: option(level.title(), level) for level in ("high", "medium", "low")}
    text, is_paused = "plain_text_input", todo and todo.repeat and todo.repeat.paused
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
        _input("repeat", "Repeat", text, initial_value=shown["repeat"], placeholder=plain_text("every other tuesday"))
        | ({"hint": plain_text(_PAUSED_HINT)} if is_paused else {}),
        _input(
            "reminders",
            "Reminders",
            text,
            initial_value=shown["reminders"],
            placeholder=plain_text("1 hour before, friday 9am"),
        )
        | {"hint": plain_text(_REMINDERS_HINT)},
        *_team_inputs(todo, channel),
    ]
    title = plain_text(f"Edit #{todo.id}" if todo else "New todo")
    labels = {"title": title, "submit": plain_text("Save"), "close": plain_text("Cancel")}
    return {"type": "modal", "callback_id": FORM, "private_metadata": metadata, "blocks": inputs, **labels}


def _team_inputs(todo: Todo | None, channel: str | None) -> list[Json]:
    """A todo stays on its list, only a channel's has an assignee to change, and a step has no steps."""
    inputs = []
    if not todo:
        kinds = {"include": ["public", "private", "mpim"]}
        inputs.append(_input("list", "List", "conversations_select", filter=kinds, placeholder=plain_text("My list")))
    if channel or not todo:
        hint = {} if todo else {"hint": plain_text(_ASSIGNEE_HINT)}
        inputs.append(_input("assignee", "Assignee", "users_select", initial_user=todo and todo.assignee) | hint)
    if not (todo and todo.parent):
        label, example = "Add steps" if todo else "Steps", plain_text("One on each line")
        inputs.append(_input("steps", label, "plain_text_input", multiline=True, placeholder=example))
    return inputs


def _input(name: str, label: str, kind: str, **settings: object) -> Json:
    element = {"type": kind, "action_id": name} | {key: value for key, value in settings.items() if value}
    optional = name not in ("title", "priority")
    return {"type": "input", "block_id": name, "label": plain_text(label), "element": element, "optional": optional}


def shown_values(todo: Todo | None, now: datetime) -> dict[str, str]:
    """A paused repeat has no date, but keeps its time."""
    assert now.tzinfo
    if not todo:
        return dict(_BLANK)
    clock = time_of(counted_from(todo), now.tzinfo)
    return _BLANK | {
        "title": todo.title,
        "description": todo.description or "",
        "date": day_of(todo.due_date, now.tzinfo).isoformat() if todo.due_date else "",
        "time": f"{clock:%H:%M}" if clock else "",
        "priority": todo.priority,
        "tags": ", ".join(todo.tags),
        "repeat": dates.rule(todo.repeat) if todo.repeat else "",
        "reminders": shown_reminders(todo, now),
        "assignee": todo.assignee or "",
    }


def shown_reminders(todo: Todo, now: datetime) -> str:
    """In words that parse back. One that has passed still counts on a repeat, which takes it along."""
    standing = (at for at in todo.reminders if (todo.repeat or at > now) and not same(at, counted_from(todo)))
    return ", ".join(_in_words(at.astimezone(now.tzinfo), todo) for at in standing)


def _in_words(at: datetime, todo: Todo) -> str:
    assert at.tzinfo
    due, clock = counted_from(todo), dates.clock(at.time())
    if isinstance(due, datetime):
        minutes = round((due.timestamp() - at.timestamp()) / 60)
        if 0 < minutes <= _A_DAY:
            return f"{count(minutes, 'minute') if minutes % 60 else count(minutes // 60, 'hour')} before"
    if todo.repeat and due and (days := (day_of(due, at.tzinfo) - at.date()).days) >= 0:
        return f"{count(days, 'day')} before at {clock}" if days else f"on the day at {clock}"
    return f"{at:%b} {at.day} {at.year} at {clock}"
