"""Each person's time zone, morning digest and absence. A channel that has set a digest has a row too."""

from calendar import SATURDAY
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ClauseElement, bindparam, delete, select, update

from todo_mcp.caller import Call
from todo_mcp.clock import MORNING, at
from todo_mcp.models import Person
from todo_mcp.store.schedule import schedule
from todo_mcp.store.statements import InsertInto, Statement
from todo_mcp.store.tables import parameters, people

AT_WORK = {"away_since": None, "away_until": None}
OWNS_THE_LIST = (people.c.team == bindparam("list_team")) & (people.c.user == bindparam("list_owner"))
_FIND = Statement(select(*people.c[tuple(Person.model_fields)]).where(OWNS_THE_LIST))


@Statement
def _enrol(insert: InsertInto) -> ClauseElement:
    return insert(people).values(parameters(people)).on_conflict_do_nothing().returning(people.c.user)


def find(call: Call) -> Person | None:
    """The owner of the list, unless that is a stranger. An absence that is over is left out."""
    if not (rows := _FIND.rows(call.db, call.scope)):
        return None
    fields = dict(zip(Person.model_fields, rows[0], strict=True))
    is_over = fields["away_until"] and fields["away_until"] <= call.now
    absence = AT_WORK if is_over else {name: fields[name] and fields[name].astimezone(call.zone) for name in AT_WORK}
    return Person(**fields | absence)


def at_first(call: Call) -> Person:
    """A channel has no digest until someone asks for one."""
    return Person(timezone=str(call.zone), digest_time=MORNING, digest_days="daily", digest_on=call.owner == call.user)


def enrol(call: Call) -> None:
    person = at_first(call)
    if _enrol.scalar(call.db, {"team": call.team, "user": call.owner, **vars(person)}):
        plan_digest(call, person)


def save(call: Call, person: Person, changes: dict[str, object]) -> Person:
    call.db.execute(update(people).where(OWNS_THE_LIST).values(changes), call.scope)
    plan_digest(call, person := person.model_copy(update=changes))
    return person


def forget(call: Call) -> None:
    call.db.execute(delete(people).where(OWNS_THE_LIST), call.scope)
    schedule(call, "digest", {0: None})


def is_away(person: Person, moment: datetime) -> bool:
    since, until, seconds = person.away_since, person.away_until, moment.timestamp()
    return since is not None and since.timestamp() <= seconds and (until is None or seconds < until.timestamp())


def absence(theirs: Call) -> dict[str, object]:
    """The fields that tell an asker that the list's owner is away. Empty if they are not."""
    person = find(theirs)
    if not (person and is_away(person, theirs.now)):
        return {}
    return {"assignee_away": True, "assignee_back_at": person.back_at()}


def plan_digest(call: Call, person: Person) -> None:
    # By the real clock: a message that arrives late must not plan a digest in the past.
    morning = _next_digest(person, datetime.now(UTC))
    if morning and is_away(person, morning):
        # One that is due at the very time of their return counts.
        morning = person.away_until and _next_digest(person, person.away_until - timedelta(seconds=1))
    schedule(call, "digest", {0: morning})


def _next_digest(person: Person, after: datetime) -> datetime | None:
    if not person.digest_on:
        return None
    own = ZoneInfo(person.timezone)
    days = (after.astimezone(own).date() + timedelta(ahead) for ahead in range(4))
    mornings = (at(day, person.digest_time, own) for day in days)
    return next(m for m in mornings if m > after and (person.digest_days == "daily" or m.weekday() < SATURDAY))
