"""What came of bringing todos from elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.conversation.context import Question
from todo_mcp import models


@dataclass(frozen=True)
class Contents:
    """What reading found, apart from the todos."""

    formats: Sequence[str]
    titles: Sequence[str]  # the first few
    lost: Mapping[str, int]  # what can't be carried as it is, by cause
    date_orders: Sequence[str]


@dataclass(frozen=True)
class ImportPreviewed:
    question: Question
    contents: Contents
    counts: models.Imported


@dataclass(frozen=True)
class Imported:
    """It may have added nothing."""

    contents: Contents
    counts: models.Imported


@dataclass(frozen=True)
class NotImported:
    cause: str
    name: str = ""  # the file's
    in_passing: bool = False  # it came with a command, so it may never have been meant for import


@dataclass(frozen=True)
class Unimported:
    count: int
    spared_changed: bool = False


@dataclass(frozen=True)
class ImportKept:
    """Undoing it would lose later work."""

    question: Question
    changed: models.Todo  # the first of them


@dataclass(frozen=True)
class ImportExplained:
    tool: str
    in_terminal: bool
