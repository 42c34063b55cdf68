"""Tells an asker what became of a delegated todo, whichever client changed it."""

from dataclasses import replace

from sqlalchemy import update

from todo_mcp.caller import Call
from todo_mcp.models import RequestOutcome, Status, Todo
from todo_mcp.store.schedule import cancel_if_held, schedule
from todo_mcp.store.tables import delegations, on_list

_OUTCOMES: dict[Status, RequestOutcome] = {"pending": "pending", "completed": "completed", "archived": "declined"}


def report_outcome(call: Call, old: Todo, new: Todo | None) -> None:
    outcome = _outcome(old, new)
    if outcome is None:
        return
    statement = (
        update(delegations)
        .where(on_list(delegations), delegations.c.todo_id == old.id)
        .where(delegations.c.outcome.not_in([outcome, "withdrawn"]))
        .values(outcome=outcome)
        .returning(delegations.c.id)
    )
    if id := call.db.scalar(statement, call.scope):
        cancel_if_held(call, "asked", id)
        schedule(replace(call, owner=old.creator), "outcome", {id: call.now})


def _outcome(old: Todo, new: Todo | None) -> RequestOutcome | None:
    status = new.status if new else "archived"
    if new and new.repeat and new.completed_at and not old.completed_at:
        return "completed"  # a repeating todo stays pending when it is done
    tidied_away = status == "archived" and old.completed_at is not None
    return None if status == old.status or tidied_away else _OUTCOMES[status]
