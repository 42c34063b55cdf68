"""Forgives a slip of one key in a command or date word."""

from functools import lru_cache

from rapidfuzz.distance import OSA

from bot.language.grammar import GRAMMAR

_SHORT = 5  # up to this length, most one-letter changes make another real word


@lru_cache(maxsize=4096)
def corrected(word: str) -> str:
    """The command or date word that was meant, or else the word as it is."""
    meant = [right for right in _by_initial().get(word[0], ()) if _is_slip(word, right)]
    return max(meant, key=len, default=word)


@lru_cache
def _by_initial() -> dict[str, list[str]]:
    words = sorted(GRAMMAR.rules["command_word"].first | GRAMMAR.rules["date_word"].first)
    return {initial: [word for word in words if word[0] == initial] for initial in {word[0] for word in words}}


def _is_slip(typed: str, right: str) -> bool:
    allowed = 2 if len(right) >= 9 or (len(right) > _SHORT + 2 and set(typed) == set(right)) else 1
    if OSA.distance(typed, right, score_cutoff=allowed) > allowed:
        return False
    endings = ("s", "'s", "d", "r") if right.endswith("e") else ("s", "'s", "ed", "er", "ing")
    if typed.startswith(right) and typed[len(right) :] in endings:
        return False  # another form of the word, not a slip
    if len(right) > _SHORT:
        return True
    # A swap, a doubled letter or a dropped one.
    return set(typed) == set(right) or (len(typed) == len(right) - 1 >= 3)
