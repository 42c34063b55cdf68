"""Words that stand for a value. The grammar can use each table as a rule."""

from collections.abc import Iterable
from datetime import time

from todo_mcp.clock import MORNING
from todo_mcp.models import Priority
from todo_mcp.repeat import Frequency


def _numbered(spellings: str, start: int = 0, step: int = 1) -> dict[str, int]:
    groups = spellings.split(",")
    return {word: start + step * n for n, group in enumerate(groups) for word in group.split()}


WEEKDAYS = _numbered(
    "monday mon, tuesday tue tues, wednesday wed weds, thursday thu thur thurs, friday fri, saturday sat, sunday sun"
)
PLURAL_WEEKDAYS = _numbered("mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays")
SHORT_WEEKDAYS = {"mons": 0, "tu": 1, "fris": 4, "sats": 5, "suns": 6}
DAY_LETTERS = {
    **dict.fromkeys(["mwf", "m / w / f", "m w f"], (0, 2, 4)),
    **dict.fromkeys(["tth", "t / th", "tuth"], (1, 3)),
}
MONTHS = _numbered(
    "january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, september sep sept, "
    "october oct, november nov, december dec",
    start=1,
)
DIGITS = _numbered("one, two, three, four, five, six, seven, eight, nine", start=1)
TEENS = _numbered("ten, eleven, twelve, thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen", start=10)
TENS = _numbered("twenty, thirty, forty fourty, fifty, sixty, seventy, eighty, ninety", start=20, step=10)
ORDINALS = {"twentieth": 20, "thirtieth": 30} | _numbered(
    "first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh, twelfth, thirteenth, "
    "fourteenth, fifteenth, sixteenth, seventeenth, eighteenth, nineteenth",
    start=1,
)
NUMBERS = DIGITS | TEENS | TENS | ORDINALS

NAMED_DAYS = {
    **dict.fromkeys(["today", "tdy", "2 day", "later today"], 0),
    **dict.fromkeys(
        ["tomorrow", "tmrw", "tmr", "tmw", "tmrow", "tomo", "tomoz", "tomoro", "2 morrow", "2 mrw", "2 moro"], 1
    ),
    **dict.fromkeys(["next day", "the next day", "tommorow", "tommorrow", "tomorow"], 1),
    **dict.fromkeys(["day after tomorrow", "day after tmrw", "day after next", "overmorrow"], 2),
    "yesterday": -1,
}
HOLIDAYS = {
    **dict.fromkeys(["new year's day", "new years day"], (1, 1)),
    **dict.fromkeys(["valentine's day", "valentines day"], (14, 2)),
    "halloween": (31, 10),
    "boxing day": (26, 12),
    **dict.fromkeys(["christmas eve", "xmas eve"], (24, 12)),
    **dict.fromkeys(["christmas", "christmas day", "xmas"], (25, 12)),
    **dict.fromkeys(["new year's eve", "new years eve"], (31, 12)),
}
PERIODS = {
    **dict.fromkeys(["morning", "first thing", "breakfast time"], MORNING),
    **dict.fromkeys(["lunchtime", "lunch time"], time(12)),
    "after lunch": time(13),
    "afternoon": time(14),
    "after work": time(17, 30),
    "evening": time(18),
    **dict.fromkeys(["night", "nite", "nighttime"], time(20)),
}
UNITS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], "seconds"),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], "minutes"),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours", "hour's"], "hours"),
    **dict.fromkeys(["d", "day", "days", "day's"], "days"),
    **{f"{kind} {day}": "business days" for kind in ("business", "working", "work", "biz") for day in ("day", "days")},
    **dict.fromkeys(["workday", "workdays", "weekdays"], "business days"),
    **dict.fromkeys(["w", "wk", "wks", "week", "weeks", "week's"], "weeks"),
    **dict.fromkeys(["fortnight", "fortnights", "fortnight's"], "fortnights"),
    **dict.fromkeys(["mo", "mos", "month", "months", "month's"], "months"),
    **dict.fromkeys(["y", "yr", "yrs", "year", "years", "year's"], "years"),
}
HOW_OFTEN: dict[str, tuple[Frequency, int]] = {
    "daily": ("daily", 1),
    "weekly": ("weekly", 1),
    **dict.fromkeys(["fortnightly", "biweekly", "bi weekly"], ("weekly", 2)),
    "monthly": ("monthly", 1),
    **dict.fromkeys(["bimonthly", "bi monthly"], ("monthly", 2)),
    "quarterly": ("monthly", 3),
    **dict.fromkeys(
        ["half yearly", "semi annually", "semiannually", "semi annual", "semiannual", "biannually"], ("monthly", 6)
    ),
    **dict.fromkeys(["yearly", "annual", "annually"], ("yearly", 1)),
}
CADENCES: dict[str, tuple[Frequency, int]] = {
    **HOW_OFTEN,
    **dict.fromkeys(["day", "days", "everyday", "nightly"], ("daily", 1)),
    **dict.fromkeys(["week", "weeks", "wk", "wks"], ("weekly", 1)),
    "fortnight": ("weekly", 2),
    **dict.fromkeys(["month", "months", "mo", "mos"], ("monthly", 1)),
    **dict.fromkeys(["quarter", "quarters"], ("monthly", 3)),
    "half year": ("monthly", 6),
    **dict.fromkeys(["year", "years", "yr", "yrs"], ("yearly", 1)),
}
# People write PST all year and mean the clock on the wall, so these name regions and not offsets.
ZONES = {
    **dict.fromkeys(["pt", "pst", "pdt", "pacific"], "America/Los_Angeles"),
    **dict.fromkeys(["mt", "mst", "mdt", "mountain time"], "America/Denver"),
    **dict.fromkeys(["ct", "cst", "cdt", "central"], "America/Chicago"),
    **dict.fromkeys(["et", "est", "edt", "eastern", "new york time"], "America/New_York"),
    **dict.fromkeys(["utc", "gmt", "z"], "UTC"),
    **dict.fromkeys(["bst", "uk time", "london time"], "Europe/London"),
    **dict.fromkeys(["cet", "cest", "paris time", "berlin time"], "Europe/Paris"),
    **dict.fromkeys(["eet", "eest"], "Europe/Athens"),
    **dict.fromkeys(["ist", "india time"], "Asia/Kolkata"),
    **dict.fromkeys(["sgt", "hkt"], "Asia/Singapore"),
    **dict.fromkeys(["jst", "kst", "tokyo time"], "Asia/Tokyo"),
    **dict.fromkeys(["aest", "aedt", "sydney time"], "Australia/Sydney"),
    **dict.fromkeys(["nzst", "nzdt"], "Pacific/Auckland"),
}
# Offsets that are no whole number of hours, and a place that keeps each all year.
ODD_OFFSETS = {
    "+3:30": "Asia/Tehran",
    "+4:30": "Asia/Kabul",
    "+5:30": "Asia/Kolkata",
    "+5:45": "Asia/Kathmandu",
    "+6:30": "Asia/Yangon",
    "+9:30": "Australia/Darwin",
}
PRIORITIES: tuple[Priority, ...] = ("high", "medium", "low")
_PASTS = (
    "bought buy, paid pay, sent send, wrote write, written write, made make, got get, took take, gave give, fed feed, "
    "went go, met meet, ran run, spoke speak, told tell, brought bring, built build, sold sell, found find, "
    "swept sweep, hung hang, drove drive, ate eat, drank drink, threw throw, left leave, saw see, "
    "spoken speak, taken take, given give, held hold, taught teach, dug dig, drew draw, chose choose, rang ring, "
    "rewrote rewrite, redid redo, laid lay, lent lend, spent spend, won win, caught catch, broke break, shot shoot"
)
IRREGULAR_PAST = dict(pair.split() for pair in _PASTS.split(","))

TABLES: dict[str, Iterable[str]] = {
    "weekday": WEEKDAYS,
    "weekdays": PLURAL_WEEKDAYS,
    "short_weekday": SHORT_WEEKDAYS,
    "day_letters": DAY_LETTERS,
    "how_often": HOW_OFTEN,
    "month": MONTHS,
    "digit": DIGITS,
    "teen": TEENS,
    "tens": TENS,
    "ordinal_word": ORDINALS,
    "named_day": NAMED_DAYS,
    "holiday": HOLIDAYS,
    "period": PERIODS,
    "unit": UNITS,
    "cadence": CADENCES,
    "zone": ZONES,
}
