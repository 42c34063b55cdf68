"""Google Takeout's Tasks.json."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Any

from bot.files.carrying import as_one, dated, iso, keep, leave_out
from bot.files.items import Item, Reading, Unreadable, check_nesting, check_rows
from bot.files.json_records import Record
from bot.files.rules import WEEKDAYS
from bot.language.matching.sentence import LocalTime
from todo_mcp.repeat import Repeat
from todo_mcp.values import YEARS

_FREQUENCIES = ("daily", "weekly", "monthly", "yearly")


class _Link(Record):
    link: str = ""


class _Scheduled(Record):
    current: bool = False
    start: str = ""


class _Task(Record):
    id: str | None = None
    title: str = ""
    notes: str = ""
    status: str = ""
    due: str = ""
    created: str = ""
    completed: str = ""
    parent: str | None = None
    deleted: bool = False
    starred: bool = False
    links: tuple[_Link, ...] = ()
    scheduled_time: tuple[_Scheduled, ...] = ()
    task_recurrence_id: str = ""


class _Recurrence(Record):
    id: str = ""
    stopped: bool = False
    schedule: dict[str, Any] | None = None


class _List(Record):
    title: str = ""
    items: tuple[_Task, ...] = ()
    recurrences: tuple[_Recurrence, ...] = ()


class _Takeout(Record):
    items: tuple[_List, ...] = ()


def read(records: list[Any], local: LocalTime) -> Reading:
    reading = Reading("Google Tasks")
    for record in records:
        kind = record.get("kind") if isinstance(record, dict) else None
        if kind not in ("tasks#taskLists", "tasks#taskList", "tasks#tasks"):
            raise Unreadable("The JSON isn't from Google Tasks. Choose Tasks in Takeout, and send its Tasks.json.")
        for each in (
            _Takeout.model_validate(record).items if kind == "tasks#taskLists" else [_List.model_validate(record)]
        ):
            _add_list(reading, each, local)
    return reading


def _add_list(reading: Reading, tasks: _List, local: LocalTime) -> None:
    check_rows(len(tasks.items))
    schedules = {each.id: each.schedule for each in tasks.recurrences if each.schedule and not each.stopped}
    series = defaultdict(list)
    for task in tasks.items:
        if task.deleted:
            leave_out(reading, "deleted tasks")
        elif task.task_recurrence_id in schedules:
            series[task.task_recurrence_id].append(_item(reading, task, tasks.title))
        else:
            reading.add(_item(reading, task, tasks.title))
    leave_out(reading, "repeats without a task", len(schedules.keys() - series.keys()))
    for name, occurrences in series.items():
        last = max(occurrences, key=lambda each: each.due or date.min)
        if repeat := _repeat(schedules[name]):
            first = Item(last.title, last.description, due=last.due, tags=last.tags, repeat=repeat, key=name)
            occurrences = [as_one(reading, first, occurrences, local)]
        else:
            keep(reading, last, "repeats that we can't follow", "Repeats", _described(schedules[name]))
        for item in occurrences:
            reading.add(item)


def _item(reading: Reading, task: _Task, list_name: str) -> Item:
    item = Item(
        task.title,
        task.notes or None,
        "completed" if task.status.lower() == "completed" else "pending",
        "high" if task.starred else "medium",
        tags=[list_name],
        source_url=task.links[0].link if task.links else None,
        key=task.id,
        place=task.id,
        parent=task.parent,
    )
    scheduled = next((each.start for each in task.scheduled_time if each.current), "")
    item.due = dated(reading, item, "Due", task.due or scheduled, _day)
    item.created_at = dated(reading, item, "Created", task.created)
    item.completed_at = dated(reading, item, "Completed", task.completed)
    for link in task.links[1:]:
        keep(reading, item, "further links", "Link", link.link)
    return item


def _day(text: str) -> date | None:
    """A due date is a day, written as midnight in UTC. Another program may have rewritten that in its own zone."""
    moment = iso(text)
    if isinstance(moment, datetime) and moment.tzinfo and moment.year in YEARS:
        moment = moment.astimezone(UTC)
        if moment.time() == time.min:
            return moment.date()
    return iso(text[: len("2027-03-11")])


def _repeat(schedule: dict[str, Any]) -> Repeat | None:
    """Only the plain rules. One with an end, or with days of a month or a year, has fields that we don't know."""
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        interval = schedule["interval"]
        (frequency,) = interval.keys() - {"interval_multiplier"}
        details = dict(interval[frequency] or {})
        weekdays = [WEEKDAYS.index(day[:2].upper()) for day in details.pop("day_of_week", ())]
        if frequency in _FREQUENCIES and not details and not any("end" in name for name in schedule):
            fields = {"frequency": frequency, "interval": interval.get("interval_multiplier", 1), "weekdays": weekdays}
            return Repeat.model_validate(fields)
    return None


def _described(part: object, depth: int = 0) -> str:
    """Any schedule in its own words, as in "interval (monthly (day of month 5)), end condition (count 3)"."""
    check_nesting(depth)
    if isinstance(part, list):
        return " and ".join(_described(each, depth + 1) for each in part)
    if not isinstance(part, dict):
        return "" if part is None else str(part).lower() if str(part).isalpha() else str(part)
    phrases = []
    for name, value in part.items():
        said = _described(value, depth + 1)
        phrases.append(f"{name.replace('_', ' ')} {f'({said})' if said and isinstance(value, dict) else said}".strip())
    return ", ".join(phrases)
