"""Requests to other people."""

from datetime import datetime

from bot.commands import Action, Withdraw
from bot.conversation.replies import Awaited, Delegated
from bot.wording import dates
from bot.wording.message import Button, Buttons, Line, Message, Row, count, mention
from todo_mcp.models import Delegation


def request_row(request: Delegation, now: datetime) -> Row:
    due = [f"due {dates.moment(request.due_date, now)}"] if request.due_date else []
    withdraw = Button("Withdraw", Action(Withdraw(request.id)))
    return Row(None, request.title, " · ".join([mention(request.assignee), *due]), withdraw)


def delegated(outcome: Delegated, now: datetime) -> Message:
    request = outcome.request
    if request.outcome == "withdrawn":
        return [Line(f"Withdrew '{request.title}' from {mention(request.assignee)}")]
    due = f", due {dates.moment(request.due_date, now, in_full=True)}" if request.due_date else ""
    return [Line(f"Asked {mention(request.assignee)} to do '{request.title}'{due}. I'll tell you what comes of it.")]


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
