"""Reads which todos a question or a bulk change is about: status, priority, dates, tag and search words."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from bot.language.commands import When
from bot.language.dates.scan import Phrase, dates_in
from bot.language.details import literal, priority_in, tags_in
from bot.language.sentence import Match, Span
from bot.language.tables import MONTHS
from todo_mcp.arguments import Filter

_STATUSES = {"any": "all", "pending": "pending", "archived": "archived", "completed": "completed"}
_FLAGS = {"overdue": {"overdue": True}, "undated": {"dated": False}, "upcoming": {"overdue": False, "dated": True}}


@dataclass(frozen=True)
class Description:
    fields: dict[str, Any]
    topic: str  # words just before the noun: "work tasks"
    unread: str  # words that the grammar does not know

    def filter(self, **more: object) -> Filter:
        return Filter.model_validate(self.fields | more)


def describe(span: Span) -> Description:
    fields: dict[str, Any] = {}
    read: list[Span] = []
    for named in span.find_all("named_list"):
        name = named["list_name"]
        if (
            name
            and not any(name.find(rule) for rule in ("filter_word", "show", "asks"))
            and not next(dates_in(name), 0)
        ):
            fields |= _tag(named)
            read.append(named.span)
    dates = [phrase for phrase in dates_in(span) if _is_a_date(phrase)]
    read += [phrase.span for phrase in dates]
    if about := span.find("search_lead"):
        subject = _up_to(span.after(about.span), read).without("determiner", "idle_word")
        if (
            subject
            and not subject.match("filter_word")
            and not about.span.between(about.span.start, span.stop).prefix("filter_word")
        ):
            fields["search"] = literal(subject)
            read.append(subject.between(about.span.start, subject.stop))
    for word in span.find_all("filter_word"):
        if not any(part.start <= word.span.start < part.stop for part in read):
            fields = _fields(word) | fields if "any" not in word else fields | _fields(word)
            read.append(word.span)
    if dates or (month := span.find("in_month")):
        fields |= _range(dates[0], fields) if dates else _month(month, span.sentence.reader.now.date())
        read += [] if dates or not month else [month.span]
    read += [word.span for word in span.find_all("idle_word")]
    known = {at for part in read for at in range(part.start, part.stop)}
    unread = [span.between(at, at + 1) for at in range(span.start, span.stop) if at not in known]
    topic = next((literal(word) for word in unread if span.after(word).prefix("items")), "")
    return Description(fields, topic, " ".join(literal(word) for word in unread))


def _is_a_date(phrase: Phrase) -> bool:
    clock = phrase.parts.get("clock")
    return bool(phrase.when.due) and not (clock and clock.plain and len(phrase.pieces) == 1 and not phrase.lead)


def _up_to(span: Span, parts: list[Span]) -> Span:
    return span.between(span.start, min((part.start for part in parts if part.start >= span.start), default=span.stop))


def _fields(word: Match) -> dict[str, Any]:
    fields: dict[str, Any] = next(({"status": status} for label, status in _STATUSES.items() if label in word), {})
    for label, flags in _FLAGS.items():
        fields |= flags if label in word else {}
    if priority := priority_in(word):
        fields["priority"] = priority
    return fields | _tag(word)


def _tag(found: Match) -> dict[str, str]:
    return {"tag": tags[0]} if (tags := tags_in(found)) else {}


def _range(phrase: Phrase, fields: dict[str, Any]) -> dict[str, Any]:
    when, today = phrase.when, phrase.span.sentence.reader.now.date()
    if "clock" not in phrase.parts and isinstance(when.due, datetime):
        when = replace(when, due=when.due.date())  # "tonight" asks about the day
    first, last = _days(when)
    leads = phrase.lead.key.split()
    before = phrase.span.between(max(phrase.span.start - 1, 0), phrase.span.start).key
    if fields.get("status") == "completed":
        if "weekday" in phrase.parts and not isinstance(first, datetime) and first > today:
            first = last = first - timedelta(7)  # what was finished lies in the past
        ends = {} if before == "since" else {"completed_to": last}
        return {"status": "all", "sort": "completed", "completed_from": first, **ends}
    if "before" in leads:
        return {"due_to": first - (timedelta(seconds=1) if isinstance(first, datetime) else timedelta(1))}
    if "by" in leads or before in ("until", "till", "through"):
        return {"due_to": last}
    if before == "after":
        return {"due_from": last + (timedelta(seconds=1) if isinstance(last, datetime) else timedelta(1))}
    if "offset" in phrase.parts and phrase.span.key.startswith(("within", "in the next")):
        first = today
    return {"due_from": first, "due_to": last}


def _days(when: When) -> tuple[date, date]:
    assert when.due
    return when.span or (when.due, when.due)


def _month(found: Match | None, today: date) -> dict[str, date]:
    assert found
    month = MONTHS[found["month"].key]
    first = date(today.year + (month < today.month), month, 1)
    return {"due_from": first, "due_to": (first + timedelta(31)).replace(day=1) - timedelta(1)}
