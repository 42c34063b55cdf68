"""Whether words that could be a date are one, or belong to the title."""

import re

from bot.language.dates.scan import Phrase
from bot.language.sentence import Span

_NAMES_A_DATE = {"day", "offset", "month_day", "weekday", "stretch", "today", "repeat"}
_FRACTION = re.compile(r"[1-7]/[2348]|\d+/16|24/7|50/50|20/20")
_ALSO_WORDS = ("sun", "sat", "wed", "mon")


def is_meant(phrase: Phrase, title: Span, *, framed: bool = False) -> bool:
    """Whether the phrase dates the todo. `framed` is for a title that follows "remind me" or the like."""
    before, after = title.before(phrase.span), title.after(phrase.span)
    introduced = bool(phrase.lead.prefix("sure_lead"))
    if _is_number_or_name(phrase, before, introduced) or _is_past(phrase):
        return False
    if _is_in_a_proper_name(phrase, before, after):
        return False
    leads = phrase.lead.key.split()
    if not introduced and before.suffix("names_a_thing", longest=2) and not _stands_alone(phrase):
        return False
    if before and leads and (leads[0] == "from" or (leads[0] == "about" and "clock" not in phrase.parts)):
        return False
    if not after:
        return bool(before) or framed or introduced or _stands_alone(phrase)
    if _is_slight(phrase) and not (after.prefix("task_verb") or after.prefix("follows_a_date")):
        return False
    multiplies = "by" in leads and "clock" in phrase.parts
    if _is_slight(phrase) and (
        not introduced or multiplies or after.key.startswith(("of", "and", "or", "to the", "by"))
    ):
        return False
    if "clock" in phrase.parts and len(phrase.pieces) == 1 and not (phrase.lead or phrase.pieces[0]["meridiem"]):
        return not before  # "mix 1:10 with water"
    piece = phrase.pieces[0]
    exact = "clock" in phrase.parts or ("day" in phrase.parts and phrase.span.find("year") is not None)
    if not before and not introduced and (piece["adverb"] or piece["plural"] or phrase.span.key in _ALSO_WORDS):
        return bool(after.prefix("title_edge"))  # "daily standup notes", "sun cream"
    if not before:
        return introduced or bool(after.prefix("follows_a_date") or after.prefix("task_verb")) or _stands_alone(phrase)
    return bool(after.prefix("follows_a_date")) or (introduced and "for" not in leads and exact)


def _is_slight(phrase: Phrase) -> bool:
    """A lone number, which could as well count something."""
    return len(phrase.pieces) == 1 and (
        "month_day" in phrase.parts
        or ("clock" in phrase.parts and phrase.parts["clock"].plain)
        or (phrase.pieces[0].name == "numeric_date" and len(re.findall(r"\d+", phrase.pieces[0].span.key)) == 2)
    )


def _stands_alone(phrase: Phrase) -> bool:
    """Unlike "friday" or "3pm", these can hardly describe the noun beside them."""
    return phrase.pieces[0].name in ("offset", "tonight", "named_day") and not phrase.lead.key.endswith("the")


def _is_in_a_proper_name(phrase: Phrase, before: Span, after: Span) -> bool:
    """ "Psychology Today", "Publishers Weekly": capitals where the rest of the title has none."""
    piece = phrase.pieces[0]
    if len(phrase.pieces) > 1 or not before or not piece.span.text.istitle() or before.text.istitle():
        return False
    if not (piece.span.match("sounds_like_a_name") or piece["adverb"] or (piece["plural"] and not phrase.lead)):
        return False
    return bool(after) or before.text.rpartition(" ")[2].istitle()


def _is_past(phrase: Phrase) -> bool:
    piece = phrase.pieces[0]
    return not phrase.lead.key.startswith("due") and (
        piece["which"].key in ("last", "this past") or piece.span.key == "yesterday"
    )


def _is_number_or_name(phrase: Phrase, before: Span, introduced: bool) -> bool:
    piece, parts, leads = phrase.pieces[0], phrase.parts, phrase.lead.key.split()
    words, alone = piece.span.text, len(phrase.pieces) == 1
    if leads[-1:] == ["the"] and piece.name in ("weekday", "named_day", "every_cadence", "clock", "every_weekday"):
        return (
            piece["which"].key not in ("following", "coming", "next")
            and not piece["after_next"]
            and not piece.span.key.startswith("day")
        )
    if "clock" in parts and parts["clock"].plain and not parts.keys() & (_NAMES_A_DATE | {"period"}):
        timely = bool({"at", "@", "by", "around", "before"} & set(leads))
        return not timely or (parts["clock"].hour > 12 and not piece["hours"]) or bool(before.suffix("number"))
    if words[0].isdecimal() and not phrase.lead and before.suffix("names_a_number", longest=2):
        return alone and not piece["meridiem"].key.endswith("m") and piece.name != "calendar_date"
    clock = parts.get("clock")
    if clock and alone and not (phrase.lead or clock.settled) and clock.minute % 5:
        return True  # John 3:16
    if piece.name == "holiday":
        return not {"on", "by", "due"} & set(leads)
    if not alone:
        return False
    if piece.name == "whole_month" and "repeat" not in parts:
        return True  # "in June" names no day
    if piece.name == "numeric_date" and _is_slight(phrase):
        low, high = (int(each) for each in re.findall(r"\d+", words))
        unlikely = _FRACTION.fullmatch(words) or ("-" in words and high <= 12 and low <= 12 and "0" not in words[::3])
        return not {"on", "by", "due", "before"} & set(leads) and bool(unlikely or parts.get("impossible"))
    if "month_day" in parts:
        return "the" not in leads and not introduced
    if piece.name == "period":
        return not (piece["lead"] or introduced or "thing" in words)
    return words.lower() in _ALSO_WORDS and words.isupper() and not before.text.isupper()
