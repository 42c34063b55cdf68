"""An Asana project exported as JSON. Its CSV is read as a table."""

from typing import Any

from bot.files.carrying import dated, keep
from bot.files.items import Item, Reading, check_nesting
from bot.files.json_records import Named, Record
from bot.language.matching.sentence import LocalTime
from todo_mcp.models import Priority

_PRIORITIES: dict[str, Priority] = {"high": "high", "medium": "medium", "low": "low"}
_NO_SECTION = ("Untitled section", "(no section)")


class _Membership(Record):
    project: Named = Named()
    section: Named = Named()


class _Field(Named):
    display_value: str = ""
    enum_value: Named = Named()


class _Reference(Record):
    gid: str | None = None


class _Task(Named, _Reference):
    notes: str = ""
    completed: bool = False
    completed_at: str = ""
    created_at: str = ""
    due_on: str = ""
    due_at: str = ""
    start_on: str = ""
    permalink_url: str | None = None
    assignee: Named = Named()
    parent: _Reference = _Reference()
    tags: tuple[Named, ...] = ()
    projects: tuple[Named, ...] = ()
    memberships: tuple[_Membership, ...] = ()
    custom_fields: tuple[_Field, ...] = ()
    subtasks: tuple[Any, ...] = ()


def read(records: list[Any], local: LocalTime) -> Reading:
    reading = Reading("Asana JSON")
    seen: set[str | None] = set()  # a subtask that is also in the project comes twice

    def add(record: Any, parent: str | None, depth: int) -> None:
        check_nesting(depth)
        task = _Task.model_validate(record)
        if task.gid and task.gid in seen:
            return
        seen.add(task.gid)
        item = _item(reading, task)
        item.place, item.parent = task.gid or f"#{len(reading.items)}", parent or task.parent.gid
        reading.add(item)
        for subtask in task.subtasks:
            add(subtask, item.place, depth + 1)

    for record in records:
        add(record, None, 1)
    return reading


def _item(reading: Reading, task: _Task) -> Item:
    places = [place for each in task.memberships for place in (each.project, each.section)]
    item = Item(
        task.name,
        task.notes or None,
        "completed" if task.completed else "pending",
        tags=[each.name for each in (*task.projects, *places, *task.tags) if each.name not in _NO_SECTION],
        source_url=task.permalink_url,
        key=task.gid and f"asana/{task.gid}",
    )
    item.due = dated(reading, item, "Due", task.due_at or task.due_on)
    item.created_at = dated(reading, item, "Created", task.created_at)
    item.completed_at = dated(reading, item, "Completed", task.completed_at)
    keep(reading, item, "start dates", "Starts", task.start_on)
    keep(reading, item, "assignees", "Assignee", task.assignee.name)
    for field in task.custom_fields:
        value = field.display_value or field.enum_value.name
        if field.name.lower() == "priority" and value.lower() in _PRIORITIES:
            item.priority = _PRIORITIES[value.lower()]
        else:
            keep(reading, item, "custom fields", field.name, value)
    return item
