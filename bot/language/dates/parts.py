"""What a pattern of `dates.grammar` can say. Its reader gives None to decline, or raises ValueError if untrue."""

from collections.abc import Callable
from datetime import date, time
from typing import NamedTuple, TypedDict

from bot.language.matching.sentence import Match
from todo_mcp.length import Length
from todo_mcp.repeat import Repeat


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
    year: int
    offset: Length  # from now
    shift: Length  # from the rest of the date
    clock: Clock
    period: time
    today: bool  # unless another part names the day
    end_of_day: bool
    zone: str
    clock_end: Clock  # of a range
    repeat: Repeat
    per_period: int  # the 2 of "twice a week", which its days or times must bear out
    usual_hours: bool  # "during the day", unless a range says which
    minute: int  # past each hour
    lasts: Length  # from a repeat's start
    not_on: tuple[int, ...]  # weekdays
    starts: bool  # "starting next week" gives a repeat no end
    more: tuple[Parts, ...]  # what follows each "and": "tuesday at 10 and thursday at 2"
    impossible: bool


NAMES_THE_DAY = {"day", "offset", "month_day"}
PartReader = Callable[[Match, date], Parts | None]
READERS: dict[str, PartReader] = {}


def part(reader: PartReader) -> PartReader:
    READERS[reader.__name__.lstrip("_")] = reader
    return reader
