"""What the tools return."""

import datetime as dt
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from todo_mcp.repeat import Repeat
from todo_mcp.values import Model, Moment

TITLE_LIMIT = 255
DESCRIPTION_LIMIT = 2000
TAG_LIMIT = 50
MOST_TAGS = 20
MOST_REMINDERS = 10

Status = Literal["pending", "completed", "archived"]
Priority = Literal["low", "medium", "high"]
DigestDays = Literal["daily", "weekdays"]
RequestOutcome = Literal["pending", "completed", "declined", "withdrawn"]
RequestNews = Literal["asked", "withdrawn", "outcome", "moved", "overdue", "nudged", "redated"]
AssignmentNews = Literal["assigned", "unassigned", "nudged_here", "overdue_here"]
NoticeKind = Literal["reminder", "digest", "back", RequestNews, AssignmentNews]
Delivery = Literal["delivered", "failed", "unreachable"]
Reason = Literal[
    "finished_never_reminds",
    "in_the_past",
    "no_due_date",
    "no_due_time",
    "no_such_words",
    "title_too_long",
    "description_too_long",
    "does_not_repeat",
    "no_such_occurrence",
    "several_in_rule",
    "too_many_reminders",
    "has_open_steps",
    "nudged_recently",
    "steps_one_level",
]
ErrorCode = Literal["not_found", "validation_error", "conflict", "unavailable", "unconfirmed", "internal"]


def _is_empty(value: object) -> bool:
    return not value


class Completion(Model):
    at: dt.datetime
    by: str | None = None
    occurrence: Moment | None = Field(None, description="The due date that it was done for")


class Progress(Model):
    """Archived steps count in neither."""

    done: int
    total: int


class Todo(Model):
    id: int
    version: int
    title: str
    description: str | None = None
    status: Status = "pending"
    priority: Priority = "medium"
    due_date: Moment | None = None
    tags: tuple[str, ...] = ()
    reminders: tuple[dt.datetime, ...] = ()
    remind_at: dt.datetime | None = Field(None, description="The next of `reminders`, or the last if all have passed")
    snoozed_until: dt.datetime | None = None
    muted: bool = False
    repeat: Repeat | None = None
    creator: str
    assignee: str | None = None
    announces_to: str | None = None
    source_url: str | None = None
    created_at: dt.datetime
    completed_at: dt.datetime | None = None
    updated_at: dt.datetime | None = Field(None, exclude_if=_is_empty, description="Left out until it is changed")
    moved_later_at: dt.datetime | None = Field(None, exclude_if=_is_empty, description="When it was last put off")
    completions: tuple[Completion, ...] = Field((), exclude_if=_is_empty, description="Only if a query asks for them")
    parent: int | None = Field(None, exclude_if=_is_empty, description="The todo that this is a step of")
    steps: Progress | None = Field(None, exclude_if=_is_empty, description="Only if it has any")
    channel: str | None = Field(None, exclude_if=_is_empty, description="Its list, where a result spans several")


class Given(Todo):
    """Whoever has just assigned or nudged a channel's todo learns if its assignee is away."""

    assignee_away: bool = Field(False, exclude_if=_is_empty)
    assignee_back_at: Moment | None = Field(None, exclude_if=_is_empty)  # a day, if they are back that morning


class Added(Given):
    duplicate_of: int | None = Field(None, exclude_if=_is_empty, description="A pending todo with the same title")


class Updated(Given):
    previous: dict[str, Any] = Field(description="Pass these to todos.update to undo. Empty if nothing changed")


class Deleted(Todo):
    deleted_steps: list[int] = Field([], exclude_if=_is_empty, description="The steps that went with it")


class Page(Model):
    todos: list[Todo]
    total: int
    similar: list[Todo] = Field(
        [], exclude_if=_is_empty, description="If a search found nothing: todos of any status with some of its words"
    )
    channels: dict[str, int] = Field(
        {}, exclude_if=_is_empty, description="Each channel that the result draws on, with its share of `total`"
    )


class Completed(Completion):
    id: int
    title: str


class History(Model):
    completions: list[Completed]
    total: int


class UpdatedMany(Model):
    todos: list[Updated]


Brief = tuple[int, int, str, str, str]  # id, version, title, creator, and created_at as it is stored, in UTC
AS_PENDING: dict[str, Any] = {"status": "pending", "completed_at": None}  # what undoes a plain todo's completion


class ChangedSeen(Model):
    todos: list[Updated] = Field(description="Those that are not in `plain`")
    plain: list[Brief]
    completed_at: dt.datetime | None = Field(None, description="Of the plain ones. Null if they were reopened")

    def in_brief(self) -> list[Updated]:
        """The plain ones, with enough to undo a completion."""
        done = {"status": "completed", "completed_at": self.completed_at, "previous": AS_PENDING}
        return _from_brief(Updated, self.plain, done if self.completed_at else {"previous": {"status": "completed"}})


class Outline(Model):
    todos: list[Todo] = Field(description="The first matches, and any others that are not in `plain`")
    plain: list[Brief]
    total: int

    def in_brief(self) -> list[Todo]:
        return _from_brief(Todo, self.plain, {})


def _from_brief[Kind: Todo](kind: type[Kind], todos: list[Brief], state: dict[str, Any]) -> list[Kind]:
    """With enough to name and change them. Other fields have their defaults."""
    return [
        kind.model_validate(
            {"id": id, "version": version, "title": title, "creator": creator, "created_at": f"{made}Z", **state}
        )
        for id, version, title, creator, made in todos
    ]


class AddedMany(Model):
    todos: list[Given] = Field(description="In the order given, each followed by its steps")


class DeletedMany(Model):
    todos: list[Deleted]
    total: int


class ChannelWork(Model):
    channel: str
    pending: int  # on the whole list
    assigned: int  # of those, to the caller
    created: int  # of those, by the caller


class Channels(Model):
    channels: list[ChannelWork]


class Tags(Model):
    tags: list[str]
    counts: dict[str, int] = Field(description="How many pending todos have each")
    total: int = 0


class Renamed(Model):
    count: int
    merged: bool = Field(description="The new tag was in use already, so renaming it back would not undo this")
    todos: list[dict[str, Any]] = Field(description="Pass these to todos.update_many to undo")


class Imported(Model):
    """Steps count as todos. The ids and the time are left out if nothing was stored."""

    added: int
    by_status: dict[Status, int]
    skipped: int
    first_id: int | None = None
    last_id: int | None = None
    imported_at: dt.datetime | None = None


class DayCounts(Model):
    days: dict[dt.date, int]  # every day of the range, in order
    channels: tuple[str, ...] = ()  # those that the counts draw on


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
    reminds: bool = False  # it was said as a reminder
    assignee_away: bool = False
    assignee_back_at: Moment | None = None  # a day, if they are back that morning


class Delegations(Model):
    delegations: list[Delegation]
    total: int


class Person(Model):
    timezone: str
    digest_time: dt.time
    digest_days: DigestDays
    digest_on: bool
    away_since: dt.datetime | None = None
    away_until: dt.datetime | None = Field(None, description="Null while `away_since` is set: until further notice")

    def back_at(self) -> dt.date | None:
        """The day alone, for an absence that ends with their morning."""
        local = self.away_until and self.away_until.astimezone(ZoneInfo(self.timezone))
        return local.date() if local and local.time() == self.digest_time else self.away_until


class Notice(Model):
    """Something that a person or a channel is due to be told."""

    kind: NoticeKind
    subject: int
    at: dt.datetime
    channel: str | None = Field(None, exclude_if=_is_empty, description="The subject's list, if not the recipient's")
    by: str | None = Field(None, exclude_if=_is_empty, description="Who assigned, unassigned or nudged")
    todo: Todo | None = None
    delegation: Delegation | None = None
    occurrence: Moment | None = Field(None, description="The occurrence that a reminder is for")
    missed: Page | None = Field(None, description="On `back`, what fell due meanwhile")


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
        self.item: str | None = None  # which part of a bulk call it is about

    @property
    def is_outage(self) -> bool:
        """Whether the database is away, so that the same call may work later."""
        return self.code in ("unavailable", "unconfirmed")


class Refusal(ToolError):
    """A change that makes no sense for that todo or at that time. A client can word the reason its own way."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__("validation_error", message)
        self.reason = reason
