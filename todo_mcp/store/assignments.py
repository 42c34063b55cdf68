"""What the assignee of a channel's todo and its assigner are to be told, whichever client changed it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from datetime import date

from sqlalchemy import bindparam, delete, select, update

from todo_mcp.caller import Call
from todo_mcp.clock import same
from todo_mcp.models import Given, NoticeKind, Todo
from todo_mcp.rules.reminders import next_reminder
from todo_mcp.store import people
from todo_mcp.store.keys import GIVEN, NAMED, found_by, tested
from todo_mcp.store.outcomes import goes_late_at
from todo_mcp.store.schedule import Plan, plan
from todo_mcp.store.statements import Statement
from todo_mcp.store.tables import FROM_A_CHANNEL, notices, todos

Change = tuple[Todo | None, Todo | None]  # before and after; None where it did not or does not exist
OPPOSITE: dict[NoticeKind, NoticeKind] = {"assigned": "unassigned", "unassigned": "assigned"}

IN_CHANNEL = (notices.c.team == bindparam("list_team"), notices.c.channel == bindparam("list_owner"), FROM_A_CHANNEL)
_ABOUT = (found_by(GIVEN, *notices.c["channel", "team", "subject"]), FROM_A_CHANNEL)
_UNTOLD = Statement(select(*notices.c["owner", "kind", "subject"]).where(*_ABOUT))
_FORGET = Statement(delete(notices).where(*_ABOUT))
_STOP_WATCHING = Statement(delete(notices).where(*_ABOUT, notices.c.kind == "overdue_here"))
_NOTE_ASSIGNER = Statement(update(todos).where(NAMED).values(assigned_by=bindparam("assigner")))
_ASSIGNERS = Statement(
    select(todos.c.id, todos.c.assigned_by).where(NAMED, tested(todos.c.assigned_by != todos.c.assignee))
)


def follow(call: Call, changed: Sequence[Change], retimed: Container[int]) -> None:
    """`retimed` has each todo whose next reminder may have changed."""
    if call.owner == call.user:
        return
    pending = [(old, new) for old, new in changed if new and new.status == "pending"]
    _forget_the_ended(call, changed)
    _plan_for_doers(call, pending, retimed)
    _note_assigner(call, changed)
    _watch_deadlines(call, [(old, new) for old, new in pending if _has_a_new_deadline(call, old, new)])


def _forget_the_ended(call: Call, changed: Sequence[Change]) -> None:
    if ended := [old.id for old, new in changed if old and (not new or (_doer(call, old) and new.status != "pending"))]:
        _FORGET.run(call.db, [{**call.scope, "ids": str(ended)}])


def _plan_for_doers(call: Call, pending: Sequence[tuple[Todo | None, Todo]], retimed: Container[int]) -> None:
    passed = [new.id for old, new in pending if old and old.assignee != new.assignee]
    untold = set(map(tuple, _UNTOLD.rows(call.db, {**call.scope, "ids": str(passed)}))) if passed else set()
    news = [each for old, new in pending for each in _news(call, old, new, untold)]
    plan(call, news + [each for old, new in pending for each in _reminders(call, old, new, new.id in retimed)])


def _note_assigner(call: Call, changed: Sequence[Change]) -> None:
    if given := [new.id for old, new in changed if new and _is_newly_given(call, old, new)]:
        _NOTE_ASSIGNER.run(call.db, [{**call.scope, "ids": str(given), "assigner": call.user}])


def _is_newly_given(call: Call, old: Todo | None, new: Todo) -> bool:
    return new.assignee not in (None, call.owner, old and old.assignee)


def with_absence[Result: Given](call: Call, todo: Result) -> Result:
    """For the caller, who has just asked this of its assignee."""
    if (doer := _doer(call, todo)) is None or doer == call.user:
        return todo
    return todo.model_copy(update=people.absence(replace(call, owner=doer)))


def _doer(call: Call, todo: Todo | None) -> str | None:
    """A request's assignee owns the list, and hears of it in other ways."""
    return todo.assignee if todo and todo.status == "pending" and todo.assignee != call.owner else None


def _news(call: Call, old: Todo | None, new: Todo, untold: set[tuple[object, ...]]) -> Iterator[Plan]:
    """News cancels its opposite, if that has not been told yet, and is then no news."""
    whom: dict[NoticeKind, str | None] = {"unassigned": _doer(call, old), "assigned": _doer(call, new)}
    if (old and old.assignee) == new.assignee:
        return
    for kind, person in whom.items():
        if person and (person, OPPOSITE[kind], new.id) in untold:
            yield Plan(person, OPPOSITE[kind], new.id, None, call.owner)
        elif person and person != call.user:
            yield Plan(person, kind, new.id, call.now, call.owner, call.user)


def _reminders(call: Call, old: Todo | None, new: Todo, is_retimed: bool) -> Iterator[Plan]:
    """The copy has a row of its own, so that it is held and tried again apart from the channel's."""
    was, doer = _doer(call, old), _doer(call, new)
    if was and was != doer:
        yield Plan(was, "reminder", new.id, None, call.owner)
        yield Plan(was, "nudged_here", new.id, None, call.owner)
    if doer and (is_retimed or was != doer):
        at = None if new.announces_to else next_reminder(new, call.now)
        if at or was == doer:
            yield Plan(doer, "reminder", new.id, at, call.owner)


def _deadline(call: Call, todo: Todo | None) -> tuple[str, date] | None:
    """Who owes it, and by when."""
    doer = _doer(call, todo)
    return (doer, todo.due_date) if todo and doer and todo.due_date and not (todo.repeat or todo.announces_to) else None


def _has_a_new_deadline(call: Call, old: Todo | None, new: Todo) -> bool:
    was, now = _deadline(call, old), _deadline(call, new)
    return not (was[0] == now[0] and same(was[1], now[1])) if was and now else was != now


def _watch_deadlines(call: Call, changed: Sequence[tuple[Todo | None, Todo]]) -> None:
    """Plans the one word that an assigner gets if the date passes. Whoever took a todo for themselves gets none."""
    if watched := [new.id for old, new in changed if _deadline(call, old)]:
        _STOP_WATCHING.run(call.db, [{**call.scope, "ids": str(watched)}])
    if not (owed := {new.id: new for _, new in changed if _deadline(call, new)}):
        return
    assigners = _ASSIGNERS.rows(call.db, {**call.scope, "ids": str(list(owed))})
    if any(assigner == call.user for _, assigner in assigners):
        people.enrol(replace(call, owner=call.user))  # so that they are told in their own zone
    times = [(assigner, id, goes_late_at(replace(call, owner=assigner), owed[id])) for id, assigner in assigners]
    plan(call, [Plan(assigner, "overdue_here", id, at, call.owner) for assigner, id, at in times if at])
