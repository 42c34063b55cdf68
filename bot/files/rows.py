"""One row of any table as an item. A cell that isn't understood goes to the note."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import cast
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from bot.files.columns import ASANA, BLANK, NO, OWN, PRIORITIES, STATUSES, YES, Header, plain
from bot.files.dates import Dates, time_of_day
from bot.files.exports import unguarded
from bot.files.items import Item
from bot.files.rules import from_rrule
from todo_mcp.models import Completion, Priority, Status
from todo_mcp.repeat import Repeat
from todo_mcp.rules.imports import lasting_id
from todo_mcp.values import YEARS

DATED = ("due", "completed_at", "created_at", "reminder", "done")
_COMPLETIONS = TypeAdapter(list[Completion])
_HALF_A_DAY = timedelta(hours=12)
_DURATION = TypeAdapter(timedelta)
_ASANA_ID = re.compile(r"\d{10,}")  # unless a spreadsheet has rounded it to 1.21143E+15
_ALL_DONE = re.compile(r"100([.,]0+)? ?%?|1([.,]0+)?")
_NEGATIVE = re.compile(r"'?[-−–] ?[1-9][\d.,]*|\([1-9][\d.,]*\)|[1-9][\d.,]*-")  # as spreadsheets write them
_NOTHING = re.compile(r"0([.,]0+)? ?(%|hours|minutes)?")
_SEVERAL_REMINDERS = re.compile(r"[,\s]+(?=\d{4}-\d\d-\d\dT|TRIGGER|-?P[T\d])")
_NAMED = {"due": "dates", "priority": "priorities", "repeat": "repeats", "reminder": "reminders"}


class Row:
    """Each cell is taken once, so that those left at the end are the ones for the note."""

    def __init__(self, header: Header, cells: Sequence[str], dates: Dates) -> None:
        self.header, self.dates = header, dates
        self._cells = {at: cell for at, cell in enumerate(cells) if cell}
        self.take_all("ignored")
        self._language = self.take("language") or None
        self._zone = _zone(self.take("zone"))

    def take(self, role: str) -> str:
        return next((self._text(at) for at in self._filled(role)), "")

    def take_all(self, role: str) -> list[str]:
        return [self._text(at) for at in self._filled(role)]

    def read[T](self, role: str, reader: Callable[[str], T | None]) -> T | None:
        """The value of the first such cell that can be read."""
        for at in self._filled(role):
            if plain(self._cells[at]) in BLANK:
                del self._cells[at]
                continue
            with suppress(ValueError, OverflowError):
                if (value := reader(self._cells[at])) is not None:
                    del self._cells[at]
                    return value
        return None

    def _filled(self, role: str) -> Iterator[int]:
        return filter(self._cells.__contains__, self.header.columns.get(role, ()))

    def _text(self, at: int) -> str:
        cell = self._cells.pop(at)
        if self.header.dialect is OWN:
            return unguarded(cell)
        return re.sub("\r+\n?", "\n", cell) if "\r" in cell else cell

    def item(self, lost: Counter[str]) -> Item:
        dialect = self.header.dialect
        item = Item(self.take("title"), "\n".join(self.take_all("description")) or None)
        item.place, item.parent = self.take("id") or None, self.take("parent") or None
        item.tags = self.take_all("group") + [
            tag.strip() for cell in self.take_all("tags") for tag in re.split(dialect.tag_separators, cell)
        ]
        item.tags = [tag for tag in item.tags if dialect is OWN or plain(tag) not in BLANK]
        item.priority = cast(Priority, self._word("priority", dialect.priorities, PRIORITIES) or "medium")
        item.created_at = self.read("created_at", self._moment)
        item.source_url = self.read("link", lambda text: text if text.startswith("http") else None)
        item.muted = bool(self.read("muted", _yes))
        item.snoozed_until = self.read("snoozed", self._moment)
        item.completions = self.read("completions", _COMPLETIONS.validate_json) or ()
        item.key = self._lasting_id(item)
        self._progress(item)
        self._schedule(item)
        self._remind(item)
        self._note_the_rest(item, lost)
        return item

    def _lasting_id(self, item: Item) -> str | None:
        """As in the same tool's JSON. Other tables number their rows from 1, which says nothing of another file's."""
        if (creator := self.take("creator")) and isinstance(item.created_at, datetime):
            return lasting_id(item.place or "", creator, item.created_at)
        return f"asana/{item.place}" if self.header.dialect is ASANA and _ASANA_ID.fullmatch(item.place or "") else None

    def _word(self, role: str, own: Mapping[str, str], common: Mapping[str, str]) -> str | None:
        def meaning(text: str) -> str | None:
            word = plain(re.sub(r"^\d\W+(?=[^\W\d])", "", text))  # "1 - High"
            if _NEGATIVE.fullmatch(text):
                return own.get("negative")
            if not text[0].isalpha() and re.search(r"\d", word):
                word = f"{float(text.replace(',', '.')):g}"
            return own.get(word) or common.get(word)

        return self.read(role, meaning)

    def _progress(self, item: Item) -> None:
        has_status = any(True for _ in self._filled("status"))
        status = self._word("status", self.header.dialect.statuses, STATUSES)
        ticked = self.read("done", _ticked) or self.read("status", _yes)
        item.completed_at = self.read("completed_at", self._moment) or self.read("done", self._moment)
        is_whole = self.read("percent", _whole) or self.read("status", _whole)
        # A task that was reopened keeps the time at which it was once completed.
        is_done = ticked or is_whole or (item.completed_at and not has_status)
        item.status = cast(Status, "completed" if is_done and status != "archived" else status or "pending")

    def _schedule(self, item: Item) -> None:
        all_day = self.read("all_day", _yes)
        written = (self._cells[at] for role in ("due", "due_time") for at in self._filled(role))
        item.due_as_written = " ".join(written) or None
        if when := self.read("due", lambda text: self.dates.repeat(text) if _is_a_repeat(text) else None):
            item.due, item.repeat = when.due, when.repeat
            return
        item.due = self.read("due", lambda text: None if _is_a_repeat(text) else self._moment(text))
        if isinstance(item.due, datetime) and all_day:
            # It is midnight somewhere. If the row doesn't say where, the nearest one is meant.
            item.due = (item.due + _HALF_A_DAY if item.due.tzinfo and not self._zone else item.due).date()
        elif item.due and not isinstance(item.due, datetime):
            item.due = self._with_time(item.due, self.read("due_time", time_of_day))
        self.read("repeat", lambda text: NO.get(plain(text)))  # not worth a note
        item.repeat = self.read("repeat", lambda text: self._rule(text, item))

    def _rule(self, text: str, item: Item) -> Repeat | None:
        if text.startswith("{"):
            return Repeat.model_validate_json(text)
        if "FREQ=" in text.upper():
            return from_rrule(text, item.due)
        when = self.dates.repeat(text)
        return when.repeat if when else None

    def _remind(self, item: Item) -> None:
        if self.read("reminder_on", _yes) is False:
            self.take_all("reminder")
            self.take_all("reminder_time")
        item.reminders = self.read("reminder", lambda text: self._reminders(text, item.due)) or ()
        if self.header.dialect is OWN and item.reminders:
            self.take_all("reminder")  # remind_at is one of them

    def _reminders(self, text: str, due: date | None) -> list[date] | None:
        found = [self._reminder(each, due) for each in _SEVERAL_REMINDERS.split(text)]
        return [each for each in found if each] if all(found) else None

    def _reminder(self, text: str, due: date | None) -> date | None:
        """A time, or an ISO 8601 duration from the due date."""
        if found := re.fullmatch(r"(?:TRIGGER:)?(-?P[T\d]\w+)", text):
            start = due if due is None or isinstance(due, datetime) else datetime.combine(due, time.min)
            return start and start + _DURATION.validate_python(found[1])
        day = self._moment(text)
        return day and self._with_time(day, self.read("reminder_time", time_of_day))

    def _moment(self, text: str) -> date | None:
        moment = self.dates.read(text, self._language)
        if moment and moment.year not in YEARS:
            return None
        if not isinstance(moment, datetime):
            return moment
        if not moment.tzinfo:
            return moment.replace(tzinfo=self._zone)
        return moment.astimezone(self._zone) if self._zone else moment

    def _with_time(self, day: date, clock: time | None) -> date:
        return datetime.combine(day, clock, self._zone) if clock else day

    def _note_the_rest(self, item: Item, lost: Counter[str]) -> None:
        names = self.header.names
        for role, plural in _NAMED.items():
            lost[f"{plural} that couldn't be carried kept in the note"] += any(True for _ in self._filled(role))
        for at in list(self._cells):
            name, text = names[at] if at < len(names) else "", self._text(at)
            if self.header.dialect is OWN:
                lost[f"values of {name or 'unnamed columns'} left out"] += 1
            elif not name:
                lost["cells under no heading kept in the note"] += 1
                item.note(text)
            elif not (self.header.dialect.name and _NOTHING.fullmatch(text)):
                item.note(f"{name}: {text}")


@lru_cache(maxsize=256)
def _zone(name: str) -> ZoneInfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def _is_a_repeat(text: str) -> bool:
    return bool(re.match(r"(ev|every|each|after)\b|(dai|week|month|year|hour|quarter)ly|everyday", text, re.IGNORECASE))


def _yes(text: str) -> bool | None:
    if _NEGATIVE.fullmatch(text):  # without its sign, it would pass for a 1
        return None
    return True if plain(text) in YES else False if plain(text) in NO else None


def _ticked(text: str) -> bool | None:
    status = STATUSES.get(plain(text))
    return status == "completed" if status in ("completed", "pending") else _yes(text)


def _whole(text: str) -> bool | None:
    """Whether a percentage is all of it. None for a part, which is worth a note."""
    return True if _ALL_DONE.fullmatch(text) else False if _NOTHING.fullmatch(text) else None
