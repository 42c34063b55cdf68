"""The table of what is to be said, to whom and when. Rows change in the transaction that gives cause for them.

A notice that would come while its owner is away is held: `at` becomes the time of their return, and `held_from` keeps
its own. So no poll meets it meanwhile, and nothing has to run to release it.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, ColumnElement, and_, bindparam, delete, func, literal, or_, select, update

from todo_mcp.caller import Call
from todo_mcp.models import NoticeKind
from todo_mcp.store.statements import InsertInto, Statement
from todo_mcp.store.tables import Instant, notices, on_list, parameters, people

_FURTHER_NOTICE = datetime(9000, 1, 1, tzinfo=UTC)
_RETURN = func.coalesce(people.c.away_until, literal(_FURTHER_NOTICE, Instant))
_THIS_NOTICE = and_(
    on_list(notices), *(each == bindparam(each.name) for each in notices.c["kind", "subject", "channel"])
)
_CANCEL = Statement(delete(notices).where(_THIS_NOTICE))


def away_at(moment: ColumnElement[datetime]) -> ColumnElement[bool]:
    """A condition on `people`."""
    return (people.c.away_since <= moment) & (moment < _RETURN)


@Statement
def _set(insert: InsertInto) -> ClauseElement:
    at = bindparam("at", type_=Instant)

    def if_away(value: ColumnElement[Any]) -> ColumnElement[Any]:
        owner = (people.c.team == bindparam("team")) & (people.c.user == bindparam("owner"))
        # Locked, so that a notice can't be held for an absence that is just being ended.
        return select(value).where(owner, away_at(at)).with_for_update(read=True).scalar_subquery()

    times = {"at": func.coalesce(if_away(_RETURN), at), "held_from": if_away(at)}
    new = insert(notices).values({**parameters(notices), **times})
    replaced = {name: new.excluded[name] for name in (*times, "attempts", "actor")}
    return new.on_conflict_do_update(index_elements=notices.primary_key, set_=replaced)


class Plan(NamedTuple):
    """When someone is to hear about a subject. None means never."""

    owner: str
    kind: NoticeKind
    subject: int
    at: datetime | None
    channel: str = ""
    actor: str | None = None
    attempts: int = 0


def plan(call: Call, plans: Sequence[Plan]) -> None:
    _set.run(call.db, [each._asdict() | {"team": call.team} for each in plans if each.at])
    never = [each._asdict() | {"list_team": call.team, "list_owner": each.owner} for each in plans if not each.at]
    _CANCEL.run(call.db, never)


def schedule(call: Call, kind: NoticeKind, times: Mapping[int, datetime | None]) -> None:
    """Sets when the list's owner hears about each subject. None means never."""
    plan(call, [Plan(call.owner, kind, subject, at) for subject, at in times.items()])


def cancel_if_held(call: Call, kind: NoticeKind, subject: int) -> bool:
    held = delete(notices).where(_THIS_NOTICE, notices.c.held_from.is_not(None))
    return bool(call.db.execute(held, {**call.scope, "kind": kind, "subject": subject, "channel": ""}).rowcount)


def release(call: Call) -> None:
    """Ends a hold. What fell due meanwhile is due now, and the rest goes back to its own time."""
    never_began = (notices.c.kind == "back") & (notices.c.held_from > call.now)
    call.db.execute(delete(notices).where(on_list(notices), never_began), call.scope)
    mine = update(notices).where(on_list(notices))
    call.db.execute(
        mine.where(notices.c.held_from > call.now).values(at=notices.c.held_from, held_from=None), call.scope
    )
    call.db.execute(mine.where(notices.c.held_from.is_not(None)).values(at=call.now, attempts=0), call.scope)


def hold(call: Call, since: datetime, until: datetime | None) -> None:
    """For an absence. One that has begun also holds what is due already."""
    back = until or _FURTHER_NOTICE
    has_begun = literal(since.timestamp() <= call.now.timestamp())
    own_time = func.coalesce(notices.c.held_from, notices.c.at)
    meanwhile = update(notices).where(on_list(notices), own_time < back, or_(has_begun, own_time >= since))
    call.db.execute(meanwhile.values(at=back, held_from=own_time), call.scope)
    # Held from the start, this row says when that was. Its subject keeps it apart from an earlier absence's.
    schedule(call, "back", {int(since.timestamp()) // 60 % 2**31: since})
