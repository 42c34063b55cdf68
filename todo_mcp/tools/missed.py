"""The one notice that stands for all that someone missed while they were away."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Row, bindparam, func, or_, select, update

from todo_mcp.arguments import Select
from todo_mcp.caller import Call
from todo_mcp.models import Notice, Page, Todo
from todo_mcp.store.order import RANKS, due_order
from todo_mcp.store.people import OWNS_THE_LIST, find
from todo_mcp.store.rows import load
from todo_mcp.store.tables import notices, on_list, people
from todo_mcp.tools import queries

_MOST_SHOWN = 20
_RETURN = select(people.c.away_until).where(OWNS_THE_LIST, people.c.away_until <= bindparam("now")).scalar_subquery()
# One that could not be delivered before the absence began was never held, and is missed all the same.
IS_MISSED = notices.c.kind.in_(["reminder", "back"]) & or_(
    notices.c.held_from.is_not(None), notices.c.at < func.coalesce(_RETURN, notices.c.at)
)
_MISSED = on_list(notices) & IS_MISSED & (notices.c.at <= bindparam("due_by"))
_SUBJECTS = select(*notices.c["kind", "at", "held_from", "channel", "subject"]).where(_MISSED)


def notice(call: Call) -> Notice | None:
    """It comes even if nothing was missed, as its rows have to be settled."""
    if not (subjects := call.db.execute(_SUBJECTS, _values(call, call.now)).all()):
        return None
    ids = defaultdict(set)
    for row in subjects:
        if row.kind == "reminder":
            ids[row.channel].add(row.subject)
    if starts := [row.held_from for row in subjects if row.kind == "back"]:
        for todo in _late_since(call, min(starts)):
            ids[todo.channel or ""].add(todo.id)
    found = [
        todo.model_copy(update={"channel": channel or None})
        for channel in sorted(ids)
        for todo in load(replace(call, owner=channel or call.owner), ids[channel]).values()
        if todo.status == "pending"
    ]
    found.sort(
        key=lambda todo: (due_order(todo.due_date, todo.priority, call.zone), RANKS.index(todo.priority), todo.id)
    )
    channels = Counter(todo.channel for todo in found if todo.channel)
    page = Page(todos=found[:_MOST_SHOWN], total=len(found), channels=channels)
    return Notice(kind="back", subject=0, at=max(row.at for row in subjects), missed=page)


def _late_since(call: Call, since: datetime) -> list[Todo]:
    """Their work that fell due, with a reminder or without. Days end in their own zone."""
    person = find(call)
    zone = ZoneInfo(person.timezone) if person else call.zone
    theirs = replace(call, user=call.owner, zone=zone, now=call.now.astimezone(zone))
    return queries.everything(theirs, Select(my_work=True, due_from=since, overdue=True)).todos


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
