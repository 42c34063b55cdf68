"""Our own JSON export."""

from typing import Any

from bot.files.carrying import leave_out
from bot.files.items import Item, Reading
from bot.language.matching.sentence import LocalTime
from todo_mcp.models import Todo
from todo_mcp.rules.imports import lasting_id


def read(records: list[Any], local: LocalTime) -> Reading:
    reading = Reading("todo-bot JSON")
    for record in records:
        reading.add(item_of(reading, Todo.model_validate(record)))
    return reading


def item_of(reading: Reading, todo: Todo) -> Item:
    leave_out(reading, "assignees", bool(todo.assignee))
    if todo.announces_to:
        reading.lost["announcements made plain todos"] += 1
    return Item(
        todo.title,
        todo.description,
        todo.status,
        todo.priority,
        todo.due_date,
        todo.tags,
        reminders=todo.reminders or ([todo.remind_at] if todo.remind_at else []),
        repeat=todo.repeat,
        muted=todo.muted,
        snoozed_until=todo.snoozed_until,
        created_at=todo.created_at,
        completed_at=todo.completed_at,
        completions=todo.completions,
        source_url=todo.source_url,
        key=lasting_id(todo.id, todo.creator, todo.created_at),
        parent=str(todo.parent) if todo.parent else None,
        place=str(todo.id),
    )
