"""What a conversation remembers. It lives in this process and expires. Of a todo it keeps the id and version,
and for undo the values that a change replaced.
"""

import secrets
import time
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from cachetools import TTLCache

from bot.commands import Action, Edit, Ref, Reversal, Show, Waiting
from todo_mcp.values import Moment

IDLE_LIMIT = timedelta(minutes=30)
CONFIRMATION_LIMIT = timedelta(minutes=5)
MOST_CONVERSATIONS = 5000
MOST_REMEMBERED = 20  # questions, and messages that can be undone
MOST_PREVIEWED = 200 * 1024 * 1024  # bytes, of all the imports that await a yes; the oldest make room

QuestionKind = Literal["confirm", "offer", "reading", "show_list", "which_todo", "which_list", "title", "date"]
Previews = TTLCache[str, bytes]


def new_token() -> str:
    return secrets.token_hex(6)


@dataclass
class Question:
    kind: QuestionKind
    action: Action  # the one that raised it
    asked_at: datetime
    options: dict[str, tuple[Action, ...]] = field(default_factory=dict)  # what each answer leads to
    candidates: tuple[Ref, ...] = ()
    paused: tuple[Action, ...] = ()
    private: bool = False
    answered: bool = False
    token: str = field(default_factory=new_token)


@dataclass(frozen=True)
class Listing:
    at: datetime
    channel: str | None
    shown: tuple[Ref, ...]
    whole: tuple[Ref, ...] | Show  # every result, or how to fetch them again if they were not all fetched
    next_page: Show | Waiting | None = None


@dataclass(frozen=True)
class Reference:
    at: datetime
    todos: tuple[Ref, ...]  # two, when a reminder interrupted talk of another todo
    occurrence: Moment | None = None  # of the first, if a reminder brought it up


@dataclass(frozen=True)
class Said:
    at: datetime
    action: Action


@dataclass
class Undoable:
    """One message's changes, or a mark for one that undo cannot take back."""

    at: datetime
    reversals: list[Reversal]
    edits: list[Edit] = field(default_factory=list)  # for "no, I meant #3"
    mark: Literal["delete", "other"] | None = None
    token: str = field(default_factory=new_token)

    @property
    def is_an_import(self) -> bool:
        return bool(self.reversals and self.reversals[0].imported_up_to)


@dataclass(frozen=True)
class LatestMessage:
    """The latest message, which an edit can replace."""

    key: str
    effects: list[Undoable]


@dataclass(slots=True)
class SessionContext:
    last_active: datetime
    last_listed_todos: Listing | None = None
    last_referenced_todo: Reference | None = None
    last_action: Said | None = None  # what "no, friday" or "and #4" leans on
    open_question: Question | None = None  # the one that typing can answer
    questions: dict[str, Question] = field(default_factory=dict)  # those that their buttons can
    undoable: deque[Undoable] = field(default_factory=lambda: deque(maxlen=MOST_REMEMBERED))
    latest: LatestMessage | None = None
    showed_own_list: bool = False
    showed_channel_list: bool = False

    @property
    def pending_confirmation(self) -> Question | None:
        return self.open_question if self.open_question and self.open_question.kind == "confirm" else None

    def ask(self, question: Question) -> None:
        self.questions[question.token] = question
        # One raised by a message that came late keeps only its buttons, or it would take the "yes" meant for another.
        if not self.open_question or self.open_question.asked_at <= question.asked_at:
            self.open_question = question
        if len(self.questions) > MOST_REMEMBERED:
            del self.questions[next(iter(self.questions))]

    def forget_references_from(self, at: datetime) -> None:
        """After a message that came late, "it" could mean its todo or a newer message's."""
        if self.last_referenced_todo and self.last_referenced_todo.at == at:
            self.last_referenced_todo = None
        if self.last_action and self.last_action.at == at:
            self.last_action = None

    def reminded_of(self, ref: Ref, at: datetime, occurrence: Moment | None = None) -> None:
        earlier = self.last_referenced_todo.todos[-1:] if self.last_referenced_todo else ()
        others = (each for each in earlier if (each.id, each.channel) != (ref.id, ref.channel))
        self.last_referenced_todo = Reference(at, (ref, *others), occurrence)


class Contexts:
    def __init__(self) -> None:
        self._contexts = TTLCache[Hashable, SessionContext](
            MOST_CONVERSATIONS, IDLE_LIMIT.total_seconds(), timer=lambda: time.time()
        )
        # By the token of the question that each awaits an answer to.
        self.previews = Previews(MOST_PREVIEWED, IDLE_LIMIT.total_seconds(), lambda: time.time(), getsizeof=len)

    def open(self, key: Hashable, now: datetime) -> SessionContext:
        self.previews.expire()
        context = self._contexts.get(key)
        if context is None or now - context.last_active > IDLE_LIMIT:
            context = SessionContext(now)
        context.last_active = max(context.last_active, now)
        self._contexts[key] = context
        return context

    def has_question(self, key: Hashable) -> bool:
        context = self._contexts.get(key)
        return bool(context and context.open_question)

    def is_importing(self, key: Hashable) -> bool:
        """Whether the next message could confirm an import or undo one."""
        if not (context := self._contexts.get(key)):
            return False
        if context.open_question and context.open_question.token in self.previews:
            return True
        return bool(context.undoable and context.undoable[-1].is_an_import)

    def clear(self) -> None:
        self.previews.clear()
        self._contexts.clear()
