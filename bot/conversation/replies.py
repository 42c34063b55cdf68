"""What came of a message. Every todo and count in here is a tool's result from the same turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from bot.commands import Action, Add, Edit, Remark, Show, Undo, Waiting, When
from bot.conversation.context import Question
from bot.conversation.import_replies import (
    Imported,
    ImportExplained,
    ImportKept,
    ImportPreviewed,
    NotImported,
    Unimported,
)
from bot.conversation.notes import NoteKind
from bot.conversation.request_replies import HandedOver, Nudged, RequestMoved
from bot.conversation.view_replies import Planned, Reviewed, TagRenamed, TagsListed
from todo_mcp.models import Delegation, Delegations, Page, Person, Todo, Token, ToolError, Updated
from todo_mcp.repeat import Repeat
from todo_mcp.values import Moment


@dataclass(frozen=True)
class Note:
    kind: NoteKind


@dataclass(frozen=True)
class Created:
    todo: Todo
    channel: str | None
    maybe_when: When | None = None  # a date in its title
    steps: Sequence[Todo] = ()


@dataclass(frozen=True)
class StepsAdded:
    parent: Todo
    steps: Sequence[Todo]
    channel: str | None


@dataclass(frozen=True)
class Progressed:
    """A step was finished or reopened."""

    parent: Todo
    question: Question | None = None  # whether to complete the parent, if no step is left


@dataclass(frozen=True)
class NeedsChannel:
    """A question that only a channel's list can answer named none."""


@dataclass(frozen=True)
class NotInChannel:
    """They were to be given a todo of a channel that they are not in."""

    user: str
    title: str | None = None  # of the new todo that was not saved


@dataclass(frozen=True)
class Changed:
    todos: Sequence[Updated]
    edit: Edit
    occurrence: Moment | None = None  # the one of a repeat that it was meant for


@dataclass(frozen=True)
class Deleted:
    todos: Sequence[Todo]


@dataclass(frozen=True)
class Undone:
    restored: Sequence[Todo]
    removed: Sequence[Todo]


@dataclass(frozen=True)
class Listed:
    page: Page
    show: Show
    channel: str | None
    next_page: Show | None = None
    elsewhere: bool = False  # the channel is not the one that this is said in


@dataclass(frozen=True)
class Inspected:
    todo: Todo
    channel: str | None


@dataclass(frozen=True)
class Confirming:
    question: Question
    todos: Sequence[Todo]
    edit: Edit | None  # None for a delete
    only_pending: bool = False  # they said "everything"
    landings: Sequence[Moment | None] = ()  # the due dates that it would give the first of them
    undated: int = 0  # how many a shift spares
    steps: Sequence[Todo] = ()  # those that a yes takes along


@dataclass(frozen=True)
class Choosing:
    question: Question
    name: str
    todos: Sequence[Todo]
    total: int


@dataclass(frozen=True)
class NotFound:
    question: Question
    name: str | None  # None for an id
    similar: Sequence[Todo] = ()


@dataclass(frozen=True)
class Offering:
    question: Question
    adds: Sequence[Add]


@dataclass(frozen=True)
class Guess:
    action: Action
    todo: Todo | None = None  # the one that its name matches


@dataclass(frozen=True)
class Guessing:
    question: Question
    guesses: Sequence[Guess]  # the likeliest first


@dataclass(frozen=True)
class Asking:
    """For a title, a date, a list, or the meaning of "it"."""

    question: Question
    about: When | None = None


@dataclass(frozen=True)
class Dropped:
    actions: Sequence[str]


@dataclass(frozen=True)
class Failed:
    error: ToolError


@dataclass(frozen=True)
class Withdrawn:
    request: Delegation


@dataclass(frozen=True)
class Requested:
    """The same request, made of one or more people."""

    requests: Sequence[Delegation]
    is_a_reminder: bool
    repeat: Repeat | None
    reminders: Sequence[datetime]  # those apart from the due date


@dataclass(frozen=True)
class AwaySet:
    person: Person


@dataclass(frozen=True)
class Awaited:
    page: Delegations
    next_page: Waiting | None
    ambiguous: bool = False


@dataclass(frozen=True)
class DigestSet:
    person: Person
    channel: str | None = None  # whose digest it is, if not their own


@dataclass(frozen=True)
class Exported:
    todos: Sequence[Todo]
    format: Literal["csv", "json", "ics"]


@dataclass(frozen=True)
class TokensShown:
    tokens: Sequence[Token]
    revoked: int | None = None


Outcome = (
    Note
    | Remark
    | Created
    | StepsAdded
    | Progressed
    | NeedsChannel
    | NotInChannel
    | Changed
    | Deleted
    | Undone
    | Listed
    | Inspected
    | Confirming
    | Choosing
    | NotFound
    | Offering
    | Guessing
    | Asking
    | Dropped
    | Failed
    | Withdrawn
    | Requested
    | Nudged
    | RequestMoved
    | HandedOver
    | AwaySet
    | Awaited
    | DigestSet
    | Exported
    | ImportExplained
    | ImportPreviewed
    | ImportKept
    | Imported
    | NotImported
    | Unimported
    | Planned
    | Reviewed
    | TagsListed
    | TagRenamed
    | TokensShown
)


@dataclass(slots=True)
class Reply:
    now: datetime
    outcomes: list[Outcome] = field(default_factory=list)
    private: bool = False  # it tells of a personal list, or another channel's
    elsewhere: dict[int, str] = field(default_factory=dict)  # that other channel, by the place of its outcome
    wrote: bool = False
    refused: bool = False  # it never reached the conversation
    undo: Undo | None = None
    asked: str | None = None  # the token of the question that it asks
    answered: str | None = None  # and of the one that it settles
    intents: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)

    @property
    def kinds(self) -> list[str]:
        """For logs and metrics, which hold none of people's text."""
        return [each.kind if isinstance(each, Note) else type(each).__name__.lower() for each in self.outcomes]

    @property
    def has_secret(self) -> bool:
        return any(isinstance(each, TokensShown) and any(t.secret for t in each.tokens) for each in self.outcomes)

    @property
    def assignees(self) -> set[str]:
        """Those who have, or had, a todo that this reply changed."""
        changed = [todo for outcome in self.outcomes for todo in todos_written(outcome)]
        before = {todo.previous.get("assignee") for todo in changed if isinstance(todo, Updated)}
        return set(filter(None, before | {todo.assignee for todo in changed}))


def todos_written(outcome: Outcome) -> Sequence[Todo]:
    match outcome:
        case Changed() | Deleted():
            return outcome.todos
        case Undone():
            return [*outcome.restored, *outcome.removed]
        case Created():
            return [outcome.todo, *outcome.steps]
        case StepsAdded():
            return outcome.steps
    return []
