"""Todos as rows, and back."""

from collections.abc import Collection
from datetime import datetime, time, tzinfo
from typing import Any

from sqlalchemy import Row, bindparam, select

from todo_mcp.caller import Call
from todo_mcp.clock import instant
from todo_mcp.models import Priority, Repeat, Todo
from todo_mcp.tables import LARGEST_ID, on_list, todos
from todo_mcp.text import fold

RANKS: tuple[Priority, ...] = ("high", "medium", "low")
UNDATED = 2**62
_AS_THEY_ARE = ("id", "version", "title", "description", "status", "creator", "assignee", "source_url")
_TIMES = ("remind_at", "snoozed_until", "created_at", "completed_at")
COLUMNS = todos.c[(*_AS_THEY_ARE, *_TIMES, "rank", "due_day", "due_at", "tags", "repeat")]

_ONE = select(*COLUMNS).where(on_list(todos), todos.c.id == bindparam("id"))
# Locked in order of id, so that two bulk changes cannot deadlock.
_SOME = select(*COLUMNS).where(on_list(todos), todos.c.id.in_(bindparam("ids"))).order_by(todos.c.id)
_LOCKING = {statement: statement.with_for_update() for statement in (_ONE, _SOME)}
_BATCH = 5000  # well under either engine's limit on parameters


def to_row(todo: Todo, zone: tzinfo) -> dict[str, Any]:
    due = todo.due_date
    timed = isinstance(due, datetime)
    return {name: getattr(todo, name) for name in (*_AS_THEY_ARE, *_TIMES)} | {
        "rank": RANKS.index(todo.priority),
        "due_day": None if timed else due,
        "due_at": due if timed else None,
        "due_order": int(instant(due, zone, time.max).timestamp()) if due else UNDATED,
        "tags": f" {' '.join(todo.tags)} " if todo.tags else "",
        "repeat": todo.repeat and todo.repeat.model_dump_json(),
        "folded": fold(f"{todo.title}\n{todo.description or ''}"),
    }


def to_todo(row: Row[*tuple[Any, ...]], zone: tzinfo) -> Todo:
    # Read by place, as reading a row by name would take most of a listing's time.
    fields = dict(zip(_AS_THEY_ARE, row, strict=False))
    *times, rank, due_day, due_at, tags, repeat = row[len(_AS_THEY_ARE) : len(COLUMNS)]
    fields |= {name: moment.astimezone(zone) for name, moment in zip(_TIMES, times, strict=True) if moment}
    fields["priority"] = RANKS[rank]
    if due_at or due_day:
        fields["due_date"] = due_at.astimezone(zone) if due_at else due_day
    if tags:
        fields["tags"] = tags.split()
    if repeat:
        fields["repeat"] = Repeat.model_validate_json(repeat)
    return Todo(**fields)


def load(call: Call, ids: Collection[int], *, lock: bool = False) -> dict[int, Todo]:
    """Those of the ids that are on the list."""
    wanted = sorted(id for id in ids if 0 < id <= LARGEST_ID)
    found = {}
    for start in range(0, len(wanted), _BATCH):
        batch = wanted[start : start + _BATCH]
        statement, values = (_ONE, {"id": batch[0]}) if len(batch) == 1 else (_SOME, {"ids": batch})
        for row in call.db.execute(_LOCKING[statement] if lock else statement, {**call.scope, **values}):
            found[row.id] = to_todo(row, call.zone)
    return found
