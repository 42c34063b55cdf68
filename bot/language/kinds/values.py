"""The date and the priority that a clause sets."""

from dataclasses import replace

from bot.commands import When
from bot.language.clause import PRIORITY, TITLE, WHEN, Clause
from bot.language.dates.amounts import length
from bot.language.dates.scan import Phrase
from bot.language.filters import priority_in
from bot.language.lexicon import PERIODS
from bot.language.matching.sentence import Match, Span
from todo_mcp.length import Length
from todo_mcp.models import Priority

_DAYS = {"day", "weekday", "stretch", "offset", "month_day"}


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
    return is_parted and all(each.parts.keys() & _DAYS and "repeat" not in each.parts for each in (first, second))


def when_of(clause: Clause) -> When | None:
    """Words that are meant as a date and can't be read as one come back as impossible, and so get a question."""
    date, others = joined_date(clause, clause.dates)
    date = others[-1] if others else date  # "not tomorrow, let's say friday"
    if date and not any(map(is_timely, unread_dates(clause, clause.dates))):
        return date.when
    return When(impossible=words.text) if (words := clause.stretch(WHEN)) else None


def unread_dates(clause: Clause, read: list[Phrase]) -> list[Span]:
    """The words that seem to say when, and that the date reader did not take."""
    taken = {at for date in read for at in date.span.places}
    unread = [run.between(at, at + 1) for run in clause.runs(WHEN) for at in run.places if at not in taken]
    return [word for word in unread if not word.match("around_a_date")]


def is_timely(word: Span) -> bool:
    return bool(word.match("timely"))


def ahead_of(clause: Clause) -> Match | None:
    """As in "an hour before". "A week before the 15th" and "an hour before noon" are dates of their own."""
    for found in clause.words.find_all("ahead"):
        after = clause.words.after(found.span)
        goes_on = any(date.span.start < found.span.stop < date.span.stop for date in clause.dates)
        is_a_date = (goes_on and not after.prefix("just_a_time")) or (
            found["same_day"] and after.prefix("function_word")
        )
        opens_the_date = clause.roles[found.span.stop - 1] == WHEN and clause.roles.get(found.span.start - 1) != WHEN
        if opens_the_date and not is_a_date:
            return found
    return None


def lead_time(clause: Clause, ahead: Match) -> tuple[Length, When | None]:
    """How long before, and at what time of day if they say."""
    if ahead["period"]:
        return Length(days=0 if ahead["same_day"] else 1), When(time_alone=PERIODS[ahead["period"].key])
    clock = next((date.when for date in clause.dates if date.span.start == ahead.span.stop), None)
    by = Length() if ahead["same_day"] else length(ahead)
    return by, replace(clock, due=None) if clock and clock.time_alone and not by.seconds else None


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
