"""What the bot says unasked: reminders, announcements, the digest, news of assignments, and what was missed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.wording import dates
from bot.wording.message import Button, Buttons, Line, Message, Row, channel_link, count, mention
from bot.wording.todos import by_owner, control, details, done_button, number, row
from bot.wording.views import catch_up, more, section, tally
from todo_mcp.clock import same
from todo_mcp.models import Notice, Page, Todo
from todo_mcp.values import Moment

_MOST_WITH_BUTTONS = 20
_MOST_CHARACTERS = 9000  # Slack refuses a message at about 12,000
_ON_TIME = timedelta(minutes=5)


def at_occurrence(todo: Todo, occurrence: Moment | None) -> Todo:
    """A repeat that nobody ticks stays due at an old occurrence. Its reminder, and the buttons, are for this one."""
    if not (todo.repeat and occurrence) or same(occurrence, todo.due_date):
        return todo
    rule = todo.repeat.model_copy(update={"count": None})  # which counts from the old one
    return todo.model_copy(update={"due_date": occurrence, "repeat": rule})


def _facts(todo: Todo, now: datetime) -> Line:
    return Line(" · ".join([number(todo), *details(todo, now)]), "aside", todo.source_url)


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
    rows = [_row(todo, channel, _just_before(now)) for todo in todos[:_MOST_WITH_BUTTONS]]
    rest = [Line(_briefly(todo, channel)) for todo in todos[_MOST_WITH_BUTTONS:]]
    return [Line(f"⏰ {count(len(todos), 'reminder')}:"), *rows, *rest]


def _row(todo: Todo, channel: str | None, now: datetime) -> Row:
    drawn = row(todo, channel, now, done_button(todo, channel), under_owner=bool(channel))
    return replace(drawn, details=" · ".join(filter(None, [drawn.details, *_whose(todo, channel)])))


def _briefly(todo: Todo, channel: str | None) -> str:
    return " · ".join([f"{number(todo)} {todo.title}", *_whose(todo, channel)])


def _whose(todo: Todo, channel: str | None) -> list[str]:
    """Unlike a list, a reminder in a channel notifies its assignee."""
    return [f"assigned to {mention(todo.assignee)}"] if channel and todo.assignee else []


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
    rows = [_row(todo, None, now) for todo in missed.todos[:_MOST_WITH_BUTTONS]]
    while not fits([headline, *rows]):
        rows.pop()
    return [headline, *rows, *more(missed.total - len(rows), "show my tasks")]


def fits(message: Message) -> bool:
    lines = [part.text for part in message if isinstance(part, Line)]
    rows = [f"#{part.id} {part.title} {part.details} {part.link or ''}" for part in message if isinstance(part, Row)]
    return len("\n".join(lines + rows)) <= _MOST_CHARACTERS


def digest(today: Page, overdue: Page, now: datetime) -> Message:
    while not fits(sections := [*section("today", today, None, now), *section("overdue", overdue, None, now)]):
        today, overdue = (today, _shorter(overdue)) if overdue.todos else (_shorter(today), overdue)
    return [Line(f"Your digest: {_due(today, overdue)}."), *sections, *catch_up(overdue, now)]


def channel_digest(today: Page, overdue: Page, channel: str, now: datetime) -> Message:
    """What is overdue is the first to give way."""
    shown = [*today.todos, *overdue.todos][:_MOST_WITH_BUTTONS]
    while not fits(groups := by_owner(shown, channel, now)):
        shown.pop()
    hidden = today.total + overdue.total - len(shown)
    return [Line(f"This channel's digest: {_due(today, overdue)}."), *groups, *more(hidden, "what's due by today?")]


def _shorter(page: Page) -> Page:
    return page.model_copy(update={"todos": page.todos[:-1]})


def _due(today: Page, overdue: Page) -> str:
    return tally({"today": today, "overdue": overdue}, {"today": "due today", "overdue": "overdue"})


def assignment_news(notice: Notice, todo: Todo, now: datetime) -> Message:
    """For the assignee of a channel's todo. Empty if it has been finished since."""
    if todo.status != "pending" or not notice.channel:
        return []
    who, what = mention(notice.by) if notice.by else "Someone", f"'{todo.title}'"
    if notice.kind == "unassigned":
        return [Line(f"{who} took {what} off your list in {channel_link(notice.channel)}.")]
    headline = f"{who} assigned {what} to you" if notice.kind == "assigned" else f"{who} is asking after {what}"
    return [Line(headline), _facts(todo, now), _buttons(done_button(todo, None))]
