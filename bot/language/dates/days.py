"""The parts that name a day."""

from calendar import SATURDAY, month_name
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta, weekday

from bot.language.dates.amounts import length, number
from bot.language.dates.calendar import next_such_day, typed_date
from bot.language.dates.parts import READERS, Parts, part
from bot.language.lexicon import HOLIDAYS, MONTHS, NAMED_DAYS, PERIODS, PLURAL_WEEKDAYS, WEEKDAYS
from bot.language.matching.sentence import Match, Span
from todo_mcp.length import Length

_FRIDAY = 4
_STEPS = {
    "next": 1,
    "nxt": 1,
    "following": 1,
    "coming": 1,
    "upcoming": 1,
    "this coming": 1,
    "this upcoming": 1,
    "last": -1,
    "this past": -1,
}
_SHORT_ENDS = {"eow": "week", "eom": "month", "eoq": "quarter", "eoy": "year"}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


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
    if found["nth_quarter"]:
        month = 3 * number(found["nth_quarter"])
        last = date(_year(found) or today.year + (month < today.month), month, 1) + relativedelta(day=31)
        return "quarter", 1, last + relativedelta(months=-2, day=1), last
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
def _minutes_ahead(found: Match, today: date) -> Parts | None:
    minutes = number(found["minutes"])
    return {"offset": Length(seconds=60 * minutes)} if minutes < 100 and found.span.preceding.match("me") else None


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
    if not (0 < day < 40 or found["day_and_year"]):
        return None  # "march 500 miles" is not even a wrong date
    # dateparser knows the names of months, but not "twenty second" or "two thousand thirty".
    pieces = (month_name[month], found["day_and_year"].key or day, _year(found) or "")
    return {"day": typed_date(" ".join(map(str, pieces)), today)}


@part
def _holiday(found: Match, today: date) -> Parts:
    return {"day": next_such_day(*HOLIDAYS[found.span.key], today)}


@part
def _numeric_date(found: Match, today: date) -> Parts | None:
    if found["dotted"]:  # "24.11." has its day first wherever it is written, but "on version 2.1." is no date
        is_expected = found.span.start == 0 or found.span.preceding.match("before_a_dotted_date")
        return (
            {"day": typed_date(found["dotted"].key.replace(".", "/"), today, day_first=True)} if is_expected else None
        )
    return {"day": typed_date(found.span.key, today, day_first=found.span.sentence.local.day_first)}


def nth(words: Span) -> int:
    """Counted back from -1 for "last" and "second to last"."""
    if words.key in ("penultimate", "next to last"):
        return -2
    return -(number(words) or 1) if words.key.endswith(("last", "final")) else number(words)


@part
def _nth_weekday(found: Match, today: date) -> Parts | None:
    _, _, first, last = _stretch(found, today)
    wanted = relativedelta(weekday=weekday(WEEKDAYS[found["weekday"].key], nth(found["nth"])))
    day = (last if nth(found["nth"]) < 0 else first) + wanted
    if day < today and not (found["year"] or found["which"]):
        return _nth_weekday(found, last + timedelta(1))
    if day > last:
        raise ValueError("the month has no such day")
    return {"day": day}


@part
def _day_of_month(found: Match, today: date) -> Parts | None:
    day, before = number(found["day"]), found.span.preceding
    is_bare = found["bare"] or found.span.match("ordinal_word")  # "do this first"
    if not 0 < day < 40 or (is_bare and before.key != "the" and not (day > 12 and before.match("weekday"))):
        return None
    return {"day": _stretch(found, today)[2].replace(day=day)} if found["which"] else {"month_day": day}


@part
def _offset(found: Match, today: date) -> Parts:
    return {"offset": length(found)}


@part
def _shift(found: Match, today: date) -> Parts:
    return {"shift": -length(found) if found["back"] else length(found)}


@part
def _year_after_time(found: Match, today: date) -> Parts | None:
    """The year of "Mar 26 15:45:00 2027"."""
    return {"year": number(found["year"])} if ":" in found.span.preceding.key else None
