"""iCalendar's VTODOs, as Apple Reminders, Nextcloud, Thunderbird, Tasks.org and our own export write them."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta

from bot.files.carrying import completions, dated, in_zone, keep, leave_out, move_on
from bot.files.ical_components import Component, Property, components, zone_named
from bot.files.items import Item, Reading, check_rows
from bot.files.rules import from_rrule, to_rrule
from bot.language.matching.sentence import LocalTime
from todo_mcp.models import Priority, Status
from todo_mcp.repeat import MOST_EXCEPTIONS, Repeat
from todo_mcp.rules.occurrences import wall_times
from todo_mcp.rules.repeats import filled_in
from todo_mcp.values import YEARS

OWN_RULE = "X-TODO-REPEAT"  # the whole rule as JSON, since RRULE can't say all of ours
_PRIORITIES: dict[str, Priority] = {**dict.fromkeys("1234", "high"), **dict.fromkeys("6789", "low")}
_STATUSES: dict[str, Status] = {"COMPLETED": "completed", "CANCELLED": "archived", "NEEDS-ACTION": "pending"}
_OTHER_COMPONENTS = {"VEVENT": "calendar events", "VJOURNAL": "journal entries"}
_SHORTEST_UID = 16  # a shorter one, such as "1", may well be in other files too


def read(text: str, local: LocalTime) -> Reading:
    reading = Reading("iCalendar")
    series: dict[str, Item] = {}
    occurrences: list[tuple[date, Item]] = []
    for component, calendar in components(text):
        if component.name in _OTHER_COMPONENTS:
            leave_out(reading, _OTHER_COMPONENTS[component.name])
        if component.name != "VTODO":
            continue
        check_rows(len(reading.items) + len(occurrences) + 1)
        item = _item(reading, component, calendar.text("X-WR-CALNAME"), local)
        if scheduled := _moment(reading, item, component, "RECURRENCE-ID", "Occurrence"):
            occurrences.append((scheduled, item))
        else:
            reading.add(item)
            if item.repeat and item.place:
                series.setdefault(item.place, item)
    _apply_occurrences(reading, series, occurrences, local)
    return reading


def _item(reading: Reading, todo: Component, list_name: str, local: LocalTime) -> Item:
    uid = todo.text("UID")
    parents = (each.text for each in todo.all("RELATED-TO") if each.parameter("RELTYPE", "PARENT") == "PARENT")
    item = Item(
        todo.text("SUMMARY"),
        todo.text("DESCRIPTION") or None,
        _status(todo),
        _PRIORITIES.get(todo.text("PRIORITY"), "medium"),
        tags=[list_name, *(tag for each in todo.all("CATEGORIES") for tag in each.texts)],
        source_url=todo.text("URL") or None,
        key=uid if len(uid) >= _SHORTEST_UID else None,
        place=uid or None,
        parent=next(parents, None),
    )
    item.created_at = _moment(reading, item, todo, "CREATED", "Created")
    item.completed_at = _moment(reading, item, todo, "COMPLETED", "Completed")
    _schedule(reading, item, todo, local)
    for comment in todo.all("COMMENT"):
        item.note(comment.text)
    keep(reading, item, "places", "Place", todo.text("LOCATION"))
    if item.status == "pending" and todo.text("PERCENT-COMPLETE").strip("0"):
        keep(reading, item, "percentages done", "Done so far", f"{todo.text('PERCENT-COMPLETE')}%")
    leave_out(reading, "attachments", len(todo.all("ATTACH")))
    leave_out(reading, "attendees", len(todo.all("ATTENDEE")))
    return item


def _status(todo: Component) -> Status:
    is_done = todo.text("COMPLETED") or todo.text("PERCENT-COMPLETE") == "100"
    return _STATUSES.get(todo.text("STATUS").upper(), "completed" if is_done else "pending")


def _moment(reading: Reading, item: Item, todo: Component, name: str, label: str) -> date | None:
    if not (found := todo.first(name)):
        return None
    if "TZID" in found.parameters and not zone_named(found.parameters["TZID"]):
        reading.lost["times in an unknown zone read as your own"] += 1
    return dated(reading, item, label, found.raw, found.moment)


def _schedule(reading: Reading, item: Item, todo: Component, local: LocalTime) -> None:
    start = _moment(reading, item, todo, "DTSTART", "Starts")
    item.due = _moment(reading, item, todo, "DUE", "Due") or _after(start, todo.first("DURATION"))
    rules = [(name, each.raw) for name in ("RRULE", "RDATE", "EXRULE") for each in todo.all(name)]
    if rules:
        item.due = item.due or start
    item.repeat = _own_rule(todo) or (_repeat(todo, item.due, start, local) if len(rules) == 1 else None)
    if rules and not item.repeat:
        keep(reading, item, "repeats that we can't follow", "Repeats", " ".join(map(":".join, rules)))
    if start != item.due:
        keep(reading, item, "start dates", "Starts", start)
    alarms = [_alarm(each, start, item.due) for each in todo.children if each.name == "VALARM"]
    item.reminders = list(filter(None, alarms))
    leave_out(reading, "alarms without a time", alarms.count(None))


def _after(moment: date | None, duration: Property | None) -> date | None:
    length = duration.value() if duration else None
    if moment is None or not isinstance(length, timedelta):
        return None
    if length.seconds and not isinstance(moment, datetime):
        moment = datetime.combine(moment, time.min)
    with suppress(OverflowError):
        return moment + length if (moment + length).year in YEARS else None
    return None


def _alarm(alarm: Component, start: date | None, due: date | None) -> date | None:
    trigger = alarm.first("TRIGGER")
    if not trigger or alarm.first("X-APPLE-PROXIMITY") or alarm.first("PROXIMITY"):  # set off by a place
        return None
    if moment := trigger.moment():
        return moment if moment.year in YEARS else None
    return _after((due or start) if trigger.parameter("RELATED", "START") == "END" else (start or due), trigger)


def _own_rule(todo: Component) -> Repeat | None:
    """Unless another program has changed the RRULE since."""
    if todo.first(OWN_RULE):
        with suppress(ValueError):
            rule = Repeat.model_validate_json(todo.text(OWN_RULE))
            if set((to_rrule(rule) or "").split(";")) == set(todo.text("RRULE").split(";")):
                return rule
    return None


def _repeat(todo: Component, due: date | None, start: date | None, local: LocalTime) -> Repeat | None:
    if isinstance(due, datetime) and not due.tzinfo:
        due = in_zone(due, local)
    if not (rule := from_rrule(todo.text("RRULE"), due)):
        return None
    if start and due and _day(start) != _day(due) and not _falls_on(rule, due, local):
        return None  # the rule names the days that the task starts on, and ours are due dates
    skipped = [each.moment(text) for each in todo.all("EXDATE") for text in each.texts]
    coming = _days_to_come(skipped, due)
    if None in skipped or (coming and not _can_leave_out(rule, len(coming))):
        return None
    is_elsewhere = rule.timezone not in (None, str(local.now.tzinfo))
    return rule.model_copy(update={"exceptions": tuple((day, day) for day in coming), "keeps_timezone": is_elsewhere})


def _days_to_come(moments: list[date | None], due: date | None) -> list[date]:
    days = {_day(each, due) for each in moments if each and each.year in YEARS}
    return sorted(day for day in days if not due or day >= _day(due))


def _can_leave_out(rule: Repeat, days: int) -> bool:
    """Ours are whole days, and don't use up a count."""
    return days <= MOST_EXCEPTIONS and not (rule.is_within_a_day or len(rule.times) > 1 or rule.count)


def _falls_on(rule: Repeat, due: date, local: LocalTime) -> bool:
    first = next(wall_times(filled_in(rule, due, local.now), _day(due), _day(due)), None)
    return first is not None and first.date() == _day(due)


def _day(moment: date, on_the_clock_of: date | None = None) -> date:
    if not isinstance(moment, datetime):
        return moment
    zone = on_the_clock_of.tzinfo if isinstance(on_the_clock_of, datetime) else None
    return (moment.astimezone(zone) if zone and moment.tzinfo else moment).date()


def _apply_occurrences(
    reading: Reading, series: dict[str, Item], occurrences: list[tuple[date, Item]], local: LocalTime
) -> None:
    """A finished or moved occurrence is a second VTODO with the series' UID. The series' own DUE is left behind."""
    changes: dict[str, list[tuple[date, Item]]] = {}
    for scheduled, item in occurrences:
        if item.place in series:
            changes.setdefault(item.place, []).append((scheduled, item))
        else:
            item.key, item.place = item.key and f"{item.key}/{scheduled}", None
            reading.add(item)
    for uid, changed in changes.items():
        done = _catch_up(series[uid], changed, local)
        if done:
            reading.lost["occurrences merged into their repeating todo"] += done
        moved = _move_the_current(series[uid], changed, local)
        leave_out(reading, "changes to single occurrences", len(changed) - done - moved)


def _catch_up(item: Item, changed: list[tuple[date, Item]], local: LocalTime) -> int:
    """Moves the series past its finished occurrences, and counts them."""
    first_due = item.due
    done = [Item("", due=at, completed_at=each.completed_at) for at, each in changed if each.status == "completed"]
    item.completions = completions(done, local)
    move_on(item, local)
    if first_due and item.due:
        distance = _day(item.due) - _day(first_due)
        item.reminders = [each + distance if isinstance(each, date) else each for each in item.reminders]
    return len(done)


def _move_the_current(item: Item, changed: list[tuple[date, Item]], local: LocalTime) -> bool:
    current = in_zone(item.due, local) if item.due else None
    for at, each in changed:
        if each.status == "pending" and in_zone(at, local) == current:
            item.due, item.reminders = each.due or item.due, each.reminders
            return True
    return False
