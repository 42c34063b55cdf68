"""Every tool: its name, what it does, and the function behind it, whose signature gives its schemas."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_type_hints

from todo_mcp.caller import Call
from todo_mcp.tools import (
    channels,
    completing,
    delegations,
    everyday,
    history,
    imports,
    lists,
    notices,
    people,
    queries,
    tags,
    tokens,
    writes,
)
from todo_mcp.values import Model


@dataclass
class Tool:
    run: Callable[[Call, Any], Model]
    effect: Literal["reads", "adds", "changes", "removes"]
    description: str
    slow: bool = False  # its work grows with the data, so it runs off the event loop
    prepare: Callable[[Call, Any], object] | None = None  # in a thread, before the transaction; `run` gets its result
    listing: bool = False  # an outside client is also told the time, and where the next page starts
    brief: bool = False  # its arguments are explained by the tool that its description names

    @cached_property
    def arguments(self) -> type[Model]:
        hints: list[type[Model]] = list(get_type_hints(self.prepare or self.run).values())
        return hints[1]

    @property
    def result(self) -> type[Model]:
        result: type[Model] = get_type_hints(self.run)["return"]
        return result


PUBLIC = {
    "todos.list": Tool(
        queries.page,
        "reads",
        "Find todos: a page of the pending ones by due date, unless filters say otherwise. Filters combine, and ranges "
        "take dates or datetimes and include both ends. Pass `next_offset` as `offset` for more. Also gives the "
        "current time and zone.",
        listing=True,
    ),
    "todos.select": Tool(
        queries.everything,
        "reads",
        "Every match at once, however many, for exports. Prefer todos.list, which has the same filters and pages them.",
        slow=True,
        listing=True,
        brief=True,
    ),
    "todos.get": Tool(queries.get, "reads", "Get one todo. For its steps, call todos.list with `parent`."),
    "todos.tags": Tool(
        tags.in_use,
        "reads",
        "List the tags on pending todos, with counts. Page with `limit` and `offset`.",
        slow=True,
        listing=True,
    ),
    "todos.rename_tag": Tool(
        tags.rename,
        "changes",
        "Rename a tag on all todos, or merge it into another. To undo, pass the result's `todos`, which has an entry "
        "for each one changed, to todos.update_many.",
        slow=True,
    ),
    "todos.history": Tool(
        history.page,
        "reads",
        "List what was done and when, latest first, with each completion of a repeating todo. The range takes dates or "
        "datetimes and includes both ends. Pass `next_offset` as `offset` for more.",
        listing=True,
    ),
    "todos.create": Tool(
        writes.create,
        "adds",
        "Create a todo. A due date with a time also reminds at that time. With `parent` it is a step of that todo.",
    ),
    "todos.create_many": Tool(
        writes.create_many,
        "adds",
        "Create several todos, or one with `steps`: all or none. Each todo and step has the fields of todos.create.",
        slow=True,
        brief=True,
    ),
    "todos.complete": Tool(
        everyday.complete,
        "changes",
        "Mark todos done: all or none. A repeating one moves to its next date and stays pending, so don't send it "
        "twice. For a todo with open steps, include their ids too.",
        slow=True,
    ),
    "todos.reschedule": Tool(
        everyday.reschedule,
        "changes",
        "Move a todo to another day or time. Its reminders move along. Of a repeat, only this occurrence moves.",
    ),
    "todos.update": Tool(
        writes.update_one,
        "changes",
        "Edit, reopen, archive, snooze or skip a todo. Send only what changes: a field that is left out stays, null "
        "clears it, and a list replaces the old one. A new `repeat` replaces the rule and moves the due date to fit. "
        "To undo, send `id` with the fields of the result's `previous`.",
    ),
    "todos.update_many": Tool(
        writes.update_many,
        "changes",
        "Change several todos: all or none. Each item has the arguments of todos.update.",
        slow=True,
        brief=True,
    ),
    "todos.delete": Tool(writes.delete_one, "removes", "Delete a todo and its steps for good. Archiving keeps them."),
    "todos.delete_many": Tool(
        writes.delete_many, "removes", "Delete several todos and their steps for good: all or none.", slow=True
    ),
}

# Most of these reach across people or hand out credentials, so only the bot's own process has them.
IN_PROCESS = {
    "todos.import": Tool(imports.store, "adds", "Add todos from elsewhere, once.", slow=True, prepare=imports.prepare),
    "todos.unimport": Tool(imports.take_back, "removes", "Take back an import that is unchanged.", slow=True),
    "todos.outline": Tool(queries.outline, "reads", "Every match on the list, most of them in brief.", slow=True),
    "todos.complete_seen": Tool(completing.complete, "changes", "Complete many todos, if none has changed.", slow=True),
    "todos.reopen_seen": Tool(completing.reopen, "changes", "Undo the completion of many todos.", slow=True),
    "todos.counts": Tool(history.by_day, "reads", "Count completions on each day of a range.", slow=True),
    "todos.assigned": Tool(channels.assigned, "reads", "List channel todos that are assigned to the caller."),
    "todos.nudge": Tool(channels.nudge, "changes", "Nudge the assignee of a channel's todo, once an hour at most."),
    "lists.channels": Tool(channels.worked_in, "reads", "List channels where the caller made or has a pending todo."),
    "delegations.create": Tool(delegations.create, "adds", "Put a todo on someone else's list."),
    "delegations.list": Tool(delegations.waiting, "reads", "List the caller's pending requests."),
    "delegations.hand_over": Tool(delegations.hand_over, "changes", "Make a request of one of the caller's todos."),
    "delegations.nudge": Tool(delegations.nudge, "changes", "Nudge the doer of a request, once an hour at most."),
    "delegations.move": Tool(delegations.move, "changes", "Change the date of a pending request."),
    "delegations.withdraw": Tool(delegations.withdraw, "removes", "Take back a pending request."),
    "people.get": Tool(people.get, "reads", "Get the digest and absence of the caller, or the channel's digest."),
    "people.digest": Tool(people.update_digest, "changes", "Get or change when the list's digest comes."),
    "people.away": Tool(people.away, "changes", "Hold all that the caller would be told, or stop holding it."),
    "people.zone": Tool(people.zone, "reads", "Get the caller's stored time zone."),
    "lists.move": Tool(lists.move, "changes", "Give a list to a channel's new id.", slow=True),
    "people.sync": Tool(people.sync, "changes", "Follow a change to the caller's zone or account."),
    "notices.due": Tool(notices.due, "reads", "List the team's reminders, digests and news that are due.", slow=True),
    "notices.settle": Tool(notices.settle, "changes", "Record whether notices were delivered."),
    "tokens.issue": Tool(tokens.issue, "adds", "Make a bearer token for the caller."),
    "tokens.list": Tool(tokens.own, "reads", "List the caller's tokens."),
    "tokens.list_team": Tool(tokens.of_team, "reads", "List the whole team's tokens."),
    "tokens.revoke": Tool(tokens.revoke, "removes", "Revoke one of the caller's tokens, or all."),
}
