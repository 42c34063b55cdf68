"""Each person's time zone and morning digest."""

from calendar import SATURDAY
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ClauseElement, ColumnElement, bindparam, delete, select, update

from todo_mcp.arguments import Nothing, SyncPerson, UpdatePerson
from todo_mcp.caller import Call
from todo_mcp.clock import MORNING, at
from todo_mcp.models import Count, Person, Zone
from todo_mcp.repeat import Repeat
from todo_mcp.store.schedule import schedule
from todo_mcp.store.statements import InsertInto, Statement
from todo_mcp.store.tables import on_list, parameters, people, todos, tokens

_FIND = Statement(
    select(*people.c[tuple(Person.model_fields)]).where(
        people.c.team == bindparam("list_team"), people.c.user == bindparam("list_owner")
    )
)


@Statement
def _enrol(insert: InsertInto) -> ClauseElement:
    return insert(people).values(parameters(people)).on_conflict_do_nothing().returning(people.c.user)


def find(call: Call) -> Person | None:
    """The owner of the list, unless that is a channel or a stranger."""
    rows = _FIND.rows(call.db, call.scope)
    return Person(**dict(zip(Person.model_fields, rows[0], strict=True))) if rows else None


def zone(call: Call, _: Nothing) -> Zone:
    person = find(replace(call, owner=call.user))
    return Zone(timezone=person.timezone if person else None)


def enrol(call: Call) -> None:
    person = Person(timezone=str(call.zone), digest_time=MORNING, digest_days="daily", digest_on=True)
    if _enrol.scalar(call.db, {"team": call.team, "user": call.user, **vars(person)}):
        plan_digest(call, person)


def update_digest(call: Call, arguments: UpdatePerson) -> Person:
    call = replace(call, owner=call.user)
    enrol(call)
    person = find(call)
    assert person
    if not (changes := arguments.model_dump(exclude_none=True)):
        return person
    return _save(call, person.model_copy(update={"digest_on": True, "timezone": str(call.zone)} | changes))


def sync(call: Call, arguments: SyncPerson) -> Count:
    """Follows the caller's account: its zone moves the digest and repeats, and its end kills the tokens."""
    if not arguments.active:
        return Count(count=call.db.execute(delete(tokens).where(on_list(tokens)), call.scope).rowcount)
    person = find(call)
    if not person or person.timezone == str(call.zone):
        return Count(count=0)
    _save(call, person.model_copy(update={"timezone": str(call.zone)}))
    repeating = select(todos.c.id, todos.c.repeat).where(on_list(todos), todos.c.repeat.is_not(None))
    for id, stored in call.db.execute(repeating.order_by(todos.c.id).with_for_update(), call.scope).all():
        rule = Repeat.model_validate_json(stored)
        if rule.timezone != person.timezone:
            continue  # "every day at 9 Pacific" stays Pacific
        rule = rule.model_copy(update={"timezone": str(call.zone)})
        moved = update(todos).where(on_list(todos), todos.c.id == id).values(repeat=rule.model_dump_json())
        call.db.execute(moved, call.scope)
    return Count(count=1)


def plan_digest(call: Call, person: Person) -> None:
    # By the real clock: a message that arrives late must not plan a digest in the past.
    schedule(call, "digest", {0: _next_digest(person, datetime.now(UTC))})


def _save(call: Call, person: Person) -> Person:
    this_person: ColumnElement[bool] = (people.c.team == call.team) & (people.c.user == call.user)
    call.db.execute(update(people).where(this_person).values(vars(person)))
    plan_digest(call, person)
    return person


def _next_digest(person: Person, after: datetime) -> datetime | None:
    if not person.digest_on:
        return None
    own = ZoneInfo(person.timezone)
    days = (after.astimezone(own).date() + timedelta(ahead) for ahead in range(4))
    mornings = (at(day, person.digest_time, own) for day in days)
    return next(m for m in mornings if m > after and (person.digest_days == "daily" or m.weekday() < SATURDAY))
