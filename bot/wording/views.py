"""A plan, a review, and the tags."""

from collections.abc import Mapping
from datetime import date, datetime

from bot.commands import Action, Change, Edit, Matching, When
from bot.conversation.view_replies import Planned, Reviewed, Sections, TagRenamed, TagsListed, Topic
from bot.conversation.views import STALE_DAYS, left_over
from bot.wording import filters
from bot.wording.message import Button, Buttons, Line, Message, count, joined
from bot.wording.team import request_row
from bot.wording.todos import rows, where
from todo_mcp.models import TAG_LIMIT, Delegations, Page

_LONGEST_BAR = 20
_MOST_TAGS = 100
# Each section's heading, and what to say to see all of it.
_TOPICS: dict[Topic, tuple[str, str]] = {
    "overdue": ("Overdue", "what's overdue?"),
    "today": ("Today", "what's due today?"),
    "urgent": ("Urgent", "what's urgent?"),
    "next": ("Up next", "show my list"),
    "finished": ("Finished", "what was finished {week}?"),
    "pushed": ("Pushed later", ""),
    "stale": (f"Untouched for {STALE_DAYS} days", "show todos with no due date"),
}


def section(topic: Topic, page: Page, channel: str | None, now: datetime, week: str = "") -> Message:
    heading, request = _TOPICS[topic]
    shown = rows(page.todos, channel, now, day=now.date() if topic == "today" else None)
    request = "show the list" if channel and topic == "next" else request.format(week=week)
    return [Line(heading, "heading"), *shown, *more(page.total - len(shown), request)] if page.total else []


def more(hidden: int, request: str) -> Message:
    advice = f' Say "{request}" to see them all.' if request else ""
    return [Line(f"and {hidden:,} more.{advice}", "aside")] if hidden else []


def catch_up(overdue: Page, now: datetime) -> Message:
    """It names no todos, so it outlives a restart, and asks about those that are left by then."""
    shared = sum(overdue.channels.values())  # a bulk change leaves what channels have assigned alone
    if overdue.total == shared:
        return []
    move = Change(Matching(left_over(now.date())), Edit(when=When(now.date())))
    label = "Move my own to today" if shared else "Move all to today" if overdue.total > 1 else "Move it to today"
    return [Buttons((Button(label, Action(move, personal=True)),))]


def tally(sections: Sections, words: Mapping[Topic, str]) -> str:
    """Such as "2 todos due today and 1 overdue"."""
    totals = [(page.total, words[topic]) for topic, page in sections.items() if page.total and topic in words]
    return joined([f"{f'{total:,}' if n else count(total)} {said}" for n, (total, said) in enumerate(totals)])


def planned(outcome: Planned, now: datetime) -> Message:
    sections, channel = outcome.sections, outcome.channel
    place = f" {where(channel, outcome.elsewhere)}" if channel else ""
    if not sections:
        return [Line(f"You have no todos{place}, so the day is clear.")]
    pressing = tally(sections, {"overdue": "overdue", "today": "due today", "urgent": "urgent"})
    headline = f"You have {pressing}{place}:" if pressing else f"Nothing{place} is overdue, due today or urgent."
    message: Message = [Line(headline)]
    for topic, page in sections.items():
        message += section(topic, page, channel, now)
    return message + (catch_up(sections["overdue"], now) if "overdue" in sections and not channel else [])


def reviewed(outcome: Reviewed, now: datetime) -> Message:
    sections, channel = outcome.sections, outcome.channel
    week, place = filters.period(*outcome.week, now), f" {where(channel, outcome.elsewhere)}" if channel else ""
    done = count(sections["finished"].total) if "finished" in sections else "nothing"
    message: Message = [Line(f"{week.capitalize()}{place}: {done} finished."), *_chart(outcome.completions)]
    for topic, page in sections.items():
        message += section(topic, page, channel, now, week)
    if set(sections) <= {"finished"}:
        message.append(Line("Nothing has slipped or gone stale.", "aside"))
    return message + _waiting(outcome.waiting, now)


def _chart(completions: Mapping[date, int]) -> Message:
    if not (most := max(completions.values(), default=0)):
        return []
    scale = min(1, _LONGEST_BAR / most)
    bars = {day: "█" * max(round(number * scale), 1) if number else "·" for day, number in completions.items()}
    return [Line(f"{day:%a} {bar} {completions[day]:,}", "code") for day, bar in bars.items()]


def _waiting(asked: Delegations | None, now: datetime) -> Message:
    if not (asked and asked.total):
        return []
    shown = [request_row(each, now) for each in asked.delegations]
    return [Line("Waiting on", "heading"), *shown, *more(asked.total - len(shown), "what am I waiting on?")]


def tags_listed(outcome: TagsListed, now: datetime) -> Message:
    whose = "This list has" if outcome.channel else "You have"
    if not outcome.counts:
        return [Line(f'{whose} no tags in use. Add one with "tag #3 #work".')]
    tags = sorted(outcome.counts.items(), key=lambda each: (-each[1], each[0]))
    lines = [Line(f"#{tag} · {count(number)}") for tag, number in tags[:_MOST_TAGS]]
    return [Line(f"{whose} {count(len(tags), 'tag')}:"), *lines, *more(len(tags) - len(lines), "")]


def tag_renamed(outcome: TagRenamed, now: datetime) -> Message:
    reasons = {
        "unused": f"No todo is tagged #{outcome.old}",
        "same": f"That tag is already called #{outcome.new}",
        "invalid": f"A tag starts with a letter and has up to {TAG_LIMIT} letters, digits, - or _",
    }
    return [Line(f"{reasons[outcome.obstacle]}, so I renamed nothing.")]
