"""What a person can ask for. Sentences, buttons and forms all become these."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from typing import Any, Literal

from todo_mcp.arguments import Filter
from todo_mcp.length import Length
from todo_mcp.models import DigestDays, Priority, Status
from todo_mcp.repeat import Repeat
from todo_mcp.values import Moment


@dataclass(frozen=True)
class When:
    due: Moment | None = None
    time_alone: time | None = None  # set if no day was named, as an existing todo then keeps its own
    span: tuple[date, date] | None = None  # all the days of "this week", for filters
    repeat: Repeat | None = None
    impossible: str | None = None  # the words, if they name no real date; `due` is then at most a suggestion
    missing: bool = False  # "postpone #3" names none
    either_half: bool = False  # "at 8" could be morning or evening

    @property
    def needs_asking(self) -> bool:
        return bool(self.impossible or self.missing)

    def on_day_of(self, other: "When | None") -> "When":
        """A time alone, put on the other's day."""
        if not (other and other.due and self.time_alone and isinstance(self.due, datetime)):
            return self
        return When(datetime.combine(other.due, self.time_alone, self.due.tzinfo))


# Which todos


@dataclass(frozen=True)
class Ref:
    """All that is ever remembered of a todo. `channel` is None on a personal list."""

    id: int
    version: int | None = None
    channel: str | None = None
    created_at: datetime | None = field(default=None, compare=False)  # an id can be another's after a restore


@dataclass(frozen=True)
class Exactly:
    """Todos that a button, a choice or a confirmation has settled on."""

    refs: tuple[Ref, ...]
    confirmed: bool = False  # acts at once, and only on the versions in `refs`
    occurrence: Moment | None = None  # the one of a repeating todo that a button was for
    while_pending: bool = False


@dataclass(frozen=True)
class Ids:
    ids: tuple[int, ...]


@dataclass(frozen=True)
class Positions:
    indexes: tuple[int, ...]  # -1 is the last


@dataclass(frozen=True)
class It:
    sure: bool = True  # false if the words may not have been a command, which must then be confirmed


@dataclass(frozen=True)
class Named:
    name: str
    verbatim: str = ""  # with the words that looked like a frame, in case they are the title's
    undated: str = ""  # without the date, which may be the todo's due date and not part of its title
    when: When | None = None
    tag: str | None = None
    parts: tuple["Target", ...] = ()  # "milk and eggs" may be two todos
    hints: str = field(default="", compare=False)  # the rest of the clause, which can tell two todos apart
    tentative: bool = False  # the sentence may not be about a todo, so the change is confirmed


@dataclass(frozen=True)
class Matching:
    """All the todos that pass a filter or, without one, those of the last listing."""

    filter: Filter | None = None
    excluding: tuple["Target", ...] = ()
    count: int | None = None  # 1 for "the overdue one", 2 for "both"
    words: str = ""  # if they could as well be a title: "all hands meeting", "packing list"


Target = Exactly | Ids | Positions | It | Named | Matching


# What to do


@dataclass(frozen=True)
class Reminder:
    """At a time, or a while before the todo is due. With both, `at` has only a time of day: "the day before at 9"."""

    at: When | None = None
    before: Length | None = None


ROOM = "room"  # as an announcement's addressee, which pings nobody


@dataclass(frozen=True)
class Add:
    title: str
    description: str | None = None
    priority: Priority | None = None
    when: When | None = None
    tags: tuple[str, ...] = ()
    remind: bool = False
    reminders: tuple[Reminder, ...] = ()  # those at other times than `when`
    source_url: str | None = None
    for_users: tuple[str, ...] = ()  # its doers, who get one each: in a channel as assignees, else as requests
    steps: tuple["Add", ...] = ()
    announces_to: str | None = None  # ROOM, "@here", "@channel", "@everyone" or a group's @handle
    points: bool = False  # "add this", or with a title, "look at this"
    maybe_when: When | None = field(default=None, compare=False)  # a date in the title, to offer as the due date

    def merged(self, other: "Add") -> "Add":
        """The other, with what it leaves unsaid taken from this one."""
        said = {name: value for name, value in vars(other).items() if value}
        said["when"] = other.when.on_day_of(self.when) if other.when else self.when
        return replace(replace(self, **said), tags=self.tags + other.tags, points=False)


@dataclass(frozen=True)
class Edit:
    status: Status | None = None
    title: str | None = None
    swap: tuple[str, str] | None = None  # old words of the title, if they were said, and the new ones
    description: str | None = None
    priority: Priority | None = None
    when: When | None = None
    postpone: Length | None = None
    remind: When | None = None
    remind_before: Length | None = None
    more_reminders: tuple[Reminder, ...] = ()  # after the one above
    keeps_reminders: bool = False  # "also" and "again" replace none
    snooze: When | Length | None = None
    tags: tuple[str, ...] | None = None
    add_tags: tuple[str, ...] = ()
    remove_tags: tuple[str, ...] = ()
    skip: bool = False
    skip_days: tuple[date, date] | None = None  # the first and the last
    paused: bool | None = None  # a repeat, until it is resumed
    from_now_on: bool = False  # `when` changes the repeat, and not just this occurrence
    muted: bool = False
    assignee: str | None = None
    clear: tuple[str, ...] = ()  # names of fields
    appends: bool = False  # the description is added to any that it has
    all_day: bool = False  # drops the time of day
    of_reminder: bool = False  # `when` moves the reminder, if that is apart from the due date
    corrects: bool = False  # "no, friday": what the wrong date brought with it moves too
    from_form: bool = False  # every field is given, so `when` replaces the time of day too

    @property
    def reminds(self) -> bool:
        return bool(self.reminders or self.snooze)

    @property
    def reminders(self) -> tuple[Reminder, ...]:
        first = (Reminder(self.remind, self.remind_before),) if self.remind or self.remind_before else ()
        return first + self.more_reminders

    @property
    def answers_a_reminder(self) -> bool:
        """Whether it is about one occurrence of a repeat, and not the whole todo."""
        return bool(self.status == "completed" or self.skip or self.snooze)


def reminder_for(todo: Add, when: When) -> Edit:
    """After "friday at 3", "remind me at 2:30" means Friday too."""
    has_a_time = todo.when and isinstance(todo.when.due, datetime)
    return Edit(remind=when.on_day_of(todo.when) if has_a_time else when)


ME = "me"  # as an assignee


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

    options: tuple["Command", ...]


@dataclass(frozen=True)
class FollowUp:
    """Each reading of a fragment that leans on the last message: "no, friday", "and #4", "due monday"."""

    alone: "Command"  # its meaning where the last message gives it none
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

    def on_list(self, channel: str | None) -> "Action":
        """Aimed at that channel's list or, with none, at the person's own."""
        return replace(self, personal=channel is None, channel=channel)
