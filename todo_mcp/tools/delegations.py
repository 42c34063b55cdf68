"""Asking someone else to do something. The asker never reads that person's list."""

from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Row, func, insert, select, update

from todo_mcp.arguments import ById, Delegate, ListDelegations, UpdateTodo
from todo_mcp.caller import Call
from todo_mcp.models import Delegation, Delegations, ToolError
from todo_mcp.store import people
from todo_mcp.store.rows import load
from todo_mcp.store.schedule import cancel_if_held, schedule
from todo_mcp.store.search import search_words
from todo_mcp.store.tables import LARGEST_ID, delegations
from todo_mcp.text import fold
from todo_mcp.tools import writes


def to_delegation(row: Row[*tuple[Any, ...]]) -> Delegation:
    return Delegation(
        id=row.id, asker=row.asker, assignee=row.owner, title=row.title, due_date=row.due_date, outcome=row.outcome
    )


def create(call: Call, arguments: Delegate) -> Delegation:
    if arguments.assignee == call.user:
        raise ToolError("validation_error", "That is you. Add it as a todo instead.")
    theirs = replace(call, owner=arguments.assignee)
    todo = writes.create(theirs, arguments.todo, assignee=arguments.assignee)
    people.enrol(replace(theirs, user=arguments.assignee, zone=ZoneInfo(arguments.assignee_timezone)))
    statement = insert(delegations).values(
        team=call.team,
        asker=call.user,
        owner=arguments.assignee,
        todo_id=todo.id,
        title=todo.title,
        folded=fold(todo.title),
        due_date=todo.due_date and todo.due_date.isoformat(),
        outcome="pending",
    )
    row = call.db.execute(statement.returning(delegations)).one()
    schedule(theirs, "asked", {row.id: call.now})
    person = people.find(theirs)
    if person and people.is_away(person, call.now):
        return to_delegation(row).model_copy(update={"assignee_away": True, "assignee_back_at": person.away_until})
    return to_delegation(row)


def waiting(call: Call, arguments: ListDelegations) -> Delegations:
    where = [delegations.c.team == call.team, delegations.c.asker == call.user, delegations.c.outcome == "pending"]
    where += [delegations.c.folded.contains(word, autoescape=True) for word in search_words(arguments.search)]
    page = select(delegations).where(*where).order_by(delegations.c.id).limit(arguments.limit).offset(arguments.offset)
    found = [to_delegation(row) for row in call.db.execute(page)]
    total = len(found)
    if arguments.offset or total == arguments.limit:
        total = call.db.execute(select(func.count()).where(*where)).scalar_one()
    return Delegations(delegations=found, total=total)


def withdraw(call: Call, arguments: ById) -> Delegation:
    mine = (delegations.c.team == call.team, delegations.c.asker == call.user, delegations.c.id == arguments.id)
    row = call.db.execute(select(delegations).where(*mine)).first() if 0 < arguments.id <= LARGEST_ID else None
    if row is None:
        raise ToolError("not_found", "There is no such request.")
    theirs = replace(call, owner=row.owner)
    load(theirs, [row.todo_id], lock=True)  # the todo first, in the order that the assignee's own writes lock
    still_pending = update(delegations).where(*mine, delegations.c.outcome == "pending").values(outcome="withdrawn")
    if not (withdrawn := call.db.execute(still_pending.returning(delegations)).first()):
        raise ToolError("validation_error", "That request is no longer pending, so it can't be withdrawn.")
    writes.update_one(theirs, UpdateTodo(id=row.todo_id, status="archived"))
    if not cancel_if_held(theirs, "asked", row.id):  # else they never heard of it
        schedule(theirs, "withdrawn", {row.id: call.now})
    return to_delegation(withdrawn)
