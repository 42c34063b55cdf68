"""Hands out what is due to be said, and records what became of it.

Reading claims nothing: a notice stays due until it is settled, so a crash can repeat one but never lose one.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, get_args

from pydantic import Field
from sqlalchemy import Row, bindparam, exists, select

from todo_mcp.arguments import DueNotices, Receipt, SettleNotices, UpdateTodo
from todo_mcp.caller import Call
from todo_mcp.clock import same
from todo_mcp.models import Count, Delivery, Inbox, Inboxes, Notice, NoticeKind, Todo
from todo_mcp.rules.reminders import next_reminder, occurrence_of
from todo_mcp.store import people
from todo_mcp.store.assignments import OPPOSITE
from todo_mcp.store.rows import load
from todo_mcp.store.schedule import Plan, away_at, plan
from todo_mcp.store.tables import Instant, delegations, notices, on_list
from todo_mcp.store.tables import people as people_table
from todo_mcp.tools import missed, writes
from todo_mcp.tools.delegations import to_delegation

Stored = Row[*tuple[Any, ...]]
Subjects = dict[tuple[str, int], Todo | None]  # by channel, which is empty for the recipient's own list, and id
log = logging.getLogger(__name__)

MOST_AT_ONCE = 100  # for one recipient
_LONGEST_BACK_OFF = {"failed": 60, "unreachable": 6 * 3600}  # seconds
_BAD_DATA = (ValueError, TypeError, LookupError, ArithmeticError)
_IS_DUE = (notices.c.at <= bindparam("now")) & notices.c.kind.in_(bindparam("kinds"))
# Nearly all of an absent person's notices are held. This is for one that was still undelivered when they left.
_IS_AWAY = exists().where(
    people_table.c.team == notices.c.team,
    people_table.c.user == notices.c.owner,
    away_at(bindparam("now", type_=Instant)),
)
_RECIPIENTS = (
    select(notices.c.owner)
    .where(notices.c.team == bindparam("team"), _IS_DUE, ~_IS_AWAY, notices.c.owner.not_in(bindparam("busy")))
    .order_by(notices.c.at)
)
_WAITING = (
    select(notices, missed.IS_MISSED.label("is_missed"))
    .where(on_list(notices), _IS_DUE)
    .order_by(notices.c.kind != "reminder", notices.c.kind, notices.c.channel, notices.c.subject)
    .limit(MOST_AT_ONCE)
)
_FOR_THE_DOER = ("asked", "nudged", "redated")  # these come with the todo, which an asker never sees
_ALL_KINDS = get_args(NoticeKind)
_URGENT = [kind for kind in _ALL_KINDS if kind != "digest"]


class NextNotices(DueNotices):
    digests: int = Field(ge=0, description="The most digests to hand out. Other notices come before them")


def due(call: Call, arguments: NextNotices) -> Inboxes:
    """A notice whose todo or request can't be read comes without it.

    Digests get only the room that everyone's other notices leave. Riding along with a reminder, one would use up a post
    that the next person's reminder needs.
    """
    urgent = _inboxes(call, arguments.busy, _URGENT, _URGENT, arguments.recipients)
    room = min(arguments.digests, arguments.recipients - len(urgent))
    return Inboxes(inboxes=[*(urgent | _inboxes(call, arguments.busy, ["digest"], _ALL_KINDS, room)).values()])


def _inboxes(call: Call, busy: Sequence[str], due: Sequence[str], kinds: Sequence[str], most: int) -> dict[str, Inbox]:
    """For those who have waited longest for one of the `due` kinds, with all that they have of `kinds`."""
    found: dict[str, Inbox] = {}
    if not most:
        return found
    with call.db.scalars(_RECIPIENTS, {"team": call.team, "now": call.now, "busy": list(busy), "kinds": due}) as owners:
        for owner in owners.unique():
            with _passing_over(owner):
                found[owner] = _inbox(replace(call, owner=owner), kinds)
            if len(found) == most:
                break
    return found


@contextmanager
def _passing_over(owner: str, subject: int | None = None) -> Iterator[None]:
    """Keeps one bad row from stopping the others. The error's text is not logged, as it may quote the row."""
    try:
        yield
    except _BAD_DATA as error:
        fields = {"list": owner, "id": subject, "cause": type(error).__name__}
        log.error("a row can't be read", extra={"fields": fields})


def _todos(call: Call, ids: Sequence[int], *, lock: bool = False) -> dict[int, Todo | None]:
    """Those that exist, with None for any that can't be read."""
    with suppress(*_BAD_DATA):
        return dict(load(call, ids, lock=lock))
    found: dict[int, Todo | None] = dict.fromkeys(ids)
    for id in sorted(found):
        with _passing_over(call.owner, id):
            if todo := load(call, [id], lock=lock).get(id):
                found[id] = todo
            else:
                del found[id]
    return found


def _is_about_a_todo(notice: Stored | Receipt) -> bool:
    return notice.kind == "reminder" or bool(notice.channel)


def _subjects(call: Call, which: Iterable[Stored | Receipt], *, lock: bool = False) -> Subjects:
    ids = defaultdict(list)
    for each in filter(_is_about_a_todo, which):
        ids[each.channel or ""].append(each.subject)
    return {
        (channel, id): todo.model_copy(update={"channel": channel}) if todo and channel else todo
        for channel in sorted(ids)
        for id, todo in _todos(replace(call, owner=channel or call.owner), ids[channel], lock=lock).items()
    }


def _inbox(call: Call, kinds: Sequence[str]) -> Inbox:
    values, back = {**call.scope, "now": call.now, "kinds": kinds}, None
    rows = call.db.execute(_WAITING, values).all()
    if any(row.is_missed for row in rows):
        with _passing_over(call.owner):
            back = missed.notice(call)
    if back:
        rows = call.db.execute(_WAITING.where(~missed.IS_MISSED), values).all()
    todos = _subjects(call, rows)
    found, person = [*filter(None, [back]), *(_notice(call, row, todos) for row in rows)], None
    with _passing_over(call.owner):
        person = people.find(call)
    return Inbox(recipient=call.owner, timezone=person.timezone if person else None, notices=found)


def _notice(call: Call, row: Stored, todos: Subjects) -> Notice:
    which = {"kind": row.kind, "subject": row.subject, "at": row.at, "channel": row.channel or None, "by": row.actor}
    if _is_about_a_todo(row):
        todo, occurrence = todos.get((row.channel, row.subject)), None
        with _passing_over(call.owner, row.subject):
            occurrence = occurrence_of(todo, row.at) if todo and row.kind == "reminder" else None
        return Notice(**which, todo=todo, occurrence=occurrence)
    if row.kind not in ("digest", "back"):
        with _passing_over(call.owner, row.subject):
            (request,) = call.db.execute(select(delegations).where(delegations.c.id == row.subject)).all()
            todo = load(call, [request.todo_id]).get(request.todo_id) if row.kind in _FOR_THE_DOER else None
            return Notice(**which, todo=todo, delegation=to_delegation(request))
    return Notice(**which)


def settle(call: Call, arguments: SettleNotices) -> Count:
    call = replace(call, owner=arguments.recipient)
    count = sum(_settle_missed(call, each.at, arguments.delivery) for each in arguments.notices if each.kind == "back")
    todos = _subjects(call, arguments.notices, lock=True)
    sent = {(each.kind, each.channel or "", each.subject): each.at for each in arguments.notices}
    named = notices.c.subject.in_({each.subject for each in arguments.notices})
    rows = call.db.execute(select(notices).where(on_list(notices), named).with_for_update(), call.scope)
    # One that was rescheduled while it was being posted keeps its new time.
    unchanged = [row for row in rows if same(sent.pop((row.kind, row.channel, row.subject), None), row.at)]
    _plan(call, unchanged, todos, arguments.delivery)
    if arguments.delivery == "delivered":
        _correct(call, sent, todos)
    return Count(count=count + len(unchanged))


def _correct(call: Call, cancelled: Iterable[tuple[NoticeKind, str, int]], todos: Subjects) -> None:
    """News of an assignment that was reversed while it was being posted has been told after all."""
    for kind, channel, id in cancelled:
        todo = todos.get((channel, id))
        if kind in OPPOSITE and todo and (todo.assignee == call.owner) != (kind == "assigned"):
            plan(call, [Plan(call.owner, OPPOSITE[kind], id, call.now, channel)])


def _settle_missed(call: Call, at: datetime, delivery: Delivery) -> bool:
    # The todos first, in the order that their owner's own writes lock.
    todos = _subjects(call, missed.rows(call, at), lock=True)
    if not (rows := missed.rows(call, at, lock=True)):
        return False
    if delivery == "delivered":
        _plan(call, rows, todos, delivery)
    else:
        attempts = max(row.attempts for row in rows) + 1
        missed.put_off(call, at, _retry_at(call, attempts, delivery), attempts)
    return True


def _plan(call: Call, rows: Sequence[Stored], todos: Subjects, delivery: Delivery) -> None:
    plans = []
    for row in rows:
        done = Plan(call.owner, row.kind, row.subject, None, row.channel, row.actor)
        is_orphan = _is_about_a_todo(row) and (row.channel, row.subject) not in todos
        if delivery != "delivered" and not is_orphan:
            plans.append(done._replace(at=_retry_at(call, row.attempts + 1, delivery), attempts=row.attempts + 1))
            continue
        # If its next time can't be worked out it has none: left due, it would be posted without end.
        following = None
        with _passing_over(call.owner, row.subject):
            if row.kind == "digest" and (person := people.find(call)):
                people.plan_digest(call, person)
                continue
            if row.kind == "reminder" and (todo := todos.get((row.channel, row.subject))):
                following = _following(call, todo)
        plans.append(done._replace(at=following))
    plan(call, plans)


def _following(call: Call, todo: Todo) -> datetime | None:
    if not todo.announces_to:
        return next_reminder(todo, call.now)
    return None if todo.channel else next_reminder(_announced(call, todo), call.now)


def _retry_at(call: Call, attempts: int, delivery: Delivery) -> datetime:
    return call.now + timedelta(seconds=min(2 ** min(attempts, 20), _LONGEST_BACK_OFF[delivery]))


def _announced(call: Call, todo: Todo) -> Todo:
    """An announcement completes itself, once it has no more to say about its current occurrence."""
    following = next_reminder(todo, call.now)
    if following and (not todo.repeat or same(occurrence_of(todo, following), todo.due_date)):
        return todo
    return writes.update_one(call, UpdateTodo(id=todo.id, status="completed"))
