"""Reads which todos a question or a bulk change is about: status, priority, dates, tag and search words."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from bot.language.dates.amounts import length
from bot.language.dates.scan import Phrase, dates_in
from bot.language.details import literal, priority_in, tags_in
from bot.language.matching.sentence import Match, Span, read
from todo_mcp.arguments import Filter
from todo_mcp.clock import day_of

Fields = dict[str, Any]
_STATUSES = {"any": "all", "pending": "pending", "archived": "archived", "completed": "completed"}
_FLAGS = {
    "overdue": {"overdue": True},
    "undated": {"dated": False},
    "upcoming": {"overdue": False, "dated": True},
    "assigned": {"assigned": True},
}


@dataclass
class Description:
    words: Span
    fields: Fields = field(default_factory=dict)
    _read: set[int] = field(default_factory=set)

    def filter(self, **more: object) -> Filter:
        return Filter.model_validate(self.fields | more)

    def take(self, part: Span, fields: Fields | None = None) -> None:
        """Marks words as understood. What was read earlier wins."""
        if part.start not in self._read:
            self._read.update(range(part.start, part.stop))
            self.fields = (fields or {}) | self.fields

    def unread_start(self, words: Span) -> Span:
        return words.between(words.start, min((at for at in self._read if at >= words.start), default=words.stop))

    @property
    def unread(self) -> list[Span]:
        return [
            self.words.between(at, at + 1) for at in range(self.words.start, self.words.stop) if at not in self._read
        ]

    def unread_date(self) -> Span | None:
        """The words after "due by" or the like, if they were no date. Ignoring them would answer another question."""
        for lead in self.words.find_all("due_when"):
            rest = self.words.after(lead.span)
            unread = self.unread_start(rest) if rest.start not in self._read else None
            if unread and not self.fields.keys() & {"due_from", "due_to", "search"}:
                return unread
        return next((each.span.after(each.lead) for each in dates_in(self.words) if each.when.impossible), None)

    @property
    def topic(self) -> str | None:
        """The word before the noun in "work tasks"."""
        return next((literal(word) for word in self.unread if self.words.after(word).prefix("items")), None)


def describe(words: Span, *, asking: bool = False) -> Description:
    described = Description(words)
    for named in words.find_all("named_list"):
        name = named["list_name"]
        if not (name.find("no_list_name") or any(dates_in(name))):
            described.take(named["list"], _tag(named))
    if past := words.find("time_past") if words.find("of_the_past") else None:
        described.take(past.span, _since(past))
    if negated := words.find("not_overdue"):
        described.take(negated.span, {"overdue": False})
    dates = [phrase for phrase in dates_in(words) if _is_a_date(phrase) and not past]
    for phrase in dates:
        described.take(phrase.span)
        if phrase.span.preceding.match("range_word"):
            described.take(phrase.span.preceding)
    if day := words.find("possessive_day"):
        described.take(day.span)
        dates += dates_in(read(day.span.key.removesuffix("'s"), words.sentence.local))
    _take_subject(described)
    for word in sorted(words.find_all("filter_word"), key=lambda each: "any" not in each):
        described.take(word.span, _fields(word))
    if dates:
        # Of two dates, the range takes in both. "Today or overdue" has no start.
        first, last = (_range(phrase, described.fields) for phrase in (dates[0], dates[-1]))
        described.fields |= first | {name: last[name] for name in last.keys() & {"due_to", "completed_to"}}
        if described.fields.get("overdue") and words.find("or_overdue"):
            described.fields |= {"overdue": None, "due_from": None}
    for word in words.find_all("idle_word"):
        described.take(word.span)
    for word in words.find_all("asking_word") if asking else ():
        described.take(word.span)
    return described


def _since(past: Match) -> Fields:
    """Reads "in the last 7 days" and "2 days ago"."""
    day = (-length(past)).after(past.span.sentence.local.now).date()
    return {"status": "all", "sort": "completed", "completed_from": day, "completed_to": day if past["ago"] else None}


def _take_subject(described: Description) -> None:
    """Reads "…about the dog"."""
    words = described.words
    if not (lead := words.find("search_lead")) or words.between(lead.span.stop - 1, words.stop).prefix("filter_word"):
        return
    subject = described.unread_start(words.after(lead.span)).without("determiner", "idle_word")
    if subject and not subject.match("no_subject"):
        described.take(subject, {"search": literal(subject)})
        described.take(lead.span)


def _is_a_date(phrase: Phrase) -> bool:
    clock = phrase.parts.get("clock")
    if phrase.span.after(phrase.lead).match("ordinal_word") and not phrase.lead.find("article"):
        return False  # "what should I do first?"
    return bool(phrase.when.due) and not (clock and clock.plain and len(phrase.pieces) == 1 and not phrase.lead)


def _fields(word: Match) -> Fields:
    fields: Fields = next(({"status": status} for label, status in _STATUSES.items() if label in word), {})
    for label, flags in _FLAGS.items():
        fields |= flags if label in word else {}
    if priority := priority_in(word):
        fields["priority"] = priority
    return fields | _tag(word)


def _tag(found: Match) -> Fields:
    return {"tag": tags[0]} if (tags := tags_in(found)) else {}


def _range(phrase: Phrase, fields: Fields) -> Fields:
    when, now = phrase.when, phrase.span.sentence.local.now
    today, zone = now.date(), now.tzinfo
    assert when.due and zone
    # "Tonight" asks about the day.
    due: date = when.due.date() if isinstance(when.due, datetime) and "period" in phrase.parts else when.due
    first, last = when.span or (due, due)
    step = timedelta(seconds=1) if isinstance(first, datetime) else timedelta(1)
    leads = {*phrase.lead.key.split(), phrase.span.preceding.key}
    if fields.get("status") == "completed":
        if day_of(first, zone) > today:  # what was finished lies in the past
            first, last = first - _cycle(phrase), last - _cycle(phrase)
        ends = {"completed_to": first - step} if "before" in leads else {"completed_from": first, "completed_to": last}
        return {"status": "all", "sort": "completed"} | ({"completed_from": first} if "since" in leads else ends)
    if "before" in leads and "or" not in leads:
        return {"due_to": first - step}
    if leads & {"by", "before", "until", "till", "through"} or "end_of_day" in phrase.parts:
        return {"due_to": last}
    if phrase.span.between(0, phrase.span.start).suffix("week_of"):
        return {"due_from": first, "due_to": first + timedelta(6 - first.weekday())}
    if "after" in leads:
        return {"due_from": last + step}
    if "offset" in phrase.parts and ("within" in phrase.span.key or "next" in phrase.span.key):
        first = today
    return {"due_from": first, "due_to": last}


def _cycle(phrase: Phrase) -> relativedelta:
    """How far back the same words last applied."""
    kind = phrase.pieces[0].name
    if kind in ("weekday", "weekend"):
        return relativedelta(weeks=1)
    return relativedelta(months=1) if kind == "day_of_month" else relativedelta(years=1)
