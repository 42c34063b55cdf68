"""Keeps both sides of a request told of what becomes of its todo, whichever client changed it."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Row, update

from todo_mcp.caller import Call
from todo_mcp.clock import MORNING, at, same
from todo_mcp.models import RequestOutcome, Status, Todo
from todo_mcp.store import people
from todo_mcp.store.schedule import Plan, cancel_if_held, plan
from todo_mcp.store.tables import delegations, on_list

Stored = Row[*tuple[Any, ...]]

_OUTCOMES: dict[Status, RequestOutcome] = {"pending": "pending", "completed": "completed", "archived": "declined"}
SETTLING = timedelta(seconds=3)  # news of a date waits this long, and another move meanwhile replaces it


def report_outcome(call: Call, old: Todo, new: Todo | None) -> None:
    """`call` is on the doer's list. Of their edits, only the status and the due date are the asker's business."""
    if outcome := _outcome(old, new):
        _report_status(call, old.id, outcome, new)
    elif new and not same(old.due_date, new.due_date):
        _report_date(call, new)


def watch_deadline(call: Call, request: Stored, todo: Todo) -> None:
    """Plans the one word that the asker gets if this due date passes."""
    late_at = None if request.reminds else goes_late_at(replace(call, owner=request.asker), todo)
    plan(call, [Plan(request.asker, "overdue", request.id, late_at)])


def goes_late_at(askers: Call, todo: Todo) -> datetime | None:
    """When whoever asked for it is to hear that it is overdue. A date that has passed already is no news."""
    late_at = None if todo.repeat else _late_at(askers, todo)
    return late_at if late_at and late_at.timestamp() > askers.now.timestamp() else None


def stop_chasing(call: Call, request: Stored) -> None:
    to_asker = [Plan(request.asker, kind, request.id, None) for kind in ("moved", "overdue")]
    plan(call, [*to_asker, *(Plan(request.owner, kind, request.id, None) for kind in ("nudged", "redated"))])


def stored_date(todo: Todo) -> str | None:
    return todo.due_date.isoformat() if todo.due_date else None


def _report_status(call: Call, todo_id: int, outcome: RequestOutcome, new: Todo | None) -> None:
    reopened = new if outcome == "pending" else None
    statement = (
        update(delegations)
        .where(on_list(delegations), delegations.c.todo_id == todo_id)
        .where(delegations.c.outcome.not_in([outcome, "withdrawn"]))
        .values({"outcome": outcome} | ({"due_date": stored_date(reopened)} if reopened else {}))
        .returning(delegations)
    )
    if not (request := call.db.execute(statement, call.scope).first()):
        return
    cancel_if_held(call, "asked", request.id)
    plan(call, [Plan(request.asker, "outcome", request.id, call.now)])
    if reopened:
        watch_deadline(call, request, reopened)
    else:
        stop_chasing(call, request)


def _report_date(call: Call, todo: Todo) -> None:
    statement = (
        update(delegations)
        .where(on_list(delegations), delegations.c.todo_id == todo.id, delegations.c.outcome == "pending")
        .values(due_date=stored_date(todo))
        .returning(delegations)
    )
    if not (request := call.db.execute(statement, call.scope).first()):
        return
    # Whoever moved it last needs no word of an earlier move.
    by_asker, soon = call.user == request.asker, call.now + SETTLING
    to_asker = Plan(request.asker, "moved", request.id, None if by_asker else soon)
    plan(call, [to_asker, Plan(request.owner, "redated", request.id, soon if by_asker else None)])
    watch_deadline(call, request, todo)


def _late_at(askers: Call, todo: Todo) -> datetime | None:
    if todo.due_date is None or isinstance(todo.due_date, datetime):
        return todo.due_date
    person = people.find(askers)
    return at(todo.due_date + timedelta(1), MORNING, ZoneInfo(person.timezone) if person else askers.zone)


def _outcome(old: Todo, new: Todo | None) -> RequestOutcome | None:
    status = new.status if new else "archived"
    if new and new.repeat and new.completed_at and not old.completed_at:
        return "completed"  # a repeating todo stays pending when it is done
    tidied_away = status == "archived" and old.completed_at is not None
    return None if status == old.status or tidied_away else _OUTCOMES[status]
