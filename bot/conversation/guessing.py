"""Puts the likeliest readings of a message to the person."""

from dataclasses import replace

from bot.commands import Action, Command, Exactly, Named, Unsure, target_of
from bot.conversation import candidates
from bot.conversation.clarifying import retargeted
from bot.conversation.references import is_reopening
from bot.conversation.replies import Guess, Guessing, Outcome
from bot.conversation.turn import Turn, refs


async def unsure(turn: Turn, command: Unsure) -> Outcome:
    guesses = [await _guess(turn, option) for option in command.options]
    first, *others = ((guess.action,) for guess in guesses)
    options = {"yes": first, "no": ()} | {f"or{number}": each for number, each in enumerate(others, 1)}
    return Guessing(turn.question("reading", **options), guesses)


async def _guess(turn: Turn, command: Command) -> Guess:
    """A button acts on the todo that it names, whatever the words would match by then."""
    action: Action = replace(turn.action, command=command)
    if isinstance(name := target_of(command), Named):
        todos = turn.todos(turn.channel)
        found = (await candidates.matching(turn, todos, name, finished_first=is_reopening(command))).todos
        if len(found) == 1:
            return Guess(retargeted(action, Exactly(refs(found, turn.channel))), found[0])
    return Guess(action)
