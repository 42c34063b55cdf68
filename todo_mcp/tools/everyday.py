"""Narrow tools for the commonest changes. Each is an update underneath."""

from collections import Counter

from todo_mcp.arguments import Complete, Move, Reschedule, UpdateMany, UpdateTodo
from todo_mcp.caller import Call
from todo_mcp.models import Updated, UpdatedMany
from todo_mcp.store.rows import load
from todo_mcp.tools import writes


def complete(call: Call, arguments: Complete) -> UpdatedMany:
    """A parent may be completed along with all of its open steps."""
    found = load(call, set(arguments.ids), lock=True).values()
    closing = Counter(todo.parent for todo in found if todo.status == "pending")
    versions = {
        todo.id: todo.version for todo in found if todo.steps and todo.steps.done + closing[todo.id] >= todo.steps.total
    }
    ids = dict.fromkeys(arguments.ids)
    wanted = [UpdateTodo(id=id, status="completed", expected_version=versions.get(id)) for id in ids]
    return writes.update_many(call, UpdateMany(todos=wanted))


def reschedule(call: Call, arguments: Reschedule) -> Updated:
    return writes.update_one(call, UpdateTodo(id=arguments.id, move=Move(to=arguments.to)))
