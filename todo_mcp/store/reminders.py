"""The times that were set for a todo to remind. `schedule` has the one that is to be delivered next."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, tzinfo

from sqlalchemy import bindparam, delete, insert, select

from todo_mcp.caller import Call
from todo_mcp.models import Todo
from todo_mcp.store.statements import Statement, comma_separated
from todo_mcp.store.tables import belongs_to_todo, on_list, parameters, reminders

_ADD = Statement(insert(reminders).values(parameters(reminders)))
_CLEAR = Statement(delete(reminders).where(on_list(reminders), reminders.c.todo_id == bindparam("id")))

# A column to select with a todo, so that its reminders need no trip of their own.
JOINED = select(comma_separated(reminders.c.at)).where(belongs_to_todo(reminders)).scalar_subquery()


def split(joined: str, zone: tzinfo) -> list[datetime]:
    times = sorted(datetime.fromisoformat(each).replace(tzinfo=UTC) for each in joined.split(","))
    return [each.astimezone(zone) for each in times]


def add(call: Call, todos: Iterable[Todo]) -> None:
    keys = {"team": call.team, "owner": call.owner}
    _ADD.run(call.db, [keys | {"todo_id": todo.id, "at": at} for todo in todos for at in _instants(todo)])


def save(call: Call, changed: Sequence[tuple[Todo, Todo]]) -> None:
    """`changed` pairs each todo as it was with the todo as it is."""
    if differing := [(old, new) for old, new in changed if _instants(old) != _instants(new)]:
        _CLEAR.run(call.db, [{**call.scope, "id": old.id} for old, _ in differing if old.reminders])
        add(call, [new for _, new in differing])


def _instants(todo: Todo) -> set[datetime]:
    return {each.astimezone(UTC) for each in todo.reminders}
