"""Stretches of days: "jan 25-29", "from monday to wednesday", "until feb 1", "next week", "for 3 days"."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from bot.language.dates.amounts import length, number
from bot.language.dates.calendar import next_such_day
from bot.language.dates.parts import Parts
from bot.language.dates.pieces import run_at_start
from bot.language.dates.resolve import resolve
from bot.language.lexicon import MONTHS
from bot.language.matching.sentence import Span

DAY = timedelta(1)


@dataclass(frozen=True)
class Stretch:
    since: date | None  # None is now
    until: date | None  # the first day or moment after it; None is open
    rest: Span  # the words after it


def stretch_at_start(words: Span, since: date | None = None) -> Stretch | None:
    """Raises ValueError if its words name no real date."""
    if today := words.prefix("rest_of_today"):
        return Stretch(None, _today(words) + DAY, words.after(today.span))
    if days := _range_of_days(words.without("before_a_stretch")):
        return days
    if ending := _ending(Stretch(since, None, words)):
        return _with_its_start(ending, words)
    if not (first := day_at_start(words.without("before_a_stretch"))):
        return None
    has_no_end = words.prefix("starting") or isinstance(first.since, datetime)
    return _ending(first) or (replace(first, until=None) if has_no_end else first)


def _with_its_start(ending: Stretch, words: Span) -> Stretch:
    """In "for a week from monday", the end is counted again from that day."""
    word = ending.rest.prefix("starting")
    if not word or not (first := day_at_start(ending.rest.after(word.span))):
        return ending
    return replace(_ending(replace(first, rest=words)) or first, rest=first.rest)


def day_at_start(words: Span, after: date | None = None) -> Stretch | None:
    """One date, week or month, as the stretch that it fills. Its words are counted from the day `after`."""
    now = words.sentence.local.now
    run = run_at_start(words, once=True)
    if not run.parts.keys() - {"shift", "zone"}:
        month = words.prefix("month")
        first = month and _coming_month(MONTHS[month.span.key], after or now.date())
        return Stretch(first, first + relativedelta(months=1), words.after(month.span)) if month and first else None
    when = resolve(run.parts, datetime.combine(after, now.timetz()) if after and _is_open(run.parts) else now)
    assert when.due
    if isinstance(when.due, datetime) and "today" not in run.parts:  # "tonight" is today
        return Stretch(when.due, when.due, run.rest)
    day = when.due.date() if isinstance(when.due, datetime) else when.due
    first, last = when.span or (day, day)
    return Stretch(max(first, now.date()) if when.span else first, last + DAY, run.rest)


def _is_open(parts: Parts) -> bool:
    """True for "wednesday" and "the 5th", which mean the next such day."""
    return parts.keys() == {"month_day"} or (parts.keys() == {"weekday"} and not parts["weekday"][1])


def _coming_month(month: int, today: date) -> date:
    return date(today.year + (month < today.month), month, 1)


def _today(words: Span) -> date:
    return words.sentence.local.now.date()


def _range_of_days(words: Span) -> Stretch | None:
    if opening := words.prefix("first_days"):
        whole = day_at_start(words.after(opening.span))
        return replace(whole, until=whole.since + number(opening["count"]) * DAY) if whole and whole.since else None
    if not (found := words.prefix("range_of_days")) or words.after(found.span).prefix("month"):
        return None
    first, last = (
        map(int, found["days"].key.split("-")) if found["days"] else (number(found["first"]), number(found["last"]))
    )
    if first > last:
        raise ValueError("it ends before it starts")
    end = next_such_day(last, MONTHS[found["month"].key], _today(words))
    return Stretch(end.replace(day=first), end + DAY, words.after(found.span))


def _ending(begun: Stretch) -> Stretch | None:
    """The same with the end that its next words give it. "Until friday" ends as Friday begins, "to friday" after it."""
    words, now = begun.rest.without("a_mark"), begun.rest.sentence.local.now
    if lasting := words.prefix("lasting"):
        by = length(lasting)
        until = by.after(now) if by.seconds else by.after_day(begun.since or now.date())
        return Stretch(begun.since, until, words.after(lasting.span))
    if words.prefix("weekday") and (last := day_at_start(words, begun.since)) and begun.since:  # "thu-fri", "mon tue"
        is_a_range = not words.starts_a_word() or last.since == begun.until
        return (_ending(longer := replace(last, since=begun.since)) or longer) if is_a_range else None
    word = words.prefix("back_on") or words.prefix("up_to")
    if not word or not (last := day_at_start(words.after(word.span), begun.since)):
        return None
    if word.span.key == "and" and last.since != begun.until and "between" not in words.between(0, words.start).key:
        return None  # "monday and thursday" are two days
    names_an_end = words.after(word.span).without("function_word").prefix("an_end")
    return Stretch(
        begun.since, last.since if word.span.match("back_on") and not names_an_end else last.until, last.rest
    )
