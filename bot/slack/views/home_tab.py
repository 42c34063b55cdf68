"""What App Home shows. It is read afresh each time."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.commands import Action, Back
from bot.commands.controls import Control, Verb
from bot.slack.directory import Directory
from bot.slack.views import blocks, markup
from bot.slack.views.blocks import aside, heading, plain_text
from bot.slack.views.buttons import Origin, encode_option
from bot.slack.views.todo_form import option
from bot.slack.workspace import Json
from bot.todos import Todos
from bot.wording import dates
from bot.wording import todos as wording
from bot.wording.message import Button, Message
from bot.wording.phrases import FIRST_STEPS
from bot.wording.team import request_row
from todo_mcp.arguments import Filter
from todo_mcp.models import Todo, ToolError

ROW_MENU, QUICK_ADD, TAG_FILTER, GO_TO, NEW = "home_row", "home_add", "home_tag", "home_go", "home_new"
ALL_TAGS = "*"
PAGE = 30
# A row can take two blocks, and a view holds 100.
_OVERVIEW_ROWS, _MOST_ROWS = 30, 10
_MOST_CHANNELS = 6
_MOST_TAGS = 99
_WAITING, _DONE = "Waiting on others", "Recently done"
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

    section: str | None = None  # None is the overview; a channel's section goes by the channel's id
    offset: int = 0
    tag: str | None = None


@dataclass(frozen=True)
class _Section:
    key: str
    title: str
    total: int
    rows: list[list[Json]]


async def home_view(todos: Todos, directory: Directory, origin: Origin, at: Position, news: Message) -> Json:
    sections = await _sections(todos, directory, origin, at)
    if at.section and not any(section.rows for section in sections):
        return await home_view(todos, directory, origin, Position(tag=at.tag), news)  # its last page has emptied
    sections = [section for section in sections if section.total]
    drawn = [_quick_add(), _toolbar(await todos.tags(), at), *blocks.draw(news, origin, most=8)]
    drawn += await _absence(todos, origin)
    fitting = (n for n in range(_MOST_ROWS, 0, -1) if sum(min(each.total, n) for each in sections) <= _OVERVIEW_ROWS)
    shown = PAGE if at.section else next(fitting)
    for section in sections:
        title = heading(f"{section.title}  ·  {section.total:,}")
        if not at.section and section.total > shown:
            title["accessory"] = _go("Show all", section.key, 0)
        drawn += [{"type": "divider"}, title, *(block for row in section.rows[:shown] for block in row)]
    if at.section:
        drawn += _pager(at, sections[0].total)
    elif not sections:
        drawn += [heading(f"Nothing is tagged #{at.tag}")] if at.tag else _first_steps()
    return {"type": "home", "blocks": drawn}


async def _absence(todos: Todos, origin: Origin) -> list[Json]:
    try:
        person, now = await todos.digest(), todos.now
    except ToolError:
        return []  # that tool needs a database that can be written, and the rest of Home does not
    if not (since := person.away_since):
        return []
    until = dates.moment(person.away_until, now) if person.away_until else "further notice"
    if since > now:
        text, label = f"You'll be away from {dates.moment(since, now)} until {until}", "Cancel time away"
    else:
        text, label = f"You're away until {until}, and your reminders are held", "I'm back"
    return [heading(text) | {"accessory": blocks.button(Button(label, Action(Back())), origin)}]


async def _sections(todos: Todos, directory: Directory, origin: Origin, at: Position) -> list[_Section]:
    window = {"limit": PAGE if at.section else _MOST_ROWS, "offset": at.offset}
    now, sections = todos.now, []
    for title, wanted in _filters(now, at.tag).items():
        if at.section in (None, title):
            page = await todos.page(wanted, **window)
            sections.append(_Section(title, title, page.total, [_row(todo, None, now, title) for todo in page.todos]))
    last = [sections.pop()] if not at.section else []
    if at.section is None or at.section not in (*_filters(now, None), _WAITING):
        sections += await _channel_sections(todos, directory, at, window["limit"])
    if at.section in (None, _WAITING) and not at.tag:
        waiting = await todos.waiting(**window)
        rows = (request_row(request, now) for request in waiting.delegations)
        drawn = [blocks.row(row, blocks.button(row.button, origin) if row.button else None) for row in rows]
        sections.append(_Section(_WAITING, _WAITING, waiting.total, drawn))
    return sections + last


def _filters(now: datetime, tag: str | None) -> dict[str, Filter]:
    today = now.date()
    return {
        "Overdue": Filter(overdue=True, tag=tag),
        "Today": Filter(overdue=False, due_from=today, due_to=today, tag=tag),
        "Upcoming": Filter(due_from=today + timedelta(1), tag=tag),
        "No date": Filter(dated=False, tag=tag),
        _DONE: Filter(status="all", completed_from=today - _RECENT, sort="completed", tag=tag),
    }


async def _channel_sections(todos: Todos, directory: Directory, at: Position, limit: int) -> list[_Section]:
    sections: list[_Section] = []
    for channel, assigned in (await todos.assigned()).items():
        assigned = [todo for todo in assigned if at.tag in (None, *todo.tags)]
        if at.section in (None, channel) and assigned:
            page = (todo.model_copy(update={"assignee": None}) for todo in assigned[at.offset : at.offset + limit])
            title = f"Assigned in #{markup.escaped(await directory.channel_name(channel))}"
            sections.append(
                _Section(channel, title, len(assigned), [_row(todo, channel, todos.now, "") for todo in page])
            )
        if len(sections) == _MOST_CHANNELS:
            break
    return sections


def _row(todo: Todo, channel: str | None, now: datetime, section: str) -> list[Json]:
    row = wording.row(todo, channel, now)
    verbs = _PAUSED_MENU if todo.repeat and todo.repeat.paused else _PENDING_MENU
    if section == _DONE and todo.status != "pending":
        row.details, verbs = "", _DONE_MENU
    elif section == _DONE:
        verbs = {"edit": "Edit", "delete": "Delete"}  # a repeat, whose next occurrence has a row of its own
    options = [option(label, encode_option(Control.on(todo, channel, verb))) for verb, label in verbs.items()]
    return blocks.row(row, {"type": "overflow", "action_id": ROW_MENU, "options": options})


def _quick_add() -> Json:
    element = {
        "type": "plain_text_input",
        "action_id": QUICK_ADD,
        "placeholder": plain_text("call the bank friday at 3"),
        "dispatch_action_config": {"trigger_actions_on": ["on_enter_pressed"]},
    }
    # With no block_id of ours, Slack makes a new one at each publish, which empties the box.
    return {"type": "input", "dispatch_action": True, "label": plain_text("Add a todo"), "element": element}


def _toolbar(tags: list[str], at: Position) -> Json:
    elements: list[Json] = [{"type": "button", "text": plain_text("New todo"), "action_id": NEW}]
    names = list(dict.fromkeys([*tags[: _MOST_TAGS - 1], *filter(None, [at.tag])]))
    if names:
        options = {None: option("All tags", ALL_TAGS)} | {name: option(f"#{name}", name) for name in names}
        menu = {"type": "static_select", "action_id": TAG_FILTER, "options": list(options.values())}
        elements.append(menu | {"initial_option": options[at.tag]})
    return {"type": "actions", "elements": elements + ([_go("Back to overview", "", 0)] if at.section else [])}


def _go(label: str, section: str, offset: int) -> Json:
    return {
        "type": "button",
        "text": plain_text(label),
        "action_id": f"{GO_TO}{offset}",
        "value": f"{offset} {section}",
    }


def _pager(at: Position, total: int) -> list[Json]:
    assert at.section
    buttons = [_go("Previous", at.section, max(at.offset - PAGE, 0))] if at.offset else []
    buttons += [_go("Next", at.section, at.offset + PAGE)] if at.offset + PAGE < total else []
    place = aside(f"Showing {at.offset + 1:,} to {min(at.offset + PAGE, total):,} of {total:,}")
    return [place, {"type": "actions", "elements": buttons}] if buttons else []


def _first_steps() -> list[Json]:
    examples = "\n".join(f"• {example}" for example in FIRST_STEPS)
    text = f"*Nothing here yet.* Type above or in the Messages tab, in plain English:\n{examples}"
    return [{"type": "divider"}, {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}]
