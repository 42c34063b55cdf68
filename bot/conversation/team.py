"""Asking other people to do things, and handing them todos. `chasing` has what follows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from bot.commands import Add, Edit, Exactly, Ref, Reversal, When, target_of
from bot.conversation import fields, owners, shifts
from bot.conversation.chasing import move_matching_request, move_request, nudge, waiting, withdraw
from bot.conversation.clarifying import retargeted
from bot.conversation.references import Found, fetched
from bot.conversation.replies import Confirming, Note, Outcome, Requested
from bot.conversation.request_replies import HandedOver
from bot.conversation.turn import Stop, Turn, refs
from bot.todos import AlreadyDone, Fields
from todo_mcp.arguments import Filter, RemindBefore
from todo_mcp.models import Delegation, Todo, ToolError
from todo_mcp.rules.adjustments import reminder_before
from todo_mcp.values import Moment

__all__ = ["delegate", "hand_over", "move_matching_request", "move_request", "nudge", "waiting", "withdraw"]

_REOPEN: Fields = {"status": "pending"}


async def _zone_of(turn: Turn, user: str) -> str:
    around = turn.incoming.surroundings
    if not (zone := around and await around.zone_if_assignable(user)):
        raise Stop(Note("cannot_assign"))
    return zone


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
                sent.append(await turn.todos(None).delegate(user, zone, arguments, reminds=_only_reminds(todo)))
                turn.remember([Reversal(Ref(sent[-1].id), delegated=True)])
    except ToolError:
        turn.reply.outcomes += [_requested(sent, todo, arguments, turn.now)] if sent else []
        raise
    return _requested(sent, todo, arguments, turn.now) if sent else Note("already_done")


def _only_reminds(todo: Add) -> bool:
    """With reminders at other times, its date is a deadline."""
    return todo.remind and not (todo.reminders and todo.when and todo.when.due)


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


async def hand_over(turn: Turn, found: Found, edit: Edit) -> Outcome:
    """Gives todos of one's own list to `edit.assignee`, with whatever else the edit says of them."""
    assert edit.assignee
    doer = {"assignee": edit.assignee, "assignee_timezone": await _zone_of(turn, edit.assignee)}
    todos, target = await fetched(turn, found), target_of(turn.action.command)
    if isinstance(target, Exactly) and target.confirmed:
        seen = {ref.id: ref.version for ref in target.refs}
        todos = [each.model_copy(update={"version": seen[each.id]}) for each in todos]
    elif len(todos) > 1 or not found.sure or owners.is_a_fragment(todos[0].title):
        return _confirm(turn, todos, edit)
    ids = {each.id for each in todos}
    sent: list[Delegation] = []
    given: list[Todo] = []
    turn.refer_to([], None)
    turn.candidates = None
    try:
        for todo in (each for each in todos if each.parent not in ids):  # a step goes with its parent
            with suppress(AlreadyDone):
                sent.append(await _give(turn, await _edited(turn, todo, edit), doer, _new_date(todo, edit, turn.now)))
                given.append(todo)
    except ToolError:
        turn.reply.outcomes += [HandedOver(sent, given)] if sent else []
        raise
    return HandedOver(sent, given) if sent else Note("already_done")


def _confirm(turn: Turn, todos: Sequence[Todo], edit: Edit) -> Confirming:
    turn.refer_to(todos, None)
    yes = retargeted(turn.action, Exactly(refs(todos, None), confirmed=True))
    landings = [_new_date(each, edit, turn.now) for each in todos[: shifts.MOST_PREVIEWED]]
    return Confirming(turn.question("confirm", yes=(yes,), no=()), todos, edit, landings=landings)


def _new_date(todo: Todo, edit: Edit, now: datetime) -> Moment | None:
    return shifts.landings([todo], fields.for_due_date(edit), now).get(todo.id)


async def _edited(turn: Turn, todo: Todo, edit: Edit) -> Todo:
    """After what the edit says besides the doer and the date, as in "give it to Ana, urgent"."""
    rest = replace(edit, assignee=None, postpone=None, when=When(repeat=(edit.when or When()).repeat))
    if not (changes := fields.for_change(rest, turn.incoming.user, turn.now)):
        return todo
    try:
        (new,) = await turn.todos(None).update([{"id": todo.id, "expected_version": todo.version} | changes])
    except AlreadyDone:  # a redelivery may still have to hand it over
        return await turn.todos(None).get(todo.id)
    if new.previous:
        turn.remember([Reversal(refs([new], None)[0], new.previous, todo.version)])
    return new


async def _give(turn: Turn, todo: Todo, doer: Fields, due: Moment | None) -> Delegation:
    own = turn.todos(None)
    steps = await own.select(Filter(parent=todo.id)) if todo.steps else []
    which = {"id": todo.id, "expected_version": todo.version}
    request = await own.hand_over(which | doer | ({"due_date": due} if due else {}))
    # Archiving raised each one's version by one.
    archived = [Reversal(Ref(t.id, t.version + 1, None, t.created_at), _REOPEN, t.version) for t in (todo, *steps)]
    turn.remember([*archived, Reversal(Ref(request.id), delegated=True)])
    return request
