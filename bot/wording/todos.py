"""A todo, and a list of them, at a glance."""

from collections.abc import Sequence
from datetime import date, datetime

from bot.commands import Action
from bot.commands.controls import Control, Verb
from bot.conversation import arranging
from bot.conversation.replies import Inspected, Listed, NeedsChannel
from bot.conversation.view_replies import Agenda
from bot.wording import dates, filters
from bot.wording.message import Button, Buttons, Line, Message, Row, channel_link, count, joined, quiet_mention, quieted
from todo_mcp.clock import day_of, is_overdue, same, time_of
from todo_mcp.models import Page, Todo

_LATE = "⚠ overdue since"
_MOST_COMPLETIONS = 5  # that are named; the rest are counted
OWNERLESS = {None: "Unassigned", arranging.ANNOUNCEMENTS: "Announcements"}
_DAYS = {arranging.OVERDUE: "Overdue", arranging.LATER: "Later", arranging.UNDATED: "No date"}
# Described and not written out, so that only the announcement itself can ping.
_AUDIENCES = {
    "room": "pings nobody",
    "here": "pings those who are active",
    "channel": "pings the whole channel",
    "everyone": "pings everyone",
}


def details(todo: Todo, now: datetime, *, in_full: bool = False, day: date | None = None) -> list[str]:
    """`day` is the one that a heading has named already."""
    said: list[str] = [] if todo.status == "pending" else [todo.status]
    if when := _when(todo, now, day, in_full):
        said.append(when)
    if todo.repeat:
        said.append(f"repeats {dates.rule(todo.repeat)}")
    if todo.steps:
        said.append(f"{todo.steps.done:,}/{todo.steps.total:,} steps")
    if in_full and todo.status == "pending":
        said += _reminders(todo, now)
        said += [_AUDIENCES.get(todo.announces_to, "pings the group")] if todo.announces_to else []
    if todo.priority != "medium":
        said.append(f"{todo.priority} priority")
    if todo.tags:
        said.append(" ".join(f"#{tag}" for tag in todo.tags))
    return said


def _when(todo: Todo, now: datetime, day: date | None, in_full: bool) -> str:
    if todo.repeat and todo.repeat.paused:
        return "paused"
    if not (at := todo.due_date or (todo.announces_to and todo.remind_at)):
        return ""
    standing, moment = _standing(todo, now), moment_under(day, at, now, in_full=in_full)
    if not moment:
        return "" if standing == "due" else standing
    return f"{standing} {moment}".replace("since at", "since")


def moment_under(day: date | None, at: date, now: datetime, *, in_full: bool = False) -> str:
    """Less the day, if it is the heading's."""
    assert now.tzinfo
    if not day or day_of(at, now.tzinfo) != day:
        return dates.moment(at, now, in_full=in_full)
    clock = time_of(at, now.tzinfo)
    return f"at {dates.clock(clock)}" if clock else ""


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
    return [f"assigned to {quiet_mention(todo.assignee)}" if channel else f"from {quiet_mention(todo.creator)}"]


def control(label: str, verb: Verb, todo: Todo, channel: str | None) -> Button:
    return Button(label, Control.on(todo, todo.channel or channel, verb), shared=bool(channel))


def done_button(todo: Todo, channel: str | None) -> Button | None:
    return control("Done", "complete", todo, channel) if todo.status == "pending" and not todo.announces_to else None


def number(todo: Todo) -> str:
    """Among todos of several lists, a channel's is written as a command would name it."""
    return f"#{todo.id} in {channel_link(todo.channel)}" if todo.channel else f"#{todo.id}"


def row(
    todo: Todo,
    channel: str | None,
    now: datetime,
    button: Button | None = None,
    *,
    under_parent: bool = False,
    under_owner: bool = False,
    day: date | None = None,
) -> Row:
    history, said = _history(todo, todo.channel or channel, now), details(todo, now, day=day)
    facts = history + [each for each in said if not (history and each == "completed")]
    if todo.channel:  # its id stays out of the margin, where it would pass for one of the reader's own
        facts.append(number(todo))
    elif not under_owner:
        facts += people(todo, channel)
    if todo.parent and not under_parent:
        facts.append(f"step of #{todo.parent}{' there' if todo.channel else ''}")
    text, id = " · ".join(facts), None if todo.channel else todo.id
    return Row(id, todo.title, text, button, todo.source_url, text.startswith(_LATE), under_parent)


def rows(
    todos: Sequence[Todo], channel: str | None, now: datetime, *, under_owner: bool = False, day: date | None = None
) -> Message:
    """With a Done button each, and steps under their parents."""
    return [
        row(
            todo,
            channel,
            now,
            done_button(todo, channel),
            under_parent=arranging.is_under_its_parent(todo, todos),
            under_owner=under_owner,
            day=day,
        )
        for todo in arranging.nested(todos)
    ]


def by_owner(todos: Sequence[Todo], channel: str | None, now: datetime) -> Message:
    """A heading for each owner, who is not notified, and their todos under it."""
    message: Message = []
    for owner, theirs in arranging.owned(todos).items():
        message.append(Line(OWNERLESS.get(owner) or quiet_mention(owner or ""), "heading"))
        message += rows(theirs, channel, now, under_owner=True)
    return message


def _history(todo: Todo, channel: str | None, now: datetime) -> list[str]:
    """When a repeat or a channel's todo was done, if the query asked. The latest come first."""
    if not todo.completions or not (todo.repeat or todo.completions[1:] or (channel and todo.status == "completed")):
        return []
    latest = sorted(todo.completions, key=lambda each: each.at, reverse=True)
    times = [
        dates.moment(each.at, now) + (f" by {quiet_mention(each.by)}" if channel and each.by else "")
        for each in latest[:_MOST_COMPLETIONS]
    ]
    earlier = [f"{len(latest) - _MOST_COMPLETIONS:,} earlier"] if latest[_MOST_COMPLETIONS:] else []
    return [f"done {joined(times + earlier)}"]


def where(channel: str, elsewhere: bool) -> str:
    return f"in {channel_link(channel) if elsewhere else 'this channel'}"


def listed(listing: Listed, now: datetime) -> Message:
    page, channel, unread = listing.page, listing.channel, listing.show.unread
    caveat = [Line(f"I can't filter by '{quieted(unread)}', so I didn't apply it.")] if unread else []
    if not _total(page):
        return [Line(f"{_headline(listing, now)}."), *caveat]
    if parent := listing.show.filter.parent:
        message: Message = [Line(f"Steps of #{parent}:")]
        message += [row(step, channel, now, done_button(step, channel), under_parent=True) for step in page.todos]
    else:
        message = [Line(f"{_headline(listing, now)}{_in_all(page)}:"), *_grouped(listing, now)]
    return [*message, *caveat, *_footer(listing)]


def _total(page: Page) -> int:
    return page.total + (page.from_earlier if isinstance(page, Agenda) else 0)


def _headline(listing: Listed, now: datetime) -> str:
    total, wanted = _total(listing.page), listing.show.filter
    own_only = "my_work" in wanted.model_fields_set and not wanted.my_work
    place = where(listing.channel, listing.elsewhere) if listing.channel else "on your own list" if own_only else ""
    return f"You have {count(total) if total else 'no todos'}{filters.described(wanted, place, total, now)}"


def _in_all(page: Page) -> str:
    """A repeat can have been finished several times."""
    times = sum(len(todo.completions) or 1 for todo in page.todos)
    if times == len(page.todos):
        return ""
    return f", {times:,} times {'in all' if len(page.todos) == page.total else 'on this page'}"


def _grouped(listing: Listed, now: datetime) -> Message:
    page, wanted, channel = listing.page, listing.show.filter, listing.channel
    if listing.show.by_owner or not arranging.is_by_day(wanted):
        has_owners = listing.show.by_owner and any(arranging.owned(page.todos))
        return (by_owner if has_owners else rows)(page.todos, channel, now)
    due = arranging.by_day(page.todos, wanted, now)
    coming = arranging.by_day(page.coming, wanted, now) if isinstance(page, Agenda) else {}
    days = sorted({*due, *coming})
    has_headings = len(days) > 1
    message: Message = []
    for day in days:
        named = day if has_headings else None
        message += [Line(_heading(day, now), "heading")] if has_headings else []
        message += rows(due.get(day, []), channel, now, day=named)
        message += [_occurrence(todo, channel, now, named) for todo in coming.get(day, [])]
    return message


def _heading(day: date, now: datetime) -> str:
    near = {0: "Today", 1: "Tomorrow"}.get((day - now.date()).days)
    return _DAYS.get(day) or near or f"{day:%A, %b} {day.day}"


def _occurrence(todo: Todo, channel: str | None, now: datetime, day: date | None) -> Line:
    """Not a row: it has no Done and no position, as either would mean the occurrence that is due first."""
    assert todo.due_date and todo.repeat
    when = moment_under(day, todo.due_date, now)
    if todo.repeat.is_within_a_day or todo.repeat.times[1:]:
        when = f"first {when}"
    title = " ".join((quieted(todo.title) if channel else todo.title).split())
    return Line(" · ".join(filter(None, [f"↻ {title}", when, f"repeat of {number(todo)}"])))


def _footer(listing: Listed) -> Message:
    page, offset, channel = listing.page, listing.show.offset, listing.channel
    message: Message = []
    if isinstance(page, Agenda) and page.is_cut:
        message.append(Line("More repeats come round than I can show. Ask about fewer days to see them.", "aside"))
    if len(page.todos) < page.total:
        besides = ", besides repeats" if _total(page) > page.total else ""
        shown = f"Showing {offset + 1:,} to {offset + len(page.todos):,} of {page.total:,}{besides}"
        message.append(Line(shown, "aside"))
    if channel and listing.elsewhere and page.todos:  # where a bare id is another list's
        hint = f'With an id, name the channel: "show #{page.todos[0].id} in {channel_link(channel)}"'
        message.append(Line(hint, "aside"))
    if listing.next_page:
        more = Action(listing.next_page, not channel, channel=channel if listing.elsewhere else None)
        message.append(Buttons((Button("More", more, shared=bool(channel)),)))
    return message


def needs_channel(outcome: NeedsChannel, now: datetime) -> Message:
    return [Line("Only a channel's todos can be unassigned. Name a channel: \"what's unassigned in #channel?\"")]


def _state(todo: Todo, channel: str | None) -> str:
    """Of a channel's todo, who has it comes first."""
    state = {"pending": "not done yet", "completed": "done", "archived": "archived"}[todo.status]
    is_open = todo.status == "pending"
    if channel and (todo.assignee or (is_open and not todo.announces_to)):
        who = quiet_mention(todo.assignee) if todo.assignee else "Nobody"
        return f"{who} {'has' if is_open else 'had'} '{todo.title}', which is {state}"
    return f"'{todo.title}' is {state}"


def inspected(outcome: Inspected, now: datetime) -> Message:
    todo, channel = outcome.todo, outcome.channel
    facts = [f"#{todo.id}", *(["pending"] if todo.status == "pending" else []), *details(todo, now, in_full=True)]
    facts += ([] if channel else people(todo, None)) + ([f"step of #{todo.parent}"] if todo.parent else [])
    if history := _history(todo, channel, now):
        facts += history
    elif todo.completed_at:
        facts.append(f"{'last ' if todo.repeat else ''}finished {dates.moment(todo.completed_at, now)}")
    message: Message = [Line(_state(todo, channel)), Line(" · ".join(facts), "aside", todo.source_url)]
    if todo.description:
        message.append(Line(todo.description))
    return [
        *message,
        Buttons(tuple(filter(None, [done_button(todo, channel), control("Edit", "edit", todo, channel)]))),
    ]
