"""A filter in words, so that people see how their question was read."""

from datetime import date, datetime, timedelta

from bot.wording import dates
from bot.wording.message import joined, quiet_mention
from todo_mcp.arguments import Filter
from todo_mcp.clock import is_after

_ORDERS = {"priority": "highest priority first", "oldest": "oldest first", "newest": "newest first"}
_NEAR = {-1: "last", 0: "this", 1: "next"}
_DAY = timedelta(1)


def described(wanted: Filter, place: str, total: int, now: datetime) -> str:
    """What follows "You have 3 todos"."""
    said = ", ".join([*_dates(wanted, now), *_traits(wanted), *_tags(wanted), *_words(wanted)])
    words = " ".join(filter(None, [said, place, _finished(wanted, total, now)]))
    order = _ORDERS.get(wanted.sort) if total else None
    return (f" {words}" if words else "") + (f", {order}" if order else "")


def _finished(wanted: Filter, total: int, now: datetime) -> str:
    finished = period(wanted.completed_from, wanted.completed_to, now)
    return f"that {'was' if total == 1 else 'were'} finished {finished}" if finished else ""


def _applying(phrases: dict[str, object]) -> list[str]:
    return [phrase for phrase, applies in phrases.items() if applies]


def _dates(wanted: Filter, now: datetime) -> list[str]:
    is_implied = wanted.status == "completed" and (wanted.completed_from or wanted.completed_to)
    added = period(wanted.created_from, wanted.created_to, now)
    slipped, touched = (each and dates.moment(each, now) for each in (wanted.slipped_from, wanted.updated_before))
    due = _due(wanted, now)
    return _applying(
        {
            f"marked {wanted.status}": wanted.status in ("completed", "archived") and not is_implied,
            due: due,
            "with no due date": wanted.dated is False,
            "with a due date": wanted.dated and not due,
            f"added {added}": added,
            f"pushed later since {slipped}": slipped,
            f"untouched since {touched}": touched,
        }
    )


def _due(wanted: Filter, now: datetime) -> str:
    assert now.tzinfo
    first, last = wanted.due_from, wanted.due_to
    if not (first or last):
        return {True: "overdue", False: "coming up", None: ""}[wanted.overdue]
    when = period(first, last, now)
    if not wanted.overdue:
        has_begun = not (first and is_after(first, now, now.tzinfo))
        return f"still due {when}" if wanted.overdue is False and has_begun else f"due {when}"
    if not first and last:
        return f"overdue from {dates.moment(last, now)} or earlier" if is_after(now, last, now.tzinfo) else "overdue"
    return f"overdue from {when.removeprefix('from ')}"


def _traits(wanted: Filter) -> list[str]:
    return _applying(
        {
            f"with {wanted.priority} priority": wanted.priority,
            f"without {wanted.without_priority} priority": wanted.without_priority,
            "set to repeat": wanted.repeating,
            "with no repeat": wanted.repeating is False,
            "with a reminder": wanted.has_reminders,
            "with no reminder": wanted.has_reminders is False,
            "assigned to you": wanted.assigned,
            f"assigned to {quiet_mention(wanted.assignee or '')}": wanted.assignee,
            "with no owner": wanted.unassigned,
        }
    )


def _tags(wanted: Filter) -> list[str]:
    def named(tags: tuple[str, ...], word: str) -> str:
        return joined([f"#{tag}" for tag in dict.fromkeys(tags)], word)

    every = (*filter(None, [wanted.tag]), *wanted.all_tags)
    return _applying(
        {
            f"tagged {'both ' if len(set(every)) == 2 else ''}{named(every, 'and')}": every,
            f"tagged {named(wanted.any_tags, 'or')}": wanted.any_tags,
            f"not tagged {named(wanted.without_tags, 'or')}": wanted.without_tags,
            "with a tag": wanted.tagged,
            "with no tags": wanted.tagged is False,
        }
    )


def _words(wanted: Filter) -> list[str]:
    return _applying(
        {f"matching '{wanted.search}'": wanted.search, f"not matching '{wanted.without_words}'": wanted.without_words}
    )


def period(first: date | None, last: date | None, now: datetime) -> str:
    """By its name, if it has one."""
    start, end = (each and dates.moment(each, now) for each in (first, last))
    if not (first and last):
        return f"from {start} on" if start else f"by {end}" if end else ""
    if start == end:
        return start or ""
    has_times = isinstance(first, datetime) or isinstance(last, datetime)
    return (not has_times and _name_of_period(first, last, now.date())) or f"between {start} and {end}"


def _name_of_period(first: date, last: date, today: date) -> str | None:
    """What is left of this week or month is called by the name of the whole."""
    monday, sunday = today - timedelta(today.weekday()), today + timedelta(6 - today.weekday())
    names = {(today, sunday): "this week", (monday, today): "this week", (sunday - _DAY, sunday): "this weekend"}
    names |= {(monday + timedelta(7 * n), sunday + timedelta(7 * n)): f"{word} week" for n, word in _NEAR.items()}
    if (first, last) in names:
        return names[first, last]
    is_a_month = (first.day == 1 or first == today) and (first.year, first.month) == (last.year, last.month)
    months_on = (first.year - today.year) * 12 + first.month - today.month
    if is_a_month and last < date.max and (last + _DAY).day == 1:
        return f"{_NEAR[months_on]} month" if months_on in _NEAR else f"in {first:%B %Y}"
    return None
