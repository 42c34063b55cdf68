"""Keeps the history of completions in step with changes, and lists it."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from sqlalchemy import func, select

from todo_mcp.arguments import ById, CountCompletions, ListCompletions, UpdateTodo
from todo_mcp.caller import Call
from todo_mcp.clock import day_of, instant, same
from todo_mcp.models import Completed, Completion, DayCounts, History, Todo
from todo_mcp.rules.changes import records_completion
from todo_mcp.store import history, my_work
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import belongs_to_todo, completions, on_list, todos
from todo_mcp.tools import queries

_WHEN = completions.c["at", "owner"]
_DONE = select(*_WHEN, func.count()).where(*history.within(["completed_from", "completed_to"])).group_by(*_WHEN)
_DONE_HERE = Statement(_DONE.where(history.IN_ORDER_OF_TIME))
_DONE_ELSEWHERE = Statement(_DONE.where(history.OF_ASSIGNED))


def page(call: Call, arguments: ListCompletions) -> History:
    period = history.bounds(call, arguments.completed_from, arguments.completed_to)
    scope = history.IN_ORDER_OF_TIME
    if arguments.id is not None:
        scope = on_list(completions) & (completions.c.todo_id == queries.get(call, ById(id=arguments.id)).id)
    where = [scope, *history.within(period)]
    title = select(todos.c.title).where(belongs_to_todo(completions)).scalar_subquery().label("title")
    whole = select(completions, title).where(*where).order_by(completions.c.at.desc(), completions.c.serial.desc())
    values = {**call.scope, **period}
    rows = call.db.execute(whole.limit(arguments.limit).offset(arguments.offset), values)
    found = [Completed(id=row.todo_id, title=row.title, **vars(history.to_completion(row, call.zone))) for row in rows]
    total = len(found)
    if arguments.offset or total == arguments.limit:
        total = call.db.execute(select(func.count()).where(*where), values).scalar_one()
    return History(completions=found, total=total)


def by_day(call: Call, arguments: CountCompletions) -> DayCounts:
    period = history.bounds(call, arguments.first, arguments.last)
    rows = _DONE_HERE.rows(call.db, call.scope | period)
    if arguments.my_work:
        rows += _DONE_ELSEWHERE.rows(call.db, my_work.scope(call, arguments) | period)
    counts = Counter[date]()
    for at, _, count in rows:
        counts[day_of(at, call.zone)] += count
    days = (arguments.first + timedelta(n) for n in range((arguments.last - arguments.first).days + 1))
    channels = tuple(sorted({owner for _, owner, _ in rows} - {call.owner}))
    return DayCounts(days={day: counts[day] for day in days}, channels=channels)


def keep(call: Call, changed: Sequence[tuple[Todo, Todo, UpdateTodo]]) -> None:
    """`changed` has each todo as it was, as it is, and what was asked."""
    added, dropped, redated = [], [], {}
    for old, new, wanted in changed:
        if new.announces_to:
            continue  # it is posted, and nobody does it
        if is_done(old, new, wanted):
            added.append((new.id, _completion(call, old, new, wanted)))
        elif wanted.undoes_completion or _is_reopened(old, new):
            dropped.append(new.id)
        elif new.completed_at and not same(old.completed_at, new.completed_at):
            redated[new.id] = new.completed_at
    history.drop_latest(call, dropped)
    history.redate_latest(call, redated)
    history.add(call, added)


def is_done(old: Todo, new: Todo, wanted: UpdateTodo) -> bool:
    if wanted.undoes_completion or not new.completed_at:
        return False
    # Taking back an undo moves a repeat on again, and gives its time of completion without a status.
    is_redone = not same(old.completed_at, new.completed_at) and not same(old.due_date, new.due_date)
    return not old.completed_at or is_redone or records_completion(old, wanted)


def _is_reopened(old: Todo, new: Todo) -> bool:
    is_cleared = old.completed_at is not None and new.completed_at is None
    return is_cleared or (old.status, new.status) == ("completed", "pending")


def _completion(call: Call, old: Todo, new: Todo, wanted: UpdateTodo) -> Completion:
    occurrence = (old.repeat and wanted.occurrence) or old.due_date
    if isinstance(occurrence, datetime):
        occurrence = instant(occurrence, call.zone)
    return Completion(at=new.completed_at or call.now, by=call.user, occurrence=occurrence)
