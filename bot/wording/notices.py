"""What the bot says unasked: reminders, the digest, and news of requests."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.wording.message import Button, Buttons, Line, Message, Row, count, mention
from bot.wording.todos import control, details, done_button, people, row
from todo_mcp.models import Delegation, NoticeKind, Page, Todo

_MOST_WITH_BUTTONS = 20
_MOST_CHARACTERS = 9000  # Slack refuses a message at about 12,000
_OUTCOMES = {"completed": "completed", "declined": "declined", "pending": "reopened", "withdrawn": "no longer has"}


def _facts(todo: Todo, now: datetime) -> Line:
    return Line(" · ".join([f"#{todo.id}", *details(todo, now)]), "aside", todo.source_url)


def _buttons(*buttons: Button | None) -> Buttons:
    return Buttons(tuple(filter(None, buttons)))


def reminder(todo: Todo, channel: str | None, now: datetime) -> Message:
    snoozes = control("Snooze 1 hour", "hour", todo, channel), control("Tomorrow", "tomorrow", todo, channel)
    whose = f" for {mention(todo.assignee)}" if channel and todo.assignee else ""
    # A minute back, so that a todo is not called overdue in the message that says it is due.
    facts = _facts(todo, now - timedelta(minutes=1) if now.minute or now.hour else now)
    return [Line(f"⏰ Reminder{whose}: {todo.title}"), facts, _buttons(done_button(todo, channel), *snoozes)]


def reminders(todos: Sequence[Todo], channel: str | None, now: datetime) -> Message:
    rows = [row(todo, channel, now, done_button(todo, channel)) for todo in todos[:_MOST_WITH_BUTTONS]]
    rest = [
        Line(" · ".join([f"#{todo.id} {todo.title}", *people(todo, channel)])) for todo in todos[_MOST_WITH_BUTTONS:]
    ]
    return [Line(f"⏰ {count(len(todos), 'reminder')}:"), *rows, *rest]


def fits(message: Message) -> bool:
    lines = [part.text for part in message if isinstance(part, Line)]
    rows = [f"#{part.id} {part.title} {part.details} {part.link or ''}" for part in message if isinstance(part, Row)]
    return len("\n".join(lines + rows)) <= _MOST_CHARACTERS


def digest(page: Page, now: datetime) -> Message:
    message: Message = [Line(f"Your digest: {count(page.total)} due today or overdue.")]
    message += [row(todo, None, now, done_button(todo, None)) for todo in page.todos]
    if hidden := page.total - len(page.todos):
        message.append(Line(f'and {hidden:,} more. Say "what\'s due by today?" to page through them.', "aside"))
    return message


def request_news(kind: NoticeKind, request: Delegation, todo: Todo | None, now: datetime) -> Message:
    if kind == "outcome":
        return [Line(f"{mention(request.assignee)} {_OUTCOMES[request.outcome]} '{request.title}'")]
    if kind == "withdrawn":
        return [Line(f"{mention(request.asker)} withdrew '{request.title}', so I archived it.")]
    if not todo or todo.status != "pending":
        return []
    decline = control("Decline", "archive", todo, None)
    headline = Line(f"{mention(request.asker)} asked you to do '{todo.title}'")
    return [headline, _facts(todo, now), _buttons(done_button(todo, None), decline)]
