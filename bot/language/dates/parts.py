"""What each pattern of `dates.grammar` says. A part that cannot be true raises ValueError."""

import re
from collections.abc import Callable
from datetime import date, time, timedelta
from typing import NamedTuple, TypedDict

from dateutil.relativedelta import relativedelta, weekday

from bot.language.dates.amounts import length, number
from bot.language.dates.calendar import named_date, numeric_date
from bot.language.length import SATURDAY, Length
from bot.language.sentence import Match
from bot.language.tables import CADENCES, HOLIDAYS, MONTHS, NAMED_DAYS, PERIODS, PLURAL_WEEKDAYS, WEEKDAYS, ZONES
from todo_mcp.models import Repeat

_FRIDAY = 4
_STEPS = {"next": 1, "nxt": 1, "following": 1, "coming": 1, "upcoming": 1, "last": -1, "this past": -1}
_SHORT_ENDS = {"eow": "week", "eom": "month", "eoq": "quarter", "eoy": "year"}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Clock(NamedTuple):
    hour: int
    minute: int
    settled: bool  # false while it could be morning or evening
    plain: bool = False  # just a number, such as the 3 of "at 3"
    midnight: bool = False  # by that word, which means a day's end


class Parts(TypedDict, total=False):
    day: date
    stretch: tuple[date, date, date]  # a week or a month: its first day, its last, and the day that it means alone
    weekday: tuple[int, str]  # and its "this" or "next"
    month_day: int
    offset: Length  # from now
    shift: Length  # from the rest of the date
    clock: Clock
    period: time
    today: bool  # unless another part names the day
    end_of_day: bool
    zone: str
    repeat: Repeat
    until: date
    starts: bool  # "starting next week" gives a repeat no end
    impossible: bool


PartReader = Callable[[Match, date], Parts | None]
READERS: dict[str, PartReader] = {}


def part(reader: PartReader) -> PartReader:
    READERS[reader.__name__.lstrip("_")] = reader
    return reader


@part
def _named_day(found: Match, today: date) -> Parts | None:
    if found["day"].text.startswith("2 "):
        return None  # "2day", but not "2 day passes"
    return {"day": today + timedelta(NAMED_DAYS[found["day"].key])}


@part
def _tonight(found: Match, today: date) -> Parts:
    return {"today": True, "period": PERIODS["night"]}


@part
def _weekday(found: Match, today: date) -> Parts:
    return {"weekday": (WEEKDAYS[found["weekday"].key], found["after_next"].key or found["which"].key)}


@part
def _weekdays_ahead(found: Match, today: date) -> Parts:
    wanted = weekday((WEEKDAYS | PLURAL_WEEKDAYS)[found["plural"].key], number(found["count"]))
    return {"day": today + timedelta(1) + relativedelta(weekday=wanted)}


def _stretch(found: Match, today: date) -> tuple[str, int, date, date]:
    """Its kind, how many ahead it is, and its first and last days."""
    if found["month"]:
        month, year = MONTHS[found["month"].key], _year(found)
        first = date(year or today.year + (month < today.month), month, 1)
        return "month", 1, first, first + relativedelta(day=31)
    kind = _SHORT_ENDS.get(found["short"].key) or found["stretch"].key or "month"
    ahead = 2 if found["after_next"] else _STEPS.get(found["which"].key, 0)
    if months := _MONTHS_IN.get(kind):
        first = today + relativedelta(day=1, months=ahead * months - (today.month - 1) % months)
        return kind, ahead, first, first + relativedelta(months=months, days=-1)
    first = today + timedelta(7 * ahead - today.weekday())
    return "week", ahead, first, first + timedelta(6)


def _last_working_day(kind: str, first: date, last: date, today: date) -> date:
    friday = first + timedelta(_FRIDAY)
    return friday if kind == "week" and friday >= today else last


@part
def _whole(found: Match, today: date) -> Parts:
    kind, ahead, first, last = _stretch(found, today)
    return {"stretch": (first, last, first if ahead else _last_working_day(kind, first, last, today))}


@part
def _whole_month(found: Match, today: date) -> Parts:
    _, _, first, last = _stretch(found, today)
    return {"stretch": (first, last, max(first, today))}


@part
def _weekend(found: Match, today: date) -> Parts:
    ahead = {"next": 1, "last": -1}.get(found["which"].key, 0)
    saturday = today + timedelta(SATURDAY - today.weekday() + 7 * ahead)
    return {"stretch": (saturday, saturday + timedelta(1), saturday if ahead else max(saturday, today))}


@part
def _end_of_day(found: Match, today: date) -> Parts | None:
    named = READERS["named_day" if found["day"] else "weekday"](found, today) if found.captures else {}
    return {**(named or {}), "end_of_day": True}


@part
def _end_of(found: Match, today: date) -> Parts:
    kind, _, first, last = _stretch(found, today)
    return {"day": _last_working_day(kind, first, last, today)}


@part
def _start_of(found: Match, today: date) -> Parts:
    return {"day": _stretch(found, today)[2]}


def _year(found: Match) -> int | None:
    words = found["year"]
    if words.key.startswith("twenty"):
        return 2000 + number(words) - 20
    return (year if (year := number(words)) > 99 else 2000 + year) if words else None


@part
def _calendar_date(found: Match, today: date) -> Parts | None:
    day, month = number(found["day"]), MONTHS[found["month"].key]
    if found["short_year"] and " " in found.span.text and not 23 < number(found["year"]) < today.year % 100 + 10:
        return None  # in "3 may 9 am" the last number is no year
    if both := found["day_and_year"].key:
        return {"day": named_date(int(both[:-5]), month, int(both[-4:]), today)}
    # "2 may be enough" and "march 500 miles" are not even wrong dates.
    return {"day": named_date(day, month, _year(found), today)} if 0 < day < 40 else None


@part
def _holiday(found: Match, today: date) -> Parts:
    return {"day": named_date(*HOLIDAYS[found.span.key], None, today)}


@part
def _numeric_date(found: Match, today: date) -> Parts:
    return {"day": numeric_date(re.split(r"\D", found.span.key), found.span.sentence.reader.day_first, today)}


def _nth(found: Match) -> int:
    return -1 if found["nth"].key == "last" else number(found["nth"])


@part
def _nth_weekday(found: Match, today: date) -> Parts | None:
    _, _, first, last = _stretch(found, today)
    wanted = relativedelta(weekday=weekday(WEEKDAYS[found["weekday"].key], _nth(found)))
    day = (last if _nth(found) < 0 else first) + wanted
    if day < today and not (found["year"] or found["which"]):
        return _nth_weekday(found, last + timedelta(1))
    if day > last:
        raise ValueError("the month has no such day")
    return {"day": day}


@part
def _day_of_month(found: Match, today: date) -> Parts | None:
    day = number(found["day"])
    if not 0 < day < 40 or (found["bare"] and found.span.preceding.key != "the"):
        return None
    return {"day": _stretch(found, today)[2].replace(day=day)} if found["which"] else {"month_day": day}


@part
def _offset(found: Match, today: date) -> Parts:
    return {"offset": length(found)}


@part
def _shift(found: Match, today: date) -> Parts:
    return {"shift": -length(found) if found["back"] else length(found)}


@part
def _clock(found: Match, today: date) -> Parts | None:
    if found["half"] and not (found["hour"] or found["clock"] or found["noon"]):
        return {"clock": Clock(hour, 30, False, plain=True)} if 0 < (hour := number(found["half"])) <= 12 else None
    if not (face := _clock_face(found)):
        return None
    minutes = 15 if found["quarter"] else 30 if found["half"] else number(found["minutes"])
    in_digits = found["back"] and found["minutes"].key.isdecimal() and "min" not in found.span.key
    if minutes > 59 or (in_digits and (face.plain or minutes % 5)):
        return None  # "5 to 6" is a range
    hour, minute = divmod((face.hour * 60 + face.minute + (-minutes if found["back"] else minutes)) % (24 * 60), 60)
    if not minutes:
        return {"clock": face}
    return {"clock": Clock(hour or (0 if face.settled else 12), minute, face.settled, face.plain and not minutes)}


def _clock_face(found: Match) -> Clock | None:
    if found["noon"]:
        return Clock(0, 0, True, midnight=True) if "night" in found["noon"].key else Clock(12, 0, True)
    digits = re.split(r"\D", found["clock"].key or found["hours_range"].key)
    hour = int(digits[0]) if digits[0] else number(found["hour"])
    minute = int(digits[1]) if found["clock"] else number(found["minute"])
    half = found["meridiem"].key[:1] or _half_of_range(found, hour)
    if found["minute"].key.isdecimal() and not (len(found["minute"].key) == 2 and (half or found["hours"])):
        return None
    if len(found["meridiem"].text) == 1 and found["meridiem"].text.isupper() and not found["clock"]:
        return None  # seat 3A
    following = found.span.between(found.span.stop, len(found.span.sentence.tokens))
    if (
        100 <= hour < 2400
        and not minute
        and (
            half
            or found["hour"].key[0] == "0"
            or (found.span.preceding.key == "at" and not following and hour > 1200)
            or following.prefix("names_a_period")
            or found["military"]
        )
    ):
        hour, minute = divmod(hour, 100)  # 530pm, 0900
        if not half and 12 < hour < 24 and minute < 60:
            return Clock(hour, minute, True)
    if hour > 23 or minute > 59 or (half == "a" and hour > 12):
        if len(found["meridiem"].key) > 1 or ":" in found["clock"].key:
            raise ValueError("no such time")
        return None
    if half:
        return Clock(hour % 12 + 12 * (half == "p"), minute, True)
    plain = not (":" in found["clock"].key or "clock" in found.span.key or (found["hours"] and found["minute"]))
    leading_zero = (found["clock"] or found["hour"]).key.startswith("0")
    if found["military"] and len(found["hour"].key) < 3 and not found["clock"]:
        return None  # "at 3 hours"
    return Clock(hour, minute, hour > 12 or leading_zero or bool(found["hours"]), plain)


def _half_of_range(found: Match, hour: int) -> str:
    """The start of "11 to 1pm" is in the morning; that of "2 to 4pm" is not."""
    if not found["until"]:
        return ""
    end = int(re.findall(r"(\d+)(?:[:.]\d+)* [ap]", found.span.key)[-1])
    half = found["until"].key[0]
    return half if hour % 12 <= end % 12 else "ap"[half == "a"]


@part
def _period(found: Match, today: date) -> Parts:
    period: Parts = {"period": PERIODS[found["period"].key]}
    return {**period, "today": True} if found["this"] else period


@part
def _zone(found: Match, today: date) -> Parts:
    return {"zone": ZONES[found["zone"].key]}


def _interval(found: Match) -> int:
    return (
        2 if found["interval"].key in ("other", "alternate") else number(found["interval"]) if found["interval"] else 1
    )


def _weekdays(found: Match) -> tuple[int, ...]:
    names = found.all("plural") + found.all("weekday") + found.all("through")
    days = [(WEEKDAYS | PLURAL_WEEKDAYS)[name.key] for name in names]
    if found["through"]:
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    return tuple(sorted(set(days)))


@part
def _every_day_except(found: Match, today: date) -> Parts:
    left_out = {*_weekdays(found), *((5, 6) if found["weekends"] or found["workdays"] else ())}
    return {"repeat": Repeat(frequency="weekly", weekdays=tuple(day for day in range(7) if day not in left_out))}


@part
def _every_cadence(found: Match, today: date) -> Parts:
    frequency, times = CADENCES[found["cadence"].key]
    return {"repeat": Repeat(frequency=frequency, interval=times * _interval(found), weekdays=_weekdays(found))}


@part
def _every_period(found: Match, today: date) -> Parts:
    return {"repeat": Repeat(frequency="daily"), "period": PERIODS[found["period"].key]}


@part
def _every_weekday(found: Match, today: date) -> Parts | None:
    if found["through"] and found["through"].preceding.start == found["weekday"].start and "-" not in found.span.text:
        return None  # "every mon wed" is two days, not a range
    days = (0, 1, 2, 3, 4) if found["workdays"] else (5, 6) if found["weekends"] else _weekdays(found)
    return {"repeat": Repeat(frequency="weekly", interval=_interval(found), weekdays=days)}


@part
def _every_nth_weekday(found: Match, today: date) -> Parts:
    rule = {"frequency": "monthly", "interval": _interval(found), "weekdays": _weekdays(found), "week": _nth(found)}
    yearly = {"frequency": "yearly", "month": MONTHS[found["month"].key]} if found["month"] else {}
    return {"repeat": Repeat.model_validate(rule | yearly)}


@part
def _every_month_day(found: Match, today: date) -> Parts:
    day = 31 if found["last"] else number(found["day"])
    return {"repeat": Repeat(frequency="monthly", interval=_interval(found), month_day=day)}


@part
def _every_year(found: Match, today: date) -> Parts:
    day = named_date(number(found["day"]), MONTHS[found["month"].key], None, today)
    return {"repeat": Repeat(frequency="yearly", month=day.month, month_day=day.day)}


@part
def _after_completion(found: Match, today: date) -> Parts:
    frequency, times = CADENCES[found["cadence"].key]
    return {"repeat": Repeat(frequency=frequency, interval=times * _interval(found), from_completion=True)}
