"""From a matched sentence pattern to a command."""

from bot.language.intents import adding, asking, editing, finishing, scheduling, settings
from bot.language.intents.registry import BUILDERS

__all__ = ["BUILDERS", "adding", "asking", "editing", "finishing", "scheduling", "settings"]
