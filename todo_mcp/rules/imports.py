"""What a todo that has a past elsewhere becomes. No I/O."""

import re
from datetime import UTC, date, datetime
from hashlib import sha256

from todo_mcp.arguments import ImportStep
from todo_mcp.clock import MORNING, instant
from todo_mcp.models import Completion, Todo, ToolError
from todo_mcp.repeat import Repeat
from todo_mcp.rules import Fields, adjustments, changes, repeats, series

_LASTING_ID = re.compile(r"[0-9a-f]{32}@slack-todo-bot")


def lasting_id(id: int | str, creator: str, created_at: datetime) -> str:
    """A todo's name in each export of its list, unlike that of the same number on another list."""
    created = created_at.replace(tzinfo=created_at.tzinfo or UTC)
    digest = sha256(f"{id} {creator} {int(created.timestamp())}".encode()).hexdigest()
    return f"{digest[:32]}@slack-todo-bot"


def is_lasting_id(key: str | None) -> bool:
    return bool(key and _LASTING_ID.fullmatch(key))


def imported(item: ImportStep, user: str, now: datetime) -> Todo:
    """With its history in `completions`, and no id yet."""
    if item.parent is not None:
        raise ToolError("validation_error", "An imported step goes in its parent's `steps`.")
    fields = changes.stated(item, now)
    if rule := fields.get("repeat"):
        fields |= _standing(rule, fields.get("due_date"), now)
    if item.reminders or item.remind_at:
        fields |= adjustments.replaced_reminders(Todo.model_construct(**fields), item, now)
    fields["created_at"] = fields.get("created_at") or now
    fields["completions"] = done = _history(item, fields, now)
    is_open = item.status == "pending" and not rule
    fields["completed_at"] = None if is_open or not done else fields.get("completed_at") or done[-1].at
    return Todo(id=0, version=1, creator=user, **fields)


def _standing(rule: Repeat, due: date | None, now: datetime) -> Fields:
    """It stays at the occurrence that it had reached, however long ago that was."""
    if rule.start and rule.timezone and not (rule.is_within_a_day and rule.times):
        return series.standing_at(repeats.with_its_days(rule, rule.start), due or repeats.scheduled(rule))
    if due:
        return series.standing_at(repeats.starting_at(repeats.filled_in(rule, due, now), due), due)
    return series.begun(rule, None, now)


def _history(item: ImportStep, fields: Fields, now: datetime) -> tuple[Completion, ...]:
    """Earliest first. A todo that doesn't say when it was done has none, rather than one that is made up."""
    if not item.completions:
        at = fields.get("completed_at")
        if not at or (item.status == "pending" and not item.repeat):
            return ()
        return (Completion(at=at, occurrence=None if item.repeat else fields.get("due_date")),)
    assert now.tzinfo
    done = []
    for each in item.completions:
        occurrence = instant(each.occurrence, now.tzinfo) if isinstance(each.occurrence, datetime) else each.occurrence
        done.append(Completion(at=instant(each.at, now.tzinfo, MORNING), by=each.by, occurrence=occurrence))
    return tuple(sorted(done, key=lambda each: each.at.timestamp()))
