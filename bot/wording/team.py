"""Requests to other people. A title may be a verb or a noun phrase, so no sentence here runs on into one."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from bot.commands import Action, MoveRequest, Nudge, Withdraw
from bot.conversation.chasing import is_late
from bot.conversation.replies import Awaited, Requested, Withdrawn
from bot.conversation.request_replies import HandedOver, Nudged, Owed, RequestMoved
from bot.wording import dates
from bot.wording.account import turning_point
from bot.wording.message import Button, Buttons, Line, Message, Row, count, joined, mention, quiet_mention
from bot.wording.todos import control, details, number
from todo_mcp.models import Delegation, Given, Notice, Todo

_OUTCOMES = {"completed": "completed", "declined": "declined", "pending": "reopened", "withdrawn": "no longer has"}
_MOST_NAMED = 10


def _nudge_button(request: Delegation) -> Button:
    return Button("Nudge", Action(Nudge(about=request.id), personal=True))


def _withdraw_button(request: Delegation) -> Button:
    return Button("Withdraw", Action(Withdraw(request.id)))


def _standing(request: Delegation, now: datetime) -> str:
    word = "⚠ overdue since" if is_late(request, now) else "reminder" if request.reminds else "due"
    return f"{word} {dates.moment(request.due_date, now)}" if request.due_date else ""


def request_row(request: Delegation, now: datetime, button: Button | None = None) -> Row:
    facts = " · ".join(filter(None, [mention(request.assignee), _standing(request, now)]))
    return Row(None, request.title, facts, button or _withdraw_button(request), late=is_late(request, now))


def _titles(work: Sequence[Delegation | Todo]) -> str:
    more = [f"{len(work) - _MOST_NAMED:,} more"] if work[_MOST_NAMED:] else []
    return joined([*(f"'{each.title}'" for each in work[:_MOST_NAMED]), *more])


def _due(request: Delegation, now: datetime) -> str:
    return dates.moment(request.due_date, now, in_full=True) if request.due_date else ""


def absences(work: Sequence[Delegation | Todo], now: datetime) -> Message:
    asked = [each for each in work if isinstance(each, Delegation | Given)]
    away = {_doer(each): each.assignee_back_at for each in asked if each.assignee_away}
    untils = {doer: turning_point(back, now) if back else "further notice" for doer, back in away.items()}
    return [
        Line(f"{doer} is away until {until}, and will hear of it when they are back.") for doer, until in untils.items()
    ]


# Replies to the asker


def withdrawn(outcome: Withdrawn, now: datetime) -> Message:
    return [Line(f"Withdrew '{outcome.request.title}' from {mention(outcome.request.assignee)}")]


def requested(outcome: Requested, now: datetime) -> Message:
    first, people = outcome.requests[0], joined([mention(each.assignee) for each in outcome.requests])
    due = _due(first, now)
    times = joined([dates.moment(each, now, in_full=True) for each in outcome.reminders])
    rule = dates.rule(outcome.repeat) if outcome.repeat else ""
    if outcome.is_a_reminder:
        when = f"{rule}, first {times or due}" if rule else times or due
        headline = f"I'll remind {people} about '{first.title}' {when}." + (
            f" It is due {due}." if times and due else ""
        )
    else:
        facts = [due and f"due {due}", rule and f"repeating {rule}", times and f"with a reminder {times}"]
        asked = ", ".join([f"Sent {people} your request: '{first.title}'", *filter(None, facts)])
        headline = f"{asked}. I'll tell you what comes of it."
    return [Line(headline), *absences(outcome.requests, now)]


def handed_over(outcome: HandedOver, now: datetime) -> Message:
    requests, originals = outcome.requests, outcome.originals
    facts = [f"Handed {_titles(requests)} over to {mention(requests[0].assignee)}"]
    if len(requests) == 1:
        steps = originals[0].steps.total - originals[0].steps.done if originals[0].steps else 0
        facts += [f"with {count(steps, 'open step')}"] if steps else []
        facts += [f"due {_due(requests[0], now)}"] if requests[0].due_date else []
    it, archived = ("it", "copy is") if len(requests) == 1 else ("them", "copies are")
    askers = joined([mention(each) for each in dict.fromkeys(todo.creator for todo in originals if todo.assignee)])
    passed_on = f" {askers} will hear that you declined what they asked of you." if askers else ""
    return [
        Line(f"{', '.join(facts)}. I'll tell you what comes of {it}."),
        Line(f"Your own {archived} archived.{passed_on}", "aside"),
        *absences(requests, now),
    ]


def nudged(outcome: Nudged, now: datetime) -> Message:
    message: Message = []
    if sent := outcome.sent:
        message.append(Line(f"Nudged {_doer(sent[0])} about {_titles(sent)}."))
    if early := outcome.too_soon:
        already = f"{_doer(early[0])} was nudged about {_titles(early)} less than an hour ago"
        message.append(Line(f"{already}, so I didn't send another."))
    return message + absences(sent, now)


def _doer(work: Delegation | Todo) -> str:
    """A channel's todo is answered in public, where a mention would be a second nudge."""
    return mention(work.assignee) if isinstance(work, Delegation) else quiet_mention(work.assignee or "")


def request_moved(outcome: RequestMoved, now: datetime) -> Message:
    if when := outcome.undecided:
        moves = [(each, Action(MoveRequest(when, about=each.id), personal=True)) for each in outcome.requests]
        rows = [request_row(each, now, Button("This one", move)) for each, move in moves]
        return [Line("Which request should I move?"), *rows]
    (request,) = outcome.requests
    moved = f"Moved your request '{request.title}' to {_due(request, now)}."
    return [Line(moved), *(absences([request], now) or [Line(f"I'll tell {mention(request.assignee)}.", "aside")])]


def awaited(outcome: Awaited, now: datetime) -> Message:
    page = outcome.page
    asked = page if isinstance(page, Owed) else Owed(**vars(page))
    message: Message = [Line("Which request do you mean?" if outcome.ambiguous else _owed(asked))]
    for user, requests in groupby(page.delegations, lambda each: each.assignee):
        message += [] if asked.person else [Line(mention(user), "heading")]
        for each in requests:
            message.append(Row(None, each.title, _standing(each, now), late=is_late(each, now)))
            message.append(Buttons((_nudge_button(each), _withdraw_button(each))))
    if 0 < (shown := len(page.delegations)) < page.total:
        message.append(Line(f"Showing {asked.offset + 1:,} to {asked.offset + shown:,} of {page.total:,}", "aside"))
    return message + ([Buttons((Button("More", Action(outcome.next_page)),))] if outcome.next_page else [])


def _owed(page: Owed) -> str:
    who = mention(page.person) if page.person else None
    if not page.total:
        if page.overdue:
            return f"Nothing that you asked of {who or 'anyone'} is overdue."
        return f"You aren't waiting on {who or 'anyone'}."
    requests = count(page.total, "overdue request" if page.overdue else "request")
    return f"You are waiting on {who} for {requests}:" if who else f"You are waiting on {requests}:"


# What either side is told unasked


def request_news(notice: Notice, now: datetime) -> Message:
    """Empty if there is no longer anything to say."""
    request = notice.delegation
    assert request
    if notice.kind == "outcome":
        is_dismissed = request.reminds and request.outcome == "declined"
        did = "dismissed your reminder about" if is_dismissed else _OUTCOMES[request.outcome]
        return [Line(f"{mention(request.assignee)} {did} '{request.title}'")]
    if notice.kind == "withdrawn":
        return [Line(f"{mention(request.asker)} withdrew '{request.title}', so I archived it.")]
    if notice.kind in ("moved", "overdue"):
        return _for_the_asker(notice, request, now) if request.outcome == "pending" else []
    todo = notice.todo
    return _for_the_doer(notice, request, todo, now) if todo and todo.status == "pending" else []


def _for_the_asker(notice: Notice, request: Delegation, now: datetime) -> Message:
    """From the request alone, which has the title as it was sent."""
    doer, title = mention(request.assignee), f"'{request.title}'"
    if not request.due_date:
        return [Line(f"{doer} took the due date off {title}.")] if notice.kind == "moved" else []
    if notice.kind == "moved":
        return [Line(f"{doer} moved {title} to {_due(request, now)}.")]
    late = f"Your request to {doer} is overdue: {title} was due {dates.moment(request.due_date, now)}."
    return [Line(late), Buttons((_nudge_button(request), _withdraw_button(request)))]


def assignment_overdue(todo: Todo, now: datetime) -> Message:
    """For whoever assigned a channel's todo. Empty if it is no longer owed."""
    if not (todo.status == "pending" and todo.assignee and todo.due_date):
        return []
    doer, due = mention(todo.assignee), dates.moment(todo.due_date, now)
    late = f"What you assigned to {doer} is overdue: '{todo.title}' was due {due}."
    nudge = Button("Nudge", Action(Nudge(about=f"#{todo.id}"), channel=todo.channel))
    return [Line(late), Line(number(todo), "aside", todo.source_url), Buttons((nudge,))]


def _for_the_doer(notice: Notice, request: Delegation, todo: Todo, now: datetime) -> Message:
    asker, title = mention(request.asker), f"'{todo.title}'"
    headlines = {
        "asked": f"{asker} {'set a reminder for you' if request.reminds else 'sent you a request'}: {title}",
        "nudged": f"{asker} is checking in on {title}.",
        "redated": f"{asker} moved {title} to {_due(request, now)}.",
    }
    is_new = notice.kind == "asked"
    note = [Line(todo.description)] if todo.description and is_new else []
    facts = " · ".join([f"#{todo.id}", *details(todo, now, in_full=is_new and request.reminds)])
    decline = control("Dismiss" if request.reminds else "Decline", "archive", todo, None)
    buttons = Buttons((control("Done", "complete", todo, None), decline))
    return [Line(headlines[notice.kind]), *note, Line(facts, "aside", todo.source_url), buttons]
