"""The caller's own time zone, morning digest and absence, and a channel's digest."""

from dataclasses import replace
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from sqlalchemy import delete, select

from todo_mcp.arguments import Nothing, SetAway, SyncPerson, UpdatePerson
from todo_mcp.caller import Call
from todo_mcp.clock import at, instant
from todo_mcp.models import Count, Person, Refusal, ToolError, Zone
from todo_mcp.rules.series import travelled
from todo_mcp.store import order, people, schedule
from todo_mcp.store.rows import load
from todo_mcp.store.tables import on_list, todos, tokens
from todo_mcp.tools import writes


def zone(call: Call, _: Nothing) -> Zone:
    person = people.find(replace(call, owner=call.user))
    return Zone(timezone=person.timezone if person else None)


def get(call: Call, _: Nothing) -> Person:
    return people.find(call) or people.at_first(call)


def update_digest(call: Call, arguments: UpdatePerson) -> Person:
    """A channel's digest keeps the zone of whoever last gave it a time, or else first set it."""
    person = _enrolled(call) if call.owner == call.user else get(call, Nothing())
    if not (changes := arguments.model_dump(exclude_none=True)):
        return person
    if call.owner == call.user:
        person = _in_callers_zone(call, person)
    else:
        people.enrol(call)
        changes |= {"timezone": str(call.zone)} if "digest_time" in changes else {}
    return people.save(call, person, {"digest_on": True} | changes)


def away(call: Call, arguments: SetAway) -> Person:
    """A person has one absence, so this replaces any other."""
    call = replace(call, owner=call.user)
    if arguments.back and (arguments.since or arguments.until):
        raise ToolError("validation_error", "Give either the dates of an absence or `back`.")
    since = instant(arguments.since or call.now, call.zone)
    person = _enrolled(call)
    until = _return(call, person, arguments.until) if arguments.until else None
    if until and until.timestamp() <= call.now.timestamp():
        raise Refusal("in_the_past", "That time has already passed.")
    if until and until.timestamp() <= since.timestamp():
        raise ToolError("validation_error", "An absence must end after it starts.")
    absence = people.AT_WORK if arguments.back else {"away_since": since, "away_until": until}
    person = people.save(call, person, {**absence})
    schedule.release(call)
    if not arguments.back:
        schedule.hold(call, since, until)
    return person


def _return(call: Call, person: Person, until: date) -> datetime:
    """A day, or the midnight that starts it, means that person's morning."""
    moment = instant(until, call.zone)
    return at(moment.date(), person.digest_time, call.zone) if moment.time() == time.min else moment


def sync(call: Call, arguments: SyncPerson) -> Count:
    """Follows the caller's account: its zone moves the digest and repeats, and its end kills the tokens."""
    if not arguments.active:
        return Count(count=call.db.execute(delete(tokens).where(on_list(tokens)), call.scope).rowcount)
    person = people.find(call := replace(call, owner=call.user))
    return Count(count=int(person is not None and _in_callers_zone(call, person) != person))


def _enrolled(call: Call) -> Person:
    people.enrol(call)
    person = people.find(call)
    assert person
    return person


def _in_callers_zone(call: Call, person: Person) -> Person:
    old, new = ZoneInfo(person.timezone), ZoneInfo(str(call.zone))
    if old.key == new.key:
        return person
    ids = call.db.scalars(select(todos.c.id).where(on_list(todos), todos.c.repeat.is_not(None)), call.scope).all()
    repeating = load(call, ids, lock=True).values()
    writes.apply(call, [(todo, travelled(todo, old, new, call.now)) for todo in repeating])
    order.follow_zone(call)
    return people.save(call, person, {"timezone": new.key})
