"""The value types that tools' arguments and results share."""

import datetime as dt
from contextlib import suppress
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

YEARS = range(1900, 3000)
_BETWEEN_ZONES = 2  # days


def read_moment(value: object) -> dt.date:
    # Left to pydantic, midnight would become an all-day date and a number a timestamp.
    if isinstance(value, str):
        all_day = len(value) <= len("2027-03-11")
        with suppress(ValueError):
            value = dt.date.fromisoformat(value) if all_day else dt.datetime.fromisoformat(value)
    if not isinstance(value, dt.date):
        raise ValueError("expected a real date as 2027-03-11, or with a time as 2027-03-11T15:00")
    return value


def _within_the_years(moment: dt.date) -> dt.date:
    """With room at each end, so that a time that was accepted in one zone can be sent back from any other."""
    room = _BETWEEN_ZONES if isinstance(moment, dt.datetime) and moment.tzinfo else 0
    first, last = dt.date(YEARS[0], 1, 1).toordinal(), dt.date(YEARS[-1], 12, 31).toordinal()
    if not first - room <= moment.toordinal() <= last + room:
        raise ValueError(f"expected a date between {YEARS[0]} and {YEARS[-1]}")
    return moment


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, OSError) as error:
        raise ValueError("expected an IANA time zone such as Europe/Paris") from error


# JSON Schema's own formats demand an offset, which these may lack.
Moment = Annotated[dt.datetime | dt.date, BeforeValidator(read_moment), WithJsonSchema({"type": "string"})]
GivenMoment = Annotated[Moment, AfterValidator(_within_the_years)]  # what is stored is read without limits
WallTime = Annotated[dt.time, WithJsonSchema({"type": "string", "examples": ["09:00"]})]
Day = Annotated[dt.date, AfterValidator(_within_the_years)]
ZoneName = Annotated[str, AfterValidator(_known_zone)]
Name = Annotated[str, Field(pattern=r"^[\w.@-]{1,64}$")]


class Model(BaseModel):
    # Schemas are built on first use, as most processes need only a few of them.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)
