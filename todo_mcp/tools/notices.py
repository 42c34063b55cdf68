"""Hands out what is due to be said, and records what became of it.

Reading claims nothing: a notice stays due until it is settled, so a crash can repeat one but never lose one.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select

from todo_mcp.arguments import DueNotices, SettleNotices
from todo_mcp.caller import Call
from todo_mcp.models import Count, Inbox, Inboxes, Notice, NoticeKind
from todo_mcp.rules import changes
from todo_mcp.store.rows import load
from todo_mcp.store.schedule import schedule
from todo_mcp.store.tables import delegations, notices, on_list
from todo_mcp.tools import people
from todo_mcp.tools.delegations import to_delegation

MOST_AT_ONCE = 100  # for one recipient
_LONGEST_BACK_OFF = {"failed": 60, "unreachable": 6 * 3600}  # seconds
_IS_DUE = notices.c.at <= bindparam("now")
_RECIPIENTS = (
    select(notices.c.owner)
    .where(notices.c.team == bindparam("team"), _IS_DUE, notices.c.owner.not_in(bindparam("busy")))
    .order_by(notices.c.at)
)
_WAITING = (
    select(notices).where(on_list(notices), _IS_DUE).order_by(notices.c.kind, notices.c.subject).limit(MOST_AT_ONCE)
)


def due(call: Call, arguments: DueNotices) -> Inboxes:
    recipients: dict[str, None] = {}
    with call.db.scalars(_RECIPIENTS, {"team": call.team, "now": call.now, "busy": arguments.busy}) as owners:
        for owner in owners:
            recipients[owner] = None
            if len(recipients) == arguments.recipients:
                break
    return Inboxes(inboxes=[_inbox(replace(call, owner=owner)) for owner in recipients])


def _inbox(call: Call) -> Inbox:
    rows = call.db.execute(_WAITING, {**call.scope, "now": call.now}).all()
    todos = load(call, [row.subject for row in rows if row.kind == "reminder"])
    found = []
    for row in rows:
        todo, delegation = todos.get(row.subject) if row.kind == "reminder" else None, None
        if row.kind not in ("reminder", "digest"):
            request = call.db.execute(select(delegations).where(delegations.c.id == row.subject)).one()
            delegation = to_delegation(request)
            todo = load(call, [request.todo_id]).get(request.todo_id) if row.kind == "asked" else None
        found.append(Notice(kind=row.kind, subject=row.subject, at=row.at, todo=todo, delegation=delegation))
    person = people.find(call)
    return Inbox(recipient=call.owner, timezone=person.timezone if person else None, notices=found)


def settle(call: Call, arguments: SettleNotices) -> Count:
    call = replace(call, owner=arguments.recipient)
    todos = load(call, [each.subject for each in arguments.notices if each.kind == "reminder"], lock=True)
    sent = {(each.kind, each.subject, each.at) for each in arguments.notices}
    named = notices.c.subject.in_({each.subject for each in arguments.notices})
    rows = call.db.execute(select(notices).where(on_list(notices), named).with_for_update(), call.scope)
    # One that was rescheduled while it was being posted keeps its new time.
    unchanged = [row for row in rows if (row.kind, row.subject, row.at) in sent]
    plans: dict[tuple[NoticeKind, int], dict[int, datetime | None]] = defaultdict(dict)
    for row in unchanged:
        if arguments.delivery != "delivered":
            wait = min(2 ** min(row.attempts + 1, 20), _LONGEST_BACK_OFF[arguments.delivery])
            plans[row.kind, row.attempts + 1][row.subject] = call.now + timedelta(seconds=wait)
        elif row.kind == "digest" and (person := people.find(call)):
            people.plan_digest(call, person)
        else:
            todo = todos.get(row.subject) if row.kind == "reminder" else None
            plans[row.kind, 0][row.subject] = changes.next_reminder(todo, call.now) if todo else None
    for (kind, attempts), times in plans.items():
        schedule(call, kind, times, attempts)
    return Count(count=len(unchanged))
