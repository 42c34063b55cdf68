"""Asking someone else to do something, and chasing it. Of their list, the asker learns only that todo's due date."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, false, func, insert, or_, select, update

from todo_mcp.arguments import (
    ById,
    CreateTodo,
    Delegate,
    HandOver,
    ListDelegations,
    MoveDelegation,
    UpdateMany,
    UpdateTodo,
)
from todo_mcp.caller import Call
from todo_mcp.models import Delegation, Delegations, Refusal, Todo, ToolError
from todo_mcp.store import people
from todo_mcp.store.outcomes import Stored, stop_chasing, stored_date, watch_deadline
from todo_mcp.store.rows import load
from todo_mcp.store.schedule import cancel_if_held, schedule
from todo_mcp.store.search import search_words
from todo_mcp.store.tables import LARGEST_ID, belongs_to_todo, delegations, on_list, todos
from todo_mcp.text import fold
from todo_mcp.tools import writes

_BETWEEN_NUDGES = timedelta(hours=1)
_HANDED_ON = {"title", "description", "priority", "due_date", "source_url"}


def to_delegation(row: Stored) -> Delegation:
    as_stored = {name: getattr(row, name) for name in ("id", "asker", "title", "due_date", "outcome", "reminds")}
    return Delegation(assignee=row.owner, **as_stored)


def create(call: Call, arguments: Delegate) -> Delegation:
    if arguments.assignee == call.user:
        raise ToolError("validation_error", "That is you. Add it as a todo instead.")
    return _send(call, arguments)


def hand_over(call: Call, arguments: HandOver) -> Delegation:
    """Its open steps go with it. Tags, reminders and history are the giver's own, and stay on the archived todo."""
    if call.owner != call.user or arguments.assignee == call.user:
        raise ToolError("validation_error", "A todo can only be handed over from your own list to someone else's.")
    which = arguments.model_dump(include={"id", "expected_version", "expected_created_at"})
    todo = writes.update_one(call, UpdateTodo(**which))  # changes nothing, but locks it and checks what was expected
    if todo.status != "pending":
        raise ToolError("validation_error", f"That todo is {todo.status}, so there is nothing to hand over.")
    steps = _open_steps(call, todo.id)
    copy = _copy(todo).model_copy(update=arguments.model_dump(include={"due_date"}, exclude_unset=True))
    wanted = Delegate(assignee=arguments.assignee, assignee_timezone=arguments.assignee_timezone, todo=copy)
    _archive(call, [todo.id, *(step.id for step in steps)])
    return _send(call, wanted, steps)


def waiting(call: Call, arguments: ListDelegations) -> Delegations:
    """Each person's together, soonest due first."""
    where = [*_mine(call), delegations.c.outcome == "pending", belongs_to_todo(delegations)]
    where += [delegations.c.folded.contains(word, autoescape=True) for word in search_words(arguments.search)]
    if arguments.assignee:
        where.append(delegations.c.owner == arguments.assignee)
    if arguments.overdue is not None:
        where.append(_is_late(call) if arguments.overdue else ~_is_late(call))
    page = select(delegations, todos.c.due_day, todos.c.due_at).where(*where)
    page = page.order_by(delegations.c.owner, todos.c.due_order, delegations.c.id)
    rows = call.db.execute(page.limit(arguments.limit).offset(arguments.offset))
    found = [to_delegation(row).model_copy(update={"due_date": row.due_at or row.due_day}) for row in rows]
    total = len(found)
    if arguments.offset or total == arguments.limit:
        total = call.db.execute(select(func.count()).where(*where)).scalar_one()
    return Delegations(delegations=found, total=total)


def nudge(call: Call, arguments: ById) -> Delegation:
    request, theirs = _pending(call, arguments.id, "nudged")
    if request.nudged_at and call.now - request.nudged_at < _BETWEEN_NUDGES:
        raise Refusal("nudged_recently", "That request was nudged less than an hour ago.")
    schedule(theirs, "nudged", {request.id: call.now})
    return _with_absence(theirs, _changed(call, request, nudged_at=call.now))


def move(call: Call, arguments: MoveDelegation) -> Delegation:
    request, theirs = _pending(call, arguments.id, "moved")
    # A reminder that was sent without a date moves along with its new one.
    wanted = arguments.move.model_copy(update={"corrects": request.reminds})
    todo = writes.update_one(theirs, UpdateTodo(id=request.todo_id, move=wanted))
    return _with_absence(theirs, request).model_copy(update={"due_date": todo.due_date})


def withdraw(call: Call, arguments: ById) -> Delegation:
    request, theirs = _pending(call, arguments.id, "withdrawn")
    withdrawn = _changed(call, request, outcome="withdrawn")
    steps = [step.id for step in _open_steps(theirs, request.todo_id) if step.creator == call.user]
    _archive(theirs, [request.todo_id, *steps])
    stop_chasing(call, request)
    if not cancel_if_held(theirs, "asked", request.id):  # else they never heard of it
        schedule(theirs, "withdrawn", {request.id: call.now})
    return to_delegation(withdrawn)


def _send(call: Call, arguments: Delegate, steps: Sequence[Todo] = ()) -> Delegation:
    doer = arguments.assignee
    theirs = replace(call, owner=doer)
    todo = writes.create(theirs, arguments.todo, assignee=doer)
    for step in steps:
        writes.create(theirs, _copy(step).model_copy(update={"parent": todo.id}), assignee=doer)
    people.enrol(replace(theirs, user=doer, zone=ZoneInfo(arguments.assignee_timezone)))
    statement = insert(delegations).values(
        team=call.team,
        asker=call.user,
        owner=doer,
        todo_id=todo.id,
        title=todo.title,
        folded=fold(todo.title),
        due_date=stored_date(todo),
        outcome="pending",
        reminds=arguments.reminds,
    )
    request = call.db.execute(statement.returning(delegations)).one()
    schedule(theirs, "asked", {request.id: call.now})
    if todo.due_date:
        people.enrol(replace(call, owner=call.user))  # so that they hear of its deadline in their own zone
        watch_deadline(call, request, todo)
    return _with_absence(theirs, request)


def _copy(todo: Todo) -> CreateTodo:
    """A repeat stays on the giver's clock, as one that is asked for does."""
    rule = todo.repeat and todo.repeat.model_copy(update={"keeps_timezone": True, "paused": False})
    return CreateTodo(**todo.model_dump(include=_HANDED_ON), repeat=rule)


def _open_steps(call: Call, parent: int) -> list[Todo]:
    ids = select(todos.c.id).where(on_list(todos), todos.c.parent == parent, todos.c.status == "pending")
    return list(load(call, call.db.scalars(ids, call.scope).all(), lock=True).values())


def _archive(call: Call, ids: Sequence[int]) -> None:
    writes.update_many(call, UpdateMany(todos=[UpdateTodo(id=id, status="archived") for id in ids]))


def _mine(call: Call) -> list[ColumnElement[bool]]:
    return [delegations.c.team == call.team, delegations.c.asker == call.user]


def _is_late(call: Call) -> ColumnElement[bool]:
    """A reminder sets no deadline."""
    has_passed = or_(todos.c.due_at < call.now, todos.c.due_day < call.now.date())
    return func.coalesce(has_passed, false()) & ~delegations.c.reminds


def _pending(call: Call, id: int, to_be: str) -> tuple[Stored, Call]:
    """The caller's own request, locked, and a call on its doer's list."""
    this = select(delegations).where(*_mine(call), delegations.c.id == id)
    if not (row := call.db.execute(this).first() if 0 < id <= LARGEST_ID else None):
        raise ToolError("not_found", "There is no such request.")
    theirs = replace(call, owner=row.owner)
    load(theirs, [row.todo_id], lock=True)  # the todo first, in the order that the assignee's own writes lock
    if (row := call.db.execute(this.with_for_update()).one()).outcome != "pending":
        raise ToolError("validation_error", f"That request is no longer pending, so it can't be {to_be}.")
    return row, theirs


def _changed(call: Call, request: Stored, **values: object) -> Stored:
    statement = update(delegations).where(delegations.c.id == request.id).values(values)
    return call.db.execute(statement.returning(delegations)).one()


def _with_absence(theirs: Call, request: Stored) -> Delegation:
    return to_delegation(request).model_copy(update=people.absence(theirs))
