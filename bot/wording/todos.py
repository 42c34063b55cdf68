"""A todo, and a list of them, at a glance."""

from collections.abc import Sequence
from datetime import datetime

from bot.commands import Action
from bot.commands.controls import Control, Verb
from bot.conversation.replies import Inspected, Listed
from bot.wording import dates
from bot.wording.message import Button, Buttons, Line, Message, Row, channel_link, count, joined, mention
from todo_mcp.arguments import Filter
from todo_mcp.clock import is_overdue, same
from todo_mcp.models import Page, Todo

_LATE = "⚠ overdue since"
_MOST_COMPLETIONS = 5  # that are named; the rest are counted
# Described and not written out, so that only the announcement itself can ping.
_AUDIENCES = {
    "room": "pings nobody",
    "here": "pings those who are active",
    "channel": "pings the whole channel",
    "everyone": "pings everyone",
}


def details(todo: Todo, now: datetime, *, in_full: bool = False) -> list[str]:
    said: list[str] = [] if todo.status == "pending" else [todo.status]
    if todo.repeat and todo.repeat.paused:
        said.append("paused")
    elif todo.due_date:
        said.append(f"{_standing(todo, now)} {dates.moment(todo.due_date, now, in_full=in_full)}")
    elif todo.announces_to and todo.remind_at:
        said.append(f"{_standing(todo, now)} {dates.moment(todo.remind_at, now, in_full=in_full)}")
    if todo.repeat:
        said.append(f"repeats {dates.rule(todo.repeat)}")
    if in_full and todo.status == "pending":
        said += _reminders(todo, now)
        said += [_AUDIENCES.get(todo.announces_to, "pings the group")] if todo.announces_to else []
    if todo.priority != "medium":
        said.append(f"{todo.priority} priority")
    if todo.tags:
        said.append(" ".join(f"#{tag}" for tag in todo.tags))
    return said


def _standing(todo: Todo, now: datetime) -> str:
    if todo.announces_to:
        return "announcement"
    return _LATE if todo.status == "pending" and is_overdue(todo.due_date, now) else "due"


def _reminders(todo: Todo, now: datetime) -> list[str]:
    if todo.muted:
        return ["reminders off"]
    if todo.repeat and todo.repeat.paused:
        return []
    if todo.snoozed_until and todo.snoozed_until > now:
        return [f"snoozed until {dates.moment(todo.snoozed_until, now)}"]
    ahead = [each for each in todo.reminders if each > now]
    if len(ahead) == 1 and todo.announces_to and same(ahead[0], todo.due_date or ahead[0]):
        return []
    if len(ahead) == 1 and same(ahead[0], todo.due_date):
        return ["I'll remind you then"]
    return [reminders_at(ahead, now)] if ahead else []


def reminders_at(times: Sequence[datetime], now: datetime) -> str:
    return f"reminder{'s' if len(times) > 1 else ''} {joined([dates.moment(each, now) for each in times])}"


def people(todo: Todo, channel: str | None) -> list[str]:
    if not todo.assignee:
        return []
    return [f"assigned to {mention(todo.assignee)}" if channel else f"from {mention(todo.creator)}"]


def control(label: str, verb: Verb, todo: Todo, channel: str | None) -> Button:
    return Button(label, Control.on(todo, channel, verb), shared=bool(channel))


def done_button(todo: Todo, channel: str | None) -> Button | None:
    return control("Done", "complete", todo, channel) if todo.status == "pending" and not todo.announces_to else None


def row(todo: Todo, channel: str | None, now: datetime, button: Button | None = None) -> Row:
    facts = " · ".join(_history(todo, channel, now) + details(todo, now) + people(todo, channel))
    return Row(todo.id, todo.title, facts, button, todo.source_url, facts.startswith(_LATE))


def _history(todo: Todo, channel: str | None, now: datetime) -> list[str]:
    """When a repeat was done, if the query asked. The latest come first."""
    if not todo.completions or not (todo.repeat or todo.completions[1:]):
        return []
    latest = sorted(todo.completions, key=lambda each: each.at, reverse=True)
    times = [
        dates.moment(each.at, now) + (f" by {mention(each.by)}" if channel and each.by else "")
        for each in latest[:_MOST_COMPLETIONS]
    ]
    earlier = [f"{len(latest) - _MOST_COMPLETIONS:,} earlier"] if latest[_MOST_COMPLETIONS:] else []
    return [f"done {joined(times + earlier)}"]


def _in_all(page: Page) -> str:
    """A repeat can have been finished several times."""
    times = sum(len(todo.completions) or 1 for todo in page.todos)
    if times == len(page.todos):
        return ""
    return f", {times:,} times {'in all' if len(page.todos) == page.total else 'on this page'}"


def listed(listing: Listed, now: datetime) -> Message:
    page, offset, channel = listing.page, listing.show.offset, listing.channel
    headline = " ".join(
        [f"You have {count(page.total) if page.total else 'no todos'}", *_kind(listing.show.filter, now)]
    )
    if channel:
        headline += f" in {channel_link(channel) if listing.elsewhere else 'this channel'}"
    if not page.total:
        return [Line(f"{headline}.")]
    message: Message = [
        Line(f"{headline}{_in_all(page)}:"),
        *(row(todo, channel, now, done_button(todo, channel)) for todo in page.todos),
    ]
    if len(page.todos) < page.total:
        message.append(Line(f"Showing {offset + 1:,} to {offset + len(page.todos):,} of {page.total:,}", "aside"))
    if channel and listing.elsewhere:  # where a bare id is another list's
        hint = f'With an id, name the channel: "show #{page.todos[0].id} in {channel_link(channel)}"'
        message.append(Line(hint, "aside"))
    if listing.next_page:
        more = Action(listing.next_page, not channel, channel=channel if listing.elsewhere else None)
        message.append(Buttons((Button("More", more, shared=bool(channel)),)))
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
    if history := _history(todo, channel, now):
        facts += history
    elif todo.completed_at:
        facts.append(f"{'last ' if todo.repeat else ''}finished {dates.moment(todo.completed_at, now)}")
    message: Message = [Line(f"'{todo.title}' is {state}"), Line(" · ".join(facts), "aside", todo.source_url)]
    if todo.description:
        message.append(Line(todo.description))
    return [
        *message,
        Buttons(tuple(filter(None, [done_button(todo, channel), control("Edit", "edit", todo, channel)]))),
    ]
