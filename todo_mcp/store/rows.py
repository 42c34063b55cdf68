"""Todos as rows, and back."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Integer, Text, and_, bindparam, case, cast, func, literal_column, or_, select

from todo_mcp.caller import Call
from todo_mcp.models import Status, Todo
from todo_mcp.repeat import Repeat
from todo_mcp.rules.reminders import next_of
from todo_mcp.store import order, reminders
from todo_mcp.store.keys import NAMED
from todo_mcp.store.order import RANKS
from todo_mcp.store.statements import Statement, absent_from
from todo_mcp.store.tables import LARGEST_ID, is_step_of, on_list, todos
from todo_mcp.text import fold

_AS_THEY_ARE = (
    "id",
    "version",
    "title",
    "description",
    "status",
    "muted",
    "creator",
    "assignee",
    "announces_to",
    "source_url",
    "parent",
)
_TIMES = ("snoozed_until", "created_at", "completed_at", "updated_at", "moved_later_at")
_TIMES_SHOWN = (*_TIMES, "due_date")
_NAMES = (*_AS_THEY_ARE, *_TIMES, "rank", "due_day", "due_at", "tags", "repeat")
_FIELDS = (*_NAMES, "reminders", "steps", "steps_done")
_step = todos.alias("step")


def _steps(*statuses: Status) -> ColumnElement[int]:
    counted = or_(*(func.coalesce(_step.c.status, "") == status for status in statuses))  # not by status's index
    return case((todos.c.had_steps, select(func.count()).where(is_step_of(_step), counted).scalar_subquery()))


COLUMNS = (*todos.c[_NAMES], reminders.JOINED, _steps("pending", "completed"), _steps("completed"))
# A change to a plain todo concerns no other todo and no other person.
IS_PLAIN = and_(*(each.is_(None) for each in todos.c["repeat", "assignee", "announces_to", "parent", "had_steps"]))
BRIEF = (*todos.c["id", "version", "title", "creator"], cast(todos.c.created_at, Text).label("made"))
ASSIGNED_ELSEWHERE = (
    (todos.c.assignee == bindparam("list_owner"))
    & (todos.c.team == bindparam("list_team"))
    & (todos.c.owner != bindparam("list_owner"))
    & ((bindparam("except_channels", type_=Text) == "") | absent_from("except_channels", todos.c.owner))
)
# Given a bare parameter as its limit, SQLite plans a statement again each time that it runs.
LIMIT = bindparam("limit", type_=Integer) + literal_column("0")
DUE_ORDER = (todos.c.due_order, todos.c.rank, todos.c.id)

# After waiting for a lock, Postgres gives the todo as it is now, but answers subqueries as of before the wait.
_before = todos.alias()
_IS_STALE = todos.c.version != (
    select(_before.c.version).where(*(_before.c[key.name] == key for key in todos.primary_key)).scalar_subquery()
)

_SOME = select(*COLUMNS).where(NAMED).order_by(todos.c.id)
_ONE = select(*COLUMNS).where(on_list(todos), todos.c.id == bindparam("id"))
# Rows are locked in order of id, so that two bulk changes cannot deadlock.
_LOAD = {
    (many, lock): Statement(statement.add_columns(_IS_STALE).with_for_update() if lock else statement)
    for many, statement in ((False, _ONE), (True, _SOME))
    for lock in (False, True)
}


def to_row(todo: Todo, call: Call) -> dict[str, Any]:
    return {name: getattr(todo, name) for name in (*_AS_THEY_ARE, *_TIMES)} | {
        "rank": RANKS.index(todo.priority),
        **due_columns(todo.due_date),
        "due_order": order.of(todo, call),
        "tags": f" {' '.join(todo.tags)} " if todo.tags else "",
        "repeat": todo.repeat and todo.repeat.model_dump_json(),
        "folded": fold(f"{todo.title}\n{todo.description or ''}"),
    }


def due_columns(due: date | None) -> dict[str, Any]:
    return {"due_day": None, "due_at": due} if isinstance(due, datetime) else {"due_day": due, "due_at": None}


def to_todo(row: Sequence[Any], call: Call, channel: str | None = None) -> Todo:
    """Empty fields are left out, as there is then less to validate."""
    fields = {name: value for name, value in zip(_FIELDS, row, strict=False) if value}
    fields["priority"] = RANKS[fields.pop("rank", 0)]
    if due := fields.pop("due_at", None) or fields.pop("due_day", None):
        fields["due_date"] = due
    for name in _TIMES_SHOWN:
        if isinstance(moment := fields.get(name), datetime):
            fields[name] = moment.astimezone(call.zone)
    if "reminders" in fields:
        fields["reminders"] = reminders.split(fields["reminders"], call.zone)
        fields["remind_at"] = next_of(fields["reminders"], call.now)
    if "steps" in fields:
        fields["steps"] = {"done": fields.pop("steps_done", 0), "total": fields["steps"]}
    if "tags" in fields:
        fields["tags"] = fields["tags"].split()
    if "repeat" in fields:
        fields["repeat"] = Repeat.model_validate_json(fields["repeat"])
    return Todo(**fields, channel=channel) if channel else Todo(**fields)


def load(call: Call, ids: Collection[int], *, lock: bool = False) -> dict[int, Todo]:
    """Those of the ids that are on the list."""
    if not (wanted := possible(ids)):
        return {}
    many = len(wanted) > 1
    rows = _LOAD[many, lock].rows(call.db, {**call.scope, **({"ids": str(wanted)} if many else {"id": wanted[0]})})
    if lock and any(row[-1] for row in rows):
        return load(call, wanted)
    return {row[0]: to_todo(row, call) for row in rows}


def possible(ids: Iterable[int]) -> list[int]:
    """Postgres would refuse to compare a larger number with an id."""
    return [id for id in ids if 0 < id <= LARGEST_ID]
