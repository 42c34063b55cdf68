"""Whole lists."""

from dataclasses import replace

from sqlalchemy import delete, select, update

from todo_mcp.arguments import CreateTodo, DeleteMany, Filter, MoveList, UpdateTodo, Versioned
from todo_mcp.caller import Call
from todo_mcp.models import Count, Todo
from todo_mcp.store import history
from todo_mcp.store.tables import lists, notices, on_list, todos
from todo_mcp.tools import queries, writes


def move(call: Call, arguments: MoveList) -> Count:
    """Its todos keep their ids. Any that were added under the new name already get the next ones."""
    old, new = replace(call, owner=arguments.old), replace(call, owner=arguments.new)
    if old == new or not call.db.execute(select(lists).where(on_list(lists)).with_for_update(), old.scope).first():
        return Count(count=0)
    later = queries.everything(new, Filter(status="all", with_history=True)).todos
    writes.delete_many(new, DeleteMany(todos=[Versioned(id=todo.id) for todo in later]))
    call.db.execute(delete(lists).where(on_list(lists)), new.scope)
    for table in (lists, notices, todos):  # foreign keys bring reminders and completions along
        moved = call.db.execute(update(table).where(on_list(table)).values(owner=new.owner), old.scope)
    for todo in sorted(later, key=lambda todo: todo.id):
        _add_again(replace(new, user=todo.creator, now=todo.created_at), todo)
    return Count(count=moved.rowcount)


def _add_again(call: Call, todo: Todo) -> None:
    id = writes.create(call, CreateTodo(title=todo.title)).id
    kept = todo.model_dump(include=UpdateTodo.model_fields.keys() - {"id", "remind_at"}, exclude_defaults=True)
    writes.update_one(call, UpdateTodo(id=id, **kept))
    history.replace(call, id, todo.completions)
