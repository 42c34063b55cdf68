"""Who is to do a todo, and what must hold before it is given to them."""

import re
from collections.abc import Iterable

from bot.commands import ME
from bot.conversation import arranging
from bot.conversation.replies import Note, NotInChannel
from bot.conversation.turn import Stop, Turn
from bot.language.grammar import GRAMMAR
from bot.todos import Fields, Todos
from todo_mcp.arguments import Filter
from todo_mcp.models import Page

_WORD = re.compile(r"[^\W_]+")
_NAMES_NOTHING = {*GRAMMAR.cues["function_word"], "task", "todo", "one", "then", "please"}
_POINTERS = {"this", "that", "it", "these", "those", "them"}
# Without an object, these don't say what is to be done.
_VAGUE = {"look", "check", "see", "take", "care", "handle", "deal", "fix", "review", "follow", "help", "own", "over"}


def doers(turn: Turn, users: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(turn.incoming.user if user == ME else user for user in users))


def is_a_fragment(title: str) -> bool:
    """Whether someone who saw only this title could not tell what is wanted: "look", "#31", "sign it"."""
    every = _WORD.findall(title.lower())
    telling = [word for word in every if word not in _NAMES_NOTHING]
    only_points = len(telling) == 1 and every[-1] in _POINTERS
    return only_points or all(word.isdigit() for word in telling) or _VAGUE.issuperset(telling)


async def assignment(turn: Turn, user: str, channel: str, title: str | None = None) -> Fields:
    """The fields that give a channel's todo to them. Stops unless they are there to see it."""
    around = turn.incoming.surroundings
    if user in (ME, turn.incoming.user):
        return {"assignee": turn.incoming.user}
    if not (around and (zone := await around.zone_if_assignable(user))):
        raise Stop(Note("cannot_assign"))
    if not await around.has_member(channel, user):
        raise Stop(NotInChannel(user, title))
    return {"assignee": user, "assignee_timezone": zone}


async def inherited(todos: Todos, page: Page) -> Page:
    """For showing by owner: a step that would be nobody's, as its parent is not on the page, gets that one's owner."""
    unowned = arranging.owned(page.todos).get(None, [])
    strays = [step for step in unowned if step.parent and not arranging.is_under_its_parent(step, page.todos)]
    if not strays:
        return page
    parents = await todos.select(Filter(status="all", ids=tuple({step.parent for step in strays if step.parent})))
    of_parent: dict[int | None, str | None] = {parent.id: parent.assignee for parent in parents}
    shown = {step.id: step.model_copy(update={"assignee": of_parent.get(step.parent)}) for step in strays}
    return page.model_copy(update={"todos": [shown.get(todo.id, todo) for todo in page.todos]})
