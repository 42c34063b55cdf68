"""The questions that are asked when a command's target is missing or could be several things."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands import Action, AddSteps, Change, Delete, Exactly, Inspect, Instead, Ref, Show, Target
from bot.conversation.context import Listing, Question
from bot.conversation.replies import Asking, Choosing, NotFound
from bot.conversation.turn import Stop, Turn, place, refs
from todo_mcp.models import Todo

MOST_CHOICES = 10


def retargeted(action: Action, target: Target) -> Action:
    command = action.command
    assert isinstance(command, Change | AddSteps | Delete | Inspect | Instead)
    return replace(action, command=replace(command, target=target))


def not_found(turn: Turn, name: str | None = None, similar: Sequence[Todo] = ()) -> NotFound:
    turn.refer_to([], None)
    question = turn.question("show_list", yes=(Action(Show(), turn.action.personal, channel=turn.action.channel),))
    if similar := _own_first(list({place(todo, turn.channel): todo for todo in similar}.values())):
        _offer_choices(turn, question, similar, turn.channel)
    return NotFound(question, name, similar)


def choose(turn: Turn, name: str, todos: Sequence[Todo], channel: str | None) -> Stop:
    turn.refer_to([], None)
    question, todos = turn.question("which_todo"), _own_first(todos)
    _offer_choices(turn, question, todos, channel)
    return Stop(Choosing(question, name, todos[:MOST_CHOICES], len(todos)))


def _own_first(todos: Sequence[Todo]) -> list[Todo]:
    """A choice that names no channel is taken to be on the first one's list."""
    return sorted(todos, key=lambda todo: bool(todo.channel))


def option_for(ref: Ref) -> str:
    """Todos of two lists can share an id."""
    return f"{ref.channel or ''}#{ref.id}"


def _offer_choices(turn: Turn, question: Question, todos: Sequence[Todo], channel: str | None) -> None:
    question.candidates = refs(todos, channel)
    shown = question.candidates[:MOST_CHOICES]
    for ref, todo in zip(shown, todos, strict=False):
        seen = Exactly((ref,), occurrence=todo.due_date if todo.repeat else None)
        question.options[option_for(ref)] = (retargeted(turn.action, seen),)
    turn.context.last_listed_todos = Listing(turn.now, channel, shown, question.candidates)


def which_todo(turn: Turn) -> Stop:
    return Stop(Asking(turn.question("which_todo")))


def which_list(turn: Turn, on_mine: Action, on_channel: Action) -> Stop:
    turn.reply.private = True
    options = {"mine": (replace(on_mine, personal=True),), "channel": (replace(on_channel, personal=False),)}
    return Stop(Asking(turn.question("which_list", **options)))
