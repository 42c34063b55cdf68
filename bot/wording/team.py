"""Requests to other people, and a person's own settings."""

from datetime import datetime

from bot.conversation.replies import Awaited, Delegated, DigestSet, Exported, TokensShown
from bot.language.commands import Action, Withdraw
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


def digest_set(outcome: DigestSet, now: datetime) -> Message:
    person = outcome.person
    if person.digest_days == "off":
        return [Line('Your digest is off. Say "digest on" to get it again.')]
    days = "on weekdays" if person.digest_days == "weekdays" else "every day"
    return [Line(f"Your digest comes {days} at {dates.clock(person.digest_time)}, when something is due or overdue.")]


def exported(outcome: Exported, now: datetime) -> Message:
    return [Line(f"Exporting {count(len(outcome.todos))} as {outcome.format.upper()}.")]


def tokens_shown(outcome: TokensShown, now: datetime) -> Message:
    tokens = outcome.tokens
    if tokens and tokens[0].secret:
        return [
            Line(f"Here is token {tokens[0].id}. It lets an MCP client manage your todos, and I show it only once:"),
            Line(tokens[0].secret, "code"),
            Line(f'"tokens" lists yours, and "revoke token {tokens[0].id}" ends this one.', "aside"),
        ]
    revoked = "" if outcome.revoked is None else f"Revoked {count(outcome.revoked, 'token')}. "
    headline = f"You have {count(len(tokens), 'token')}:" if tokens else 'You have no tokens. "token" makes one.'
    return [
        Line(revoked + headline),
        *(Line(f"Token {each.id}, made {dates.moment(each.created_at, now)}") for each in tokens),
    ]
