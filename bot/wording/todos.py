"""A todo, and a list of them, at a glance."""

from datetime import datetime

from bot.commands import Action
from bot.commands.controls import Control, Verb
from bot.conversation.replies import Inspected, Listed
from bot.wording import dates
from bot.wording.message import Button, Buttons, Line, Message, Row, count, mention
from todo_mcp.arguments import Filter
from todo_mcp.clock import is_overdue, same
from todo_mcp.models import Todo

_LATE = "⚠ overdue since"


def details(todo: Todo, now: datetime, *, in_full: bool = False) -> list[str]:
    said: list[str] = [] if todo.status == "pending" else [todo.status]
    if todo.due_date:
        late = todo.status == "pending" and is_overdue(todo.due_date, now)
        said.append(f"{_LATE if late else 'due'} {dates.moment(todo.due_date, now, in_full=in_full)}")
    if todo.repeat:
        said.append(f"repeats {dates.rule(todo.repeat)}")
    if in_full and todo.status == "pending":
        said += _reminder(todo, now)
    if todo.priority != "medium":
        said.append(f"{todo.priority} priority")
    if todo.tags:
        said.append(" ".join(f"#{tag}" for tag in todo.tags))
    return said


def _reminder(todo: Todo, now: datetime) -> list[str]:
    if todo.muted:
        return ["reminders off"]
    if todo.snoozed_until and todo.snoozed_until > now:
        return [f"snoozed until {dates.moment(todo.snoozed_until, now)}"]
    if todo.remind_at and todo.remind_at > now:
        when_due = same(todo.remind_at, todo.due_date)
        return ["I'll remind you then" if when_due else f"reminder {dates.moment(todo.remind_at, now)}"]
    return []


def people(todo: Todo, channel: str | None) -> list[str]:
    if not todo.assignee:
        return []
    return [f"assigned to {mention(todo.assignee)}" if channel else f"from {mention(todo.creator)}"]


def control(label: str, verb: Verb, todo: Todo, channel: str | None) -> Button:
    return Button(label, Control.on(todo, channel, verb), shared=bool(channel))


def done_button(todo: Todo, channel: str | None) -> Button | None:
    return control("Done", "complete", todo, channel) if todo.status == "pending" else None


def row(todo: Todo, channel: str | None, now: datetime, button: Button | None = None) -> Row:
    facts = " · ".join(details(todo, now) + people(todo, channel))
    return Row(todo.id, todo.title, facts, button, todo.source_url, facts.startswith(_LATE))


def listed(listing: Listed, now: datetime) -> Message:
    page, offset, channel = listing.page, listing.show.offset, listing.channel
    headline = " ".join(
        [f"You have {count(page.total) if page.total else 'no todos'}", *_kind(listing.show.filter, now)]
    )
    headline += " in this channel" if channel else ""
    if not page.total:
        return [Line(f"{headline}.")]
    message: Message = [
        Line(f"{headline}:"),
        *(row(todo, channel, now, done_button(todo, channel)) for todo in page.todos),
    ]
    if len(page.todos) < page.total:
        message.append(Line(f"Showing {offset + 1:,} to {offset + len(page.todos):,} of {page.total:,}", "aside"))
    if listing.next_page:
        message.append(Buttons((Button("More", Action(listing.next_page, not channel), shared=bool(channel)),)))
    return message


def _kind(wanted: Filter, now: datetime) -> list[str]:
    """The filter in words, so that people see how their question was read."""
    said = {
        f"marked {wanted.status}": wanted.status in ("completed", "archived"),
        "overdue": wanted.overdue,
        "coming up": wanted.overdue is False,
        "with no due date": wanted.dated is False,
        f"with {wanted.priority} priority": wanted.priority,
        "assigned to you": wanted.assigned,
        f"tagged #{wanted.tag}": wanted.tag,
        f"matching '{wanted.search}'": wanted.search,
    }
    phrases = [phrase for phrase, applies in said.items() if applies]
    ranges = {"due": (wanted.due_from, wanted.due_to), "finished": (wanted.completed_from, wanted.completed_to)}
    for verb, (first, last) in ranges.items():
        start, end = (each and dates.moment(each, now) for each in (first, last))
        if start and end:
            phrases.append(f"{verb} {start}" if start == end else f"{verb} between {start} and {end}")
        elif start or end:
            phrases.append(f"{verb} from {start} on" if start else f"{verb} by {end}")
    return phrases


def inspected(outcome: Inspected, now: datetime) -> Message:
    todo, channel = outcome.todo, outcome.channel
    state = {"pending": "not done yet", "completed": "done", "archived": "archived"}[todo.status]
    facts = [f"#{todo.id}", *(["pending"] if todo.status == "pending" else []), *details(todo, now, in_full=True)]
    facts += people(todo, channel)
    if todo.completed_at:
        facts.append(f"{'last ' if todo.repeat else ''}finished {dates.moment(todo.completed_at, now)}")
    message: Message = [Line(f"'{todo.title}' is {state}"), Line(" · ".join(facts), "aside", todo.source_url)]
    if todo.description:
        message.append(Line(todo.description))
    return [
        *message,
        Buttons(tuple(filter(None, [done_button(todo, channel), control("Edit", "edit", todo, channel)]))),
    ]
