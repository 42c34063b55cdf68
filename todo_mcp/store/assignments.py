"""What the assignee of a channel's todo is to be told, whichever client changed it."""

from collections.abc import Container, Iterator, Sequence

from sqlalchemy import bindparam, delete, select

from todo_mcp.caller import Call
from todo_mcp.models import NoticeKind, Todo
from todo_mcp.rules.reminders import next_reminder
from todo_mcp.store.schedule import Plan, plan
from todo_mcp.store.statements import Statement, among
from todo_mcp.store.tables import FROM_A_CHANNEL, notices

Change = tuple[Todo | None, Todo | None]  # before and after; None where it did not or does not exist
OPPOSITE: dict[NoticeKind, NoticeKind] = {"assigned": "unassigned", "unassigned": "assigned"}

IN_CHANNEL = (notices.c.team == bindparam("list_team"), notices.c.channel == bindparam("list_owner"), FROM_A_CHANNEL)
_ABOUT = (*IN_CHANNEL, among(notices.c.subject, "ids"))
_UNTOLD = Statement(select(*notices.c["owner", "kind", "subject"]).where(*_ABOUT))
_FORGET = Statement(delete(notices).where(*_ABOUT))


def follow(call: Call, changed: Sequence[Change], retimed: Container[int]) -> None:
    """`retimed` has each todo whose next reminder may have changed."""
    if call.owner == call.user:
        return
    if ended := [old.id for old, new in changed if old and (not new or (_doer(call, old) and new.status != "pending"))]:
        _FORGET.run(call.db, [{**call.scope, "ids": str(ended)}])
    pending = [(old, new) for old, new in changed if new and new.status == "pending"]
    passed = [new.id for old, new in pending if old and old.assignee != new.assignee]
    untold = set(map(tuple, _UNTOLD.rows(call.db, {**call.scope, "ids": str(passed)}))) if passed else set()
    plans = [each for old, new in pending for each in _news(call, old, new, untold)]
    plan(call, plans + [each for old, new in pending for each in _reminders(call, old, new, new.id in retimed)])


def _doer(call: Call, todo: Todo | None) -> str | None:
    """A request's assignee owns the list, and hears of it in other ways."""
    return todo.assignee if todo and todo.status == "pending" and todo.assignee != call.owner else None


def _news(call: Call, old: Todo | None, new: Todo, untold: set[tuple[object, ...]]) -> Iterator[Plan]:
    """News cancels its opposite, if that has not been told yet, and is then no news."""
    people: dict[NoticeKind, str | None] = {"unassigned": _doer(call, old), "assigned": _doer(call, new)}
    if (old and old.assignee) == new.assignee:
        return
    for kind, person in people.items():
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
