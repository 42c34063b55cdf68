"""The one notice that stands for all that someone missed while they were away. It has no row of its own."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Row, bindparam, case, func, or_, select, update

from todo_mcp.caller import Call
from todo_mcp.models import Notice, Page
from todo_mcp.store.people import OWNS_THE_LIST
from todo_mcp.store.rows import RANKS, due_order, load
from todo_mcp.store.tables import delegations, notices, on_list, people

_MOST_SHOWN = 20
_RETURN = select(people.c.away_until).where(OWNS_THE_LIST, people.c.away_until <= bindparam("now")).scalar_subquery()
# One that could not be delivered before the absence began was never held, and is missed all the same.
IS_MISSED = notices.c.kind.in_(["reminder", "asked", "assigned", "nudged_here"]) & or_(
    notices.c.held_from.is_not(None), notices.c.at < func.coalesce(_RETURN, notices.c.at)
)
_MISSED = on_list(notices) & IS_MISSED & (notices.c.at <= bindparam("due_by"))
_REQUESTED = select(delegations.c.todo_id).where(delegations.c.id == notices.c.subject).scalar_subquery()
_TODO_ID = case((notices.c.kind == "asked", _REQUESTED), else_=notices.c.subject)
_SUBJECTS = select(notices.c.at, notices.c.channel, _TODO_ID).where(_MISSED)


def notice(call: Call) -> Notice | None:
    subjects, ids = call.db.execute(_SUBJECTS, _values(call, call.now)).all(), defaultdict(set)
    for _, channel, id in subjects:
        ids[channel].add(id or 0)
    found = [
        todo.model_copy(update={"channel": channel or None})
        for channel in sorted(ids)
        for todo in load(replace(call, owner=channel or call.owner), ids[channel]).values()
        if todo.status == "pending"
    ]
    if not found:
        return None
    found.sort(key=lambda todo: (due_order(todo.due_date, call.zone), RANKS.index(todo.priority), todo.id))
    channels = Counter(todo.channel for todo in found if todo.channel)
    page = Page(todos=found[:_MOST_SHOWN], total=len(found), channels=channels)
    return Notice(kind="back", subject=0, at=max(row.at for row in subjects), missed=page)


def rows(call: Call, due_by: datetime, *, lock: bool = False) -> list[Row[*tuple[Any, ...]]]:
    """Those that the notice with that time stands for."""
    statement = select(notices).where(_MISSED)
    return list(call.db.execute(statement.with_for_update() if lock else statement, _values(call, due_by)))


def put_off(call: Call, due_by: datetime, until: datetime, attempts: int) -> None:
    """They stay held, and so stay one notice."""
    later = {"at": until, "attempts": attempts, "held_from": func.coalesce(notices.c.held_from, notices.c.at)}
    call.db.execute(update(notices).where(_MISSED).values(later), _values(call, due_by))


def _values(call: Call, due_by: datetime) -> dict[str, Any]:
    return {**call.scope, "now": call.now, "due_by": due_by}
