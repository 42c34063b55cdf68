"""App Home, laid out within Slack's limits."""

import math
from itertools import accumulate

from bot.commands import Action, Back
from bot.slack.views import blocks
from bot.slack.views.blocks import aside, heading, plain_text
from bot.slack.views.buttons import Origin
from bot.slack.views.home_sections import MOST_ROWS, PAGE, TODAY, Position, Section, go, sections
from bot.slack.views.todo_form import option
from bot.slack.workspace import Json
from bot.todos import Todos
from bot.wording import dates
from bot.wording.message import Button, Message
from bot.wording.phrases import FIRST_STEPS

QUICK_ADD, TAG_FILTER, NEW = "home_add", "home_tag", "home_new"
ALL_TAGS = "*"
_MOST_BLOCKS = 100
_FEWEST_ROWS = 2  # that another section keeps, however much is due today
_PACKED = 10  # rows in a block
_MOST_PACKED_TEXT = 40_000  # characters; a view holds 250 kB
_MOST_TAGS = 99


async def home_view(todos: Todos, origin: Origin, at: Position, news: Message) -> Json:
    found = [section for section in await sections(todos, origin, at) if section.rows]
    if at.section and not found:
        return await home_view(todos, origin, Position(tag=at.tag), news)  # its last page has emptied
    drawn = [_quick_add(), _toolbar(await todos.tags(), at), *blocks.draw(news, origin, most=8)]
    drawn += await _absence(todos, origin)
    if at.section:
        drawn += [*_section(found[0], PAGE, whole=True), *_pager(at, found[0].total)]
    elif found:
        drawn += _overview(found, _MOST_BLOCKS - len(drawn))
    else:
        drawn += [heading(f"Nothing is tagged #{at.tag}")] if at.tag else _first_steps()
    return {"type": "home", "blocks": drawn}


def _overview(found: list[Section], room: int) -> list[Json]:
    """Today's todos all show. To make room, the other sections get shorter, and then today's last rows are packed."""
    today = next((each for each in found if each.key == TODAY), None)
    others = [each for each in found if each is not today]

    def left_by(rows: int) -> int:
        return room - sum(len(_section(each, rows)) for each in others)

    needed = len(_section(today, len(today.rows))) if today else 0
    rows = next((n for n in range(MOST_ROWS, _FEWEST_ROWS, -1) if left_by(n) >= needed), _FEWEST_ROWS)
    parts = (_today(each, left_by(rows)) if each is today else _section(each, rows) for each in found)
    return [block for part in parts for block in part]


def _section(section: Section, rows: int, *, whole: bool = False) -> list[Json]:
    title = heading(f"{section.title}  ·  {section.total:,}")
    if section.total > rows and not whole:
        title["accessory"] = go("Show all", section.key, 0)
    return [{"type": "divider"}, title, *(block for row in section.rows[:rows] for block in row)]


def _today(today: Section, room: int) -> list[Json]:
    """As many rows with a menu as leave room for the rest without one."""
    kept = min(len(today.rows), room)
    while kept and len(_section(today, kept)) + math.ceil((len(today.rows) - kept) / _PACKED) > room:
        kept -= 1
    lengths = accumulate(len(row.title) + len(row.details) for row in today.undrawn[kept:])
    rest = today.undrawn[kept : kept + sum(length <= _MOST_PACKED_TEXT for length in lengths)]
    drawn = _section(today, kept)
    if kept < today.total == kept + len(rest):
        drawn[1]["accessory"] = go("Show with menus", TODAY, 0)
    return drawn + [blocks.packed(rest[start : start + _PACKED]) for start in range(0, len(rest), _PACKED)]


async def _absence(todos: Todos, origin: Origin) -> list[Json]:
    person, now = await todos.person(), todos.now
    if not (since := person.away_since):
        return []
    until = dates.moment(back, now) if (back := person.back_at()) else "further notice"
    if since > now:
        text, label = f"You'll be away from {dates.moment(since, now)} until {until}", "Cancel time away"
    else:
        text, label = f"You're away until {until}, and your reminders are held", "I'm back"
    return [heading(text) | {"accessory": blocks.button(Button(label, Action(Back())), origin)}]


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
    return {"type": "actions", "elements": elements + ([go("Back to overview", "", 0)] if at.section else [])}


def _pager(at: Position, total: int) -> list[Json]:
    assert at.section
    buttons = [go("Previous", at.section, max(at.offset - PAGE, 0))] if at.offset else []
    buttons += [go("Next", at.section, at.offset + PAGE)] if at.offset + PAGE < total else []
    place = aside(f"Showing {at.offset + 1:,} to {min(at.offset + PAGE, total):,} of {total:,}")
    return [place, {"type": "actions", "elements": buttons}] if buttons else []


def _first_steps() -> list[Json]:
    examples = "\n".join(f"• {example}" for example in FIRST_STEPS)
    text = f"*Nothing here yet.* Type above or in the Messages tab, in plain English:\n{examples}"
    return [{"type": "divider"}, {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}]
