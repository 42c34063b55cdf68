"""A line of text, and the spans that the grammar picks out of it."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.language.matching.chart import WORDS, Chart, chart_of
from bot.language.matching.patterns import Captures, Pattern
from bot.language.matching.spelling import corrected
from bot.language.matching.tokens import Token, tokenize, without_emphasis

_LONGEST_SLIP = 15  # letters


@dataclass(frozen=True)
class LocalTime:
    """What a sentence's dates depend on."""

    now: datetime  # in the person's zone
    day_first: bool = False  # 3/4 is the third of April


@dataclass(slots=True)
class Sentence:
    text: str
    tokens: list[Token]
    chart: Chart
    local: LocalTime


@dataclass(slots=True)
class Span:
    sentence: Sentence
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def tokens(self) -> list[Token]:
        return self.sentence.tokens[self.start : self.stop]

    @property
    def key(self) -> str:
        return " ".join([token.key for token in self.tokens])

    @property
    def text(self) -> str:
        """The person's own words."""
        tokens = self.sentence.tokens
        return self.sentence.text[tokens[self.start].start : tokens[self.stop - 1].end] if self else ""

    @property
    def literal(self) -> str:
        """The person's words on one line, without quotes that wrap all of them."""
        quoted = len(self) == 1 and self.tokens[0].shapes[:1] in (("@quote",), ("@code",))
        return " ".join((self.text[1:-1] if quoted else self.text).split())

    @property
    def places(self) -> range:
        return range(self.start, self.stop)

    @property
    def mentioned(self) -> str:
        """The id in a span that is one mention."""
        return self.text.strip("<@#>").partition("|")[0]

    @property
    def preceding(self) -> Span:
        return self.between(max(self.start - 1, 0), self.start)

    def between(self, start: int, stop: int) -> Span:
        return Span(self.sentence, start, max(start, stop))

    def before(self, part: Span) -> Span:
        return self.between(self.start, part.start)

    def after(self, part: Span) -> Span:
        return self.between(part.stop, self.stop)

    def stretches_of(self, places: Collection[int]) -> list[Span]:
        """Each unbroken run of those places."""
        starts = sorted(at for at in places if at - 1 not in places)
        stops = sorted(at + 1 for at in places if at + 1 not in places)
        return [self.between(start, stop) for start, stop in zip(starts, stops, strict=True)]

    def is_whole_words(self) -> bool:
        """False for the 4 of "4x4" and the Friday of "friday.txt"."""
        text, tokens = self.sentence.text, self.sentence.tokens
        start, end = tokens[self.start].start, tokens[self.stop - 1].end
        before, after = text[max(start - 1, 0) : start], text[end : end + 2].ljust(2)
        opens = before in "([,;*" or before.isspace() or (before in ":-–—" and text[max(start - 2, 0)].isspace())
        return opens and (
            after[0].isspace() or after[0] in ")],;!?，！？。" or (after[0] in ".:…" and not after[1].isalnum())
        )

    def starts_a_word(self) -> bool:
        """False from the second half of "add-ons"."""
        start = self.sentence.tokens[self.start].start if self else 0
        return not (self.sentence.text[start - 1 : start] == "-" and self.preceding.text[-1:].isalpha())

    def match(self, rule: str) -> Match | None:
        """The rule, over the whole span."""
        found = self.prefix(rule)
        return found if found and found.span.stop == self.stop else None

    def prefix(self, rule: str) -> Match | None:
        """The longest start of the span that the rule covers."""
        if not (ends := self.sentence.chart.ends(rule, self.start)):
            return None
        end = max([end for end in ends if self.start < end <= self.stop], default=None)
        return None if end is None else Match(self.between(self.start, end), ends[end])

    def suffix(self, rule: str, longest: int = 12) -> Match | None:
        for start in self._starts(rule, max(self.start, self.stop - longest)):
            if found := self.between(start, self.stop).match(rule):
                return found
        return None

    def find_all(self, rule: str) -> list[Match]:
        found: list[Match] = []
        for start in self._starts(rule, self.start):
            if (not found or start >= found[-1].span.stop) and (each := self.between(start, self.stop).prefix(rule)):
                found.append(each)
        return found

    def find(self, rule: str) -> Match | None:
        for start in self._starts(rule, self.start):
            if found := self.between(start, self.stop).prefix(rule):
                return found
        return None

    def cut_at(self, rule: str) -> list[Span]:
        """The stretches before, between and after the rule's matches, empty ones too."""
        separators = [separator.span for separator in self.find_all(rule)]
        starts = [self.start, *(each.stop for each in separators)]
        stops = [*(each.start for each in separators), self.stop]
        return [self.between(start, stop) for start, stop in zip(starts, stops, strict=True)]

    def _starts(self, rule: str, earliest: int) -> Sequence[int]:
        starts = self.sentence.chart.starts(rule)
        return starts and starts[bisect_left(starts, earliest) : bisect_left(starts, self.stop)]

    def without(self, opening: str | None = None, closing: str | None = None) -> Span:
        """Less any number of the one rule at its start and of the other at its end."""
        span = self
        while opening and (found := span.prefix(opening)):
            span = span.after(found.span)
        while closing and (found := span.suffix(closing)):
            span = span.before(found.span)
        return span

    def openings(self) -> Iterator[Match]:
        """Every start of the span that a pattern covers, longest first."""
        for end, captures, pattern in self.sentence.chart.openings(self.start):
            if end <= self.stop:
                yield Match(self.between(self.start, end), captures, pattern)


@dataclass(slots=True)
class Match:
    span: Span
    captures: Captures
    pattern: Pattern | None = None

    @property
    def name(self) -> str:
        return self.pattern.name if self.pattern else ""

    def __contains__(self, label: str) -> bool:
        return bool(self.captures) and label in [name for name, _, _ in self.captures]

    def __getitem__(self, label: str) -> Span:
        """What the label captured; an empty span if nothing."""
        for name, start, stop in self.captures:
            if name == label:
                return Span(self.span.sentence, start, stop)
        return Span(self.span.sentence, self.span.stop, self.span.stop)

    def all(self, label: str) -> list[Span]:
        return [self.span.between(start, stop) for name, start, stop in self.captures if name == label]


def read(line: str, local: LocalTime) -> Span:
    text = without_emphasis(line)
    tokens = [_mended(token) for token in tokenize(text)]
    return Span(Sentence(text, tokens, chart_of(tokens), local), 0, len(tokens))


def _mended(token: Token) -> Token:
    could_be_a_slip = token.key not in WORDS and "@word" in token.shapes and len(token.key) < _LONGEST_SLIP
    return Token(corrected(token.key), *token[1:]) if could_be_a_slip else token
