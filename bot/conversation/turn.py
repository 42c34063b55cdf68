"""One message being handled: who said it and where, and what has come of it so far."""

from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, Protocol

from mcp import Client

from bot.commands import Action, Ref, Reversal
from bot.conversation.context import Previews, Question, QuestionKind, Reference, SessionContext, Undoable
from bot.conversation.replies import Outcome, Reply
from bot.language.matching.sentence import LocalTime
from bot.todos import Todos
from todo_mcp.arguments import Filter
from todo_mcp.caller import MOST_KEYS
from todo_mcp.models import Todo
from todo_mcp.values import Moment


class Surroundings(Protocol):
    """What only the chat system knows."""

    async def zone_if_assignable(self, user: str) -> str | None: ...

    def encloses_a_message(self) -> bool:
        """Whether another message was forwarded with this one."""

    async def message_pointed_at(self) -> tuple[str, str] | None:
        """The text and link of what "add this" means."""

    def group_id(self, handle: str) -> str | None:
        """The id of the group with this @handle, if the message really mentioned it."""

    async def has_bot(self, channel: str) -> bool: ...

    async def has_member(self, channel: str, user: str) -> bool: ...


class Upload(Protocol):
    """A file that came with a message."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    @property
    def refusal(self) -> str | None:
        """Why it is not worth fetching."""

    async def fetch(self) -> bytes:
        """Raises `Unreadable`."""


@dataclass(frozen=True, slots=True)
class Incoming:
    team: str
    user: str
    local: LocalTime
    conversation: Hashable
    request_key: str  # the same if this message is delivered again
    channel: str | None = None  # whose list is meant unless they say "my list"
    reminder: Ref | None = None  # the todo that this thread is about
    surroundings: Surroundings | None = None
    is_member: Callable[[str], Awaitable[bool]] | None = None
    occurrence: Moment | None = None  # the one that the reminder above this thread was for
    typed_in: str | None = None  # the channel of a slash command, which otherwise means one's own list
    uploads: Sequence[Upload] = ()


@dataclass(frozen=True, slots=True)
class Candidates:
    """The todos that a search by some of a message's words found. With no channel, it searched all of one's work."""

    channel: str | None
    words: set[str]
    todos: list[Todo]
    only_pending: bool


class Stop(Exception):
    """Ends an action early with what to say."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass(slots=True)
class Turn:
    session: Client
    incoming: Incoming
    context: SessionContext
    reply: Reply
    previews: Previews
    action: Action = field(init=False)
    undoable: Undoable | None = None
    from_an_old_button: bool = False  # its conversation is gone, so its ids may be from before a restore
    candidates: Candidates | None = None
    spans_lists: bool = False  # the current action's todos are on several
    _elsewhere: str | None = None
    _uses: Counter[str] = field(default_factory=Counter)  # of each place in the message, by a write

    @property
    def now(self) -> datetime:
        return self.incoming.local.now

    @property
    def channel(self) -> str | None:
        """The list that the current action names, or that its place implies."""
        return self.action.channel or (None if self.action.personal else self.incoming.channel)

    @property
    def elsewhere(self) -> str | None:
        """Another channel, if the current action is about its list alone."""
        return None if self.spans_lists else self._elsewhere

    def is_elsewhere(self, channel: str | None) -> bool:
        return channel not in (None, self.incoming.channel)

    def begin(self, action: Action) -> None:
        self.action, self._elsewhere, self.spans_lists = action, None, False
        self.reply.private |= self.is_elsewhere(action.channel) if action.channel else bool(action.personal)

    def todos(self, channel: str | None) -> Todos:
        self.speaks_of(channel)
        return self.unshown_todos(channel)

    def speaks_of(self, channel: str | None) -> None:
        """Any list but this channel's makes the reply private, so no path can leak it."""
        if channel is None:
            self.reply.private = self.context.showed_own_list = True
        elif self.is_elsewhere(channel):
            self.reply.private, self._elsewhere = True, channel
        else:
            self.context.showed_channel_list = True

    def unshown_todos(self, channel: str | None) -> Todos:
        """Only for deciding which list is meant."""
        who = self.incoming
        on_call = self.reply.tools.append
        return Todos(self.session, who.team, who.user, self.now, channel, self._request_keys, on_call, who.is_member)

    def _request_keys(self) -> list[str]:
        """One for each stretch of the message that the write stands for, however a redelivery comes to be read."""
        places = self.action.places[:MOST_KEYS] or ("0",)
        self._uses.update(places)
        again = {place: f"+{self._uses[place]}" if self._uses[place] > 1 else "" for place in places}
        return [f"{self.incoming.request_key}:{place}{again[place]}" for place in places]

    def question(self, kind: QuestionKind, **options: tuple[Action, ...]) -> Question:
        return Question(kind, self.action, self.now, options)

    def refer_to(self, todos: Sequence[Todo], channel: str | None, occurrence: Moment | None = None) -> None:
        """Makes one todo the meaning of "it". With none or several, "it" has no meaning."""
        only = Reference(self.now, refs(todos, channel), occurrence) if len(todos) == 1 else None
        self.context.last_referenced_todo = only

    def saw(self, todos: Sequence[Todo], channel: str | None) -> None:
        """Keeps the candidates true after a write, for the message's later clauses."""
        if not (known := self.candidates) or known.channel not in (channel, None):
            return
        written = {place(todo, channel) for todo in todos}
        if known.channel != channel:
            todos = located([todo for todo in todos if todo.assignee == self.incoming.user], channel)
        known.todos[:] = [*(todo for todo in known.todos if place(todo, known.channel) not in written), *todos]

    def remember(self, reversals: Sequence[Reversal]) -> None:
        """Adds to what undo would revert. Two changes to one todo become one."""
        self.reply.wrote = True
        if self.undoable is None:
            self.undoable = Undoable(self.now, [])
            self.context.undoable.append(self.undoable)
        merged = {_subject(each): each for each in self.undoable.reversals}
        for new in reversals:
            old = merged.get(key := _subject(new))
            if old and old.ref.version == new.previous_version:
                previous = old.previous and (new.previous or {}) | old.previous
                new = replace(old, ref=new.ref, previous=previous)
            merged[key] = new
        self.undoable.reversals = list(merged.values())

    def remember_for_good(self, mark: Literal["delete", "other"]) -> None:
        """So that undo does not reach past this change to an earlier one."""
        self.reply.wrote, self.undoable = True, None
        self.context.undoable.append(Undoable(self.now, [], mark=mark))


def _subject(reversal: Reversal) -> Hashable:
    return reversal.ref.id, reversal.ref.channel, reversal.delegated, reversal.imported_up_to


def refs(todos: Sequence[Todo], channel: str | None) -> tuple[Ref, ...]:
    """`channel` is the list of those that don't name their own."""
    return tuple(Ref(todo.id, todo.version, todo.channel or channel, todo.created_at) for todo in todos)


def place(todo: Todo, channel: str | None) -> tuple[str | None, int]:
    """What tells todos apart, since each list counts its ids from 1."""
    return todo.channel or channel, todo.id


def located(todos: Sequence[Todo], channel: str | None) -> list[Todo]:
    """Naming their list, so that they can stand among those of another."""
    return [todo.model_copy(update={"channel": channel}) for todo in todos]


def with_assigned(wanted: Filter, channel: str | None) -> Filter:
    """A look at one's own list also covers what channels have assigned to one."""
    return wanted if channel or wanted.parent else wanted.model_copy(update={"my_work": True})
