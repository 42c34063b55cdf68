"""Finds the runs of words that make a date."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import cast

from dateutil.relativedelta import relativedelta

from bot.commands import When
from bot.language.dates.limits import limited
from bot.language.dates.parts import NAMES_THE_DAY, Parts
from bot.language.dates.pieces import MOST_FILLERS, Run, combined, next_part, run_at_start
from bot.language.dates.repeats import months_in
from bot.language.dates.resolve import resolve
from bot.language.dates.schedule import cadence_of, rule_from
from bot.language.matching.sentence import Match, Span

_MOST_GROUPS = 24
_TIMES = {"clock", "period"}


@dataclass(frozen=True)
class Phrase:
    span: Span  # with the words that introduce it
    lead: Span
    pieces: tuple[Match, ...]
    parts: Parts

    @property
    def when(self) -> When:
        now = self.span.sentence.local.now
        with suppress(ValueError, OverflowError):
            return When(repeat=rule_from(self.parts, now)) if "repeat" in self.parts else resolve(self.parts, now)
        # If only its weekday is wrong, the date alone is worth suggesting.
        without_weekday, suggestion = self.parts.copy(), None
        if without_weekday.pop("weekday", None) and "repeat" not in self.parts:
            with suppress(ValueError, OverflowError):
                suggestion = resolve(without_weekday, now).due
        return When(suggestion, impossible=self.span.after(self.lead).text)

    def joined(self, other: Phrase) -> Phrase | None:
        """One date from two places in a sentence: "tomorrow … at 3"."""
        parts = combined(self.parts, other.parts)
        return Phrase(self.span, self.lead, self.pieces + other.pieces, parts) if parts else None

    def corrected(self, other: Phrase) -> Phrase:
        """Makes "tuesday at 3" of "monday at 3, no, tuesday"."""
        keeps_the_day = not other.parts.keys() & (NAMES_THE_DAY | {"weekday", "stretch", "repeat"})
        time_of_day = {name: part for name, part in self.parts.items() if name in _TIMES}
        return replace(other, parts=cast(Parts, (self.parts if keeps_the_day else time_of_day)) | other.parts)

    def each(self) -> list[Phrase]:
        """One for each date of "thursday at 9 and friday at 4". One with no day or no time takes its neighbour's."""
        if "repeat" in self.parts or "impossible" in self.parts:
            return [self]
        groups = [cast(dict[str, object], each) for each in (self.parts, *self.parts.get("more", ()))]
        days = [{name: part for name, part in each.items() if name not in (*_TIMES, "more")} for each in groups]
        times = [{name: part for name, part in each.items() if name in _TIMES} for each in groups]
        days = list(accumulate(days, lambda last, day: day or last, initial=next(filter(None, days), {})))[1:]
        return [replace(self, parts=cast(Parts, day | (at or times[-1]))) for day, at in zip(days, times, strict=True)]


def whole_date(span: Span) -> Phrase | None:
    """For words that are expected to be a date and nothing else."""
    phrase = date_at_start(span)
    return phrase if phrase and not span.after(phrase.span).without("padding") else None


def date_at_start(span: Span) -> Phrase | None:
    lead = span.between(span.start, span.start)
    for _ in range(MOST_FILLERS + 1):
        if phrase := _phrase(span, lead):
            return phrase
        if not (word := span.after(lead).prefix("date_lead")):
            break
        lead = span.between(span.start, word.span.stop)
    return None


def dates_in(span: Span) -> Iterator[Phrase]:
    """Every run of words that could be a date."""
    chart, tokens, at = span.sentence.chart, span.sentence.tokens, span.start
    reached = at
    while at < span.stop:
        phrase = None
        if chart.openings(at) and not span.sentence.text[tokens[at].start - 1 : tokens[at].start].isalnum():
            start = at
            for _ in range(MOST_FILLERS):
                if not (word := span.between(reached, start).suffix("date_lead", longest=3)):
                    break
                if word.span.key in ("on", "at", "early") and span.between(start, span.stop).prefix("preposition"):
                    break  # "put the beans on in ten minutes"
                if word.span.match("roughly") and span.between(start, span.stop).prefix("opens_a_repeat"):
                    break  # "walk around hourly"
                if word.span.key == "this":
                    break  # "look at this tomorrow"
                start = word.span.start
            phrase = _phrase(span.between(start, span.stop), span.between(start, at))
        if phrase and not _starts_with_a_count(phrase) and not span.before(phrase.span).suffix("awaits_a_date", 3):
            yield phrase
            at = reached = phrase.span.stop
        else:
            at += 1


def _starts_with_a_count(phrase: Phrase) -> bool:
    """True for the 2 of "phase 2 by friday", and the ranges of "pages 10-12 by friday" and "april 12-14"."""
    first, *others = phrase.pieces
    if first.name == "numeric_date":
        return not phrase.lead and "-" in first.span.key and bool(first.span.preceding.match("takes_a_range"))
    is_a_bare_number = first.name == "clock" and bool(first.span.match("number")) and not phrase.lead.find("time_lead")
    has_a_period = "period" in phrase.parts and not first.span.preceding.match("names_a_number")  # "8 tonight"
    return is_a_bare_number and bool(others) and not has_a_period


def _phrase(span: Span, lead: Span) -> Phrase | None:
    first = run_at_start(span.after(lead), fillers=0)
    if not first.parts.keys() - {"shift", "zone"}:
        return None
    run = _read_on(first)
    tail = run.rest.match("date_tail")
    whole = span.between(span.start, tail.span.stop if tail else run.rest.start)
    starts: Parts = {"starts": True} if "repeat" in run.parts and lead.find("starting") else {}
    return Phrase(whole, lead, run.pieces, run.parts | starts) if whole.is_whole_words() else None


def _read_on(run: Run) -> Run:
    """Through each "and", and a repeat's start, end and exceptions."""
    while longer := limited(run) or _with_another(run) or _with_more_parts(run):
        run = longer
    return run


def _with_more_parts(run: Run) -> Run | None:
    more = run_at_start(run.rest, run.parts) if "repeat" in run.parts else None
    return replace(more, pieces=run.pieces + more.pieces) if more and more.pieces else None


def _with_another(run: Run) -> Run | None:
    """The second half of "at 8am and 8pm" or "monday or tuesday". Keeping the first half alone would mislead."""
    groups = (run.parts, *run.parts.get("more", ()))
    if len(groups) > _MOST_GROUPS or not (separator := run.rest.prefix("another_date")):
        return None
    rule = run.parts.get("repeat")
    other = _group(run.rest.after(separator.span), run.parts)
    if rule and not other.pieces and (month := other.rest.prefix("month_list")) and "day" in groups[-1]:
        return _in_more_months(run, month)
    if not (other.pieces and (rule or _says_it_again(groups[-1], other.parts))):
        return None
    if not _stands_apart(other, separator, groups[-1], bool(rule)):
        return None
    parts = run.parts | {"more": (*groups[1:], other.parts)}
    if not rule and "repeat" in other.parts:
        parts["repeat"] = cadence_of(other.parts["repeat"])
    return Run(run.pieces + other.pieces, parts | {"impossible": True} if separator["either"] else parts, other.rest)


def _in_more_months(run: Run, found: Match) -> Run:
    """As in "on the 15th of January, April and June"."""
    groups = run.parts.get("more", ())
    day = (groups[-1] if groups else run.parts)["day"]
    more = (Parts(day=day + relativedelta(month=month)) for month in months_in(found))
    return Run(run.pieces, run.parts | {"more": (*groups, *more)}, run.rest.after(found.span))


def _says_it_again(first: Parts, second: Parts) -> bool:
    """Whether both name a day, or both a time."""
    return not combined(first, second) or bool(first.keys() & _TIMES and second.keys() & _TIMES)


def _group(words: Span, before: Parts) -> Run:
    """A part that means little alone, such as "evening", is read as it would be after what came before."""
    if "repeat" in before:
        return run_at_start(words, {"repeat": cadence_of(before["repeat"])})
    return run_at_start(words, {"starts": False} if "period" in before else {})


def _stands_apart(other: Run, separator: Match, last: Parts, repeats: bool) -> bool:
    """Whether those words are a date of their own, and not the start of what else the sentence says."""
    is_set_off = not other.rest or other.rest.prefix("follows_a_date") or other.rest.prefix("starts_a_day")
    if other.pieces[0].span.preceding.key == "at" and "clock" in last:
        return True
    if len(other.pieces) == 1 and other.pieces[0].span.match("number"):
        return bool(repeats and is_set_off and last.keys() & {"clock", "repeat", "day"})  # "at 10, 12 and 17"
    if separator.span.key == "," and not repeats:
        both_have_times = last.keys() & _TIMES and other.parts.keys() & _TIMES and other.parts.keys() - _TIMES
        return "repeat" in other.parts or bool(is_set_off and (both_have_times or other.rest.prefix("another_date")))
    return bool(is_set_off or repeats)


def _is_a_repeat(piece: Match, words: Span) -> bool:
    step = next_part(words.between(piece.span.start, words.stop), {}, fillers=0, once=False)
    return bool(step and "repeat" in step[1])


def schedule_in(stretches: Sequence[Span], repeat: Phrase) -> tuple[Phrase, list[Span]]:
    """One repeat from all the places where a sentence speaks of it, and the words there that can't be read."""
    pieces = (piece for piece in repeat.pieces if _is_a_repeat(piece, repeat.span))
    start = next(pieces, repeat.pieces[0]).span.start
    own = next(each for each in stretches if start in each.places)
    others = [own.between(own.start, start), *(each for each in stretches if each is not own)]
    run, unread = Run((), {}, own), []
    for words in (own.between(start, own.stop), *others):  # the repeat first, as it gives sense to its limits
        while words:
            begun = replace(run, rest=words) if run.pieces else run_at_start(words, fillers=0)
            if (longer := _read_on(begun)).rest.start > words.start:
                run, words = longer, longer.rest
            else:
                unread.append(words.between(words.start, words.start + 1))
                words = words.after(unread[-1])
    return replace(repeat, pieces=run.pieces, parts=run.parts), unread
