"""Todos that are steps of another on the same list, one level deep."""

from collections.abc import Collection

from sqlalchemy import exists, select, true, update

from todo_mcp.caller import Call
from todo_mcp.models import Refusal, Todo, ToolError
from todo_mcp.store.keys import NAMED, given_in, tested
from todo_mcp.store.rows import load, possible
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import is_step_of, todos

_MARK = Statement(update(todos).where(NAMED).values(had_steps=true()).returning(todos.c.id))
_step = todos.alias()
_IS_A_STEP = tested(todos.c.parent.is_not(None))
_TOO_DEEP = Statement(select(todos.c.id).where(NAMED, _IS_A_STEP, exists(_step.c.id).where(is_step_of(_step))))
_OF_PARENTS = Statement(select(todos.c.id).where(given_in(todos.c.parent), todos.c.parent.is_not(None)))


def hold_parents(call: Call, ids: Collection[int]) -> None:
    """Before they are given steps. It locks them, so that none becomes a step itself meanwhile."""
    if ids and len(_MARK.rows(call.db, {**call.scope, "ids": str(possible(ids))})) < len(set(ids)):
        raise ToolError("not_found", "There is no such parent on this list.")


def check_depth(call: Call, ids: Collection[int]) -> None:
    """After the write, so that a bulk change is judged by where it ends."""
    if ids and _TOO_DEEP.rows(call.db, {**call.scope, "ids": str(list(ids))}):
        raise Refusal("steps_one_level", "A step can't have steps of its own.")


def of(call: Call, parents: Collection[int]) -> list[Todo]:
    """Locked, and of any status."""
    ids = [id for (id,) in _OF_PARENTS.rows(call.db, {**call.scope, "ids": str(list(parents))})]
    return [step for step in load(call, ids, lock=True).values() if step.parent in parents]
