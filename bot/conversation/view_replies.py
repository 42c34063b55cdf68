"""What came of asking for a plan, a review, or the tags."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

from todo_mcp.models import Delegations, Page, Todo

Topic = Literal["overdue", "today", "urgent", "next", "finished", "pushed", "stale"]
Sections = Mapping[Topic, Page]  # in the order shown; each has its first few todos, and the count of all


class Agenda(Page):
    """A page of a range of days, with the occurrences that repeats have yet to reach."""

    coming: list[Todo]  # each is a repeat as it will be then
    from_earlier: int  # repeats that `total` leaves out, as they are next due before the range
    is_cut: bool  # there are more occurrences than these


@dataclass(frozen=True)
class Planned:
    sections: Sections
    channel: str | None
    elsewhere: bool = False


@dataclass(frozen=True)
class Reviewed:
    sections: Sections
    week: tuple[date, date]
    completions: Mapping[date, int]  # for each of its days so far
    waiting: Delegations | None  # a channel asks nothing of anyone
    channel: str | None
    elsewhere: bool = False


@dataclass(frozen=True)
class TagsListed:
    counts: Mapping[str, int]
    channel: str | None


@dataclass(frozen=True)
class TagRenamed:
    """A rename that could not go ahead. One that can is an ordinary change."""

    old: str
    new: str
    obstacle: Literal["unused", "same", "invalid"]
