"""The days on which repeats come round within a range. A repeat is stored only at its next one."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from heapq import merge
from itertools import islice

from bot.commands import Show
from bot.conversation.turn import Turn, place, with_assigned
from bot.conversation.view_replies import Agenda
from todo_mcp.arguments import Filter
from todo_mcp.clock import day_of, instant, is_after
from todo_mcp.models import Page, Todo
from todo_mcp.rules.repeats import following

_MOST_REPEATS = 100
_MOST_SHOWN = 35  # a week of five daily ones
_JUST = timedelta(microseconds=1)


def looks_ahead(show: Show, now: datetime) -> bool:
    wanted = show.filter
    assert now.tzinfo
    is_a_plain_range = wanted.status == "pending" and wanted.sort == "due" and not (wanted.overdue or show.by_owner)
    may_repeat = wanted.repeating is not False and wanted.dated is not False
    return bool(is_a_plain_range and may_repeat and wanted.due_to and day_of(wanted.due_to, now.tzinfo) > now.date())


async def with_coming(turn: Turn, show: Show, page: Page) -> Page:
    wanted, zone = with_assigned(show.filter, turn.channel), turn.now.tzinfo
    assert zone
    begun = wanted.model_copy(update={"due_from": None, "overdue": None, "repeating": True})
    repeats = await turn.todos(turn.channel).page(begun, limit=_MOST_REPEATS)
    if not repeats.todos:
        return page
    earlier = [todo for todo in repeats.todos if not _is_listed(todo, wanted, turn.now)]
    from_earlier = {place(todo, turn.channel) for todo in earlier if any(_coming(todo, wanted, turn.now))}
    days = await _days_of_the_page(turn, wanted, show.offset, page)
    each = (_coming(todo, days, turn.now) for todo in repeats.todos)
    coming = list(islice(merge(*each, key=lambda todo: instant(todo.due_date or date.min, zone)), _MOST_SHOWN + 1))
    is_cut = len(coming) > _MOST_SHOWN or repeats.total > _MOST_REPEATS
    return Agenda(**vars(page), coming=coming[:_MOST_SHOWN], from_earlier=len(from_earlier), is_cut=is_cut)


def _is_listed(todo: Todo, wanted: Filter, now: datetime) -> bool:
    """Whether it is next due within the range, given that it is not due after it."""
    assert now.tzinfo and todo.due_date
    starts = [wanted.due_from, now if wanted.overdue is False else None]
    return not any(start and is_after(start, todo.due_date, now.tzinfo) for start in starts)


async def _days_of_the_page(turn: Turn, wanted: Filter, offset: int, page: Page) -> Filter:
    """The range is shared out among its pages, each of which takes up to the day of its last todo."""
    zone, days = turn.now.tzinfo, {}
    assert zone
    before = (await turn.todos(turn.channel).page(wanted, offset=offset - 1, limit=1)).todos if offset else []
    if before and before[0].due_date:
        days["due_from"] = day_of(before[0].due_date, zone) + timedelta(1)
    if offset + len(page.todos) < page.total:
        days["due_to"] = max(day_of(todo.due_date, zone) for todo in page.todos if todo.due_date)
    return wanted.model_copy(update=days)


def _coming(todo: Todo, within: Filter, now: datetime) -> Iterator[Todo]:
    """The first on each day after the one that it is due, however often it comes round."""
    rule, due, zone = todo.repeat, todo.due_date, now.tzinfo
    assert zone and within.due_to
    if not (rule and due) or rule.from_completion:  # nobody knows when that one comes
        return
    start = instant(within.due_from or now, zone) - _JUST
    after = max(now, start, instant(day_of(due, zone), zone, time.max))
    while (at := next(following(rule, due, after), None)) and not is_after(at, within.due_to, zone):
        yield todo.model_copy(update={"due_date": at})
        after = max(instant(day_of(at, zone), zone, time.max), after + timedelta(hours=1))
