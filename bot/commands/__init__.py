"""What a person can ask for. Sentences, buttons and forms all become these."""

from dataclasses import dataclass, field, replace
from datetime import time
from typing import Any, Literal

from bot.commands.fields import ME as ME
from bot.commands.fields import ROOM as ROOM
from bot.commands.fields import Add as Add
from bot.commands.fields import Edit as Edit
from bot.commands.fields import reminder_for as reminder_for
from bot.commands.targets import Exactly as Exactly
from bot.commands.targets import Ids as Ids
from bot.commands.targets import It as It
from bot.commands.targets import Matching as Matching
from bot.commands.targets import Named as Named
from bot.commands.targets import Positions as Positions
from bot.commands.targets import Ref as Ref
from bot.commands.targets import Target as Target
from bot.commands.times import Reminder as Reminder
from bot.commands.times import When as When
from todo_mcp.arguments import Filter
from todo_mcp.models import DigestDays
from todo_mcp.values import Moment


@dataclass(frozen=True)
class Change:
    target: Target
    edit: Edit


@dataclass(frozen=True)
class AddSteps:
    target: Target  # their parent
    steps: tuple[Add, ...]


@dataclass(frozen=True)
class Delete:
    target: Target
    or_mute: bool = False  # they spoke of its reminder, so the prompt also offers to stop only that


@dataclass(frozen=True)
class Show:
    filter: Filter = field(default_factory=Filter)
    offset: int = 0
    topic: str | None = None  # "work tasks": a tag if there is one, else a search
    by_owner: bool = False  # "who has what", "who's late"
    unread: str = ""  # words that seemed to narrow it, and that no filter can say


@dataclass(frozen=True)
class Inspect:
    target: Target


@dataclass(frozen=True)
class Reversal:
    """How to take back one change. With no `previous` values, the todo was created."""

    ref: Ref
    previous: dict[str, Any] | None = None
    previous_version: int = 0
    delegated: bool = False  # `ref` is a request made of someone else
    imported_up_to: int | None = None  # `ref` is an import's first todo and its time, and this its last id
    spares_changed: bool = False  # of that import, the todos that have changed since stay


@dataclass(frozen=True)
class Undo:
    token: str | None = None  # a button's own message
    reversal: Reversal | None = None  # lets that button outlive the conversation


@dataclass(frozen=True)
class Instead:
    """The last change went to the wrong todo: "no, I meant #3"."""

    target: Target


@dataclass(frozen=True)
class Withdraw:
    request: int | str  # its id, or words of its title


@dataclass(frozen=True)
class Digest:
    at: time | None = None
    days: DigestDays | None = None
    on: bool | None = None


@dataclass(frozen=True)
class Away:
    since: Moment | None = None  # None is now
    until: Moment | None = None  # when they are back; None is when they say so


@dataclass(frozen=True)
class Back:
    pass


@dataclass(frozen=True)
class Export:
    format: Literal["csv", "json", "ics"] = "csv"
    filter: Filter | None = None  # None is the whole list


@dataclass(frozen=True)
class Import:
    """With no text it asks how, perhaps for one tool."""

    tool: str = ""  # "todoist", "trello" and so on, in lower case
    text: str = ""  # a pasted list that is too long to read line by line
    attached: bool = False  # the files that came with the message


@dataclass(frozen=True)
class ConfirmImport:
    token: str  # of the preview's question


@dataclass(frozen=True)
class Plan:
    """What is overdue, then today's, then what is urgent."""


@dataclass(frozen=True)
class Review:
    last_week: bool = False


@dataclass(frozen=True)
class ListTags:
    pass


@dataclass(frozen=True)
class RenameTag:
    old: str
    new: str


@dataclass(frozen=True)
class Tokens:
    do: Literal["issue", "list", "revoke"]
    id: int | None = None


@dataclass(frozen=True)
class Waiting:
    offset: int = 0
    person: str | None = None
    overdue: bool = False


@dataclass(frozen=True)
class Nudge:
    """Asks after something that another person is to do: a request, or in a channel an assigned todo."""

    person: str | None = None
    about: int | str = ""  # a request's id, or words of a title
    otherwise: Add | None = None  # to offer, if nothing like it was asked of them


@dataclass(frozen=True)
class MoveRequest:
    when: When
    person: str | None = None
    about: int | str = ""


@dataclass(frozen=True)
class More:
    pass


@dataclass(frozen=True)
class Answer:
    yes: bool
    abandons: bool = False  # "never mind", which also drops what the question had paused


@dataclass(frozen=True)
class Offer:
    """Text with no command, which may be meant as todos."""

    adds: tuple[Add, ...]


@dataclass(frozen=True)
class Unsure:
    """The likeliest readings of words that could mean several things, for the person to choose from."""

    options: tuple[Command, ...]


@dataclass(frozen=True)
class FollowUp:
    """Each reading of a fragment that leans on the last message: "no, friday", "and #4", "due monday"."""

    alone: Command  # its meaning where the last message gives it none
    edit: Edit | None = None  # more about the same todo
    target: Target | None = None  # the same for another todo
    question: Show | None = None  # the same question, about something else
    tone: Literal["corrects", "adds", "plain"] = "corrects"


Topic = Literal[
    "help",
    "greeting",
    "thanks",
    "negation",
    "unclear",
    "unread_date",
    "id_or_hour",
    "not_yours",
    "too_long",
    "too_many",
    "invalid",
]


IN_A_CHANNEL = "in a channel"  # what plain "help" is about there


@dataclass(frozen=True)
class Remark:
    """Nothing to do but answer. `about` names the nearest kind of command, or quotes an unread date."""

    topic: Topic
    about: str = ""


Command = (
    Add
    | Change
    | AddSteps
    | Delete
    | Show
    | Inspect
    | Undo
    | Instead
    | Withdraw
    | Digest
    | Away
    | Back
    | Export
    | Import
    | ConfirmImport
    | Plan
    | Review
    | ListTags
    | RenameTag
    | Tokens
    | Waiting
    | Nudge
    | MoveRequest
    | More
    | Answer
    | Offer
    | Unsure
    | FollowUp
    | Remark
)


def target_of(command: Command) -> Target | None:
    return command.target if isinstance(command, Change | AddSteps | Delete | Inspect | Instead) else None


@dataclass(frozen=True)
class Action:
    command: Command
    personal: bool | None = None  # True after "my list" or "remind me"; None leaves the choice to the place
    words: str = ""
    places: tuple[str, ...] = ()  # the stretches of its message that it comes from
    channel: str | None = None  # one whose list it names

    def on_list(self, channel: str | None) -> Action:
        """Aimed at that channel's list or, with none, at the person's own."""
        return replace(self, personal=channel is None, channel=channel)
