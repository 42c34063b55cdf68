"""Requests that change no todo: questions, settings and talk."""

from dataclasses import replace
from datetime import datetime, time
from zoneinfo import ZoneInfo

from bot.commands import Command, Digest, Inspect, Matching, Named, Remark, Show, Tokens, Withdraw
from bot.language.addressees import doers_in
from bot.language.clause import NAME, TITLE, WHEN, Clause
from bot.language.dates.amounts import number
from bot.language.dates.scan import Phrase
from bot.language.filters import describe
from bot.language.kinds.teaming import request_named
from todo_mcp.models import DigestDays

_MIDDAY = 12
_SURELY_A_TOPIC = 0.65
# The cue that a failed request has, and the examples that help gives for it.
_NEAREST = {
    "rename": "rename",
    "move": "reschedule",
    "done": "complete",
    "delete": "delete",
    "snooze": "snooze",
    "tag": "tag",
    "priority_word": "priority",
    "archive": "archive",
    "repeat": "repeat",
    "remind": "remind",
    "add": "add",
    "show": "show",
}
TOPICS = (
    "assign",
    "undo",
    "digest",
    "export",
    "priority",
    "repeat",
    "schedule",
    "skip",
    "pause",
    "others",
    "channel",
    "away",
    "owners",
    "team",
    "chasing",
    "steps",
    "import",
    "plan",
    "review",
    "tags",
)


def show(clause: Clause) -> Command | None:
    topic = [word for word in describe(clause.words).unread if _is_a_topic(word.start, clause)]
    topic = [] if clause.words.without(closing="padding").suffix("my_work") else topic
    described, date = describe(clause.words, ignoring=topic), clause.stretch(WHEN)
    if date.find("unread_date") and not any(name.endswith(("_from", "_to")) for name in described.fields):
        return Remark("unread_date", date.without("around_a_date").text)  # ignoring it would answer another question
    if clause.words.find("my_share") and (clause.line.channel or clause.words.find("in_this_channel")):
        described.fields |= {"assigned": True}
    order = clause.words.find("unread_order")
    unread = order.span.text if order and "sort" not in described.fields else ""
    if not topic or unread:
        by_owner = bool(clause.says("by_owner")) and "assignee" not in described.fields
        return Show(described.filter(), by_owner=by_owner, unread="" if by_owner else unread)
    signs = clause.words.after(topic[-1]).prefix("a_plus")  # "C++"
    words = clause.words.between(topic[0].start, (signs.span if signs else topic[-1]).stop).literal
    if clause.words.after(topic[-1]).prefix("todos") or clause.words.key == f"show {words.lower()}":
        return Show(described.filter(), topic=words)
    return Show(described.filter(search=words))


def for_each_person(command: Command, clause: Clause) -> list[Command]:
    """A question about several people is one question for each."""
    if not (isinstance(command, Show) and command.filter.assignee):
        return [command]
    people = max((doers_in(found) for found in clause.words.find_all("several_people")), key=len, default=[])
    filters = [command.filter.model_copy(update={"assignee": person}) for person in dict.fromkeys(people)]
    return [replace(command, filter=each) for each in filters] if len(filters) > 1 else [command]


def _is_a_topic(at: int, clause: Clause) -> bool:
    is_sure = clause.line.stored[at] or clause.chances.get(at, 1) >= _SURELY_A_TOPIC
    return clause.roles[at] in (NAME, TITLE) and is_sure


def inspect(clause: Clause) -> Command | None:
    if isinstance(clause.target, Matching) or (isinstance(clause.target, Named) and len(clause.matches.todos) > 1):
        return show(clause) if clause.words.find("todos") else Inspect(clause.target)
    return Inspect(clause.target) if clause.target else None


def nearest(clause: Clause) -> str:
    """The kind of command that a request may have been reaching for."""
    named = (topic for topic in TOPICS if topic in clause.words.key.split())
    return next(named, "") or next((topic for cue, topic in _NEAREST.items() if clause.words.find(cue)), "")


def help_with(clause: Clause) -> Command:
    return Remark("help", nearest(clause))


def cannot(clause: Clause) -> Command:
    return Remark("unclear", nearest(clause) or ("show" if clause.words.prefix("question") else ""))


def chat(clause: Clause) -> Command:
    greets = clause.words.find("greeting") or clause.words.prefix("period")
    return Remark("greeting" if greets and not clause.words.find("thanks") else "thanks")


def withdraw(clause: Clause) -> Command:
    return Withdraw(request_named(clause))


def digest(clause: Clause) -> Command:
    setting, switch = clause.words.find("days_setting"), clause.words.find("switch")
    days: DigestDays | None = ("weekdays" if "weekdays" in setting else "daily") if setting else None
    at = next((_digest_time(date) for date in clause.line.dates if "clock" in date.parts), None)
    if at or (days and not (switch and days == "daily")):
        return Digest(at, days)
    if switch and any(date.parts.keys() - {"period", "repeat"} for date in clause.line.dates):
        return Remark("unclear", "digest")  # "off tomorrow" must not turn it off for good
    return Digest(on="on" in switch) if switch else Digest()


def _digest_time(phrase: Phrase) -> time:
    """In the person's own zone. A digest "at 6" is a morning one."""
    clock, period, now = phrase.parts["clock"], phrase.parts.get("period"), phrase.span.sentence.local.now
    later = not clock.settled and period is not None and period.hour >= _MIDDAY
    said = time(clock.hour % _MIDDAY + _MIDDAY if later else clock.hour, clock.minute)
    zone = ZoneInfo(phrase.parts["zone"]) if "zone" in phrase.parts else now.tzinfo
    return datetime.combine(now.date(), said, zone).astimezone(now.tzinfo).time()


def tokens(clause: Clause) -> Command:
    id = clause.words.find("number")
    if clause.words.find("delete") or "revoke" in clause.words.key:
        return Tokens("revoke", number(id.span) if id else None) if id or clause.words.find("all") else Tokens("list")
    lists = "tokens" in clause.words.key or clause.words.find("show") or clause.words.find("asks")
    return Tokens("list" if lists and "give me" not in clause.words.key else "issue")
