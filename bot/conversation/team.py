"""Asking other people to do things."""

from bot.commands import ME, Add, Ref, Reversal, Waiting, Withdraw
from bot.conversation import fields
from bot.conversation.context import Listing
from bot.conversation.replies import Awaited, Delegated, Note, Outcome
from bot.conversation.turn import Stop, Turn
from bot.language import words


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


async def delegate(turn: Turn, todo: Add) -> Outcome:
    assert todo.for_users
    zone = await _zone_of(turn, todo.for_users[0])
    request = await turn.todos(None).delegate(todo.for_users[0], zone, fields.for_new(todo, turn.now))
    turn.remember([Reversal(Ref(request.id), delegated=True)])
    turn.refer_to([], None)
    return Delegated(request)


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
    return Delegated(request)
