"""What the readers of structured formats share: keeping what has no field, and making one todo of a series."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime

from bot.files.items import Item, Reading
from bot.language.matching.sentence import LocalTime
from todo_mcp.clock import instant
from todo_mcp.models import Completion
from todo_mcp.rules.repeats import filled_in, moved_on
from todo_mcp.values import YEARS, read_moment


def keep(reading: Reading, item: Item, kind: str, label: str, value: object) -> None:
    """Writes the value in the note, if there is one, and counts it."""
    if value:
        item.note(f"{label}: {value}")
        reading.lost[f"{kind} kept in the note"] += 1


def leave_out(reading: Reading, kind: str, count: int = 1) -> None:
    if count:
        reading.lost[f"{kind} left out"] += count


def iso(text: str) -> date | None:
    with suppress(ValueError):
        return read_moment(text.strip())
    return None


def dated(
    reading: Reading, item: Item, label: str, text: str | None, parse: Callable[[str], date | None] = iso
) -> date | None:
    """The date, unless it is unreadable or out of range. Then its text goes in the note."""
    if text and (moment := parse(text)) and moment.year in YEARS:
        return moment
    keep(reading, item, "unreadable dates", label, text)
    return None


def in_zone(moment: date, local: LocalTime) -> datetime:
    assert local.now.tzinfo
    return instant(moment, local.now.tzinfo)


def completions(finished: Sequence[Item], local: LocalTime) -> list[Completion]:
    return [
        Completion(at=in_zone(at, local), occurrence=_placed(each.due, local))
        for each in finished
        if (at := each.completed_at or each.due)
    ]


def move_on(item: Item, local: LocalTime) -> None:
    """To the occurrence after the last one that its completions name."""
    last = max((in_zone(each.occurrence, local) for each in item.completions if each.occurrence), default=None)
    if item.repeat and item.due and last and last >= in_zone(item.due, local):
        rule = filled_in(item.repeat, _placed(item.due, local), local.now)
        if following := moved_on(rule, last, last):
            item.repeat, item.due = following
        else:
            item.status, item.repeat, item.completed_at = "completed", None, max(each.at for each in item.completions)


def as_one(reading: Reading, series: Item, occurrences: Sequence[Item], local: LocalTime) -> Item:
    """A repeat is one todo: its earliest open occurrence, or else `series`, which is the first of them all."""
    pending = [each for each in occurrences if each.status == "pending"]
    finished = [each for each in occurrences if each.status == "completed"]
    current = min(pending, key=lambda each: in_zone(each.due or local.now, local), default=series)
    current.key, current.repeat = series.key, series.repeat
    current.completions = completions(finished, local)
    if not pending:
        move_on(current, local)
    if merged := len(finished) + len(pending[1:]):
        reading.lost["occurrences merged into their repeating todo"] += merged
    return current


def _placed(moment: date | None, local: LocalTime) -> date | None:
    return in_zone(moment, local) if isinstance(moment, datetime) else moment
