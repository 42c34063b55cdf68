"""What Taskwarrior's `task export` prints."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any

from pydantic import ConfigDict

from bot.files.carrying import as_one, dated, in_zone, keep, leave_out
from bot.files.items import Item, Reading
from bot.files.json_records import Record
from bot.language.matching.sentence import LocalTime
from todo_mcp.clock import day_of
from todo_mcp.models import Priority
from todo_mcp.repeat import WORKING_WEEK, Repeat

_PRIORITIES: dict[str, Priority] = {"H": "high", "L": "low"}
_BOOKKEEPING = {"id", "urgency", "modified", "mask", "imask", "rtype", "last", "template"}
_DAY_EDGES = (time.min, time(23, 59, 59))  # "due:friday" and "due:eod"
_DURATION = re.compile(r"p?(\d{0,4}) ?([a-z]+)")
_SPELLINGS = {
    ("minutely", 1): "min mins minute minutes",
    ("hourly", 1): "h hr hrs hour hours hourly",
    ("daily", 1): "d day days daily",
    ("weekly", 1): "w wk wks week weeks weekly sennight",
    ("weekly", 2): "biweekly fortnight",
    ("monthly", 1): "m mo mos mth mths mnths month months monthly",
    ("monthly", 2): "bimonthly",
    ("monthly", 3): "q qtr qtrs qrtrs quarter quarters quarterly",
    ("monthly", 6): "semiannual",
    ("yearly", 1): "y yr yrs year years yearly annual",
    ("yearly", 2): "biannual biyearly",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}


class _Annotation(Record):
    description: str = ""


class _Task(Record):
    model_config = ConfigDict(extra="allow")  # people define their own fields

    description: str = ""
    uuid: str | None = None
    status: str = "pending"
    priority: str = ""
    project: str = ""
    entry: str = ""
    end: str = ""
    due: str = ""
    until: str = ""
    recur: str = ""
    parent: str = ""  # a repeat's template, not a task that this is a step of
    tags: tuple[str, ...] | str = ()
    depends: tuple[str, ...] | str = ()
    annotations: tuple[_Annotation, ...] = ()


def read(records: list[Any], local: LocalTime) -> Reading:
    reading = Reading("Taskwarrior")
    tasks = [_Task.model_validate(record) for record in records]
    titles = {task.uuid: task.description for task in tasks}
    ended = {task.uuid for task in tasks if task.status.lower() in ("deleted", "completed")}
    series = defaultdict(list)
    for place, task in enumerate(tasks):
        if task.status.lower() == "deleted":
            leave_out(reading, "deleted tasks")
            continue
        item = _item(reading, task, local)
        keep(reading, item, "dependencies", "After", "; ".join(titles.get(uuid, uuid) for uuid in _split(task.depends)))
        if _repeat(task.recur) and (task.parent or task.uuid or "") not in ended:
            series[task.parent or task.uuid or place].append((task, item))
        else:
            keep(reading, item, "repeats that have ended or that we can't follow", "Repeats", task.recur)
            keep(reading, item, "expiry dates", "Until", task.until)
            reading.add(item)
    for members in series.values():
        _add_series(reading, members, local)
    return reading


def _item(reading: Reading, task: _Task, local: LocalTime) -> Item:
    item = Item(
        task.description,
        "\n".join(each.description for each in task.annotations) or None,
        "completed" if task.status.lower() == "completed" else "pending",
        _PRIORITIES.get(task.priority.upper(), "medium"),
        tags=[*task.project.split("."), *_split(task.tags)],
        key=task.uuid,
    )
    item.due = _all_day_or_timed(dated(reading, item, "Due", task.due), local)
    item.created_at = dated(reading, item, "Created", task.entry)
    item.completed_at = dated(reading, item, "Completed", task.end)
    for name, value in (task.model_extra or {}).items():
        if name not in _BOOKKEEPING:
            keep(reading, item, "other fields", name, value)
    return item


def _split(values: tuple[str, ...] | str) -> list[str]:
    return list(filter(None, values.split(",") if isinstance(values, str) else values))


def _all_day_or_timed(due: date | None, local: LocalTime) -> date | None:
    """A day is written as its midnight in a zone that the file doesn't name, so the person's is assumed."""
    if not isinstance(due, datetime):
        return due
    due = in_zone(due, local)
    return due.date() if due.time() in _DAY_EDGES else due


def _add_series(reading: Reading, members: list[tuple[_Task, Item]], local: LocalTime) -> None:
    """A repeat comes as a template and as each occurrence so far. Either may be missing."""
    occurrences = [item for task, item in members if task.parent]
    task, first = min(members, key=lambda each: (bool(each[0].parent), each[1].status != "pending"))
    if first.status == "completed":  # nothing shows that it still repeats
        for item in occurrences:
            reading.add(item)
        return
    first.key, first.repeat = task.parent or task.uuid, _repeat(task.recur)
    if first.repeat and (until := dated(reading, first, "Until", task.until)):
        assert local.now.tzinfo
        first.repeat = first.repeat.model_copy(update={"until": day_of(until, local.now.tzinfo)})
    reading.add(as_one(reading, first, occurrences, local))


@lru_cache(maxsize=256)
def _repeat(duration: str) -> Repeat | None:
    if duration.lower() == "weekdays":
        return Repeat(frequency="weekly", weekdays=WORKING_WEEK)
    if (found := _DURATION.fullmatch(duration.lower())) and found[2] in _UNITS:
        frequency, times = _UNITS[found[2]]
        with suppress(ValueError):
            return Repeat.model_validate({"frequency": frequency, "interval": int(found[1] or 1) * times})
    return None
