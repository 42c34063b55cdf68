"""The ways to say which todos a command is about."""

from dataclasses import dataclass, field
from datetime import datetime

from bot.commands.times import When
from todo_mcp.arguments import Filter
from todo_mcp.values import Moment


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
    parts: tuple[Target, ...] = ()  # "milk and eggs" may be two todos
    hints: str = field(default="", compare=False)  # the rest of the clause, which can tell two todos apart
    tentative: bool = False  # the sentence may not be about a todo, so the change is confirmed


@dataclass(frozen=True)
class Matching:
    """All the todos that pass a filter or, without one, those of the last listing."""

    filter: Filter | None = None
    excluding: tuple[Target, ...] = ()
    count: int | None = None  # 1 for "the overdue one", 2 for "both"
    words: str = ""  # if they could as well be a title: "all hands meeting", "packing list"


Target = Exactly | Ids | Positions | It | Named | Matching
