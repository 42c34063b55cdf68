"""The one notice that stands for all that someone missed while they were away. It has no row of its own."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row, bindparam, func, or_, select, union, update

from todo_mcp.caller import Call
from todo_mcp.models import Notice, Page
from todo_mcp.store.people import OWNS_THE_LIST
from todo_mcp.store.rows import COLUMNS, DUE_ORDER, to_todo
from todo_mcp.store.tables import delegations, notices, on_list, people, todos

_MOST_SHOWN = 20
_RETURN = select(people.c.away_until).where(OWNS_THE_LIST, people.c.away_until <= bindparam("now")).scalar_subquery()
# One that could not be delivered before the absence began was never held, and is missed all the same.
IS_MISSED = notices.c.kind.in_(["reminder", "asked"]) & or_(
    notices.c.held_from.is_not(None), notices.c.at < func.coalesce(_RETURN, notices.c.at)
)
_MISSED = on_list(notices) & IS_MISSED & (notices.c.at <= bindparam("due_by"))
_TODO_IDS = union(
    select(notices.c.subject).where(_MISSED, notices.c.kind == "reminder"),
    select(delegations.c.todo_id).where(_MISSED, notices.c.kind == "asked", delegations.c.id == notices.c.subject),
)
_PAGE = (
    select(*COLUMNS, func.count().over())
    .where(on_list(todos), todos.c.id.in_(_TODO_IDS), todos.c.status.concat("") == "pending")  # not by status's index
    .order_by(*DUE_ORDER)
    .limit(_MOST_SHOWN)
)
_LATEST = select(func.max(notices.c.at)).where(_MISSED)


def notice(call: Call) -> Notice | None:
    values = _values(call, call.now)
    if not ((at := call.db.scalar(_LATEST, values)) and (found := call.db.execute(_PAGE, values).all())):
        return None
    page = Page(todos=[to_todo(row, call) for row in found], total=found[0][-1])
    return Notice(kind="back", subject=0, at=at, missed=page)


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
