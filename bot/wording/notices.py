"""What the bot says unasked: reminders, announcements, the digest, news of requests, and what was missed."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.wording import dates
from bot.wording.message import Button, Buttons, Line, Message, Row, count, mention
from bot.wording.todos import control, details, done_button, people, row
from todo_mcp.clock import same
from todo_mcp.models import Delegation, NoticeKind, Page, Todo
from todo_mcp.values import Moment

_MOST_WITH_BUTTONS = 20
_MOST_CHARACTERS = 9000  # Slack refuses a message at about 12,000
_ON_TIME = timedelta(minutes=5)
_OUTCOMES = {"completed": "completed", "declined": "declined", "pending": "reopened", "withdrawn": "no longer has"}


def at_occurrence(todo: Todo, occurrence: Moment | None) -> Todo:
    """A repeat that nobody ticks stays due at an old occurrence. Its reminder, and the buttons, are for this one."""
    if not (todo.repeat and occurrence) or same(occurrence, todo.due_date):
        return todo
    rule = todo.repeat.model_copy(update={"count": None})  # which counts from the old one
    return todo.model_copy(update={"due_date": occurrence, "repeat": rule})


def _facts(todo: Todo, now: datetime) -> Line:
    return Line(" · ".join([f"#{todo.id}", *details(todo, now)]), "aside", todo.source_url)


def _just_before(now: datetime) -> datetime:
    """So that a todo is not called overdue in the message that says it is due."""
    return now - timedelta(minutes=1) if now.minute or now.hour else now


def _buttons(*buttons: Button | None) -> Buttons:
    return Buttons(tuple(filter(None, buttons)))


def reminder(todo: Todo, channel: str | None, now: datetime) -> Message:
    snoozes = control("Snooze 1 hour", "hour", todo, channel), control("Tomorrow", "tomorrow", todo, channel)
    whose = f" for {mention(todo.assignee)}" if channel and todo.assignee else ""
    facts = _facts(todo, _just_before(now))
    return [Line(f"⏰ Reminder{whose}: {todo.title}"), facts, _buttons(done_button(todo, channel), *snoozes)]


def reminders(todos: Sequence[Todo], channel: str | None, now: datetime) -> Message:
    rows = [row(todo, channel, _just_before(now), done_button(todo, channel)) for todo in todos[:_MOST_WITH_BUTTONS]]
    rest = [
        Line(" · ".join([f"#{todo.id} {todo.title}", *people(todo, channel)])) for todo in todos[_MOST_WITH_BUTTONS:]
    ]
    return [Line(f"⏰ {count(len(todos), 'reminder')}:"), *rows, *rest]


def announcement(todo: Todo, now: datetime) -> Message:
    facts = [f"Set by {mention(todo.creator)}", f"#{todo.id}"]
    if isinstance(todo.due_date, datetime) and abs(todo.due_date - now) > _ON_TIME:
        facts.append(f"for {dates.moment(todo.due_date, now)} {todo.due_date.astimezone(now.tzinfo):%Z}")
    if todo.repeat:
        facts.append(f"repeats {dates.rule(todo.repeat)}")
    note = [Line(todo.description)] if todo.description else []
    headline = Line(f"📣 {todo.title}", announces_to=todo.announces_to)
    return [headline, *note, Line(" · ".join(facts), "aside", todo.source_url)]


def welcome_back(missed: Page, now: datetime) -> Message:
    """One message, with as many rows as fit in it."""
    headline = Line(f"While you were away, {count(missed.total)} fell due:")
    rows = [row(todo, None, now, done_button(todo, None)) for todo in missed.todos[:_MOST_WITH_BUTTONS]]
    while not fits([headline, *rows]):
        rows.pop()
    return [headline, *rows, *_more(missed.total - len(rows), "show my tasks")]


def _more(hidden: int, request: str) -> Message:
    return [Line(f'and {hidden:,} more. Say "{request}" to page through them.', "aside")] if hidden else []


def fits(message: Message) -> bool:
    lines = [part.text for part in message if isinstance(part, Line)]
    rows = [f"#{part.id} {part.title} {part.details} {part.link or ''}" for part in message if isinstance(part, Row)]
    return len("\n".join(lines + rows)) <= _MOST_CHARACTERS


def digest(page: Page, now: datetime) -> Message:
    message: Message = [Line(f"Your digest: {count(page.total)} due today or overdue.")]
    message += [row(todo, None, now, done_button(todo, None)) for todo in page.todos]
    return message + _more(page.total - len(page.todos), "what's due by today?")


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
