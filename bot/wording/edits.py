"""An edit in words, both to ask about it and to report it."""

from datetime import datetime
from typing import NamedTuple

from bot.commands import ME, Edit, When
from bot.wording import dates
from bot.wording.message import count, mention
from todo_mcp.length import Length

Words = tuple[str, str]  # a verb, and what follows it with … where the todos go: at its start or its end

_PAST = {
    "Add": "Added",
    "Assign": "Assigned",
    "Change": "Changed",
    "Move": "Moved",
    "Pause": "Paused",
    "Remove": "Removed",
    "Rename": "Renamed",
    "Resume": "Resumed",
    "Set": "Set",
    "Skip": "Skipped",
    "Snooze": "Snoozed",
    "Tag": "Tagged",
    "Turn": "Turned",
}
_CLEARED = {
    "due_date": "due date",
    "description": "note",
    "repeat": "repeat",
    "snoozed_until": "snooze",
    "assignee": "assignee",
}


class Phrasing(NamedTuple):
    """Each has {} where the todos go."""

    ask: str
    done: str


def phrasing(edit: Edit | None, now: datetime) -> Phrasing:
    if edit is None:
        return Phrasing("Delete {}", "Deleted {}")
    if edit.from_form:
        return Phrasing("Update {}", "Updated {}")
    if edit.status:
        return {
            "completed": Phrasing("Mark {} as complete", "Marked {} as complete"),
            "pending": Phrasing("Reopen {}", "Reopened {}"),
            "archived": Phrasing("Archive {}", "Archived {}"),
        }[edit.status]
    verb, rest = _words(edit, now)
    rest = rest.replace("{", "{{").replace("}", "}}")
    # A … anywhere else is the person's own.
    rest = "{}" + rest.removeprefix("…") if rest.startswith("…") else rest.removesuffix("…") + "{}"
    return Phrasing(f"{verb} {rest}", f"{_PAST[verb]} {rest}")


def _words(edit: Edit, now: datetime) -> Words:
    """An edit that does several things is named after the first of them here."""
    return (
        _assigning(edit, now)
        or _interrupting(edit, now)
        or _setting_a_field(edit)
        or _rescheduling(edit, now)
        or _tagging(edit)
        or _clearing(edit)
        or _reminding(edit)
    )


def _assigning(edit: Edit, now: datetime) -> Words | None:
    if edit.assignee is None:
        return None
    due = f", due {dates.moment(edit.when.due, now)}" if edit.when and edit.when.due else ""
    return "Assign", f"… to {'you' if edit.assignee == ME else mention(edit.assignee)}{due}"


def _interrupting(edit: Edit, now: datetime) -> Words | None:
    match edit:
        case Edit(paused=bool(paused)):
            return "Pause" if paused else "Resume", "…"
        case Edit(skip_days=(first, last)) if last > first:
            return "Skip", f"… from {dates.moment(first, now)} to {dates.moment(last, now)}"
        case Edit(skip_days=(day, _)):
            return "Skip", f"… for {dates.moment(day, now)}"
    return None


def _setting_a_field(edit: Edit) -> Words | None:
    match edit:
        case Edit(title=str()):
            return "Rename", f"… to '{edit.title}'"
        case Edit(swap=(old, new)):
            replaced = f"'{old}'" if old else "a word"
            return "Change", f"{replaced} to '{new}' in …"
        case Edit(priority=str()):
            return "Set", f"… to {edit.priority} priority"
        case Edit(appends=True):
            return "Add", "a note to …"
        case Edit(all_day=True):
            return "Remove", "the time from …"
        case Edit(of_reminder=True):
            return "Move", "the reminder for …"
        case Edit(description=str()):
            return "Set", "the note on …"
    return None


def _rescheduling(edit: Edit, now: datetime) -> Words | None:
    match edit:
        case Edit(when=When(repeat=repeat)) if repeat:
            return "Set", f"… to repeat {dates.rule(repeat)}"
        case Edit(when=When(due=due, time_alone=alone)) if due:
            to = dates.clock(alone) if alone else dates.moment(due, now)
            return "Move", f"… to {to}{' from now on' if edit.from_now_on else ''}"
        case Edit(postpone=Length()):
            return "Move", "…"
        case Edit(snooze=When() | Length()):
            return "Snooze", "…"
        case Edit(muted=True):
            return "Turn", "off reminders for …"
        case Edit(skip=True):
            return "Skip", "this occurrence of …"
    return None


def _tagging(edit: Edit) -> Words | None:
    tags = " ".join(f"#{tag}" for tag in edit.add_tags or edit.remove_tags)
    match edit:
        case Edit(add_tags=(new,), remove_tags=(old,)):
            return "Rename", f"#{old} to #{new} on …"
        case Edit(add_tags=(_, *_)):
            return "Tag", f"… {tags}"
        case Edit(remove_tags=(_, *_)) | Edit(tags=()):
            return "Remove", f"{tags or 'the tags'} from …"
    return None


def _clearing(edit: Edit) -> Words | None:
    return ("Remove", f"the {_CLEARED[edit.clear[0]]} from …") if edit.clear else None


def _reminding(edit: Edit) -> Words:
    reminders = count(len(edit.reminders), "reminder") if len(edit.reminders) > 1 else "a reminder"
    return ("Add", f"{reminders} to …") if edit.keeps_reminders else ("Set", f"{reminders} on …")
