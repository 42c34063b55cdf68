"""Finds the runs of words that make a date."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import cast

from dateutil.relativedelta import relativedelta

from bot.commands import When
from bot.language.dates.amounts import length
from bot.language.dates.calendar import next_such_day
from bot.language.dates.parts import READERS, Parts
from bot.language.dates.resolve import resolve
from bot.language.lexicon import MONTHS
from bot.language.matching.sentence import Match, Span
from todo_mcp.clock import day_of

_MOST_JOINTS = 3
_NAMES_THE_DAY = {"day", "offset", "month_day"}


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
            return resolve(self.parts, now)
        # If only its weekday is wrong, the date alone is worth suggesting.
        without_weekday, suggestion = self.parts.copy(), None
        if without_weekday.pop("weekday", None):
            with suppress(ValueError, OverflowError):
                suggestion = resolve(without_weekday, now).due
        return When(suggestion, impossible=self.span.after(self.lead).text)

    def joined(self, other: "Phrase") -> "Phrase | None":
        """One date from two places in a sentence: "tomorrow … at 3"."""
        if _clash(self.parts, other.parts):
            return None
        return Phrase(self.span, self.lead, self.pieces + other.pieces, self.parts | other.parts)

    def corrected(self, other: "Phrase") -> "Phrase":
        """Makes "tuesday at 3" of "monday at 3, no, tuesday"."""
        keeps_the_day = not other.parts.keys() & (_NAMES_THE_DAY | {"weekday", "stretch", "repeat"})
        time_of_day = {name: part for name, part in self.parts.items() if name in ("clock", "period")}
        return replace(other, parts=cast(Parts, (self.parts if keeps_the_day else time_of_day)) | other.parts)


def whole_date(span: Span) -> Phrase | None:
    """For words that are expected to be a date and nothing else."""
    phrase = date_at_start(span)
    return phrase if phrase and not span.after(phrase.span).without("padding") else None


def date_at_start(span: Span) -> Phrase | None:
    lead = span.between(span.start, span.start)
    for _ in range(_MOST_JOINTS + 1):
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
            for _ in range(_MOST_JOINTS):
                if not (word := span.between(reached, start).suffix("date_lead", longest=3)):
                    break
                if word.span.key in ("on", "at", "early") and span.between(start, span.stop).prefix("preposition"):
                    break  # "put the beans on in ten minutes"
                start = word.span.start
            phrase = _phrase(span.between(start, span.stop), span.between(start, at))
        if phrase and not _starts_with_a_count(phrase):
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
    parts: Parts = {}
    pieces: list[Match] = []
    rest = span.after(lead)
    while step := _next_part(rest, parts, joints=_MOST_JOINTS if pieces else 0):
        pieces.append(step[0])
        parts |= step[1]
        rest = rest.after(step[0].span)
    if not pieces or not parts.keys() - {"shift", "zone"}:
        return None
    stop = rest.start
    if "repeat" in parts:
        parts["starts"] = bool(span.between(span.start, stop).find("starting"))
        if end := _end_of_repeat(rest, parts):
            parts["until"], stop = end
    if tail := rest.between(stop, rest.stop).match("date_tail"):
        stop = tail.span.stop
    if more := _more_than_one_can_hold(rest.between(stop, rest.stop), parts):
        parts["impossible"], stop = True, more.stop
    whole = span.between(span.start, stop)
    return Phrase(whole, lead, tuple(pieces), parts) if whole.is_whole_words() else None


def _end_of_repeat(rest: Span, parts: Parts) -> tuple[date, int] | None:
    """The last day of "…until june 1" or "…for 6 weeks", and where its words end."""
    rest, now = rest.without("padding"), rest.sentence.local.now
    assert now.tzinfo
    with suppress(ValueError, OverflowError):
        if (lasting := rest.prefix("lasting")) and not length(lasting).seconds:  # "daily for 30 minutes" has no end
            start = parts.get("day", now.date())
            return length(lasting).after_day(start) - timedelta(1), lasting.span.stop
        if not (word := rest.prefix("until")) or rest.after(word.span).find("every"):
            return None
        if end := date_at_start(rest.after(word.span)):
            last = end.when.span[1] if end.when.span else end.when.due
            return (day_of(last, now.tzinfo), end.span.stop) if last and not end.when.impossible else None
        if word.span.key != "to" and (month := rest.after(word.span).prefix("month")):
            first = next_such_day(1, MONTHS[month.span.key], now.date())
            return first + relativedelta(day=31) if word.span.match("through") else first, month.span.stop
    return None


def _more_than_one_can_hold(rest: Span, parts: Parts) -> Span | None:
    """The second half of "monday or tuesday" and "at 8am and 8pm". Keeping the first half alone would mislead."""
    joint = rest.prefix("another_date")
    step = joint and _next_part(rest.after(joint.span), {}, joints=1)
    if not step or not (_clash(parts, step[1]) or "repeat" in parts):
        return None
    second = step[0].span
    if weekday := rest.after(second).prefix("weekday"):  # "every 2nd and 4th tuesday"
        second = second.between(second.start, weekday.span.stop)
    if clock := rest.after(second).prefix("just_a_time"):  # "tuesday at 10 and thursday at 2"
        second = second.between(second.start, clock.span.stop)
    after = rest.after(second)
    return second if not second.match("number") and (not after or after.prefix("follows_a_date")) else None


def _next_part(rest: Span, parts: Parts, joints: int) -> tuple[Match, Parts] | None:
    today, start = rest.sentence.local.now.date(), rest.start
    for _ in range(joints + 1):
        # A bare number is an hour only if it can be no day: "friday 19".
        for piece in sorted(rest.openings(), key=lambda each: (-each.span.stop, each.name == "clock")):
            try:
                new = READERS[piece.name](piece, today)
            except (ValueError, OverflowError):
                new = {"impossible": True}
            if new and not _clash(parts, new) and _fits(piece, new, parts, rest.between(start, rest.start), rest):
                return piece, new
        if not (joint := rest.prefix("date_joint")):
            break
        rest = rest.after(joint.span)
    return None


def _clash(parts: Parts, new: Parts) -> bool:
    if "shift" in new and parts.keys() & _NAMES_THE_DAY:
        return True
    again = parts.keys() & new.keys()
    if parts.get("period") == new.get("period"):
        again.discard("period")  # "first thing tomorrow morning"
    return bool(again or (parts.keys() & _NAMES_THE_DAY and new.keys() & _NAMES_THE_DAY))


def _fits(piece: Match, new: Parts, parts: Parts, joint: Span, rest: Span) -> bool:
    """Whether a part that is doubtful alone makes sense where it stands."""
    after = rest.after(piece.span)
    if "stretch" in parts and parts["stretch"][1] < rest.sentence.local.now.date() and joint.find("sure_lead"):
        return False  # "for last week by friday"
    if "clock" not in new and joint.find("about_word"):
        return False  # "at 4 about the 5 invoices"
    if piece["hours_range"] and not piece["until"]:
        return bool(parts.keys() & (_NAMES_THE_DAY | {"weekday", "repeat"}))  # "tomorrow 10-11"
    if piece.span.match("hour_range") and "weekday" in parts and "day" in new:
        return new["day"].weekday() == parts["weekday"][0]  # "friday 12-1" is no day in December
    if piece["if_expected"]:
        expected = parts.keys() & (_NAMES_THE_DAY | {"weekday"}) or piece.span.preceding.match("me")
        return bool(expected and (not after or after.prefix("follows_a_date")))  # not "after 3 attempts"
    if piece.name == "calendar_date" and piece["day"].match("number") and piece["day"].start == piece.span.start:
        return not (after.prefix("number") and not after.prefix("exact_time"))  # "chapter 3 March 20"
    if piece["half_of_day"]:
        return bool(parts) and "clock" not in parts  # "tomorrow pm"
    if "weekday" in new and "day" in parts and joint.find("by"):
        return False  # "read USA Today by monday"
    if "year" in new:
        return "day" in parts
    if "zone" in new:
        return "clock" in parts or "end_of_day" in parts
    if len(piece["meridiem"].key) == 1 and " " in piece.span.text:
        return False  # "at 3 a call"
    if (
        "month_day" in new
        and parts
        and "repeat" not in parts
        and not parts.keys() & {"weekday", "stretch", "clock", "period", "shift"}
    ):
        return False
    if "clock" in new and new["clock"].plain and parts:
        # "friday 3" and "tomorrow at 3", but not "tomorrow 3 eggs".
        if joint.match("before_a_count") or (not joint and piece.span.match("todo")):
            return False  # "friday for 2", "the first one"
        return not after or bool(joint or after.prefix("follows_a_date") or after.prefix("period"))
    if "period" in new and not parts and not (piece["lead"] or piece.name != "period" or "thing" in piece.span.key):
        ends_a_name = piece.span.preceding.match("any_word") and piece["period"].match("ends_a_name")  # "quiz night"
        goes_on = after.prefix("sure_lead") or after.prefix("names_the_day") or piece.span.preceding.match("me")
        return not ends_a_name and bool(goes_on)
    return True
