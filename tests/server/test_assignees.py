"""What the assignee of a channel's todo is told, and a channel's digest."""

import pytest

from tests.server.conftest import deliver, due, march

ROOM, OTHER_ROOM, BEN = {"channel": "C1"}, {"channel": "C2"}, {"user": "U2"}
LATER = march(10, 20)


@pytest.fixture
def in_process():
    return True


def told(notices):
    return [(each["kind"], each["todo"]["channel"], each.get("by")) for each in notices]


async def assign(call, who=ROOM, **fields):
    return await call("todos.create", title="deck", assignee="U2", who=who, **fields)


async def test_each_channels_news_is_its_own(clock, call):
    await call("todos.create", title="private", who=BEN)
    await assign(call)
    await assign(call, OTHER_ROOM)
    await assign(call, ROOM | BEN)
    await deliver(call, LATER, "U2", "failed")
    news = await deliver(call, march(10, 21), "U2")
    assert told(news) == [("assigned", "C1", "U1"), ("assigned", "C2", "U1")]
    assert "private" not in str(news)
    await call("todos.update", id=1, assignee="U3", who=ROOM)
    assert told(await deliver(call, LATER, "U2")) == [("unassigned", "C1", "U1")]
    assert told(await deliver(call, LATER, "U3")) == [("assigned", "C1", "U1")]


@pytest.mark.parametrize("change", [{"assignee": "U3"}, {"assignee": None}, {"status": "completed"}, None])
async def test_news_that_is_no_longer_true_is_dropped(call, change):
    await assign(call, due_date="2027-03-10T19:00")
    await call("todos.nudge", id=1, who=ROOM)
    await call("todos.update" if change else "todos.delete", id=1, who=ROOM, **change or {})
    assert await due(call, LATER, "U2") == []


async def test_an_assignment_that_is_reversed_while_it_is_posted_is_corrected(call):
    await assign(call)
    [posted] = await due(call, LATER, "U2")
    await call("todos.update", id=1, assignee=None, who=ROOM)
    receipt = {name: posted[name] for name in ("kind", "subject", "at", "channel")}
    await call("notices.settle", recipient="U2", notices=[receipt], delivery="delivered")
    assert told(await deliver(call, LATER, "U2")) == [("unassigned", "C1", None)]


async def test_the_assignee_gets_a_copy_of_each_reminder(call):
    await assign(call, ROOM | BEN, repeat={"frequency": "daily", "time": "18:00"})
    for day in (10, 11):
        assert len(await deliver(call, march(day, 18), "C1")) == 1
        assert told(await deliver(call, march(day, 18), "U2")) == [("reminder", "C1", None)]
    await call("todos.update", id=1, muted=True, who=ROOM)
    assert await due(call, march(13), "U2") == []


async def test_a_todo_is_nudged_once_an_hour(call):
    await assign(call, ROOM | BEN)
    await call("todos.nudge", id=1, who=ROOM, now=march(10, 15))
    again = await call("todos.nudge", id=1, who=ROOM | {"user": "U3"}, now=march(10, 15, 59))
    assert again["reason"] == "nudged_recently"
    assert told(await deliver(call, march(10, 16), "U2")) == [("nudged_here", "C1", "U1")]
    assert (await call("todos.nudge", id=1, who=ROOM | BEN, now=LATER))["code"] == "validation_error"
    assert (await call("todos.nudge", id=1, who=ROOM, now=march(10, 16)))["id"] == 1


async def test_an_absence_holds_it_all_for_one_notice(clock, call):
    await call("people.digest", digest_on=False, who=BEN)
    await call("people.away", until="2027-03-15", who=BEN)
    await call("todos.create", title="own", due_date="2027-03-12T10:00", who=BEN)
    await assign(call, due_date="2027-03-11T10:00")
    await assign(call, OTHER_ROOM)
    assert await due(call, march(14), "U2") == []
    assert len(await due(call, march(14), "C1")) == 1
    back, *news = await deliver(call, march(15, 9), "U2")
    assert [(each["kind"], each["channel"]) for each in news] == [("assigned", "C1"), ("assigned", "C2")]
    assert [each.get("channel") for each in back["missed"]["todos"]] == ["C1", None]
    assert back["missed"]["channels"] == {"C1": 1}
    assert await due(call, march(16), "U2") == []


async def test_a_new_assignee_gets_a_digest_in_their_own_zone(clock, call):
    await assign(call, assignee_timezone="Asia/Tokyo")
    assert await call("people.zone", who=BEN) == {"timezone": "Asia/Tokyo"}
    assert [each["kind"] for each in await due(call, march(10, 19), "U2")] == ["assigned", "digest"]


async def test_a_channel_has_a_digest_once_someone_sets_it(clock, call):
    for tool in ("people.get", "people.digest"):
        assert not (await call(tool, who=ROOM))["digest_on"]
    assert await due(call, march(12), "C1") == []
    await call("people.digest", digest_time="10:00", who=ROOM)
    await call("people.digest", digest_days="weekdays", who=ROOM | BEN | {"timezone": "Asia/Tokyo"})
    assert await due(call, march(11, 9, 59), "C1") == []
    assert [each["kind"] for each in await due(call, march(11, 10), "C1")] == ["digest"]
    assert (await call("people.get"))["digest_time"] == "09:00:00"
    assert await call("people.zone") == {"timezone": None}


async def test_news_and_the_digest_follow_a_channel_to_its_new_id(clock, call):
    await assign(call)
    await call("people.digest", digest_time="10:00", who=ROOM)
    await call("lists.move", old="C1", new="C2")
    assert told(await due(call, LATER, "U2")) == [("assigned", "C2", "U1")]
    assert [len(await due(call, march(11, 10), channel)) for channel in ("C1", "C2")] == [0, 1]


async def late(call, now, recipient="U1"):
    return [each["subject"] for each in await deliver(call, now, recipient) if each["kind"] == "overdue_here"]


async def test_the_assigner_hears_once_of_a_deadline_that_passes(clock, call):
    await assign(call, due_date="2027-03-11T15:00")
    await assign(call, due_date="2027-03-11")
    assert [await late(call, now) for now in (march(11, 14), march(11, 15), march(12, 8), march(12, 9))] == [
        [],
        [1],
        [],
        [2],
    ]
    await call("todos.update", id=1, title="slides", assignee="U2", who=ROOM, now=march(12, 10))
    assert await late(call, march(20)) == []


async def test_it_is_whoever_last_assigned_it_that_hears_of_a_later_date(clock, call):
    await assign(call)
    await call("todos.update", id=1, assignee="U4", who=ROOM | {"user": "U3"})
    for day in ("2027-03-11", "2027-03-15"):
        await call("todos.update", id=1, due_date=day, who=ROOM | {"user": "U4"})
    assert [await late(call, now, "U3") for now in (march(15, 12), march(16, 9))] == [[], [1]]
    assert await late(call, march(20)) == []


@pytest.mark.parametrize(
    "change",
    [
        {"assignee": "U1"},
        {"assignee": None},
        {"status": "completed"},
        {"due_date": None},
        {"repeat": {"frequency": "daily"}},
    ],
)
async def test_a_deadline_that_nobody_else_owes_any_more_is_no_news(clock, call, change):
    await assign(call, due_date="2027-03-11")
    await call("todos.update", id=1, who=ROOM, **change)
    assert await late(call, march(20)) == []


async def test_a_reopened_todo_is_watched_again(clock, call):
    await assign(call, due_date="2027-03-11")
    for status in ("completed", "pending"):
        await call("todos.update", id=1, status=status, who=ROOM | BEN)
    assert await late(call, march(20)) == [1]
