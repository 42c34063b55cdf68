"""Todos as iCalendar VTODOs."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta

import icalendar

from bot.files.ical import OWN_RULE
from bot.files.rules import to_rrule
from todo_mcp.clock import instant, on_day, same
from todo_mcp.models import Todo
from todo_mcp.repeat import Repeat
from todo_mcp.rules.imports import lasting_id
from todo_mcp.rules.occurrences import wall_times
from todo_mcp.rules.repeats import scheduled, zone_of

_STATUSES = {"pending": "NEEDS-ACTION", "completed": "COMPLETED", "archived": "CANCELLED"}
_PRIORITIES = {"high": 1, "medium": None, "low": 9}  # medium is our default, and 5 would flag every todo
_YEARS_OF_ZONES = 30
_LONGEST_EXCEPTION = timedelta(366)  # each skipped occurrence is spelled out


def written(todos: Sequence[Todo]) -> bytes:
    calendar = icalendar.Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//slack-todo-bot//EN")
    uids = {todo.id: lasting_id(todo.id, todo.creator, todo.created_at) for todo in todos}
    now = datetime.now(UTC)
    for todo in todos:
        for component in _components(todo):
            component.add("uid", uids[todo.id])
            component.add("dtstamp", now)
            if todo.parent in uids:
                component.add("related-to", uids[todo.parent], {"RELTYPE": "PARENT"})
            calendar.add_component(component)
    if years := [todo.repeat.start.year for todo in todos if todo.repeat and todo.repeat.start]:
        calendar.add_missing_timezones(date(min(years) - 1, 1, 1), date(max(years) + _YEARS_OF_ZONES, 1, 1))
    return bytes(calendar.to_ical())


def _components(todo: Todo) -> Iterator[icalendar.Todo]:
    """The todo, and then its current occurrence if that was moved, as a rule counts from where it was scheduled."""
    rule, due = todo.repeat, todo.due_date
    text = to_rrule(rule) if rule else None
    first = scheduled(rule) if rule and text else None
    if isinstance(due, datetime):
        due = due.astimezone(zone_of(rule) if rule else UTC)
    main = _component(todo, first or due, is_series=bool(first))
    if rule:
        main.add(OWN_RULE, icalendar.vText(rule.model_dump_json(exclude_defaults=True)))
    if rule and text and first:
        main.add("dtstart", first)
        main.add("rrule", icalendar.vRecur.from_ical(text))
        if skipped := list(_skipped(rule)):
            main.add("exdate", skipped)
    yield main
    if first and not same(first, due):
        moved = _component(todo, due, is_series=False)
        moved.add("recurrence-id", first)
        yield moved


def _component(todo: Todo, due: date | None, *, is_series: bool) -> icalendar.Todo:
    component = icalendar.Todo()
    properties = {
        "summary": todo.title,
        "description": todo.description,
        "status": _STATUSES[todo.status],
        "priority": _PRIORITIES[todo.priority],
        "due": due,
        "categories": list(todo.tags),
        "url": todo.source_url,
        "created": todo.created_at.astimezone(UTC),
        "completed": todo.completed_at.astimezone(UTC) if todo.completed_at and todo.status == "completed" else None,
    }
    for name, value in properties.items():
        if value:
            component.add(name, value)
    for reminder in todo.reminders:
        alarm = icalendar.Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", todo.title)
        if is_series and todo.repeat and todo.due_date:  # so that it rings for every occurrence
            zone = zone_of(todo.repeat)
            alarm.add("trigger", reminder.astimezone(zone) - instant(todo.due_date, zone), {"RELATED": "END"})
        else:
            alarm.add("trigger", reminder.astimezone(UTC), {"VALUE": "DATE-TIME"})
        component.add_component(alarm)
    return component


def _skipped(rule: Repeat) -> Iterator[date]:
    for first, last in rule.exceptions:
        end = min(last, first + _LONGEST_EXCEPTION)
        within = rule.model_copy(update={"exceptions": (), "until": end, "until_time": None})
        for each in wall_times(within, rule.start or first, first):
            yield on_day(each.date(), each.time() if rule.is_timed else None, zone_of(rule))
