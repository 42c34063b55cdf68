"""The tables in `phrases`: one sentence a line, then what it means on Wednesday 10 March 2027 at 10:00 in New York."""

from dataclasses import fields, is_dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

from pydantic import BaseModel

from bot.commands import Action, Add, Edit, FollowUp, When
from bot.language import answers
from bot.language.frames import sure_action
from bot.language.matching.sentence import LocalTime
from bot.language.parser import read_message, understand
from bot.wording.dates import rule
from tests.conftest import NEW_YORK, WEDNESDAY
from todo_mcp.models import Todo
from todo_mcp.repeat import Repeat

_UNSHOWN = {"words", "verbatim", "hints", "maybe_when", "time_alone", "either_half", "span", "parts", "or_about_them"}


def table(name):
    lines = (Path(__file__).with_name("phrases") / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [
        tuple(cell.strip() for cell in line.split("  =>  ")) for line in lines if line and not line.startswith("//")
    ]


def parse(text, local, titles=()):
    todos = [
        Todo(id=id, version=1, title=each, creator="U1", created_at=WEDNESDAY) for id, each in enumerate(titles, 1)
    ]
    return understand(read_message(text, local), todos)


def meaning(row, local=None):
    """A row may start with the titles on the list: "[pay rent; call Sam] paid the rent"."""
    titles, _, text = row[1:].partition("] ") if row.lstrip().startswith("[") else ("", "", row)
    actions = parse(text.replace("⏎", "\n"), local or LocalTime(WEDNESDAY), titles.split("; ") if titles else ())
    return "; ".join(map(brief, actions))


def date_meaning(phrase, local=None):
    [action] = parse(f"add renew lease {phrase}", local or LocalTime(WEDNESDAY))
    assert isinstance(action.command, Add)
    return brief(action.command.when) if action.command.title == "renew lease" else "in the title"


def shortcut(text):
    """What a message is spared: the search for candidates, and the weights."""
    message = read_message(text, LocalTime(WEDNESDAY))
    return f"search={message.search!r}, framed={bool(sure_action(message.lines[0]))}"


def as_answer(row):
    """A row names the reading that a question expects: "as_date: friday works"."""
    reading, _, text = row.partition(": ")
    found = getattr(answers, reading)(text, LocalTime(WEDNESDAY))
    return brief(tuple(found) if isinstance(found, list) else found)


def brief(value):
    """A command in few words: its type, and the fields that are not at their defaults."""
    match value:
        case Action():
            place = f" in {value.channel}" if value.channel else ""
            return brief(value.command) + (" on my list" if value.personal else place)
        case FollowUp():
            readings = [
                f"{name}({brief(each)})" for name in ("edit", "target", "question") if (each := getattr(value, name))
            ]
            alone = [f"alone({brief(value.alone)})"] if value.tone == "plain" or not readings else []
            return f"{value.tone}: {' or '.join(readings + alone)}"
        case Repeat():
            return f"({rule(value)})" + "".join(
                f" {name}={brief(each)}" for name in ("times", "start") if (each := getattr(value, name))
            )
        case BaseModel():
            return ", ".join(f"{name}={brief(each)}" for name, each in value.model_dump(exclude_defaults=True).items())
        case _ if is_dataclass(value):
            said = [f for f in fields(value) if getattr(value, f.name) != f.default and f.name not in _UNSHOWN]
            bare = (
                "title",
                "target",
                "edit",
                "filter",
                "name",
                "ids",
                "due",
                "topic",
                "adds",
                "yes",
                "indexes",
                "options",
            )
            named = (
                (f.name not in bare or isinstance(value, Edit), f.name, brief(getattr(value, f.name))) for f in said
            )
            inside = ", ".join(f"{name}={text}" if shown else text for shown, name, text in named if text)
            return inside if isinstance(value, Edit | When) else f"{type(value).__name__}({inside})"
        case tuple():
            return f"[{', '.join(map(brief, value))}]"
        case datetime():
            return f"{value.astimezone(NEW_YORK):%Y-%m-%d %H:%M}"
        case date() | time() | timedelta():
            return str(value)
    return repr(value)
