"""The date and the priority that a clause sets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.commands import When
from bot.language.clause import PRIORITY, TITLE, WHEN, Clause
from bot.language.dates.scan import Phrase, schedule_in
from bot.language.filters import priority_in
from bot.language.lexicon import PERIODS
from bot.language.matching.sentence import Span
from todo_mcp.models import Priority

_DAYS = {"day", "weekday", "stretch", "offset", "month_day"}


class Schedule(NamedTuple):
    when: When
    stretches: list[Span]
    unread: list[Span]  # words among them that say nothing of time


def schedule_of(clause: Clause, spared: Sequence[Span] = ()) -> Schedule | None:
    """Its repeat, from all of its dates but those `spared`. If some are not understood, it is impossible."""
    repeats = [date for date in clause.dates if "repeat" in date.parts]
    if not repeats:
        return None
    places = _places([*clause.runs(WHEN), *(date.span for date in clause.dates)]) - _places(spared)
    stretches = clause.words.stretches_of(places)
    if len(repeats) > 1 and clause.words.between(repeats[0].span.stop, repeats[-1].span.start).find("correction"):
        stretches, repeats = [repeats[-1].span], repeats[-1:]
    date, unread = schedule_in(stretches, repeats[0])
    is_cut_short = any(word.match("limits_a_schedule") for word in unread)
    unread = [word for word in unread if not word.match("around_a_date")]
    if date.when.impossible or is_cut_short or any(map(is_timely, unread)):
        return Schedule(When(impossible=" … ".join(each.text for each in stretches)), stretches, [])
    return Schedule(date.when, clause.words.stretches_of(places - {word.start for word in unread}), unread)


def _places(spans: Sequence[Span]) -> set[int]:
    return {at for span in spans for at in span.places}


def joined_date(clause: Clause, dates: list[Phrase]) -> tuple[Phrase | None, list[Phrase]]:
    """One date of "tomorrow … at 3" or "monday, no, tuesday", and the others that don't go with it."""
    date, others = None, []
    for each in dates:
        if date and clause.words.between(date.span.stop, each.span.start).find("correction"):
            date = date.joined(each) or date.corrected(each)
        elif not date:
            date = each
        elif (joined := date.joined(each)) and not joined.when.impossible and not _are_two_days(clause, date, each):
            date = joined
        else:
            others.append(each)
    return date, others


def _are_two_days(clause: Clause, first: Phrase, second: Phrase) -> bool:
    """True for "this weekend … tuesday", with a title between them."""
    is_parted = any(clause.roles.get(at) == TITLE for at in range(first.span.stop, second.span.start))
    return is_parted and all(each.parts.keys() & _DAYS for each in (first, second))


def when_of(clause: Clause) -> When | None:
    """Words that are meant as a date and can't be read as one come back as impossible, and so get a question."""
    if schedule := schedule_of(clause):
        return schedule.when
    date, others = joined_date(clause, clause.dates)
    if date and others and "to" not in (date.lead.key, date.span.preceding.key):
        date = others[-1]  # "not tomorrow, let's say friday", but not "to friday, as Jo is away tomorrow"
    if date and not any(map(is_timely, unread_dates(clause, clause.dates))):
        return with_its_evening(date, clause).when
    return When(impossible=words.text) if (words := clause.stretch(WHEN)) else None


def with_its_evening(date: Phrase, clause: Clause) -> Phrase:
    """The 8 of "dinner friday at 8" is in the evening."""
    if "clock" in date.parts and clause.words.find("of_the_evening"):
        return replace(date, parts={"period": PERIODS["evening"]} | date.parts)
    return date


def unread_dates(clause: Clause, read: list[Phrase]) -> list[Span]:
    """The words that seem to say when, and that the date reader did not take."""
    taken = {at for date in read for at in date.span.places}
    unread = [run.between(at, at + 1) for run in clause.runs(WHEN) for at in run.places if at not in taken]
    return [word for word in unread if not word.match("around_a_date")]


def is_timely(word: Span) -> bool:
    return bool(word.match("timely"))


def priority_of(clause: Clause) -> Priority | None:
    if not (runs := clause.runs(PRIORITY)):
        return None
    words = runs[-1]
    levels = words.find_all("priority") or words.find_all("level")
    if not levels:
        return None
    level = priority_in(levels[-1])
    is_denied = words.before(levels[-1].span).find("negation") or words.preceding.match("negation")
    return "medium" if level == "high" and (is_denied or "no longer" in clause.words.key) else level
