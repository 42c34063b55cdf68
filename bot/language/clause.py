"""One request in a message, with a role for each of its tokens."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from bot.commands import It, Matching, Named, Target
from bot.language import names
from bot.language.dates.scan import Phrase, whole_date
from bot.language.filters import tags_of
from bot.language.marks import Line
from bot.language.matching.sentence import Match, Span
from bot.language.targets import read_target

FRAME = "-"  # the command's own words, and courtesy, reasons and asides
TITLE = "title"  # words to store
NAME = "name"  # which todos
WHEN = "when"
PRIORITY = "priority"
NOTE = "note"
_LONGEST_DATE = 30  # tokens


@dataclass
class Clause:
    line: Line
    words: Span
    roles: dict[int, str]  # by each token's place in the line
    chances: dict[int, float] = field(default_factory=dict)  # of each of those roles
    features: list[list[str]] = field(default_factory=list)  # of each token

    def give(self, role: str, words: Span) -> None:
        self.roles.update(dict.fromkeys(words.places, role))

    def runs(self, *roles: str) -> list[Span]:
        """Each unbroken stretch of tokens with any of these roles."""
        return self.words.stretches_of({at for at, role in self.roles.items() if role in roles})

    def stretch(self, *roles: str) -> Span:
        """From the first token with any of these roles to the last."""
        places = [at for at, role in self.roles.items() if role in roles]
        return self.words.between(places[0], places[-1] + 1) if places else self.words.before(self.words)

    @property
    def unexplained(self) -> int:
        """How many of its words are no part of a command, a name or a value."""
        return sum(role == FRAME and (self.line.own[at] or self.line.stored[at]) for at, role in self.roles.items())

    @property
    def frame(self) -> list[Span]:
        return self.runs(FRAME)

    def all_said(self, rule: str) -> Iterator[Match]:
        """The rule's matches that start among the frame's words, and so not in a title or a name."""
        return (found for found in self.words.find_all(rule) if self.roles[found.span.start] == FRAME)

    def says(self, rule: str) -> Match | None:
        return next(self.all_said(rule), None)

    @cached_property
    def tags(self) -> tuple[str, ...]:
        """Tags, and the names of lists, which stand for tags."""
        return tuple(dict.fromkeys(tag for run in self.frame for tag in tags_of(run)))

    @property
    def lists(self) -> list[str]:
        return [tag for found in self.all_said("list") for tag in tags_of(found.span)]

    @property
    def is_personal(self) -> bool:
        """Only "my list" and "remind me" choose the person's own list, and never as words of a title."""
        found = [each for each in self.words.find_all("mine") if self.roles[each.span.stop - 1] in (FRAME, NAME)]
        if found and self.words.find("my_share") and self.words.without(closing="padding").suffix("in_this_channel"):
            return False  # "my tasks here"
        return any(not each["list"] or each["list"].key.startswith("my ") for each in found)

    @cached_property
    def dates(self) -> list[Phrase]:
        """The dates to set, each as far as the date reader takes it."""
        found: list[Phrase] = []
        for run in self.runs(WHEN):
            near = self.line.dates_within(run.between(run.start - _LONGEST_DATE, run.stop + _LONGEST_DATE))
            around = [date for date in near if date.span.start < run.stop and run.start < date.span.stop]
            exact = whole_date(run)
            # In "move 2 to 4pm" and "from 2pm to 4pm tomorrow" the reader sees a range, of which only the end is meant.
            overreaches = any(run.start > date.span.start and run.preceding.match("onward") for date in around)
            overreaches |= any(self.roles.get(at) == NAME for date in around for at in date.span.places)
            dates = (
                [exact] if exact and (overreaches or all(date.span.start > run.start for date in around)) else around
            )
            found += [date for date in dates if not found or date is not found[-1]]
        return found

    @cached_property
    def target(self) -> Target | None:
        """The todos that it names. None if its words name none that can be read."""
        runs = [run for run in self.runs(NAME) or self.runs(TITLE) if run.without("a_mark")]
        if not runs:
            return It()
        exceptions = [run for run in runs if run.prefix("except") or run.preceding.match("except")]
        if exceptions and len(runs) > 1:  # "mark all done except #2"
            whole = read_target(next(run for run in runs if run is not exceptions[-1]))
            spared = read_target(exceptions[-1].without("except"))
            return replace(whole, excluding=(spared,)) if isinstance(whole, Matching) and spared else None
        target = read_target(self._naming(runs))
        if not isinstance(target, Named):
            return target
        others = " ".join(run.text for run in (*runs, *self.frame))
        return replace(target, tag=target.tag or next(iter(self.lists), None), hints=others)

    def _naming(self, runs: list[Span]) -> Span:
        """Of "flaky test, close it", the name and not the pronoun. Of "1, 2 and 4", all of it."""
        named = [run for run in runs if not (run.match("it") or run.match("them"))] or runs[:1]
        whole = self.words.between(named[0].start, named[-1].stop)
        gaps = [whole.between(one.stop, other.start) for one, other in pairwise(named)]
        is_a_list = whole.match("ids") or not gaps or gaps[-1].key != ","
        if is_a_list and all(gap.match("and") for gap in gaps):
            return whole
        return max(
            named,
            key=lambda run: (
                bool(run.match("ids")),
                *(sum(each[run.start : run.stop]) for each in (self.line.stored, self.line.own)),
            ),
        )

    @cached_property
    def matches(self) -> names.Matches:
        """The stored todos that its name could mean."""
        if not isinstance(self.target, Named):
            return names.Matches()
        return names.among(self.line.todos, self.target, self.words.sentence.local.now)
