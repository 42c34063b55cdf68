"""A day or a week at a glance, and the tags."""

from dataclasses import replace
from datetime import date, timedelta

from pydantic import ValidationError

from bot.commands import Change, Edit, Exactly, ListTags, Plan, RenameTag, Review
from bot.conversation import arranging, changes
from bot.conversation.context import Listing
from bot.conversation.replies import Outcome
from bot.conversation.turn import Turn, place, refs, with_assigned
from bot.conversation.view_replies import Planned, Reviewed, Sections, TagRenamed, TagsListed, Topic
from bot.todos import Todos
from todo_mcp.arguments import Filter
from todo_mcp.models import Page

__all__ = ["Planned", "Reviewed", "TagRenamed", "TagsListed", "list_tags", "plan", "rename_tag", "review"]

STALE_DAYS = 30
FEW = 5
_MOST_TODAY = 12  # with a few of each other kind, a plan stays within Slack's 50 blocks
_DAY = timedelta(1)


def due_today(today: date) -> Filter:
    """With those whose hour has passed, so that a backlog can't hide them."""
    return Filter(due_from=today, due_to=today)


def left_over(today: date) -> Filter:
    return Filter(overdue=True, due_to=today - _DAY)


async def first(todos: Todos, wanted: Filter, limit: int = FEW) -> Page:
    """Of a person's or a channel's work, which announcements are not."""
    work = with_assigned(wanted, todos.channel).model_copy(update={"work_only": True})
    return await todos.page(work, limit=limit)


async def plan(turn: Turn, _: Plan) -> Outcome:
    todos, today = turn.todos(turn.channel), turn.now.date()
    ahead, undated = Filter(due_from=today + _DAY), Filter(dated=False)
    urgent = [await first(todos, each.model_copy(update={"priority": "high"})) for each in (ahead, undated)]
    sections: dict[Topic, Page] = {
        "overdue": await first(todos, left_over(today)),
        "today": await first(todos, due_today(today), _MOST_TODAY),
        "urgent": Page(todos=[*urgent[0].todos, *urgent[1].todos][:FEW], total=urgent[0].total + urgent[1].total),
    }
    if not any(page.total for page in sections.values()):
        sections["next"] = await first(todos, Filter())
    return Planned(_shown(turn, sections), turn.channel, turn.is_elsewhere(turn.channel))


async def review(turn: Turn, command: Review) -> Outcome:
    channel, today = turn.channel, turn.now.date()
    todos, monday = turn.todos(channel), today - timedelta(today.weekday() + 7 * command.last_week)
    sunday = monday + timedelta(6)
    finished = Filter(status="all", completed_from=monday, completed_to=sunday, sort="completed", with_history=True)
    sections: dict[Topic, Page] = {
        "finished": await first(todos, finished),
        "overdue": await first(todos, Filter(overdue=True)),
        "pushed": await first(todos, Filter(slipped_from=monday, overdue=False)),
        "stale": await first(todos, _stale(today)),
    }
    completions = await todos.completions_by_day(monday, min(sunday, today), my_work=not channel)
    waiting = None if channel else await todos.waiting(limit=FEW)
    return Reviewed(_shown(turn, sections), (monday, sunday), completions, waiting, channel, turn.is_elsewhere(channel))


def _stale(today: date) -> Filter:
    """A todo with a date is either overdue or biding its time."""
    return Filter(dated=False, updated_before=today - timedelta(STALE_DAYS), sort="oldest")


def _shown(turn: Turn, sections: Sections) -> Sections:
    """Those that have anything, which become the listing that positions and "them" mean."""
    kept = {
        topic: page.model_copy(update={"todos": arranging.nested(page.todos)})
        for topic, page in sections.items()
        if page.total
    }
    todos = [todo for page in kept.values() for todo in page.todos]
    distinct = list({place(todo, turn.channel): todo for todo in todos}.values())
    turn.context.last_listed_todos = Listing(
        turn.now, turn.channel, refs(todos, turn.channel), refs(distinct, turn.channel)
    )
    turn.refer_to(distinct, turn.channel)
    return kept


async def list_tags(turn: Turn, _: ListTags) -> Outcome:
    return TagsListed(await turn.todos(turn.channel).tag_counts(), turn.channel)


async def rename_tag(turn: Turn, command: RenameTag) -> Outcome:
    """As a change to the todos that have it, finished ones too, so it is confirmed and undone like any other."""
    try:
        old, new = (Filter(tag=tag).tag or "" for tag in (command.old, command.new))
    except ValidationError:
        return TagRenamed(command.old, command.new, "invalid")
    if old == new:
        return TagRenamed(old, new, "same")
    if not (todos := await turn.todos(turn.channel).select(Filter(status="all", tag=old))):
        return TagRenamed(old, new, "unused")
    change = Change(Exactly(refs(todos, turn.channel)), Edit(add_tags=(new,), remove_tags=(old,)))
    turn.action = replace(turn.action, command=change)
    return await changes.change(turn, change)
