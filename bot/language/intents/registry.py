"""Joins each pattern's name in the grammar to the function that turns a match into a command."""

from collections.abc import Callable

from bot.commands import Command
from bot.language.matching.sentence import Match

Builder = Callable[[Match], Command | None]
BUILDERS: dict[str, Builder] = {}


def intent(builder: Builder) -> Builder:
    """A builder returns None to pass the sentence on to the next pattern."""
    BUILDERS[builder.__name__.rstrip("_")] = builder
    return builder
