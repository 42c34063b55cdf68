"""Reads which todos a question or a bulk change is about: status, priority, dates and tag."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from bot.commands import When
from bot.language.dates.amounts import length
from bot.language.dates.scan import Phrase, dates_in
from bot.language.lexicon import PRIORITIES
from bot.language.matching.sentence import Match, Span, read
from bot.language.narrowings import narrowings
from todo_mcp.arguments import Filter
from todo_mcp.clock import day_of
from todo_mcp.models import TAG_LIMIT, Priority

Fields = dict[str, Any]
_STATUSES = {"any": "all", "pending": "pending", "archived": "archived", "completed": "completed"}
_RANGE_WORDS = ("after", "since", "until", "till", "through")
_RANGE_ENDS = {"due_to", "completed_to", "created_to"}
_FLAGS = {
    "overdue": {"overdue": True},
    "on_time": {"overdue": False},
    "undated": {"dated": False},
    "upcoming": {"overdue": False, "dated": True},
    "assigned": {"assigned": True},
    "unassigned": {"unassigned": True},
    "untagged": {"tagged": False},
    "dated": {"dated": True},
    "repeating": {"repeating": True},
    "one_off": {"repeating": False},
    "reminding": {"has_reminders": True},
    "silent": {"has_reminders": False},
}


@dataclass
class Description:
    words: Span
    fields: Fields = field(default_factory=dict)
    when: When | None = None
    dated: list[Span] = field(default_factory=list)
    _read: set[int] = field(default_factory=set)

    def filter(self, **more: object) -> Filter:
        return Filter.model_validate(self.fields | more)

    def take(self, part: Span, fields: Fields | None = None) -> None:
        """Marks words as understood. What was read earlier wins."""
        if self._read.isdisjoint(part.places):
            self._read.update(range(part.start, part.stop))
            self.fields = (fields or {}) | self.fields

    @property
    def unread(self) -> list[Span]:
        return [
            self.words.between(at, at + 1) for at in range(self.words.start, self.words.stop) if at not in self._read
        ]


def describe(words: Span, *, ignoring: Sequence[Span] = ()) -> Description:
    """The order of the steps matters, as a word belongs to the first that takes it."""
    described = Description(words)
    for part in ignoring:
        described.take(part)
    for part, fields in narrowings(words):
        described.take(part, fields)
    _take_lists(described)
    if words.find("filter_word") and (past := words.find("time_past")):
        described.take(past.span, _since(past, words))
    dates = _take_dates(described)
    for word in sorted(words.find_all("filter_word"), key=lambda each: "any" not in each):
        described.take(word.span, _fields(word))
    if dates:
        _set_range(described, dates)
    for word in words.find_all("idle_word"):
        described.take(word.span)
    return described


def priority_in(found: Match) -> Priority | None:
    return next((level for level in PRIORITIES if level in found), None)


def tags_of(words: Span) -> list[str]:
    """Tags, and the names of lists, which stand for tags: "my shopping list" is #shopping."""
    tags = [token.key[1:] for token in words.tokens if "@tag" in token.shapes]
    for named in words.find_all("list"):
        if name := "-".join(each.key for each in named.span.cut_at("any_list") if each).replace(" ", "-"):
            tags.append("shopping" if name == "buy" else name.replace("'", "")[:TAG_LIMIT])  # "my to buy list"
    return tags


def _take_lists(described: Description) -> None:
    """Takes "my shopping list" for a tag, but leaves "tomorrow's list" and "my overdue list"."""
    for named in described.words.find_all("list"):
        names_a_day = any(date.parts.keys() - {"clock"} for date in dates_in(named.span))
        if not names_a_day and not named.span.find("filter_word"):
            described.take(named.span, {"tag": tags[0]} if (tags := tags_of(named.span)) else {})


def _take_dates(described: Description) -> list[Phrase]:
    words, unread = described.words, {word.start for word in described.unread}
    dates = [phrase for phrase in dates_in(words) if _is_a_date(phrase) and phrase.span.stop - 1 in unread]
    described.dated = [phrase.span for phrase in dates]
    described.dated += [phrase.span.preceding for phrase in dates if phrase.span.preceding.key in _RANGE_WORDS]
    if period := words.find("loose_period"):
        last_word = period.span.stop - 1
        if last_word in unread and not any(last_word in each.places for each in described.dated):
            described.dated.append(period.span)
            dates += dates_in(read(_as_a_due_date(period), words.sentence.local))
    if coming := words.find("time_to_come"):
        today = words.sentence.local.now.date()
        described.take(coming.span, {"due_from": today, "due_to": length(coming).after_day(today)})
        dates = [phrase for phrase in dates if phrase.span.stop - 1 not in coming.span.places]
    for part in described.dated:
        described.take(part)
    return dates


def _as_a_due_date(period: Match) -> str:
    """Rewords "today's", "this week's" and "for June", none of which the date reader takes."""
    if day := period["day"].key.removesuffix("s").removesuffix("'"):
        return day
    return f"in {period['month'].key}" if period["month"] else f"this {period['stretch'].key}"


def _set_range(described: Description, dates: list[Phrase]) -> None:
    """Of two dates, the range takes in both."""
    past_of = _past_of(described.words, described.fields)
    first, last = _range(dates[0], past_of), _range(dates[-1], past_of)
    is_backwards = _bounds(dates[0])[0].toordinal() > _bounds(dates[-1])[1].toordinal()
    if is_backwards and not past_of:
        first = last  # "the first day of school next tuesday"
    described.fields |= first | {name: last[name] for name in last.keys() & _RANGE_ENDS}
    described.when = dates[-1].when
    if described.fields.get("overdue") and {"or", "and"}.intersection(described.words.key.split()):
        described.fields |= {"overdue": None, "due_from": None}  # "today or overdue" has no start


def _past_of(words: Span, fields: Fields) -> str | None:
    """What its dates are the dates of, if not of being due."""
    if fields.get("status") == "completed":
        return "completed"
    return "created" if any("created" in each for each in words.find_all("filter_word")) else None


def _in_the_past(of: str, first: date | None, last: date | None) -> Fields:
    fields: Fields = {f"{of}_from": first, f"{of}_to": last}
    return fields | {"status": "all", "sort": "completed"} if of == "completed" else fields


def _since(past: Match, words: Span) -> Fields:
    """Reads "in the last 7 days" and "2 days ago"."""
    day = (-length(past)).after(past.span.sentence.local.now).date()
    return _in_the_past(_past_of(words, {}) or "completed", day, day if past["ago"] else None)


def _is_a_date(phrase: Phrase) -> bool:
    clock = phrase.parts.get("clock")
    if phrase.span.after(phrase.lead).match("ordinal_word") and "the" not in phrase.lead.key:
        return False  # "what should I do first?"
    return bool(phrase.when.due) and not (clock and clock.plain and len(phrase.pieces) == 1 and not phrase.lead)


def _fields(word: Match) -> Fields:
    fields: Fields = next(({"status": status} for label, status in _STATUSES.items() if label in word), {})
    for label, flags in _FLAGS.items():
        fields |= flags if label in word else {}
    if priority := priority_in(word):
        fields["priority"] = priority
    if word["person"]:
        fields["assignee"] = word["person"].mentioned
    return fields | ({"tag": word["tag"].key.lstrip("#")} if word["tag"] else {})


def _range(phrase: Phrase, past_of: str | None) -> Fields:
    leads = {*phrase.lead.key.split(), phrase.span.preceding.key}
    return _past_range(phrase, leads, past_of) if past_of else _due_range(phrase, leads)


def _past_range(phrase: Phrase, leads: set[str], past_of: str) -> Fields:
    first, last = _bounds(phrase)
    now = phrase.span.sentence.local.now
    assert now.tzinfo
    if day_of(first, now.tzinfo) > now.date():  # what was finished lies in the past
        first, last = first - _cycle(phrase), last - _cycle(phrase)
    if "before" in leads:
        return _in_the_past(past_of, None, first - _smallest_step(first))
    return _in_the_past(past_of, first, None if "since" in leads else last)


def _due_range(phrase: Phrase, leads: set[str]) -> Fields:
    first, last = _bounds(phrase)
    words = phrase.span
    if words.between(0, words.start).suffix("from_now_to"):
        return {"due_from": words.sentence.local.now.date(), "due_to": last}
    if "before" in leads and "or" not in leads:
        return {"due_to": first - _smallest_step(first)}
    if leads & {"by", "before", "until", "till", "through"} or "end_of_day" in phrase.parts:
        return {"due_to": last}
    if words.between(0, words.start).key.endswith("week of"):
        return {"due_from": first, "due_to": first + timedelta(6 - first.weekday())}
    if "after" in leads:
        return {"due_from": last + _smallest_step(first)}
    if {"between", "from"} & set(words.key.split()) and isinstance(first, datetime):
        return {"due_from": first, "due_to": first.date()}
    if "offset" in phrase.parts and ("within" in words.key or "next" in words.key):
        return {"due_from": words.sentence.local.now.date(), "due_to": last}
    return {"due_from": first, "due_to": last}


def _bounds(phrase: Phrase) -> tuple[date, date]:
    when = phrase.when
    assert when.due
    # "Tonight" asks about the day.
    due = when.due.date() if isinstance(when.due, datetime) and "period" in phrase.parts else when.due
    return when.span or (due, due)


def _smallest_step(bound: date) -> timedelta:
    return timedelta(seconds=1) if isinstance(bound, datetime) else timedelta(1)


def _cycle(phrase: Phrase) -> relativedelta:
    """How far back the same words last applied."""
    kind = phrase.pieces[0].name
    if kind in ("weekday", "weekend"):
        return relativedelta(weeks=1)
    return relativedelta(months=1) if kind == "day_of_month" else relativedelta(years=1)
