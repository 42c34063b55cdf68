"""What a button or a menu beside one todo asks for. Small enough for any control to carry."""

from datetime import date, timedelta
from typing import Literal, NamedTuple

from bot.commands import Change, Command, Delete, Edit, Exactly, Ref, When
from todo_mcp.length import DEFAULT_SNOOZE
from todo_mcp.models import Todo
from todo_mcp.values import read_moment

Verb = Literal["complete", "reopen", "archive", "delete", "hour", "tomorrow", "edit", "resume"]


class Control(NamedTuple):
    verb: Verb
    id: int
    version: int
    channel: str | None
    occurrence: str | None  # the one that it was shown for, if the todo repeats

    @classmethod
    def on(cls, todo: Todo, channel: str | None, verb: Verb) -> Control:
        return cls(
            verb, todo.id, todo.version, channel, todo.due_date.isoformat() if todo.repeat and todo.due_date else None
        )

    @property
    def ref(self) -> Ref:
        return Ref(self.id, self.version, self.channel)

    def command(self, today: date) -> Command:
        seen = read_moment(self.occurrence) if self.occurrence else None
        target = Exactly((self.ref,), occurrence=seen, while_pending=self.verb != "reopen")
        edits = {
            "complete": Edit(status="completed"),
            "reopen": Edit(status="pending"),
            "archive": Edit(status="archived"),
            "resume": Edit(paused=False),
            "hour": Edit(snooze=DEFAULT_SNOOZE),
            "tomorrow": Edit(snooze=When(today + timedelta(1))),
        }
        return Delete(target) if self.verb == "delete" else Change(target, edits[self.verb])
