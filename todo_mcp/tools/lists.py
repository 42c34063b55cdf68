"""Whole lists."""

from dataclasses import replace

from sqlalchemy import delete, select, update

from todo_mcp.arguments import CreateTodo, DeleteMany, MoveList, Select, UpdateMany, UpdateTodo, Versioned
from todo_mcp.caller import Call
from todo_mcp.models import Count, Todo
from todo_mcp.store import history, long_writes, people
from todo_mcp.store.assignments import IN_CHANNEL
from todo_mcp.store.tables import lists, notices, on_list, todos
from todo_mcp.tools import queries, writes


def move(call: Call, arguments: MoveList) -> Count:
    """Its todos keep their ids. Any that were added under the new name already get the next ones."""
    old, new = replace(call, owner=arguments.old), replace(call, owner=arguments.new)
    if old == new:
        return Count(count=0)
    _move_digest(old, new)
    if not call.db.execute(select(lists).where(on_list(lists)).with_for_update(), old.scope).first():
        return Count(count=0)
    later = queries.everything(new, Select(status="all", with_history=True)).todos
    writes.delete_many(new, DeleteMany(todos=[Versioned(id=todo.id) for todo in later]))
    call.db.execute(delete(lists).where(on_list(lists)), new.scope)
    with long_writes.announced(call.db):
        for table in (lists, notices, todos):  # foreign keys bring reminders and completions along
            moved = call.db.execute(update(table).where(on_list(table)).values(owner=new.owner), old.scope)
    call.db.execute(update(notices).where(*IN_CHANNEL).values(channel=new.owner), old.scope)
    ids = {todo.id: _add_again(new, todo) for todo in sorted(later, key=lambda todo: todo.id)}
    steps = [UpdateTodo(id=ids[todo.id], parent=ids[todo.parent]) for todo in later if todo.parent]
    writes.update_many(new, UpdateMany(todos=steps))
    return Count(count=moved.rowcount)


def _move_digest(old: Call, new: Call) -> None:
    """One that was set under the new name is the later wish."""
    if not (settings := people.find(old)):
        return
    people.forget(old)
    if not people.find(new):
        people.enrol(new)
        people.save(new, settings, vars(settings))


def _add_again(call: Call, todo: Todo) -> int:
    call = replace(call, user=todo.creator, now=todo.created_at)
    id = writes.create(call, CreateTodo(title=todo.title)).id
    kept = todo.model_dump(
        include=UpdateTodo.model_fields.keys() - {"id", "remind_at", "parent"}, exclude_defaults=True
    )
    as_assignee = replace(call, user=todo.assignee or call.user)  # to whom it is no news
    writes.update_one(as_assignee, UpdateTodo(id=id, **kept))
    history.replace(call, id, todo.completions)
    return id
