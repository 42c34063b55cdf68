"""What every reader gives, whatever the format, and the limits that all of them share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from todo_mcp.models import Completion, Priority, Status
from todo_mcp.repeat import Repeat

MEGABYTE = 1024 * 1024
MOST_BYTES = 50 * MEGABYTE
MOST_UNPACKED_BYTES = 100 * MEGABYTE
MOST_FILES = 1000  # in a ZIP or a workbook
MOST_ROWS = 100_000
MOST_COLUMNS = 500
MOST_NESTING = 50


class Unreadable(Exception):
    """The file is refused whole. The message is one line, with the cause and the cure."""


@dataclass(slots=True)
class Item:
    """A task as its source has it. Readers need not mind a todo's limits, as `to_todos` makes it fit them.

    A date is a whole day. A datetime without a zone is in the person's own.
    """

    title: str
    description: str | None = None
    status: Status = "pending"
    priority: Priority = "medium"
    due: date | None = None
    tags: Sequence[str] = ()
    reminders: Sequence[date] = ()
    repeat: Repeat | None = None
    muted: bool = False
    snoozed_until: date | None = None
    created_at: date | None = None
    completed_at: date | None = None
    completions: Sequence[Completion] = ()
    source_url: str | None = None
    key: str | None = None  # the source's own id; only what is the same in every export, and in no other file
    parent: str | None = None  # the parent's `key`, or its `place`
    place: str | None = None  # a name that holds only within this file, such as a line number
    due_as_written: str | None = None  # what "tomorrow" or 3/4 is read as depends on the day and the reader

    def note(self, text: str) -> None:
        """Adds a line to the description."""
        if text := text.strip():
            self.description = f"{self.description}\n{text}" if self.description else text


@dataclass(slots=True)
class Reading:
    format: str  # "Todoist CSV"
    items: list[Item] = field(default_factory=list)
    lost: Counter[str] = field(default_factory=Counter)  # by cause: "deleted tasks left out"
    date_order: str | None = None  # "day first, as 22/9/2025 shows", if the file has such dates

    def add(self, item: Item) -> None:
        check_rows(len(self.items) + 1)
        self.items.append(item)


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Unreadable(f"The file is over {MOST_BYTES // MEGABYTE} MB. Split it, and import each part.")


def check_rows(count: int) -> None:
    if count > MOST_ROWS:
        raise Unreadable(f"The file has over {MOST_ROWS:,} rows. Split it, and import each part.")


def check_nesting(depth: int) -> None:
    if depth > MOST_NESTING:
        raise Unreadable(f"The file nests over {MOST_NESTING} levels deep. Flatten it, and import it again.")
