"""What the tools return, and the value types that they share with their arguments."""

import datetime as dt
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    WithJsonSchema,
    model_validator,
)

TITLE_LIMIT = 255
DESCRIPTION_LIMIT = 2000
TAG_LIMIT = 50
MOST_TAGS = 20
YEARS = range(1900, 3000)
_BETWEEN_ZONES = 2  # days

Status = Literal["pending", "completed", "archived"]
Priority = Literal["low", "medium", "high"]
Frequency = Literal["daily", "weekly", "monthly", "yearly"]
DigestDays = Literal["daily", "weekdays"]
RequestOutcome = Literal["pending", "completed", "declined", "withdrawn"]
NoticeKind = Literal["reminder", "digest", "asked", "withdrawn", "outcome"]
Delivery = Literal["delivered", "failed", "unreachable"]
Reason = Literal[
    "finished_never_reminds",
    "in_the_past",
    "no_due_date",
    "no_due_time",
    "no_such_words",
    "title_too_long",
    "description_too_long",
]
ErrorCode = Literal["not_found", "validation_error", "conflict", "unavailable", "unconfirmed", "internal"]


def read_moment(value: object) -> dt.date:
    # Left to pydantic, midnight would become an all-day date and a number a timestamp.
    if isinstance(value, str):
        all_day = len(value) <= len("2027-03-11")
        value = dt.date.fromisoformat(value) if all_day else dt.datetime.fromisoformat(value)
    if not isinstance(value, dt.date):
        raise ValueError("expected an ISO 8601 date or datetime")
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


class Repeat(Model):
    """How a todo recurs. The server fills in what is left out from the due date and the caller."""

    frequency: Frequency
    interval: Annotated[StrictInt, Field(ge=1, le=366)] = 1
    weekdays: tuple[Annotated[StrictInt, Field(ge=0, le=6)], ...] = Field((), max_length=7, description="Monday is 0")
    week: Literal[1, 2, 3, 4, -1] | None = Field(None, description="Which of the month's `weekdays`; -1 is the last")
    month_day: Annotated[StrictInt, Field(ge=1, le=31)] | None = Field(None, description="31 is the month's last day")
    month: Annotated[StrictInt, Field(ge=1, le=12)] | None = None
    from_completion: bool = False
    until: Day | None = None
    start: Day | None = Field(None, description="The day that the current occurrence was first scheduled for")
    time: WallTime | None = None
    timezone: ZoneName | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> "Repeat":
        if (self.week or self.month_day) and self.frequency not in ("monthly", "yearly"):
            raise ValueError("week and month_day need a monthly or yearly rule")
        if self.month and self.frequency != "yearly":
            raise ValueError("month needs a yearly rule")
        if self.week and (self.month_day or not self.weekdays):
            raise ValueError("week needs weekdays, and no month_day")
        if self.weekdays and not self.week and self.frequency != "weekly":
            raise ValueError("weekdays need a weekly rule, or a week")
        if self.time and self.time.tzinfo:
            raise ValueError("time is local to the rule's timezone, and takes no offset")
        return self


class Todo(Model):
    id: int
    version: int
    title: str
    description: str | None = None
    status: Status = "pending"
    priority: Priority = "medium"
    due_date: Moment | None = None
    tags: tuple[str, ...] = ()
    remind_at: dt.datetime | None = None
    snoozed_until: dt.datetime | None = None
    muted: bool = False
    repeat: Repeat | None = None
    creator: str
    assignee: str | None = None
    source_url: str | None = None
    created_at: dt.datetime
    completed_at: dt.datetime | None = None


def _is_empty(value: object) -> bool:
    return not value


class Added(Todo):
    duplicate_of: int | None = Field(None, exclude_if=_is_empty, description="A pending todo with the same title")


class Updated(Todo):
    previous: dict[str, Any] = Field(description="Pass these to todos.update to undo. Empty if nothing changed")


class Page(Model):
    todos: list[Todo]
    total: int
    similar: list[Todo] = Field(
        [], exclude_if=_is_empty, description="If a search found nothing: todos of any status with some of its words"
    )


class UpdatedMany(Model):
    todos: list[Updated]


class Tags(Model):
    tags: list[str]


class Assignments(Model):
    by_channel: dict[str, list[Todo]]


class Delegation(Model):
    """All that an asker may know of a todo on someone else's list."""

    id: int
    asker: str
    assignee: str
    title: str
    due_date: Moment | None = None
    outcome: RequestOutcome


class Delegations(Model):
    delegations: list[Delegation]
    total: int


class Person(Model):
    timezone: str
    digest_time: dt.time
    digest_days: DigestDays
    digest_on: bool


class Notice(Model):
    """Something that a person or a channel is due to be told."""

    kind: NoticeKind
    subject: int
    at: dt.datetime
    todo: Todo | None = None
    delegation: Delegation | None = None


class Inbox(Model):
    recipient: str
    timezone: str | None = None
    notices: list[Notice]


class Inboxes(Model):
    inboxes: list[Inbox]


class Zone(Model):
    timezone: str | None


class Token(Model):
    id: int
    user: str
    created_at: dt.datetime
    secret: str | None = Field(None, repr=False)


class Tokens(Model):
    tokens: list[Token]


class Count(Model):
    count: int


class Failure(Model):
    code: ErrorCode
    message: str
    todo: Todo | None = None
    reason: Reason | None = Field(None, exclude_if=_is_empty)


class ToolError(Exception):
    """A failure that the caller can act on. It travels as an `isError` result."""

    def __init__(self, code: ErrorCode, message: str, todo: Todo | None = None) -> None:
        super().__init__(code)
        self.code, self.message, self.todo = code, message, todo

    @property
    def is_outage(self) -> bool:
        """Whether the database is away, so that the same call may work later."""
        return self.code in ("unavailable", "unconfirmed")


class Refusal(ToolError):
    """A change that makes no sense for that todo or at that time. A client can word the reason its own way."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__("validation_error", message)
        self.reason = reason
