"""Requests to other people."""

from datetime import datetime

from bot.commands import Action, Withdraw
from bot.conversation.replies import Awaited, Requested, Withdrawn
from bot.wording import dates
from bot.wording.account import turning_point
from bot.wording.message import Button, Buttons, Line, Message, Row, count, joined, mention
from todo_mcp.models import Delegation


def request_row(request: Delegation, now: datetime) -> Row:
    due = [f"due {dates.moment(request.due_date, now)}"] if request.due_date else []
    withdraw = Button("Withdraw", Action(Withdraw(request.id)))
    return Row(None, request.title, " · ".join([mention(request.assignee), *due]), withdraw)


def withdrawn(outcome: Withdrawn, now: datetime) -> Message:
    return [Line(f"Withdrew '{outcome.request.title}' from {mention(outcome.request.assignee)}")]


def requested(outcome: Requested, now: datetime) -> Message:
    first, people = outcome.requests[0], joined([mention(each.assignee) for each in outcome.requests])
    due = dates.moment(first.due_date, now, in_full=True) if first.due_date else ""
    times = joined([dates.moment(each, now, in_full=True) for each in outcome.reminders])
    rule = dates.rule(outcome.repeat) if outcome.repeat else ""
    if outcome.is_a_reminder:
        when = f"{rule}, first {times or due}" if rule else times or due
        headline = f"I'll remind {people} about '{first.title}' {when}." + (
            f" It is due {due}." if times and due else ""
        )
    else:
        facts = [due and f"due {due}", rule and f"repeating {rule}", times and f"with a reminder {times}"]
        asked = ", ".join([f"Asked {people} to do '{first.title}'", *filter(None, facts)])
        headline = f"{asked}. I'll tell you what comes of it."
    return [Line(headline), *(_absence(each, now) for each in outcome.requests if each.assignee_away)]


def _absence(request: Delegation, now: datetime) -> Line:
    until = turning_point(request.assignee_back_at, now) if request.assignee_back_at else "further notice"
    return Line(f"{mention(request.assignee)} is away until {until}, and will hear of it when they are back.")


def awaited(outcome: Awaited, now: datetime) -> Message:
    page = outcome.page
    if not page.total:
        return [Line("You aren't waiting on anyone.")]
    headline = (
        "Which request do you want to withdraw?"
        if outcome.ambiguous
        else f"You are waiting on {count(page.total, 'request')}:"
    )
    more = [Buttons((Button("More", Action(outcome.next_page)),))] if outcome.next_page else []
    return [Line(headline), *(request_row(request, now) for request in page.delegations), *more]
