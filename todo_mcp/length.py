"""A length of time, as people count it."""

from calendar import SATURDAY
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from dateutil.relativedelta import relativedelta
from pydantic import BeforeValidator

_DAY = 24 * 3600
_LONGEST = 1000 * 366  # days
_MOST_BUSINESS_DAYS = 5000  # they are counted one by one


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected an integer")
    return value


_Count = Annotated[int, BeforeValidator(_not_a_boolean)]


@dataclass(frozen=True)
class Length:
    """Hours are counted on a stopwatch and days on a calendar; the two differ when the clocks change."""

    seconds: _Count = 0
    days: _Count = 0
    months: _Count = 0
    business_days: _Count = 0

    def __post_init__(self) -> None:
        days = abs(self.seconds) // _DAY + abs(self.days) + 31 * abs(self.months)
        if days > _LONGEST or abs(self.business_days) > _MOST_BUSINESS_DAYS:
            raise ValueError("that length of time is too long")

    def __neg__(self) -> Length:
        return Length(-self.seconds, -self.days, -self.months, -self.business_days)

    def after_day(self, day: date) -> date:
        day += relativedelta(months=self.months, days=self.days)
        step = timedelta(1 if self.business_days > 0 else -1)
        for _ in range(abs(self.business_days)):
            day += step
            while day.weekday() >= SATURDAY:
                day += step
        return day

    def after(self, moment: datetime) -> datetime:
        on_the_day = datetime.combine(self.after_day(moment.date()), moment.timetz())
        return (on_the_day.astimezone(UTC) + timedelta(seconds=self.seconds)).astimezone(moment.tzinfo)


DEFAULT_SNOOZE = Length(seconds=3600)
