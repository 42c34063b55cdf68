"""The bot's only way to its data: typed calls over one in-process MCP session."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, cast

from mcp import Client
from pydantic_core import to_jsonable_python

from todo_mcp import models
from todo_mcp.arguments import Filter, Move
from todo_mcp.caller import CALLER_KEY, REQUEST_KEY
from todo_mcp.models import Failure, Page, Refusal, Todo, ToolError, Updated
from todo_mcp.values import Model

MANY = 100  # todos; from here, completing them and undoing that have tools of their own
Fields = dict[str, Any]


class AlreadyDone(Exception):
    """The request's key was used before, so nothing changed."""


class NotAMember(Exception):
    """The list is that of a channel which the person is not in."""


@dataclass(frozen=True, slots=True)
class Todos:
    """One list, as one person sees it at one moment. Each method is one tool call, as a rule."""

    session: Client
    team: str
    user: str
    now: datetime  # in the person's zone
    channel: str | None = None
    request_key: Callable[[], str | list[str]] | None = None
    on_call: Callable[[str], None] | None = None
    is_member: Callable[[str], Awaitable[bool]] | None = None  # asked before each call on a channel's list

    async def page(self, wanted: Filter, **window: int) -> Page:
        return await self._in_own_channels("todos.list", Page, wanted.model_dump(exclude_defaults=True) | window)

    async def select(self, wanted: Filter) -> list[Todo]:
        return (await self._in_own_channels("todos.select", Page, wanted.model_dump(exclude_defaults=True))).todos

    async def select_up_to(self, wanted: Filter, most: int) -> list[Todo] | None:
        """None if the list itself has more matches."""
        page = await self._in_own_channels(
            "todos.select", Page, wanted.model_dump(exclude_defaults=True) | {"most": most}
        )
        return page.todos if len(page.todos) == page.total else None

    async def outline(self, wanted: Filter, most: int) -> list[Todo] | None:
        """For thousands. After the first page most come only in brief, and out of order. None if there are more."""
        found = await self._call(
            "todos.outline", models.Outline, wanted.model_dump(exclude_defaults=True) | {"most": most}
        )
        return None if found.total > most else [*found.todos, *await asyncio.to_thread(found.in_brief)]

    async def get(self, id: int) -> Todo:
        return await self._call("todos.get", Todo, {"id": id})

    async def tags(self) -> list[str]:
        return (await self._call("todos.tags", models.Tags, {})).tags

    async def tag_counts(self) -> dict[str, int]:
        """Of pending todos, in the tags' alphabetical order."""
        return (await self._call("todos.tags", models.Tags, {})).counts

    async def rename_tag(self, old: str, new: str) -> models.Renamed:
        return await self._write("todos.rename_tag", models.Renamed, {"old": old, "new": new})

    async def completions_by_day(self, first: date, last: date, *, my_work: bool = False) -> dict[date, int]:
        """Every day of the range, in order."""
        arguments = {"first": first, "last": last, "my_work": my_work}
        return (await self._in_own_channels("todos.counts", models.DayCounts, arguments)).days

    async def import_todos(self, items: Sequence[Fields], dry_run: bool = False) -> models.Imported:
        """Each item is an `ImportTodo`. A dry run uses up no request key."""
        send = self._call if dry_run else self._write
        return await send("todos.import", models.Imported, {"todos": items, "dry_run": dry_run})

    async def unimport(self, first_id: int, last_id: int, imported_at: datetime, *, spare_changed: bool) -> int:
        """How many todos went. Raises a `conflict` with the first that has changed since, unless those are spared."""
        arguments = {
            "first_id": first_id,
            "last_id": last_id,
            "imported_at": imported_at,
            "spare_changed": spare_changed,
        }
        return (await self._write("todos.unimport", models.Count, arguments)).count

    async def assigned(self) -> dict[str, list[Todo]]:
        """By channel, for those that the person is still in."""
        found = (await self._call("todos.assigned", models.Assignments, {})).by_channel
        return {channel: todos for channel, todos in found.items() if await self._may_use(channel)}

    async def channels(self) -> list[models.ChannelWork]:
        """Where the person created or is assigned a pending todo, and is still a member."""
        found = (await self._call("lists.channels", models.Channels, {})).channels
        denied = await self._denied([each.channel for each in found])
        return [each for each in found if each.channel not in denied]

    async def create_many(self, todos: Sequence[Fields]) -> list[models.Given]:
        """Each may have `steps`, which follow it in the result."""
        return (await self._write("todos.create_many", models.AddedMany, {"todos": todos})).todos

    async def nudge_assignee(self, id: int) -> models.Given:
        return await self._write("todos.nudge", models.Given, {"id": id})

    async def create(self, fields: Fields) -> models.Added:
        return await self._write("todos.create", models.Added, fields)

    async def update(self, changes: Sequence[Fields]) -> list[Updated]:
        if len(changes) == 1:
            return [await self._write("todos.update", Updated, changes[0])]
        return (await self._write("todos.update_many", models.UpdatedMany, {"todos": changes})).todos

    async def complete_seen(self, versions: Mapping[int, int | None]) -> list[Updated]:
        """For thousands, by id. Most come back only in brief."""
        arguments = {"ids": list(versions), "versions": list(versions.values())}
        return await self._change_seen("todos.complete_seen", arguments, versions)

    async def undo(self, changes: Sequence[Fields]) -> list[Updated]:
        """Each has `expected_version` and `expected_created_at`. Of many completions, most come back only in brief."""
        reopened = {each["id"]: each for each in changes if _only_reopens(each)}
        if len(reopened) < MANY:
            return await self.update(changes)
        arguments = {
            "ids": list(reopened),
            "versions": [each["expected_version"] for each in reopened.values()],
            "created_at": [each["expected_created_at"] for each in reopened.values()],
            "also": [each for each in changes if each["id"] not in reopened],
        }
        return await self._change_seen("todos.reopen_seen", arguments, [each["id"] for each in changes])

    async def delete(self, which: Sequence[Fields]) -> list[models.Deleted]:
        if len(which) == 1:
            return [await self._write("todos.delete", models.Deleted, which[0])]
        return (await self._write("todos.delete_many", models.DeletedMany, {"todos": which})).todos

    async def delegate(self, assignee: str, zone: str, todo: Fields, *, reminds: bool = False) -> models.Delegation:
        arguments = {"assignee": assignee, "assignee_timezone": zone, "todo": todo, "reminds": reminds}
        return await self._write("delegations.create", models.Delegation, arguments)

    async def waiting(self, **arguments: object) -> models.Delegations:
        return await self._call("delegations.list", models.Delegations, arguments)

    async def withdraw(self, id: int) -> models.Delegation:
        return await self._write("delegations.withdraw", models.Delegation, {"id": id})

    async def nudge(self, id: int) -> models.Delegation:
        return await self._write("delegations.nudge", models.Delegation, {"id": id})

    async def move_request(self, id: int, move: Move | Fields) -> models.Delegation:
        return await self._write("delegations.move", models.Delegation, {"id": id, "move": move})

    async def hand_over(self, fields: Fields) -> models.Delegation:
        return await self._write("delegations.hand_over", models.Delegation, fields)

    async def person(self) -> models.Person:
        """The digest and absence of the list's owner, which may be a channel. Nothing is written."""
        return await self._call("people.get", models.Person, {})

    async def digest(self, **changes: object) -> models.Person:
        return await self._write("people.digest", models.Person, changes)

    async def away(self, **arguments: object) -> models.Person:
        return await self._write("people.away", models.Person, arguments)

    async def stored_zone(self) -> str | None:
        return (await self._call("people.zone", models.Zone, {})).timezone

    async def move_list(self, old: str, new: str) -> None:
        await self._write("lists.move", models.Count, {"old": old, "new": new})

    async def sync_person(self, active: bool = True) -> None:
        await self._write("people.sync", models.Count, {"active": active})

    async def due_notices(self, recipients: int, busy: Sequence[str], digests: int) -> list[models.Inbox]:
        arguments = {"recipients": recipients, "busy": busy, "digests": digests}
        return (await self._call("notices.due", models.Inboxes, arguments)).inboxes

    async def settle(self, recipient: str, notices: Sequence[models.Notice], delivery: models.Delivery) -> None:
        receipts = [each.model_dump(include={"kind", "subject", "at", "channel"}) for each in notices]
        arguments = {"recipient": recipient, "notices": receipts, "delivery": delivery}
        await self._write("notices.settle", models.Count, arguments)

    async def issue_token(self) -> models.Token:
        return await self._write("tokens.issue", models.Token, {})

    async def tokens(self, *, whole_team: bool = False) -> list[models.Token]:
        return (await self._call("tokens.list_team" if whole_team else "tokens.list", models.Tokens, {})).tokens

    async def revoke_tokens(self, id: int | None) -> int:
        return (await self._write("tokens.revoke", models.Count, {"id": id})).count

    async def _change_seen(self, tool: str, arguments: Fields, ids: Iterable[int]) -> list[Updated]:
        changed = await self._write(tool, models.ChangedSeen, arguments)
        by_id = {todo.id: todo for todo in (*changed.todos, *await asyncio.to_thread(changed.in_brief))}
        return [by_id[id] for id in ids]

    async def _in_own_channels[Spanning: (Page, models.DayCounts)](
        self, tool: str, result: type[Spanning], arguments: Fields
    ) -> Spanning:
        """Asks again without any channel that the result draws on and the person is not in."""
        found = await self._call(tool, result, arguments)
        denied: list[str]
        while denied := await self._denied(list(found.channels)):
            arguments |= {"except_channels": [*arguments.get("except_channels", ()), *denied]}
            found = await self._call(tool, result, arguments)
        return found

    async def _denied(self, channels: Sequence[str]) -> list[str]:
        return [channel for channel in channels if not await self._may_use(channel)]

    async def _may_use(self, channel: str) -> bool:
        return not self.is_member or await self.is_member(channel)

    async def _write[Result: Model](self, tool: str, result: type[Result], arguments: Fields) -> Result:
        return await self._call(
            tool, result, arguments, {REQUEST_KEY: self.request_key()} if self.request_key else None
        )

    async def _call[Result: Model](
        self, tool: str, result: type[Result], arguments: Fields, meta: Fields | None = None
    ) -> Result:
        if self.channel and not await self._may_use(self.channel):
            raise NotAMember
        if self.on_call:
            self.on_call(tool)
        caller = {"team": self.team, "user": self.user, "timezone": str(self.now.tzinfo), "now": self.now.isoformat()}
        meta = {CALLER_KEY: caller | {"channel": self.channel} if self.channel else caller, **(meta or {})}
        answer = await self.session.call_tool(tool, to_jsonable_python(arguments), meta=cast(Any, meta))
        if answer.is_error:
            failure = Failure.model_validate(answer.structured_content)
            if failure.reason:
                raise Refusal(failure.reason, failure.message)
            raise ToolError(failure.code, failure.message, failure.todo)
        if "replayed" in answer.structured_content:
            raise AlreadyDone
        return result.model_validate(answer.structured_content)


def _only_reopens(change: Fields) -> bool:
    guards = ("id", "expected_version", "expected_created_at")
    return change == {name: change[name] for name in guards} | models.AS_PENDING
