"""What each section of App Home holds. It is read afresh each time."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from bot.commands import Action, Nudge, Withdraw
from bot.commands.controls import Control, Verb
from bot.conversation import arranging, owners
from bot.slack.views import blocks
from bot.slack.views.blocks import aside, plain_text
from bot.slack.views.buttons import Origin, encode_option
from bot.slack.views.todo_form import option
from bot.slack.workspace import Json
from bot.todos import NotAMember, Todos
from bot.wording import todos as wording
from bot.wording.message import Button, Row, channel_link, mention
from bot.wording.team import request_row
from todo_mcp.arguments import Filter
from todo_mcp.models import ChannelWork, Delegation, Todo

ROW_MENU, GO_TO = "home_row", "home_go"
TODAY, _WAITING, _CHANNELS, _DONE = "Today", "Waiting on others", "Your channels", "Recently done"
_LATER = "Later"
_RENAMED = {"Upcoming": _LATER}  # Slack keeps a Home as it was published, with its buttons
PAGE = 25  # a row can take three blocks, and a view holds 100
MOST_ROWS = 10  # of a section in the overview, but for today's
_MOST_AT_ONCE = 100  # that `todos.list` gives
_MOST_TODAY = 200
_RECENT = timedelta(7)
_DONE_MENU: dict[Verb, str] = {"reopen": "Reopen", "delete": "Delete"}
_PENDING_MENU: dict[Verb, str] = {
    "complete": "Complete",
    "edit": "Edit",
    "tomorrow": "Snooze until tomorrow",
    "delete": "Delete",
}
_PAUSED_MENU: dict[Verb, str] = {"resume": "Resume", "edit": "Edit", "delete": "Delete"}


@dataclass(frozen=True)
class Position:
    """Where in Home a person is."""

    section: str | None = None  # None is the overview; a channel's list goes by the channel's id
    offset: int = 0
    tag: str | None = None


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    total: int
    rows: list[list[Json]]  # each in its blocks
    undrawn: list[Row] = field(default_factory=list)  # the same rows, for where there is no room for those blocks


async def sections(todos: Todos, origin: Origin, at: Position) -> list[Section]:
    """All of them, or the one that is open."""
    at = replace(at, section=_RENAMED.get(at.section or "", at.section))
    filters, most = _filters(todos.now, at.tag), PAGE if at.section else MOST_ROWS
    if at.section and at.section not in (*filters, _WAITING, _CHANNELS):
        return await _channels_list(todos, at.section, at)
    found = [
        await _my_work(todos, title, wanted, at.offset, _MOST_TODAY if title == TODAY and not at.section else most)
        for title, wanted in filters.items()
        if at.section in (None, title)
    ]
    last = [found.pop()] if not at.section else []
    if at.section in (None, _WAITING) and not at.tag:
        waiting = await todos.waiting(limit=most, offset=at.offset)
        rows = [_request(each, origin, todos.now) for each in waiting.delegations]
        found.append(Section(_WAITING, _WAITING, waiting.total, rows))
    if at.section in (None, _CHANNELS) and not at.tag:
        channels = await todos.channels()
        rows = [_channel(each) for each in channels[at.offset : at.offset + most]]
        found.append(Section(_CHANNELS, _CHANNELS, len(channels), rows))
    return found + last


def _filters(now: datetime, tag: str | None) -> dict[str, Filter]:
    """What was due earlier today stays under Today, where nothing is hidden."""
    today, day = now.date(), timedelta(1)
    return {
        "Overdue": Filter(my_work=True, tag=tag, overdue=True, due_to=today - day),
        TODAY: Filter(my_work=True, tag=tag, due_from=today, due_to=today),
        "Tomorrow": Filter(my_work=True, tag=tag, due_from=today + day, due_to=today + day),
        _LATER: Filter(my_work=True, tag=tag, due_from=today + 2 * day),
        "No date": Filter(my_work=True, tag=tag, dated=False),
        _DONE: Filter(my_work=True, tag=tag, status="all", completed_from=today - _RECENT, sort="completed"),
    }


async def _my_work(todos: Todos, title: str, wanted: Filter, offset: int, most: int) -> Section:
    found: list[Todo] = []
    for start in range(offset, offset + most, _MOST_AT_ONCE):
        page = await todos.page(wanted, limit=min(most, _MOST_AT_ONCE), offset=start)
        found += page.todos
        if start + _MOST_AT_ONCE >= page.total:
            break
    rows = [wording.row(todo, None, todos.now) for todo in found]
    for todo, row in zip(found, rows, strict=True):
        if title == _DONE and todo.status != "pending":
            row.details = wording.number(todo) if todo.channel else ""
    drawn = [blocks.row(row, _menu(todo, todo.channel, title)) for todo, row in zip(found, rows, strict=True)]
    return Section(title, title, page.total, drawn, rows)


async def _channels_list(own: Todos, channel: str, at: Position) -> list[Section]:
    todos = replace(own, channel=channel)
    try:
        page = await todos.page(Filter(tag=at.tag, sort="assignee"), limit=PAGE, offset=at.offset)
        page = await owners.inherited(todos, page)
    except NotAMember:
        return []
    rows: list[list[Json]] = []
    for owner, theirs in arranging.owned(page.todos).items():
        first = len(rows)
        for todo in theirs:
            row = wording.row(todo, channel, own.now, under_owner=True)
            rows.append(blocks.row(row, _menu(todo, channel, channel)))
        rows[first].insert(0, aside(wording.OWNERLESS.get(owner) or mention(owner or "")))
    return [Section(channel, channel_link(channel), page.total, rows)]


def _menu(todo: Todo, channel: str | None, section: str) -> Json:
    verbs = _PAUSED_MENU if todo.repeat and todo.repeat.paused else _PENDING_MENU
    if section == _DONE and todo.status != "pending":
        verbs = _DONE_MENU
    elif section == _DONE:
        verbs = {"edit": "Edit", "delete": "Delete"}  # a repeat, whose next occurrence has a row of its own
    options = [option(label, encode_option(Control.on(todo, channel, verb))) for verb, label in verbs.items()]
    return {"type": "overflow", "action_id": ROW_MENU, "options": options}


def _request(request: Delegation, origin: Origin, now: datetime) -> list[Json]:
    choices = {"Nudge": Action(Nudge(request.assignee, request.id)), "Withdraw": Action(Withdraw(request.id))}
    buttons = [blocks.button(Button(*choice), origin, n) for n, choice in enumerate(choices.items())]
    return [*blocks.row(request_row(request, now), None), {"type": "actions", "elements": buttons}]


def _channel(work: ChannelWork) -> list[Json]:
    facts = f"{work.pending:,} open · {work.assigned:,} assigned to you"
    return blocks.row(Row(None, channel_link(work.channel), facts), go("Open list", work.channel, 0))


def go(label: str, section: str, offset: int) -> Json:
    return {
        "type": "button",
        "text": plain_text(label),
        "action_id": f"{GO_TO}{offset}",
        "value": f"{offset} {section}",
    }
