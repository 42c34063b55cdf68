"""Reads the corpus. README.md describes the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.language import clause
from bot.language.clause import Clause
from bot.language.kinds import BUILDERS
from bot.language.marks import Line, marked
from bot.language.matching.sentence import LocalTime
from todo_mcp.models import Todo

FOLDER = Path(__file__).parent
LOCAL = LocalTime(datetime(2027, 3, 10, 10, tzinfo=ZoneInfo("America/New_York")))
_TODO = re.compile(r"\d+\. (.*?)(?: \((done|archived)\))?")
_PIECE = re.compile(r"\[([^\]]+)\]|<([^>]+)>|\{([^}]+)\}|\*([^*]+)\*|\(\((.+?)\)\)|([^\[\]<>{}*]+?(?=\(\(|[\[<{*]|$))")
_ROLES = (clause.TITLE, clause.NAME, clause.WHEN, clause.PRIORITY, clause.NOTE, clause.FRAME)
_STATUSES = {"done": "completed", "archived": "archived", None: "pending"}


@dataclass(frozen=True)
class Part:
    """One clause of a message."""

    kind: str
    meant: set[int]  # the todos that it names by their words
    pieces: list[tuple[str, str]]  # its text, cut where the role changes, and each piece's role


@dataclass(frozen=True)
class Example:
    source: str  # its file and line
    parts: list[Part]
    todos: list[Todo]

    @property
    def writer(self) -> str:
        return self.source.partition("-")[0]

    @property
    def text(self) -> str:
        return " ".join("".join(text for text, _ in part.pieces) for part in self.parts)

    def line(self) -> Line:
        line = marked(self.text, LOCAL)
        if not line.is_a_plain_add:
            line.ground(self.todos)
        return line

    def by_token(self, line: Line) -> list[tuple[int, str]]:
        """The number of each token's part, and its role."""
        pieces = [(n, *piece) for n, part in enumerate(self.parts) for piece in (*part.pieces, (" ", clause.FRAME))]
        by_character = [(n, role) for n, text, role in pieces for _ in text]
        return [by_character[(token.start + token.end) // 2] for token in line.words.tokens]

    def clauses(self, line: Line) -> list[Clause]:
        """As the writer split and marked them."""
        roles: list[dict[int, str]] = [{} for _ in self.parts]
        for at, (part, role) in enumerate(self.by_token(line)):
            roles[part][at] = role
        return [Clause(line, line.words.between(min(each), max(each) + 1), each) for each in roles]


def examples(folder: str) -> list[Example]:
    return [example for file in sorted((FOLDER / folder).glob("*.txt")) for example in in_file(file)]


def in_file(file: Path) -> Iterator[Example]:
    """Raises ValueError for a malformed line or an unknown label."""
    todos: list[Todo] = []
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("##"):
            todos = []
        elif found := _TODO.fullmatch(line):
            fields = {"title": _as_slack_sends(found[1]), "status": _STATUSES[found[2]], "created_at": LOCAL.now}
            todos = [*todos, Todo(id=len(todos) + 1, version=1, creator="U1", **fields)]
        elif line.strip() and not line.startswith("//"):
            yield _example(f"{file.name}:{number}", line.strip(), todos)


def _example(source: str, line: str, todos: list[Todo]) -> Example:
    head, _, message = line.partition(": ")
    labels, parts = [label.split() for label in head.split(",")], message.split(" | ")
    if not message or len(labels) != len(parts) or _PIECE.sub("", message):
        raise ValueError(f"{source}: expected a label for each part, a colon, and marks that are closed")
    if unknown := [label for label in labels if not label or label[0] not in BUILDERS]:
        raise ValueError(f"{source}: there is no label {unknown[0]}")
    labelled = zip(labels, parts, strict=True)
    return Example(source, [Part(kind, set(map(int, ids)), _pieces(part)) for (kind, *ids), part in labelled], todos)


def _pieces(part: str) -> list[tuple[str, str]]:
    return [(_as_slack_sends(each[each.lastindex]), _ROLES[each.lastindex - 1]) for each in _PIECE.finditer(part)]


def _as_slack_sends(text: str) -> str:
    text = re.sub(
        r"(?<![\w.])@(?!here\b|channel\b|everyone\b)([a-zA-Z]{2,20})\b(?!-)",
        lambda found: f"<@U{found[1].upper()}>",
        text,
    )
    return re.sub(r"#:([\w-]+)", r"<#C1|\1>", text)
