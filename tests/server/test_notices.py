"""What falls due: occurrences, announcements, and what waits for someone who is away."""

import pytest

from tests.conftest import migrated
from tests.server.conftest import deliver, due, march, subjects, titles
from todo_mcp.caller import Call, Caller
from todo_mcp.store.engines import connect
from todo_mcp.tools import notices

EVENINGS = {"frequency": "daily", "time": "18:00"}
ROOM, BEN = {"channel": "C1"}, {"user": "U2"}


@pytest.fixture
def in_process():
    return True


@pytest.fixture(autouse=True)
async def no_digests(clock, call):
    for who in ({}, BEN):
        await call("people.digest", digest_on=False, who=who)


async def ask(call, title, of="U1", **options):
    return await call("delegations.create", assignee=of, assignee_timezone="UTC", todo={"title": title}, **options)


def missed(notice):
    return [todo["title"] for todo in notice["missed"]["todos"]]


async def test_each_reminder_comes_in_turn_and_names_its_occurrence(call):
    await call("todos.create", title="ferns", repeat=EVENINGS, reminders=["2027-03-10T12:00", "2027-03-10T17:00"])
    for day in (10, 11):
        for hour in (12, 17, 18):
            assert await due(call, march(day, hour - 1, 59)) == []
            [notice] = await deliver(call, march(day, hour))
            assert (notice["occurrence"], notice["todo"]["version"]) == (march(day, 18).isoformat(), 1)


async def test_travel_moves_the_pending_occurrence_and_its_notice_unless_the_zone_was_named(call):
    await call("todos.create", title="ferns", repeat=EVENINGS)
    await call("todos.create", title="call home", repeat=EVENINGS | {"timezone": "America/New_York"})
    assert await call("people.sync", who={"timezone": "America/Los_Angeles"}) == {"count": 1}
    assert (await call("todos.get", id=1))["due_date"] == march(10, 21).isoformat()
    assert subjects(await deliver(call, march(10, 18))) == [("reminder", 2)]
    assert subjects(await deliver(call, march(10, 21))) == [("reminder", 1)]


async def test_an_announcement_completes_itself_once_it_is_delivered(call):
    await call("todos.create", title="cake", due_date="2027-03-10T15:00", announces_to="here", who=ROOM)
    await deliver(call, march(10, 15), "C1", "failed")
    assert await titles(call, overdue=True, now=march(10, 16), who=ROOM) == []
    assert await titles(call, overdue=False, now=march(10, 16), who=ROOM) == ["cake"]
    [notice] = await deliver(call, march(10, 16), "C1")
    assert notice["todo"]["announces_to"] == "here"
    assert await titles(call, status="completed", who=ROOM) == ["cake"]
    assert await titles(call, status="all", completed_from="2027-03-01", who=ROOM) == []


async def test_a_repeating_announcement_moves_on_after_its_last_reminder(call):
    await call(
        "todos.create", title="lock up", repeat=EVENINGS, remind_at="2027-03-10T17:00", announces_to="room", who=ROOM
    )
    for day, hour, next_day in ((10, 17, 10), (10, 18, 11), (11, 17, 11), (11, 18, 12)):
        assert len(await deliver(call, march(day, hour), "C1")) == 1
        assert (await call("todos.get", id=1, who=ROOM))["due_date"] == march(next_day, 18).isoformat()


async def test_only_a_channel_has_announcements(call):
    await call("todos.create", title="a")
    loud = {"title": "b", "announces_to": "here"}
    for refused in (
        await call("todos.create", **loud),
        await call("todos.update", id=1, **loud),
        await call("delegations.create", assignee="U2", assignee_timezone="UTC", todo=loud),
    ):
        assert refused["code"] == "validation_error"


async def test_nothing_comes_during_an_absence_and_one_notice_after_it(call, clock):
    await call("people.digest", digest_on=True)
    await ask(call, "a favour", of="U2")
    await call("todos.create", title="ferns", repeat=EVENINGS)
    await call("todos.create", title="done meanwhile", remind_at="2027-03-11")
    await call("todos.create", title="later", remind_at="2027-03-16T12:00")
    assert (await call("people.away", until="2027-03-16T08:00"))["away_until"] == march(16, 8).isoformat()
    told = await ask(call, "sign this", who=BEN, now=march(11))
    assert (told["assignee_away"], told["assignee_back_at"]) == (True, march(16, 8).isoformat())
    await call("todos.update", id=2, status="completed", now=march(12))
    await call("todos.update", id=1, status="completed", now=march(12), who=BEN)
    assert await due(call, march(16, 7, 59)) == []

    back, *news = await deliver(call, march(16, 8))
    assert (back["kind"], missed(back)) == ("back", ["ferns"])
    assert [each["kind"] for each in news] == ["asked", "outcome"]
    assert await due(call, march(16, 8, 59)) == []
    clock.move_to(march(16, 9))
    for hour, subject in ((9, ("digest", 0)), (12, ("reminder", 3)), (18, ("reminder", 1))):
        assert subjects(await deliver(call, march(16, hour))) == [subject]
    assert "away_since" not in await call("people.digest", now=march(17))


async def test_coming_back_early_tells_what_fell_due_and_leaves_the_rest_at_its_time(call):
    for number in range(130):
        await call("todos.create", title=f"t{number}", remind_at="2027-03-11")
    await call("todos.create", title="later", remind_at="2027-03-20")
    await call("people.away")
    assert await due(call, march(30)) == []
    assert "away_since" not in await call("people.away", back=True, now=march(12))
    await deliver(call, march(12), delivery="failed")
    assert await due(call, march(12)) == []
    [back] = await deliver(call, march(12, 1))
    assert (len(missed(back)), back["missed"]["total"]) == (20, 130)
    assert await due(call, march(20, 8)) == []
    assert subjects(await due(call, march(20, 9))) == [("reminder", 131)]


async def test_the_notice_is_empty_if_nothing_is_left_to_tell(call):
    await call("people.away", until="2027-03-15")
    await call("delegations.withdraw", id=(await ask(call, "never mind", who=BEN))["id"], who=BEN)
    await ask(call, "done from the beach", who=BEN)
    await call("todos.update", id=2, status="completed")
    assert [missed(each) for each in await deliver(call, march(16))] == [[]]
    assert await due(call, march(16)) == []


async def test_an_absence_can_be_planned_and_changed(call):
    await call("todos.create", title="ferns", repeat=EVENINGS)
    await call("people.away", since="2027-03-12", until="2027-03-15")
    assert "assignee_away" not in await ask(call, "before you go", who=BEN)
    assert subjects(await deliver(call, march(10, 18))) == [("reminder", 1), ("asked", 1)]
    assert await due(call, march(13)) == []  # not even Thursday's, which nothing delivered in time
    await call("people.away", until="2027-03-18", now=march(13))
    assert await due(call, march(17)) == []
    assert [missed(each) for each in await deliver(call, march(18, 9))] == [["ferns"]]


@pytest.mark.parametrize(
    "dates",
    [{"until": "2027-03-09"}, {"since": "2027-03-20", "until": "2027-03-15"}, {"back": True, "until": "2027-03-15"}],
)
async def test_an_absence_that_makes_no_sense_is_refused(call, dates):
    assert (await call("people.away", **dates))["code"] == "validation_error"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_poll_never_meets_what_is_held(call, database_url):
    def steps_of_a_poll():
        steps = []
        with connect(migrated(database_url)).connect() as db:
            db.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)
            poll = Call.by(Caller(team="T1", user="U1", now=march(20)), db)
            notices.due(poll, notices.NextNotices(recipients=10, digests=10))
        return len(steps)

    idle = steps_of_a_poll()
    for number in range(40):
        await call("todos.create", title="a", remind_at="2027-03-11")
        if number == 20:
            await call("people.away")
    assert steps_of_a_poll() < idle + 20
