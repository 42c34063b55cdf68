"""Moving several todos at once."""

from collections.abc import Sequence
from datetime import datetime

from bot.conversation.references import Found, fetched
from bot.conversation.replies import Note
from bot.conversation.turn import Stop, Turn
from bot.todos import Fields
from todo_mcp.arguments import UpdateTodo
from todo_mcp.models import Todo
from todo_mcp.rules.adjustments import adjusted
from todo_mcp.values import Moment

MOST_PREVIEWED = 20


async def only_dated(turn: Turn, found: Found) -> Found:
    """Pushing a list back must not give deadlines to the todos that have none."""
    todos = await fetched(turn, found)
    if not (dated := [todo for todo in todos if todo.due_date]):
        raise Stop(Note("nothing_dated"))
    return found if len(dated) == len(todos) else Found.of(dated, found.channel, sure=False)


def landings(todos: Sequence[Todo], arguments: Fields, now: datetime) -> dict[int, Moment]:
    """Where the server's own rules would move the first of them."""
    shown = todos[:MOST_PREVIEWED] if arguments else ()
    due = {todo.id: adjusted(todo, UpdateTodo(id=todo.id, **arguments), now).get("due_date") for todo in shown}
    return {id: moment for id, moment in due.items() if moment}
