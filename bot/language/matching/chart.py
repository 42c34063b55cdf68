"""Where a sentence has the grammar's phrases and entities, found by spaCy, and what the rules make of them.

A chart knows a sentence only in outline: each word that the grammar lacks is the same blank. So spaCy's vocabulary
never grows, and sentences of one shape, such as "add ∅ ∅", share a chart and its answers.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from bot.language.grammar import GRAMMAR
from bot.language.matching.entities import ENTITIES, ENTITY_WORDS
from bot.language.matching.patterns import Captures, Ends, Pattern
from bot.language.matching.tokens import Token

Outline = tuple[tuple[str, tuple[str, ...]], ...]

WORDS = {word for phrase in GRAMMAR.phrases for word in phrase.split()} | ENTITY_WORDS
_BLANK, _SIGN = "∅", "§"  # an unknown word, and any other unknown token
_SHORT = 20  # tokens; a longer outline will not come again

CUES_OF: dict[str, list[str]] = defaultdict(list, {f"@{entity}": [f"@{entity}"] for entity in ENTITIES})
for _cue, _phrases in sorted(GRAMMAR.cues.items()):
    for _phrase in _phrases:
        CUES_OF[_phrase].append(_cue)


class Chart:
    def __init__(self, outline: Outline) -> None:
        # spaCy takes a second to load, which importing a file seldom needs.
        from bot.language.matching.phrases import found_in

        self.lattice: list[dict[str, int]] = [{} for _ in range(len(outline) + 1)]
        self.marks: list[list[str]] = [[] for _ in outline]  # the cues and entities that each token is part of
        for name, start, end in found_in([word for word, _ in outline]):
            self.lattice[start][name] = end
            for marks in self.marks[start:end]:
                marks += [cue for cue in CUES_OF.get(name, ()) if cue not in marks]
        for at, (word, shapes) in enumerate(outline):
            is_a_name = word not in GRAMMAR.cues["function_word"]
            self.lattice[at] |= {shape: at + 1 for shape in shapes if shape != "@word" or is_a_name}
        self._starts: dict[str, Sequence[int]] = {}
        self._ends: dict[tuple[str, int], Ends] = {}
        self._openings: dict[int, list[tuple[int, Captures, Pattern]]] = {}

    def starts(self, rule: str) -> Sequence[int]:
        """The places, in order, where the rule could begin."""
        if rule not in self._starts:
            first = GRAMMAR.rules[rule].first
            self._starts[rule] = [at for at, phrases in enumerate(self.lattice) if not first.isdisjoint(phrases)]
        return self._starts[rule]

    def ends(self, rule: str, at: int) -> Ends:
        node = GRAMMAR.rules[rule]
        if node.first.isdisjoint(self.lattice[at]):
            return {}
        if (rule, at) not in self._ends:
            self._ends[rule, at] = node.ends(self.lattice, at)
        return self._ends[rule, at]

    def openings(self, at: int) -> list[tuple[int, Captures, Pattern]]:
        """Where each pattern that starts here can end, the furthest first. Their order in the file never counts."""
        if at not in self._openings:
            found = [
                (end, captures, pattern)
                for pattern in _opening_with(tuple(self.lattice[at]))
                for end, captures in pattern.node.ends(self.lattice, at).items()
            ]
            self._openings[at] = sorted(found, key=lambda each: (-each[0], each[2].name, each[2].source))
        return self._openings[at]


_shared_chart = lru_cache(maxsize=256)(Chart)


def chart_of(tokens: Sequence[Token]) -> Chart:
    outline = tuple([(token.key if token.key in WORDS else _blank(token), token.shapes) for token in tokens])
    return _shared_chart(outline) if len(tokens) <= _SHORT else Chart(outline)


def _blank(token: Token) -> str:
    return _BLANK if "@word" in token.shapes else _SIGN


@lru_cache(maxsize=4096)
def _opening_with(phrases: tuple[str, ...]) -> list[Pattern]:
    return [pattern for pattern in GRAMMAR.patterns if not pattern.node.first.isdisjoint(phrases)]
