"""What each tool accepts. Field descriptions are the documentation that MCP clients see."""

import datetime as dt
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, Field, StrictBool, StrictInt, StringConstraints, model_validator
from pydantic.json_schema import SkipJsonSchema

from todo_mcp.length import Length
from todo_mcp.models import (
    DESCRIPTION_LIMIT,
    MOST_TAGS,
    TAG_LIMIT,
    TITLE_LIMIT,
    Delivery,
    DigestDays,
    NoticeKind,
    Priority,
    Status,
)
from todo_mcp.repeat import Repeat
from todo_mcp.values import Day, GivenMoment, Model, Name, WallTime, ZoneName

MOST_IDS = 1000
MOST_AT_ONCE = 25_000  # todos in one bulk change
MOST_IMPORTED = 100_000  # steps included
KEY_LIMIT = 64
MOST_DAYS = 366
PAGE_SIZE = 20
_NO_NUL = r"^[^\x00]*$"  # Postgres cannot store it


def _plain_tag(tag: str) -> str:
    tag = tag.strip().removeprefix("#").lower()
    if not (tag[:1].isalpha() and tag.replace("-", "").replace("_", "").isalnum() and len(tag) <= TAG_LIMIT):
        raise ValueError(f"a tag starts with a letter and has up to {TAG_LIMIT} letters, digits, - or _")
    return tag


def _visible(title: str) -> str:
    if not any(character.isprintable() and not character.isspace() for character in title):
        raise ValueError("a title needs a character that can be seen")
    return title


Title = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=TITLE_LIMIT, pattern=_NO_NUL),
    AfterValidator(_visible),
]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=DESCRIPTION_LIMIT, pattern=_NO_NUL)]
Tag = Annotated[str, AfterValidator(_plain_tag)]
TagList = Annotated[tuple[Tag, ...], Field(max_length=MOST_TAGS)]
Link = Annotated[str, StringConstraints(max_length=500, pattern=r"^https?://[^\s<>|\x00]+$")]
Audience = Annotated[str, StringConstraints(pattern=r"^(room|here|channel|everyone|S[A-Z0-9]{1,30})$")]
Sort = Literal["due", "completed", "assignee", "priority", "oldest", "newest"]
Limit = Annotated[StrictInt, Field(ge=1, le=100)]
Offset = Annotated[StrictInt, Field(ge=0, lt=2**31)]


class Nothing(Model):
    pass


class Paged(Model):
    limit: Limit = Field(PAGE_SIZE, description=f"{PAGE_SIZE} if left out")
    offset: Offset = 0


class Filter(Model):
    status: Status | Literal["all"] = Field("pending", description="Left out: pending, or all with completed_from/to")
    ids: Annotated[tuple[StrictInt, ...], Field(max_length=MOST_IDS)] | None = None
    priority: Priority | None = None
    search: Text | None = Field(None, description="Words that must each occur in the title or description")
    without_priority: Priority | None = None
    without_words: Text | None = Field(None, description="Leave out what a `search` for these words would find")
    tag: Tag | None = None
    any_tags: TagList = Field((), description="Has at least one of these")
    all_tags: TagList = Field((), description="Has each of these")
    without_tags: TagList = Field((), description="Has none of these")
    tagged: StrictBool | None = Field(None, description="Whether the todo has any tag")
    repeating: StrictBool | None = None
    has_reminders: StrictBool | None = Field(None, description="Whether it has `reminders`, a snooze or a due time")
    created_from: GivenMoment | None = None
    created_to: GivenMoment | None = None
    slipped_from: GivenMoment | None = Field(None, description="Its due date was pushed later then or since")
    updated_before: GivenMoment | None = Field(None, description="Neither created nor changed then or since")
    due_from: GivenMoment | None = Field(None, description="Due on or after this date or time")
    due_to: GivenMoment | None = Field(None, description="Due on or before this. For one day, set both to it")
    overdue: StrictBool | None = None
    dated: StrictBool | None = Field(None, description="Whether the todo has a due date")
    assigned: StrictBool = Field(False, description="Only todos that were given to the caller")
    assignee: Name | None = Field(None, description="Only todos that are assigned to this person")
    unassigned: StrictBool = Field(False, description="Only work that is nobody's, itself or through its parent")
    work_only: StrictBool = Field(False, description="Leave out announcements")
    source_url: Text | None = Field(None, description="Text that the todo's `source_url` must contain")
    parent: StrictInt | None = Field(None, description="Only the steps of this todo")
    my_work: SkipJsonSchema[StrictBool] = False  # with what channels have assigned to the caller; in process only
    except_channels: SkipJsonSchema[tuple[Name, ...]] = ()
    completed_from: GivenMoment | None = Field(None, description="Done then or since, repeating todos included")
    completed_to: GivenMoment | None = None
    sort: Sort = Field("due", description="`due` if left out. `completed` has the latest first")
    with_history: StrictBool = Field(False, description="Give each todo's `completions`")


class Select(Filter):
    most: SkipJsonSchema[Offset | None] = None  # if the list itself has more matches, only their `total` is given


class ListTodos(Paged, Filter):
    pass


class ListCompletions(Paged):
    id: StrictInt | None = Field(None, description="Only those of this todo")
    completed_from: GivenMoment | None = None
    completed_to: GivenMoment | None = None


class ListTags(Model):
    limit: Limit | None = Field(None, description="All if left out")
    offset: Offset = 0


class CountCompletions(Model):
    first: Day
    last: Day
    my_work: StrictBool = False
    except_channels: tuple[Name, ...] = ()

    @model_validator(mode="after")
    def _a_year_at_most(self) -> Self:
        if not 0 <= (self.last - self.first).days < MOST_DAYS:
            raise ValueError(f"expected a range of 1 to {MOST_DAYS} days")
        return self


class RenameTag(Model):
    old: Tag
    new: Tag


class ById(Model):
    id: StrictInt


class Versioned(ById):
    expected_version: StrictInt | None = Field(None, description="Fail with `conflict` if the todo has another version")
    expected_created_at: AwareDatetime | None = Field(
        None, description="Fail with `not_found` if the id is another todo's, as it can be after a restore"
    )


class RemindBefore(Model):
    length: Length
    at: WallTime | None = Field(None, description="At this time of that day, such as 09:00")


# The rules refuse more than a todo can have, with a reason. This only bounds their work.
Reminders = Annotated[tuple[GivenMoment | RemindBefore, ...], Field(max_length=100)]


class Details(Model):
    description: Text | None = None
    priority: Priority = "medium"
    due_date: GivenMoment | None = Field(None, description="2027-03-11 for all day, or 2027-03-11T15:00")
    tags: TagList = Field((), description="All of its tags. Each is one word that starts with a letter")
    remind_at: GivenMoment | None = Field(None, description="The one reminder. A date alone means 09:00")
    reminders: Reminders = Field(
        (), description='All of them, up to 10: datetimes, or before the due date as {"length":{"seconds":1800}}'
    )
    announces_to: Audience | None = Field(
        None, description="Makes a channel's todo an announcement. `room` pings nobody; S… is a Slack group"
    )
    repeat: Repeat | None = Field(None, description="What the rule leaves out is taken from the due date")
    source_url: Link | None = None
    parent: StrictInt | None = Field(None, description="Makes it a step of that todo, which must not be a step itself")
    assignee: Name | None = Field(None, description="On a channel's list only")
    assignee_timezone: ZoneName | None = Field(None, description="Starts the digest of an assignee who is new here")


class CreateTodo(Details):
    title: Title


class CreateWithSteps(CreateTodo):
    steps: list[CreateTodo] = Field([], max_length=MOST_AT_ONCE, fail_fast=True)


class CreateMany(Model):
    todos: list[CreateWithSteps] = Field(max_length=MOST_AT_ONCE, fail_fast=True)

    @model_validator(mode="after")
    def _not_too_many(self) -> Self:
        if sum(1 + len(each.steps) for each in self.todos) > MOST_AT_ONCE:
            raise ValueError(f"up to {MOST_AT_ONCE} todos can be created at once, steps included")
        return self


class PastCompletion(Model):
    at: GivenMoment
    by: Name | None = None
    occurrence: GivenMoment | None = None


ImportKey = Annotated[str, StringConstraints(max_length=KEY_LIMIT, pattern=r"^[^\s\x00]+$")]


class ImportStep(CreateTodo):
    key: ImportKey | None = Field(None, description="A todo whose key is on the list already is skipped")
    alias: ImportKey | None = Field(None, description="A second key, or the lasting id of a todo that was exported")
    status: Status = "pending"
    muted: StrictBool = False
    snoozed_until: GivenMoment | None = None
    created_at: GivenMoment | None = None
    completed_at: GivenMoment | None = None
    completions: tuple[PastCompletion, ...] = ()


class ImportTodo(ImportStep):
    steps: tuple[ImportStep, ...] = Field((), max_length=MOST_IMPORTED, fail_fast=True)


class Import(Model):
    todos: list[ImportTodo] = Field(max_length=MOST_IMPORTED, fail_fast=True)
    dry_run: StrictBool = Field(False, description="Check and count, and store nothing")

    @model_validator(mode="after")
    def _not_too_many(self) -> Self:
        if sum(1 + len(each.steps) for each in self.todos) > MOST_IMPORTED:
            raise ValueError(f"up to {MOST_IMPORTED} todos can be imported at once, steps included")
        return self


class Unimport(Model):
    """As the import's result gave them."""

    first_id: Offset
    last_id: Offset
    imported_at: AwareDatetime
    spare_changed: StrictBool = Field(False, description="Leave those that have changed, and remove the others")


class Move(Model):
    to: GivenMoment = Field(description="A date alone keeps the todo's time of day")
    time: WallTime | None = Field(None, description="Keep the todo's day at this time, if that day is still to come")
    either_half: StrictBool = Field(
        False, description="`time` may be morning or evening, whichever is near the old one"
    )
    reminder: StrictBool = Field(False, description="Move the reminder, and the due date only if they are the same")
    corrects: StrictBool = Field(False, description="On a new todo, its repeat or reminder follows too")
    from_now_on: StrictBool = Field(False, description="Change a repeat's rule to the new day or time")


class UpdateTodo(Details, Versioned):
    """A field that is left out stays as it is; null clears an optional one."""

    title: Title = ""
    status: Status = Field("pending", description="pending reopens it; archived puts it away undone")
    add_tags: TagList = ()
    remove_tags: TagList = ()
    snoozed_until: GivenMoment | None = Field(None, description="Hold reminders until then, and remind once more")
    muted: StrictBool = Field(False, description="Never remind. Setting a reminder or a snooze ends it")
    completed_at: GivenMoment | None = Field(None, description="When it was done, if not now")
    append_description: Text | None = Field(None, description="A line to add to the description")
    replace_in_title: tuple[Title, Title] | None = Field(None, description="Old words, and new ones in their place")
    move: Move | None = None
    postpone: Length | None = Field(None, description="Add this to the due date")
    all_day: StrictBool = Field(False, description="Drop the due date's time of day")
    remind_before: RemindBefore | None = None
    add_reminders: Reminders = Field((), description="Like `reminders`, but keeps those that it has")
    must_remind: StrictBool = Field(False, description="Fail if the todo is finished, and so would never remind")
    skip: StrictBool = Field(False, description="Move a repeating todo to its next occurrence without completing it")
    skip_days: tuple[Day, Day] | None = Field(None, description="The first and last day to leave out of a repeat")
    paused: StrictBool = Field(False, description="Stop a repeat, or resume it at its next occurrence")
    occurrence: GivenMoment | None = Field(None, description="Change nothing if a repeat has moved past this one")
    undoes_completion: StrictBool = Field(False, description="Drop the latest completion from the history")
    expected_status: Status | None = Field(None, description="Fail with `conflict` if the status is another")
    expected_due_date: GivenMoment | None = Field(None, description="Fail with `conflict` if the due date is another")


class Complete(Model):
    ids: tuple[StrictInt, ...] = Field(min_length=1, max_length=MOST_IDS)


class CompleteSeen(Model):
    ids: list[StrictInt] = Field(max_length=MOST_AT_ONCE, fail_fast=True)
    versions: list[StrictInt] = Field(max_length=MOST_AT_ONCE, fail_fast=True, description="Expected of each id")

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if not len(set(self.ids)) == len(self.ids) == len(self.versions):
            raise ValueError("expected each id once, and a version for each")
        return self


class ReopenSeen(CompleteSeen):
    created_at: list[AwareDatetime] = Field(max_length=MOST_AT_ONCE, fail_fast=True, description="Expected of each id")
    also: list[UpdateTodo] = Field([], max_length=MOST_AT_ONCE, fail_fast=True, description="Changes to other todos")

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if len(self.created_at) != len(self.ids) or not {each.id for each in self.also}.isdisjoint(self.ids):
            raise ValueError("expected each id once, and a time for each")
        return self


class Reschedule(ById):
    to: GivenMoment = Field(description="2027-03-11 keeps the todo's time of day; 2027-03-11T15:00 sets it")


class UpdateMany(Model):
    todos: list[UpdateTodo] = Field(max_length=MOST_AT_ONCE, fail_fast=True)


class DeleteMany(Model):
    todos: list[Versioned] = Field(max_length=MOST_AT_ONCE, fail_fast=True)


class MoveList(Model):
    old: Name
    new: Name


class Delegate(Model):
    assignee: Name
    assignee_timezone: ZoneName
    todo: CreateTodo
    reminds: StrictBool = Field(False, description="It was said as a reminder")

    @model_validator(mode="after")
    def _stands_alone(self) -> Self:
        if self.todo.parent is not None:  # the answer would tell the asker what is on the other's list
            raise ValueError("a request can't be a step")
        return self


class MoveDelegation(ById):
    move: Move


class HandOver(Versioned):
    assignee: Name
    assignee_timezone: ZoneName
    due_date: GivenMoment | None = Field(None, description="Left out, the todo's own")


class ListDelegations(Paged):
    assignee: Name | None = None
    overdue: StrictBool | None = None
    search: Text | None = None


class UpdatePerson(Model):
    digest_time: dt.time | None = None
    digest_days: DigestDays | None = None
    digest_on: StrictBool | None = None


class SetAway(Model):
    since: GivenMoment | None = Field(None, description="Left out, from now")
    until: GivenMoment | None = Field(None, description="Left out, until further notice")
    back: StrictBool = Field(False, description="End it now")


class SyncPerson(Model):
    active: StrictBool = True


class DueNotices(Model):
    recipients: Limit
    busy: list[Name] = Field([], description="Recipients to leave out")


class Receipt(Model):
    kind: NoticeKind
    subject: StrictInt
    at: AwareDatetime
    channel: Name | None = None


class SettleNotices(Model):
    recipient: Name
    notices: list[Receipt]
    delivery: Delivery


class RevokeTokens(Model):
    id: Offset | None = Field(None, description="Left out, all of the caller's tokens")
