"""Whether a part that is doubtful alone makes sense where it stands. Each check is named after its pattern."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.language.dates.parts import NAMES_THE_DAY, Parts
from bot.language.matching.sentence import Match, Span
from todo_mcp.repeat import WORKING_WEEK, Repeat


@dataclass(frozen=True, slots=True)
class Place:
    piece: Match
    new: Parts  # what the piece says
    before: Parts  # and the parts before it
    between: Span  # the words between them
    after: Span

    @property
    def rule(self) -> Repeat | None:
        return self.before.get("repeat")

    @property
    def ends_a_phrase(self) -> bool:
        return not self.after or bool(self.after.prefix("follows_a_date"))

    def follows(self, *names: str) -> bool:
        return not self.before.keys().isdisjoint(names)


def fits(place: Place) -> bool:
    stretch = place.before.get("stretch")
    if stretch and stretch[1] < place.after.sentence.local.now.date() and place.between.find("sure_lead"):
        return False  # "for last week by friday"
    if "clock" not in place.new and place.between.find("about_word"):
        return False  # "at 4 about the 5 invoices"
    check = _CHECKS.get(place.piece.name)
    return not check or check(place)


def _clock(place: Place) -> bool:
    piece = place.piece
    if (piece["hours_range"] and not piece["until"]) or piece["bare_range"]:
        return _is_a_range_of_hours(place)
    if piece["if_expected"]:
        return _is_expected(place)
    if len(piece["meridiem"].key) == 1 and " " in piece.span.text:
        return False  # "at 3 a call"
    is_just_a_number = "clock" in place.new and place.new["clock"].plain
    if is_just_a_number and place.after.prefix("a_unit_of_time"):
        return False  # "for 15 minutes"
    return not (is_just_a_number and place.before) or _is_an_hour(place)


def _is_a_range_of_hours(place: Place) -> bool:
    """True for "tomorrow 10-11" and "10:00 - 11:00", but not for "pages 10-11" or "at 3 to 4 people"."""
    if place.piece["bare_range"] and not (place.ends_a_phrase or place.after.prefix("starts_a_day")):
        return False
    return ":" in place.piece["end"].key or place.follows(*NAMES_THE_DAY, "weekday", "repeat")


def _is_expected(place: Place) -> bool:
    """True for "tomorrow after 3" and "remind me in 20", but not for "after 3 attempts"."""
    is_awaited = place.follows(*NAMES_THE_DAY, "weekday") or place.piece.span.preceding.match("me")
    return bool(is_awaited) and place.ends_a_phrase


def _is_an_hour(place: Place) -> bool:
    """True for "friday 3" and "tomorrow at 3", but not for "tomorrow 3 eggs", "friday for 2" or "the first one"."""
    between, after = place.between, place.after
    if after.prefix("month") or between.match("before_a_count") or (not between and place.piece.span.match("todo")):
        return False
    return place.ends_a_phrase or bool(between or after.prefix("period"))


def _period(place: Place) -> bool:
    piece, after, word_before = place.piece, place.after, place.piece.span.preceding
    if piece["half_of_day"]:
        return bool(place.before) and not place.follows("clock")  # "tomorrow pm"
    if place.before or piece["lead"] or "thing" in piece.span.key:
        return True
    if word_before.match("any_word") and piece["period"].match("ends_a_name"):
        return False  # "quiz night"
    is_led_up_to = word_before.match("me") or word_before.match("by")
    return bool(is_led_up_to or after.prefix("sure_lead") or after.prefix("names_the_day"))


def _weekday(place: Place) -> bool:
    """Not in "read USA Today by monday", nor the second of "tomorrow 9am, friday 4pm"."""
    starts_another = place.between.find("by") or (place.between.key == "," and place.follows("clock"))
    return not (place.follows("day") and starts_another)


def _day_of_month(place: Place) -> bool:
    goes_with = ("repeat", "weekday", "stretch", "clock", "period", "shift")
    return "month_day" not in place.new or not place.before or place.follows(*goes_with)


def _calendar_date(place: Place) -> bool:
    """Not the "3 March" of "chapter 3 March 20"."""
    day, after = place.piece["day"], place.after
    opens_with_a_number = day.match("number") and day.start == place.piece.span.start
    return not (opens_with_a_number and after.prefix("number") and not after.prefix("exact_time"))


def _numeric_date(place: Place) -> bool:
    """The "12-1" of "friday 12-1" and the "9-5" of "hourly 9-5" are hours."""
    if not place.piece.span.match("hour_range"):
        return True
    if place.follows("weekday") and "day" in place.new:
        return place.new["day"].weekday() == place.before["weekday"][0]
    return not _within_a_day(place)


def _within_a_day(place: Place) -> bool:
    return bool(place.rule and place.rule.is_within_a_day)


def _every_cadence(place: Place) -> bool:
    """Not the second of "every friday weekly review"."""
    return not (place.piece["adverb"] and place.rule) or place.ends_a_phrase


def _every_weekday(place: Place) -> bool:
    """Days with no "every" repeat, but for "not friday, monday", "monday to wednesday" and "monday and friday"."""
    words = place.piece["unmarked"]
    if not words or place.rule or words.find("weekdays"):
        return True
    if words.find("onward"):
        return "repeat" in place.new and place.new["repeat"].weekdays == WORKING_WEEK
    is_a_pair = "and" in words.key.split() and not place.piece.all("weekday")[2:]
    return not is_a_pair and words.preceding.key != "not"


def _every_nth_weekday(place: Place) -> bool:
    """Alone, "the last friday" comes once."""
    piece, frequency = place.piece, place.rule and place.rule.frequency
    if not piece["follows"]:
        return True
    if piece["month"]:
        return frequency == "yearly" or bool(place.after.prefix("every_year_after"))
    return frequency == "monthly" or bool(place.after.prefix("another_nth") or piece.all("nth")[1:])


def _list_of_days(place: Place) -> bool:
    """Not in "on the 16th, 6 times" or "the 1st and 15th floors"."""
    from_its_last_word = place.after.between(place.after.start - 1, place.after.stop)
    if place.piece.all("day")[1:] and from_its_last_word.prefix("a_count"):
        return False
    return not place.piece["spread"] or place.ends_a_phrase


_CHECKS: dict[str, Callable[[Place], bool]] = {
    "clock": _clock,
    "minutes_ahead": _is_expected,
    "period": _period,
    "zone": lambda place: place.follows("clock", "end_of_day"),
    "weekday": _weekday,
    "day_of_month": _day_of_month,
    "calendar_date": _calendar_date,
    "numeric_date": _numeric_date,
    "year_after_time": lambda place: place.follows("day"),
    "every_cadence": _every_cadence,
    "every_weekday": _every_weekday,
    "every_nth_weekday": _every_nth_weekday,
    "every_month_day": _list_of_days,
    "every_year": _list_of_days,
    "working_hours": _within_a_day,
    "on_the_hour": _within_a_day,
}
