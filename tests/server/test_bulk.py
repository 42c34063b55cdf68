"""Completing in bulk has statements of its own, which must do just what the rules do for each todo."""

import random
from dataclasses import replace

import pytest
from sqlalchemy import select

from bot.todos import MANY, AlreadyDone, Todos
from tests.conftest import WEDNESDAY, parsed
from todo_mcp.arguments import Filter
from todo_mcp.models import MOST_TAGS, TAG_LIMIT, TITLE_LIMIT, ToolError
from todo_mcp.store.engines import connect
from todo_mcp.store.tables import metadata

DETAILS = [
    {"due_date": "2027-03-12"},
    {"due_date": "2027-03-12T15:00"},
    {"due_date": "2020-01-06T08:00"},
    {"remind_at": "2027-03-11T10:00"},
    {"repeat": {"frequency": "daily"}},
    {"tags": ["a"], "description": "note"},
    {"priority": "high"},
    {"steps": [{"title": "step"}, {"title": "other step"}]},
]
SHARED = [{"assignee": "U2", "assignee_timezone": "Europe/London"}, {"announces_to": "here"}]
EDITS = [
    {"status": "completed"},
    {"status": "archived"},
    {"status": "pending"},
    {"muted": True},
    {"snoozed_until": "2027-03-13T09:00"},
    {"due_date": "2027-04-01"},
]


@pytest.fixture
def mine(session):
    return Todos(session, "T1", "U1", WEDNESDAY)


async def varied(todos, seed):
    """Fills a list, and returns the versions of most of it."""
    chance, details = random.Random(seed), DETAILS + (SHARED if todos.channel else [])
    extras = [dict(pair for each in chance.sample(details, n % 3) for pair in each.items()) for n in range(60)]
    await todos.create_many([{"title": f"chore {n}"} | each for n, each in enumerate(extras)])
    if not todos.channel:
        await replace(todos, user="U2").delegate("U1", "America/New_York", {"title": "a request"})
    for _ in range(2):
        some = chance.sample(await todos.select(Filter(status="all")), 20)
        await todos.update([{"id": each.id, "expected_version": each.version} | chance.choice(EDITS) for each in some])
    return {each.id: each.version for each in chance.sample(await todos.select(Filter(status="all")), 50)}


def contents(database_url, team):
    """Without what tells one team's rows from another's."""
    engine, found = connect(parsed(database_url)), {}
    with engine.connect() as db:
        for name, table in metadata.tables.items():
            rows = [dict(row) for row in db.execute(select(table).where(table.c.team == team)).mappings()]
            for row in rows:
                row.update(team=None, serial=None)
                if name == "delegations" or row.get("kind") in ("asked", "outcome"):
                    row.update(id=None, subject=None)
            found[name] = sorted(map(repr, rows))
    engine.dispose()
    return found


def undoing(updated):
    return [
        {"id": each.id, "expected_version": each.version, "expected_created_at": each.created_at} | each.previous
        for each in updated
        if each.previous
    ]


@pytest.mark.parametrize("channel", [None, "C1"])
async def test_completing_in_bulk_and_undoing_it_do_what_updating_each_does(mine, database_url, channel, monkeypatch):
    monkeypatch.setattr("bot.todos.MANY", 2)
    called = []
    mine = replace(mine, on_call=called.append)
    for seed in range(5):
        quick, slow = (replace(mine, team=f"{name}{seed}", channel=channel) for name in "QS")
        versions = await varied(quick, seed)
        assert await varied(slow, seed) == versions
        brief = await quick.complete_seen(versions)
        whole = await slow.update(
            [{"id": id, "expected_version": n, "status": "completed"} for id, n in versions.items()]
        )
        assert contents(database_url, quick.team) == contents(database_url, slow.team)
        told = {"id", "version", "title", "status", "creator", "created_at", "completed_at", "previous"}
        for one, other in zip(brief, whole, strict=True):
            assert all(getattr(one, name) == getattr(other, name) for name in told | {"parent", "assignee", "repeat"})
        assert brief != whole
        assert [each.version for each in await quick.undo(undoing(brief))] == [
            each.version for each in await slow.update(undoing(whole))
        ]
        assert contents(database_url, quick.team) == contents(database_url, slow.team)
    assert "todos.reopen_seen" in called


@pytest.mark.parametrize(
    ("versions", "code"),
    [({1: 1, 2: 7}, "conflict"), ({1: 1, 3: 1}, "not_found"), ({1: 1, 2**40: 1}, "not_found")],
)
async def test_one_that_is_not_as_it_was_seen_stops_them_all(mine, versions, code):
    await mine.create_many([{"title": "a"}, {"title": "b"}])
    before = await mine.select(Filter())
    with pytest.raises(ToolError) as refused:
        await mine.complete_seen(versions)
    assert refused.value.code == code
    assert await mine.select(Filter()) == before


@pytest.mark.parametrize(
    ("guard", "code"),
    [({"expected_version": 1}, "conflict"), ({"expected_created_at": "2020-01-06T08:00:00Z"}, "not_found")],
)
async def test_one_that_has_changed_since_stops_the_whole_undo(mine, guard, code):
    made = await mine.create_many([{"title": "a"}] * MANY)
    first, *others = undoing(await mine.complete_seen({each.id: 1 for each in made}))
    with pytest.raises(ToolError) as refused:
        await mine.undo([first | guard, *others])
    assert refused.value.code == code
    assert not await mine.select(Filter())


async def test_undoing_drops_only_the_latest_completion(mine, database_url):
    item = {"title": "a", "status": "completed", "completions": [{"at": "2027-01-05"}, {"at": "2027-01-04"}]}
    quick, slow = replace(mine, team="Q"), replace(mine, team="S")
    for todos, undo in ((quick, quick.undo), (slow, slow.update)):
        await todos.import_todos([item] * MANY)
        guards = {"expected_version": 1, "expected_created_at": (await todos.get(1)).created_at}
        await undo([{"id": id + 1, "status": "pending", "completed_at": None} | guards for id in range(MANY)])
    assert contents(database_url, "Q") == contents(database_url, "S")
    assert len(contents(database_url, "Q")["completions"]) == MANY


async def test_a_repeated_request_completes_nothing_more(mine):
    await mine.create_many([{"title": "a"}, {"title": "b"}])
    keyed = replace(mine, request_key=lambda: "once")
    await keyed.complete_seen({1: 1})
    for versions in ({1: 1}, {2: 1}):
        with pytest.raises(AlreadyDone):
            await keyed.complete_seen(versions)
    assert [todo.id for todo in await mine.select(Filter())] == [2]


@pytest.mark.parametrize("unit", ["seconds", "days", "months", "business_days"])
async def test_a_length_is_no_boolean(call, unit):
    await call("todos.create", title="a", due_date="2027-03-12")
    assert (await call("todos.update", id=1, postpone={unit: True}))["code"] == "validation_error"


async def test_the_longest_title_and_tags_fit_the_indexes(mine):
    chance = random.Random(0)

    def letters(count):
        return "".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(count))

    title, tags = letters(TITLE_LIMIT), [letters(TAG_LIMIT) for _ in range(MOST_TAGS)]
    first, second = [await mine.create({"title": title, "tags": tags}) for _ in range(2)]
    assert second.duplicate_of == first.id
