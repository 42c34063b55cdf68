"""Reads the parts of a date one after another, for as long as each fits with those before it."""

from dataclasses import dataclass

from bot.language.dates.parts import READERS, Parts
from bot.language.dates.schedule import merged
from bot.language.matching.sentence import Match, Span
from todo_mcp.repeat import WORKING_WEEK

MOST_JOINTS = 3
NAMES_THE_DAY = {"day", "offset", "month_day"}


@dataclass(frozen=True)
class Run:
    pieces: tuple[Match, ...]
    parts: Parts
    rest: Span  # the words after it


def run_at_start(words: Span, before: Parts | None = None, *, joints: int = MOST_JOINTS, once: bool = False) -> Run:
    """It stops short of a repeat's limit, and with `once` reads no repeat. `joints` may lead up to its first part."""
    run = Run((), before or {}, words)
    while step := next_part(run.rest, run.parts, MOST_JOINTS if run.pieces else joints, once):
        piece, new = step
        run = Run((*run.pieces, piece), combined(run.parts, new) or {}, run.rest.after(piece.span))
        if (once or "repeat" in run.parts) and run.rest.prefix("a_limit"):
            break
    return run


def next_part(rest: Span, parts: Parts, joints: int, once: bool) -> tuple[Match, Parts] | None:
    today, start = rest.sentence.local.now.date(), rest.start
    for _ in range(joints + 1):
        # A bare number is an hour only if it can be no day: "friday 19".
        for piece in sorted(rest.openings(), key=lambda each: (-each.span.stop, each.name == "clock")):
            try:
                new = READERS[piece.name](piece, today)
            except (ValueError, OverflowError):
                new = {"impossible": True}
            if once and new and "repeat" in new:
                continue
            if new and combined(parts, new) and _fits(piece, new, parts, rest.between(start, rest.start), rest):
                return piece, new
        if not (joint := rest.prefix("date_joint")):
            break
        rest = rest.after(joint.span)
    return None


def combined(parts: Parts, new: Parts) -> Parts | None:
    """None if they clash. "Weekly" goes with "on mondays", and "first thing" with "morning"."""
    if "shift" in new and parts.keys() & NAMES_THE_DAY:
        return None
    again = (parts.keys() & new.keys()) - {"repeat", "usual_hours"}
    if parts.get("period") == new.get("period"):
        again.discard("period")
    if again or (parts.keys() & NAMES_THE_DAY and new.keys() & NAMES_THE_DAY):
        return None
    if "repeat" not in parts or "repeat" not in new:
        return parts | new
    return parts | new | {"repeat": rule} if (rule := merged(parts["repeat"], new["repeat"])) else None


def _fits_a_repeat(piece: Match, new: Parts, parts: Parts, after: Span) -> bool | None:
    """None for a part that is no more doubtful in a repeat than elsewhere."""
    rule = parts.get("repeat")
    if piece.name in ("working_hours", "on_the_hour"):
        return bool(rule and rule.is_within_a_day)
    if piece["follows"] and piece["month"]:
        return bool((rule and rule.frequency == "yearly") or after.prefix("every_year_after"))
    if piece["follows"]:  # "the last friday" alone comes once
        return bool((rule and rule.frequency == "monthly") or after.prefix("another_nth") or piece.all("nth")[1:])
    if piece["unmarked"] and piece.span.preceding.key == "not" and not rule:
        return False  # "not friday, monday"
    if piece["unmarked"] and piece.span.find("onward") and not rule:
        return "repeat" in new and new["repeat"].weekdays == WORKING_WEEK  # "move it from monday to wednesday"
    if piece["unmarked"] and "and" in piece.span.key.split() and not piece.span.find("weekdays"):
        return bool(rule) or len(piece.all("weekday")) > 2  # "monday and wednesday" may be just the coming two
    if piece.name == "numeric_date" and rule and rule.is_within_a_day and piece.span.match("hour_range"):
        return False
    if piece.all("day")[1:] and after.between(after.start - 1, after.stop).prefix("a_count"):
        return False  # "on the 16th, 6 times"
    if piece["spread"]:
        return not after or bool(after.prefix("follows_a_date"))  # not "the 1st and 15th floors"
    if piece["adverb"] and rule:
        return not after or bool(after.prefix("follows_a_date"))  # not "every friday weekly review"
    return None


def _is_a_range_of_hours(piece: Match, parts: Parts, after: Span) -> bool:
    """True for "tomorrow 10-11" and "10:00 - 11:00", but not for "pages 10-11" or "at 3 to 4 people"."""
    if piece["bare_range"] and after and not after.prefix("follows_a_date") and not after.prefix("starts_a_day"):
        return False
    return ":" in piece["end"].key or bool(parts.keys() & (NAMES_THE_DAY | {"weekday", "repeat"}))


def _fits(piece: Match, new: Parts, parts: Parts, joint: Span, rest: Span) -> bool:
    """Whether a part that is doubtful alone makes sense where it stands."""
    after = rest.after(piece.span)
    if "stretch" in parts and parts["stretch"][1] < rest.sentence.local.now.date() and joint.find("sure_lead"):
        return False  # "for last week by friday"
    if (fits := _fits_a_repeat(piece, new, parts, after)) is not None:
        return fits
    if "clock" not in new and joint.find("about_word"):
        return False  # "at 4 about the 5 invoices"
    if (piece["hours_range"] and not piece["until"]) or piece["bare_range"]:
        return _is_a_range_of_hours(piece, parts, after)
    if piece.span.match("hour_range") and "weekday" in parts and "day" in new:
        return new["day"].weekday() == parts["weekday"][0]  # "friday 12-1" is no day in December
    if piece["if_expected"]:
        expected = parts.keys() & (NAMES_THE_DAY | {"weekday"}) or piece.span.preceding.match("me")
        return bool(expected and (not after or after.prefix("follows_a_date")))  # not "after 3 attempts"
    if piece.name == "calendar_date" and piece["day"].match("number") and piece["day"].start == piece.span.start:
        return not (after.prefix("number") and not after.prefix("exact_time"))  # "chapter 3 March 20"
    if piece["half_of_day"]:
        return bool(parts) and "clock" not in parts  # "tomorrow pm"
    if "weekday" in new and parts.keys() >= {"day", "clock"} and joint.key == ",":
        return False  # "tomorrow 9am, friday 4pm"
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
        if after.prefix("month") or joint.match("before_a_count") or (not joint and piece.span.match("todo")):
            return False  # "friday for 2", "the first one"
        return not after or bool(joint or after.prefix("follows_a_date") or after.prefix("period"))
    if "period" in new and not parts and not (piece["lead"] or piece.name != "period" or "thing" in piece.span.key):
        ends_a_name = piece.span.preceding.match("any_word") and piece["period"].match("ends_a_name")  # "quiz night"
        goes_on = after.prefix("sure_lead") or after.prefix("names_the_day") or piece.span.preceding.match("me")
        goes_on = goes_on or piece.span.preceding.match("by")
        return not ends_a_name and bool(goes_on)
    return True
