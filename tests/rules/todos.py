"""Todos that are made and changed by the rules alone, with arguments that go through JSON."""

from datetime import UTC, datetime

from pydantic_core import to_jsonable_python

from tests.conftest import WEDNESDAY
from todo_mcp.arguments import CreateTodo, UpdateTodo
from todo_mcp.models import Todo
from todo_mcp.rules.changes import changed_fields, new_fields
from todo_mcp.rules.reminders import next_reminder


def made(now=WEDNESDAY, **arguments):
    fields = new_fields(CreateTodo(title="a", **to_jsonable_python(arguments)), now)
    return Todo(id=1, version=2, creator="U1", created_at=now, **fields)


def changes(todo, now=WEDNESDAY, **arguments):
    return changed_fields(todo, UpdateTodo(id=1, **to_jsonable_python(arguments)), now)


def changed(todo, now=WEDNESDAY, **arguments):
    return todo.model_copy(update=changes(todo, now, **arguments))


def pings(todo, most, after=WEDNESDAY):
    found = []
    while len(found) < most and (after := next_reminder(todo, after)):
        found.append(after)
    return found


def in_utc(moment):
    return moment.astimezone(UTC) if isinstance(moment, datetime) else moment


def shown(*moments):
    return [f"{each:%m-%d %H:%M}" if isinstance(each, datetime) else f"{each:%m-%d}" for each in moments]
