"""How a todo recurs. Sentences, the form, the tools and files all use this one shape."""

import datetime as dt
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StrictBool,
    StrictInt,
    WithJsonSchema,
    WrapSerializer,
    model_validator,
)

from todo_mcp.values import Day, Model, WallTime, ZoneName

Frequency = Literal["minutely", "hourly", "daily", "weekly", "monthly", "yearly"]
WORKING_WEEK = (0, 1, 2, 3, 4)
FEWEST_MINUTES = 5
MOST_OCCURRENCES = 1000  # in a count
MOST_EXCEPTIONS = 50
_MOST_WEEKS = 5
_MOST_TIMES = 48
_HOURS_IN_A_DAY = 24


def _listed(value: object) -> object:
    return () if value is None else value if isinstance(value, list | tuple | set) else (value,)


def _in_order(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Places that are counted from the end come last."""
    return tuple(sorted(set(values), key=lambda value: (isinstance(value, int) and value < 0, value)))


def _alone_if_single(values: tuple[Any, ...], dump: SerializerFunctionWrapHandler) -> Any:
    dumped = dump(values)
    return dumped if len(dumped) > 1 else next(iter(dumped), None)


def _one_or_more(kind: str) -> tuple[object, ...]:
    schema = WithJsonSchema({"anyOf": [{"type": kind}, {"type": "array", "items": {"type": kind}}, {"type": "null"}]})
    return BeforeValidator(_listed), AfterValidator(_in_order), WrapSerializer(_alone_if_single), schema


def _not_zero(place: int) -> int:
    if not place:
        raise ValueError("count from 1, or back from -1")
    return place


def _local(clock: dt.time) -> dt.time:
    if clock.tzinfo:
        raise ValueError("a time is local to the rule's timezone, and takes no offset")
    return clock


_INTEGERS, _STRINGS = _one_or_more("integer"), _one_or_more("string")
_Time = Annotated[WallTime, AfterValidator(_local)]
_Weekdays = Annotated[tuple[Annotated[StrictInt, Field(ge=0, le=6)], ...], AfterValidator(_in_order)]
_Weeks = Annotated[tuple[Annotated[StrictInt, Field(ge=-23, le=23), AfterValidator(_not_zero)], ...], *_INTEGERS]
_MonthDays = Annotated[tuple[Annotated[StrictInt, Field(ge=-28, le=31), AfterValidator(_not_zero)], ...], *_INTEGERS]
_Months = Annotated[tuple[Annotated[StrictInt, Field(ge=1, le=12)], ...], *_INTEGERS]
_Times = Annotated[tuple[_Time, ...], *_STRINGS]


class Pattern(Model):
    """Which days of a week, a month or a year, and at what times. Each plural is singular on the wire."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    weekdays: _Weekdays = Field((), description="Monday is 0, Sunday 6. For a weekly rule, or with `week`")
    weeks: _Weeks = Field(
        (),
        validation_alias="week",
        serialization_alias="week",
        description="Which of the month's `weekdays`; -1 is the last",
    )
    month_days: _MonthDays = Field(
        (), validation_alias="month_day", serialization_alias="month_day", description="31 is the month's last day"
    )
    months: _Months = Field((), validation_alias="month", serialization_alias="month")
    times: _Times = Field((), validation_alias="time", serialization_alias="time", description="Such as 09:00")


class Repeat(Pattern):
    """How a todo recurs. The server fills in what is left out from the due date and the caller."""

    frequency: Frequency
    interval: Annotated[StrictInt, Field(ge=1, le=1440)] = Field(1, description="2 is every other")
    also: tuple[Pattern, ...] = Field((), max_length=12, description="More days, or days with other times")
    window: tuple[_Time, _Time] | None = Field(None, description="First and last time, if hourly or minutely")
    from_completion: bool = Field(False, description="Count the interval from when it was done")
    until: Day | None = Field(None, description="The last day, as a date")
    until_time: _Time | None = None
    count: Annotated[StrictInt, Field(ge=1, le=MOST_OCCURRENCES)] | None = Field(
        None, description="Occurrences left, with the current one"
    )
    exceptions: tuple[tuple[Day, Day], ...] = Field(
        (), max_length=MOST_EXCEPTIONS, description="The first and last day of each stretch that is left out"
    )
    paused: StrictBool = False
    start: Day | None = Field(None, description="The day that the current occurrence was first scheduled for")
    start_time: _Time | None = Field(None, description="And its time, if a day has several")
    timezone: ZoneName | None = Field(None, description="IANA name, if not the person's own")
    keeps_timezone: StrictBool = Field(False, description="Otherwise the rule follows its owner to another zone")

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return self, *self.also

    @property
    def is_within_a_day(self) -> bool:
        return self.frequency in ("minutely", "hourly")

    @property
    def is_timed(self) -> bool:
        return bool(self.times) or self.is_within_a_day

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if problem := next(filter(None, [self._problem(), *map(self._problem_with, self.patterns)]), None):
            raise ValueError(problem)
        return self

    def _problem(self) -> str | None:
        if self.frequency == "minutely" and self.interval < FEWEST_MINUTES:
            return f"a repeat comes at most every {FEWEST_MINUTES} minutes"
        if self.window and not self.is_within_a_day:
            return "window needs an hourly or minutely rule"
        if self.window and self.frequency == "hourly" and self.interval > _HOURS_IN_A_DAY:
            return "a rule with a window comes at least once a day"
        if self.is_within_a_day and (self.also or len(self.times) > 1):
            return "an hourly or minutely rule takes one time to start from, and no `also`"
        if any(first > last for first, last in self.exceptions):
            return "an exception ends before it starts"
        return "until_time needs until" if self.until_time and not self.until else None

    def _problem_with(self, pattern: Pattern) -> str | None:
        if (pattern.weeks or pattern.month_days) and self.frequency not in ("monthly", "yearly"):
            return "week and month_day need a monthly or yearly rule"
        if pattern.weeks and (pattern.month_days or not pattern.weekdays):
            return "week needs weekdays, and no month_day"
        if any(abs(week) > _MOST_WEEKS * len(pattern.weekdays) for week in pattern.weeks):
            return "no month has that many of those weekdays"
        if pattern.weekdays and not (pattern.weeks or self.frequency == "weekly" or self.is_within_a_day):
            return "weekdays need the frequency weekly, or monthly with a week"
        if len(pattern.times) > _MOST_TIMES:
            return f"a rule has up to {_MOST_TIMES} times a day"
        return "if one pattern has a time, the rule needs one too" if pattern.times and not self.times else None
