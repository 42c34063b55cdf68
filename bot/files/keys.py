"""What a task is known by when it comes again, in the same file or a later one."""

from collections import Counter
from hashlib import sha256

from bot.files.items import Item
from todo_mcp.rules.imports import is_lasting_id

_LENGTH = 32


class Keys:
    """For one file. Rows that are alike are told apart by counting them."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def of(self, item: Item, top: Item) -> dict[str, str]:
        """`top` is the todo that it is a step of, or itself.

        The key has dates as they are written, so the same file matches however it is read. The alias has them as they
        were read, so a file that spells them another way matches too.
        """
        if item.key:
            is_ours = is_lasting_id(item.key) and not self._seen[repr(item.key)]
            return {"key": self._next(item.key)} | ({"alias": item.key} if is_ours else {})
        as_read = self._next((_as_read(item), _as_read(top)))
        if not (item.due_as_written or top.due_as_written):
            return {"key": as_read}
        return {"key": self._next((_as_written(item), _as_written(top))), "alias": as_read}

    def _next(self, identity: object) -> str:
        self._seen[text := repr(identity)] += 1
        return sha256(f"{text}{self._seen[text]}".encode()).hexdigest()[:_LENGTH]


def _as_written(item: Item) -> tuple[object, ...]:
    pace = item.repeat and (item.repeat.frequency, item.repeat.interval)
    return item.title, item.description, pace, item.due_as_written or str(item.due), "as written"


def _as_read(item: Item) -> tuple[object, ...]:
    """A repeat's due date moves on when it is ticked off, so when it was created says more."""
    if not (rule := item.repeat):
        return item.title, item.description, str(item.due)
    pace = rule.frequency, rule.interval, rule.weekdays, rule.times
    return item.title, item.description, pace, str(item.created_at or item.due)
