"""Asking other people to do things."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from bot.commands import ME, Add, Ref, Reversal, Waiting, Withdraw
from bot.conversation import fields
from bot.conversation.context import Listing
from bot.conversation.replies import Awaited, Note, Outcome, Requested, Withdrawn
from bot.conversation.turn import Stop, Turn
from bot.language import words
from bot.todos import AlreadyDone, Fields
from todo_mcp.arguments import RemindBefore
from todo_mcp.models import Delegation, ToolError
from todo_mcp.rules.adjustments import reminder_before


async def _zone_of(turn: Turn, user: str) -> str:
    around = turn.incoming.surroundings
    if not (zone := around and await around.zone_if_assignable(user)):
        raise Stop(Note("cannot_assign"))
    return zone


async def check_assignment(turn: Turn, assignee: str, channel: str | None) -> None:
    if channel is None:
        raise Stop(Note("assign_needs_channel"))
    if assignee != ME:
        await _zone_of(turn, assignee)


async def zones_of_others(turn: Turn, users: Sequence[str]) -> dict[str, str]:
    """Stops at anyone who can't be asked, before anything is sent."""
    return {user: await _zone_of(turn, user) for user in dict.fromkeys(users) if user != turn.incoming.user}


async def delegate(turn: Turn, todo: Add, zones: dict[str, str]) -> Outcome:
    arguments = _on_the_senders_clock(fields.for_new(todo, turn.now), turn.now)
    sent: list[Delegation] = []
    turn.refer_to([], None)
    try:
        for user, zone in zones.items():
            with suppress(AlreadyDone):  # a redelivery still has the other people to reach
                sent.append(await turn.todos(None).delegate(user, zone, arguments))
                turn.remember([Reversal(Ref(sent[-1].id), delegated=True)])
    except ToolError:
        turn.reply.outcomes += [_requested(sent, todo, arguments, turn.now)] if sent else []
        raise
    return _requested(sent, todo, arguments, turn.now) if sent else Note("already_done")


def _on_the_senders_clock(arguments: Fields, now: datetime) -> Fields:
    if not (rule := arguments.get("repeat")):
        return arguments
    own = {"timezone": rule.timezone or str(now.tzinfo), "keeps_timezone": True}
    return arguments | {"repeat": rule.model_copy(update=own)}


def _requested(sent: Sequence[Delegation], todo: Add, arguments: Fields, now: datetime) -> Requested:
    due = sent[0].due_date
    asked_for = arguments.get("reminders", [] if due or not todo.remind else [arguments["remind_at"]])
    times = [reminder_before(due, each, now) if isinstance(each, RemindBefore) else each for each in asked_for]
    return Requested(sent, todo.remind, arguments.get("repeat"), sorted(times))


async def waiting(turn: Turn, command: Waiting) -> Outcome:
    page = await turn.todos(None).waiting(offset=command.offset)
    reached = command.offset + len(page.delegations)
    next_page = Waiting(reached) if reached < page.total else None
    # These are not their todos, so "the first one" must not reach back to an earlier list.
    turn.context.last_listed_todos = Listing(turn.now, None, (), (), next_page)
    turn.refer_to([], None)
    return Awaited(page, next_page)


async def withdraw(turn: Turn, command: Withdraw) -> Outcome:
    todos, id = turn.todos(None), command.request
    if isinstance(name := id, str):
        page = await todos.waiting(search=words.search_text(name))
        named = [each for each in page.delegations if words.has_words(each.title, name)]
        if len(named) != 1:
            return Awaited(page, None, ambiguous=True) if page.total else Note("no_such_request")
        id = named[0].id
    assert isinstance(id, int)
    request = await todos.withdraw(id)
    turn.remember_for_good("other")
    return Withdrawn(request)
