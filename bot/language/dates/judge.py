"""Whether words that could be a date are one, or belong to the title. In doubt, they stay in the title."""

import re
from dataclasses import dataclass

from bot.language.dates.scan import Phrase
from bot.language.matching.sentence import Match, Span

_NAMES_A_DAY = {"day", "offset", "month_day", "weekday", "stretch", "today", "repeat"}
_FRACTION = re.compile(r"[1-7]/[2348]|\d+/16|24/7|50/50|20/20")
_ALSO_WORDS = ("sun", "sat", "wed", "mon")


@dataclass
class _Candidate:
    phrase: Phrase
    before: Span
    after: Span
    first: Match
    alone: bool  # it has only that one part
    leads: set[str]
    introduced: bool  # by "on", "at", "by" or the like


def is_meant(phrase: Phrase, title: Span, *, framed: bool = False) -> bool:
    """`framed` is for words that follow "remind me" or the like, which may be a date and nothing else."""
    before, after, lead = title.before(phrase.span), title.after(phrase.span), phrase.lead
    pieces = phrase.pieces
    it = _Candidate(
        phrase, before, after, pieces[0], len(pieces) == 1, set(lead.key.split()), bool(lead.prefix("sure_lead"))
    )
    if _is_a_number(it) or _is_a_name(it) or _describes_a_thing(it) or _is_too_vague(it):
        return False
    if not after:
        return bool(before) or framed or it.introduced or _stands_alone(it)
    if _could_count_something(it) and not _is_set_apart(it):
        return False
    return _fits_inside(it) if before else _fits_at_the_start(it)


def _is_a_number(it: _Candidate) -> bool:
    parts, words = it.phrase.parts, it.first.span.text
    clock = parts.get("clock")
    if "by" in it.leads and it.before.prefix("changes_an_amount") and it.first.span.match("amount"):
        return True  # "increase the budget by 10"
    if clock and clock.plain and not parts.keys() & (_NAMES_A_DAY | {"period"}):  # "table for 4", "a 2 by 4"
        timely = it.leads & {"at", "@", "by", "around", "before"}
        return (
            not timely
            or (clock.hour > 12 and not (it.first["hours"] or it.first["clock"]))
            or ("by" in it.leads and bool(it.before.suffix("number")))
        )
    if not it.alone:
        return False
    if words[0].isdecimal() and not it.leads and it.before.suffix("names_a_number", longest=2):  # "pages 4-22"
        return not it.first["meridiem"].key.endswith("m") and it.first.name != "calendar_date"
    if clock:  # "John 3:16"
        return not (it.leads or clock.settled) and clock.minute % 5 != 0
    if _is_two_numbers(it):  # "3/4", "3-5"
        is_range = "-" in words and all(int(n) <= 12 and n[0] != "0" for n in words.split("-"))
        unlikely = _FRACTION.fullmatch(words) or is_range or parts.get("impossible")
        return bool(unlikely) and not it.leads & {"on", "by", "due", "before"}
    is_bare = "the" not in it.leads and not it.introduced and "month" not in words
    return "month_day" in parts and is_bare  # "came second"


def _is_a_name(it: _Candidate) -> bool:
    """It has capitals where the rest of the title has none: "SAT", "Psychology Today"."""
    words = it.first.span.text
    if not it.alone or not it.before:
        return False
    if words.lower() in _ALSO_WORDS:
        return words.isupper() and not it.before.text.isupper()
    if not words.istitle() or it.before.text.istitle():
        return False
    name_like = it.first.span.match("sounds_like_a_name") or it.first["adverb"] or (it.first["plural"] and not it.leads)
    return bool(name_like) and (bool(it.after) or it.before.text.rpartition(" ")[2][:1].isupper())


def _describes_a_thing(it: _Candidate) -> bool:
    """As in "the friday party", "notes from monday" and "last week's"."""
    first, lead = it.first, it.phrase.lead.key
    is_told = it.before.prefix("tells") and it.before.suffix("states")
    if is_told or it.before.suffix("describes") or it.after.prefix("looks_back"):
        return True
    if first["which"].key in ("last", "this past") or first.span.key == "yesterday":
        return not lead.startswith("due")
    if lead.endswith("the") and first.name in ("weekday", "named_day", "every_cadence", "clock", "every_weekday"):
        return not (first["which"] or first["after_next"] or first.span.key.startswith("day"))
    if it.before and (lead.startswith("from") or (lead.startswith("about") and "clock" not in it.phrase.parts)):
        return True
    return not it.introduced and not _stands_alone(it) and bool(it.before.suffix("names_a_thing", longest=2))


def _is_too_vague(it: _Candidate) -> bool:
    """As in "in june", "gifts for christmas" and "movie night"."""
    if it.first.name == "holiday":
        return not it.leads & {"on", "by", "due"}
    if it.alone and it.first.name == "period":
        return not (it.first["lead"] or it.introduced or "thing" in it.first.span.key)
    if it.phrase.span.key == "weekend":
        return bool(it.before)
    return it.alone and it.first.name == "whole_month"


def _is_two_numbers(it: _Candidate) -> bool:
    return it.first.name == "numeric_date" and len(re.findall(r"\d+", it.first.span.key)) == 2


def _could_count_something(it: _Candidate) -> bool:
    """As in "look at 3 houses", "on the 2nd floor" and "a 3/8 drill"."""
    clock = it.phrase.parts.get("clock")
    return it.alone and ("month_day" in it.phrase.parts or bool(clock and clock.plain) or _is_two_numbers(it))


def _is_set_apart(it: _Candidate) -> bool:
    multiplies = "by" in it.leads and "clock" in it.phrase.parts
    return (
        it.introduced and _starts_something_else(it.after) and not (multiplies or it.after.prefix("goes_on_counting"))
    )


def _starts_something_else(after: Span) -> bool:
    return bool(after.prefix("follows_a_date") or after.prefix("task_verb"))


def _stands_alone(it: _Candidate) -> bool:
    """Unlike "friday" or "3pm", these can hardly describe the noun beside them."""
    return it.first.name in ("offset", "tonight", "named_day")


def _fits_at_the_start(it: _Candidate) -> bool:
    if not it.introduced and (it.first["adverb"] or it.first["plural"] or it.phrase.span.key in _ALSO_WORDS):
        return bool(it.after.prefix("title_edge"))  # "daily standup notes", "sun cream"
    if it.introduced or _stands_alone(it) or _is_day_and_time(it):
        return True
    return _starts_something_else(it.after) or _is_bare_time(it)


def _fits_inside(it: _Candidate) -> bool:
    parts = it.phrase.parts
    if _is_bare_time(it):
        return False  # "mix 1:10 with water"
    if it.phrase.span.key in _ALSO_WORDS:
        return bool(it.after.prefix("title_edge"))  # "who sat on my glasses"
    exact = "clock" in parts or ("day" in parts and it.phrase.span.find("year") is not None)
    surely_a_date = _is_day_and_time(it) or (exact and it.introduced and "for" not in it.leads)
    return surely_a_date or bool(it.after.prefix("follows_a_date"))


def _is_day_and_time(it: _Candidate) -> bool:
    clock = it.phrase.parts.get("clock")
    return bool(clock and clock.settled and not clock.plain and it.phrase.parts.keys() & _NAMES_A_DAY)


def _is_bare_time(it: _Candidate) -> bool:
    return it.alone and "clock" in it.phrase.parts and not (it.leads or it.first["meridiem"])
