"""What a change to a parent means for its steps, and a change to a step for its parent."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands import Change, Edit, Exactly, Ref
from bot.conversation.replies import Progressed
from bot.conversation.turn import Turn, refs
from todo_mcp.arguments import Filter
from todo_mcp.models import Todo

Placed = tuple[Ref, Todo]  # a todo, and where it is


def placed(todos: Sequence[Todo], channel: str | None) -> list[Placed]:
    return list(zip(refs(todos, channel), todos, strict=True))


def has_open_steps(todo: Todo) -> bool:
    return bool(todo.steps and todo.steps.done < todo.steps.total)


async def under(turn: Turn, todos: Sequence[Placed], *, only_open: bool) -> list[Placed]:
    """The steps of these todos, apart from any that are among them."""
    named = {(ref.channel, ref.id) for ref, _ in todos}
    steps: list[Placed] = []
    for ref, todo in todos:
        if has_open_steps(todo) if only_open else todo.steps:
            wanted = Filter(parent=ref.id, status="pending" if only_open else "all")
            steps += placed(await turn.todos(ref.channel).select(wanted), ref.channel)
    return [(ref, step) for ref, step in steps if (ref.channel, ref.id) not in named]


async def progress(turn: Turn, changed: Sequence[Placed]) -> Progressed | None:
    """How far the parent has come, after a change to the status of steps that all belong to it."""
    parents = {(ref.channel, todo.parent) for ref, todo in changed}
    channel, id = parents.pop() if len(parents) == 1 else (None, None)
    if not id:
        return None
    parent = await turn.todos(channel).get(id)
    if not parent.steps:
        return None
    if has_open_steps(parent) or parent.status != "pending":
        return Progressed(parent)
    complete = Change(Exactly(refs([parent], channel), confirmed=True), Edit(status="completed"))
    return Progressed(parent, turn.question("reading", yes=(replace(turn.action, command=complete),), no=()))
