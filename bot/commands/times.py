"""Dates and reminders as a person gave them, with what is still in doubt."""

from dataclasses import dataclass
from datetime import date, datetime, time

from todo_mcp.length import Length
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

    def on_day_of(self, other: When | None) -> When:
        """A time alone, put on the other's day."""
        if not (other and other.due and self.time_alone and isinstance(self.due, datetime)):
            return self
        return When(datetime.combine(other.due, self.time_alone, self.due.tzinfo))


@dataclass(frozen=True)
class Reminder:
    """At a time, or a while before the todo is due. With both, `at` has only a time of day: "the day before at 9"."""

    at: When | None = None
    before: Length | None = None
