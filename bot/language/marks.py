"""A line with all that the matchers find in it, before anything is decided."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bot.language import words as stemming
from bot.language.dates.scan import Phrase, dates_in
from bot.language.lexicon import IRREGULAR_PAST
from bot.language.matching.sentence import LocalTime, Span, read
from todo_mcp.models import Todo

# The cues that say what to do, in the order in which a word that has several is known by them.
COMMAND_CUES = ("remind", "done", "delete", "move", "reopen", "archive", "snooze", "need", "asks", "add", "show")
_TITLE_CUES = {"task_verb", "hand_over"}  # as likely in a title as around one
_CHANGES = {"done", "delete", "move", "archive", "change"}
_SHAPES_KEPT = ("@word", "@mark", "@open", "@close", "@meridiem", "@short_with")


@dataclass
class Line:
    words: Span
    dates: list[Phrase]
    todos: Sequence[Todo] = ()  # those that may be meant
    stored: list[bool] = field(default_factory=list)  # for each token, whether one of their titles has it
    channel: str | None = None  # one whose list it names

    @property
    def marks(self) -> list[list[str]]:
        return self.words.sentence.chart.marks

    @cached_property
    def forms(self) -> list[str]:
        """Each token as the weights know it: a word as itself, and a number, a link or a name by its shape."""
        shapes = [token.shapes[0] if token.shapes else "@digits" for token in self.words.tokens]
        tokens = zip(self.words.tokens, shapes, strict=True)
        return [token.key if shape in _SHAPES_KEPT else shape for token, shape in tokens]

    @cached_property
    def capitals(self) -> list[bool]:
        """For each token, whether it opens with a capital. Where every word does, as in shouting, none counts."""
        initials = [self.words.sentence.text[token.start] for token in self.words.tokens if token.key.isalpha()]
        is_shouted = len(initials) > 1 and not any(map(str.islower, initials))
        return [not is_shouted and self.words.sentence.text[token.start].isupper() for token in self.words.tokens]

    @cached_property
    def dated(self) -> set[int]:
        return {at for date in self.dates for at in date.span.places}

    @cached_property
    def own(self) -> list[bool]:
        """For each token, whether it is a word that no matcher knows, and so may be a title's."""
        return [
            at not in self.dated and _TITLE_CUES.issuperset(marks) and token.shapes[:1] in (("@word",), ("@quote",))
            for at, (token, marks) in enumerate(zip(self.words.tokens, self.marks, strict=True))
        ]

    def own_words(self) -> list[str]:
        """Those to look for in titles. A line that is aimed by id, or plainly adds, needs none."""
        if self.is_a_plain_add:
            return []
        aimed = self.words.prefix("aimed_by_id")
        if self.words.match("answer") or (aimed and not self.words.after(aimed.span).find("and")):
            return []
        places = [at for at in self.words.places if self.own[at] or self.marks[at] in (["tag"], ["note"])]
        texts = [self.words.between(at, at + 1).text for at in places]
        return [text for text in texts if len(text) > 1]

    @cached_property
    def is_a_plain_add(self) -> bool:
        """It opens with "add" or the like, and no "and" or comma brings in another command."""
        opening = self.words.prefix("plain_add")
        if not opening or not self.words.after(opening.span).starts_a_word() or self._may_add_a_step:
            return False
        verbs = (at for at in self.words.after(opening.span).places[1:] if not _CHANGES.isdisjoint(self.marks[at]))
        return not any(self.words.between(at - 1, at).match("joint") for at in verbs)

    @property
    def _may_add_a_step(self) -> bool:
        return bool(self.words.find("under_a_todo") and not self.words.find("remind"))

    def dates_within(self, words: Span) -> list[Phrase]:
        first = bisect_left(self.dates, words.start, key=lambda date: date.span.start)
        return self.dates[first : bisect_right(self.dates, words.stop, key=lambda date: date.span.stop)]

    def has_past_tense(self, places: range) -> bool:
        return any(tense(self.forms[at]) == "past" for at in places)

    def nearest_todo(self, places: range) -> int | None:
        """The id of the todo whose title has the most of these words."""
        stems = {stemming.stem_of(self.forms[at]) for at in places if self.stored[at]}
        nearest = (
            max(self.todos, key=lambda todo: len(stems.intersection(stemming.stems(todo.title)))) if stems else None
        )
        return nearest.id if nearest else None

    def ground(self, todos: Sequence[Todo]) -> None:
        """Marks the words that the line shares with their titles."""
        stems = [stemming.stem_of(token.key) for token in self.words.tokens]
        shared = [set(stemming.stems(todo.title)).intersection(stems) for todo in todos]
        nearest = {stem for each in shared for stem in each}
        self.todos, self.stored = todos, [stem in nearest for stem in stems]


def marked(text: str, local: LocalTime) -> Line:
    words = read(text, local)
    return Line(words, list(dates_in(words)), stored=[False] * len(words))


def tense(word: str) -> str:
    if word in IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed") and len(word) > len("red")):
        return "past"
    return "ing" if word.endswith("ing") else ""


def command_cue(marks: Sequence[str]) -> str:
    return next((cue for cue in COMMAND_CUES if cue in marks), "") if marks else ""
