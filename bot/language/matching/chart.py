"""Where a sentence has the grammar's phrases, found by spaCy, and what the rules and patterns make of them.

A chart knows a sentence only in outline: each word that the grammar lacks is the same blank. So spaCy's vocabulary
never grows, and sentences of one shape, such as "add ∅ ∅", share a chart and its answers.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import spacy
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc

from bot.language.grammar import GRAMMAR
from bot.language.matching.patterns import Captures, Ends, Pattern
from bot.language.matching.sieve import Sieve
from bot.language.matching.tokens import Token

Outline = tuple[tuple[str, tuple[str, ...]], ...]

VOCAB = spacy.blank("en").vocab
WORDS = {word for phrase in GRAMMAR.phrases for word in phrase.split()}
_BLANK = "∅"
_SHORT = 20  # tokens; a longer outline will not come again
_NOT_NAMES = GRAMMAR.rules["function_word"].first

_MATCHER = PhraseMatcher(VOCAB)
for _phrase in GRAMMAR.phrases:
    _MATCHER.add(_phrase, [Doc(VOCAB, words=_phrase.split())])
_PHRASES = {VOCAB.strings[phrase]: phrase for phrase in GRAMMAR.phrases}

_SIEVE = Sieve()
NEEDS = {name: _SIEVE.wanted(rule.needs) for name, rule in GRAMMAR.rules.items()}
_PATTERNS = {
    file: [(_SIEVE.wanted(need for frame in each.frames for need in frame.needs), each) for each in patterns]
    for file, patterns in GRAMMAR.patterns.items()
}


class Chart:
    def __init__(self, outline: Outline) -> None:
        self.lattice: list[dict[str, int]] = [{} for _ in range(len(outline) + 1)]
        for phrase, start, end in reversed(_MATCHER(Doc(VOCAB, words=[word for word, _ in outline]))):
            self.lattice[start][_PHRASES[phrase]] = end
        for at, (word, shapes) in enumerate(outline):
            self.lattice[at] |= {shape: at + 1 for shape in shapes if shape != "@word" or word not in _NOT_NAMES}
        self.lacking = _SIEVE.lacking({phrase for phrases in self.lattice for phrase in phrases})
        self._starts: dict[str, Sequence[int]] = {}
        self._ends: dict[tuple[str, int], Ends] = {}
        self._candidates: dict[tuple[str, int], list[Pattern]] = {}
        self._matches: dict[tuple[Pattern, int, int], Captures | None] = {}
        self._openings: dict[tuple[str, int], list[tuple[int, Captures, Pattern]]] = {}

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

    def matches(self, file: str, start: int, stop: int) -> Iterator[tuple[Captures, Pattern]]:
        """Each pattern of a grammar file that covers exactly these tokens, in the file's order."""
        for pattern in self._could_open(file, start):
            if (key := (pattern, start, stop)) not in self._matches:
                self._matches[key] = pattern.match(self.lattice, start, stop)
            if (captures := self._matches[key]) is not None:
                yield captures, pattern

    def openings(self, file: str, at: int) -> list[tuple[int, Captures, Pattern]]:
        """Where each slotless pattern of a grammar file can end, the furthest first."""
        if (file, at) not in self._openings:
            found = [
                (end, captures, pattern)
                for pattern in self._could_open(file, at)
                for end, captures in pattern.frames[0].ends(self.lattice, at).items()
            ]
            self._openings[file, at] = sorted(found, key=lambda each: -each[0])
        return self._openings[file, at]

    def _could_open(self, file: str, at: int) -> list[Pattern]:
        if (file, at) not in self._candidates:
            possible = _opening_with(tuple(self.lattice[at]), file)
            self._candidates[file, at] = [pattern for wanted, pattern in possible if not wanted & self.lacking]
        return self._candidates[file, at]


_shared_chart = lru_cache(maxsize=256)(Chart)


def chart_of(tokens: Sequence[Token]) -> Chart:
    outline = tuple([(token.key if token.key in WORDS else _BLANK, token.shapes) for token in tokens])
    return _shared_chart(outline) if len(tokens) <= _SHORT else Chart(outline)


@lru_cache(maxsize=4096)
def _opening_with(phrases: tuple[str, ...], file: str) -> list[tuple[int, Pattern]]:
    openers = ((each, each[1].frames[0]) for each in _PATTERNS[file])
    return [each for each, frame in openers if frame.optional or not frame.first.isdisjoint(phrases)]
