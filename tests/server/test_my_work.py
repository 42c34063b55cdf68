"""A person's list together with what channels have assigned to them."""

import random
from dataclasses import replace
from datetime import datetime, time

import pytest

from bot.todos import Todos
from tests.conftest import NEW_YORK, WEDNESDAY
from tests.server.conftest import march, titles
from todo_mcp.arguments import Filter
from todo_mcp.clock import instant
from todo_mcp.models import ToolError

WORK = Filter(my_work=True)


@pytest.fixture
def calls():
    return []


@pytest.fixture
def mine(session, calls):
    async def is_member(channel):
        return channel != "CLEFT"

    return Todos(session, "T1", "U1", WEDNESDAY.astimezone(NEW_YORK), on_call=calls.append, is_member=is_member)


def in_channel(mine, channel, user="U2"):
    return replace(mine, channel=channel, user=user, is_member=None, on_call=None)


async def fill(mine, chance):
    for channel in (None, "C1", "C2", "CLEFT"):
        todos = in_channel(mine, channel) if channel else mine
        wanted = [
            {
                "title": chance.choice(["pay rent", "pay tax", "call"]),
                "priority": chance.choice(["low", "high"]),
                "due_date": chance.choice([None, "2027-03-09", "2027-03-11", "2027-03-11T21:00", "2027-03-12"]),
                "assignee": channel and chance.choice(["U1", "U1", "U3", None]),
            }
            for _ in range(12)
        ]
        for todo in chance.sample(await todos.create_many(wanted), 5):
            done = march(chance.randint(1, 9), minute=chance.randrange(60))
            await todos.update([{"id": todo.id, "status": "completed", "completed_at": done}])


def place(todo, sort):
    if sort == "completed":
        return -todo.completed_at.timestamp(), -todo.id, todo.channel or ""
    due = instant(todo.due_date or datetime(2999, 1, 1), NEW_YORK, time.max)
    is_a_chore = isinstance(todo.due_date, datetime) and todo.priority != "high"
    when = due.date(), is_a_chore, due
    return sort == "assignee" and not todo.assignee, when, todo.priority != "high", todo.id, todo.channel or ""


@pytest.mark.parametrize("seed", range(2))
async def test_every_page_agrees_with_the_lists_read_one_by_one(mine, seed):
    await fill(mine, random.Random(seed))
    for fields in (
        {},
        {"status": "all", "sort": "assignee"},
        {"search": "pay", "priority": "high"},
        {"overdue": True},
        {"unassigned": True},
        {"status": "completed", "sort": "completed"},
        {"status": "all", "completed_from": "2027-03-04", "sort": "completed"},
    ):
        wanted, work = Filter(**fields), Filter(**fields, my_work=True)
        expected = await mine.select(wanted)
        for channel in ("C1", "C2"):
            found = await in_channel(mine, channel).select(wanted)
            expected += [each.model_copy(update={"channel": channel}) for each in found if each.assignee == "U1"]
        expected.sort(key=lambda todo: place(todo, wanted.sort))
        assert await mine.select(work) == expected
        for offset in range(0, len(expected) + 6, 3):
            page = await mine.page(work, limit=4, offset=offset)
            assert (page.todos, page.total) == (expected[offset : offset + 4], len(expected))


async def test_a_channel_that_was_left_is_neither_shown_nor_counted_nor_suggested(mine, calls):
    await mine.create({"title": "own", "priority": "high"})
    await in_channel(mine, "C1").create({"title": "budget", "assignee": "U1"})
    calls.clear()
    assert (await mine.page(WORK)).total == 2
    assert calls == ["todos.list"]
    await in_channel(mine, "CLEFT").create({"title": "budget cuts", "assignee": "U1"})
    page = await mine.page(WORK, limit=1)
    assert (page.total, page.channels) == (2, {"C1": 1})
    for words in ("budget cuts", "budgte"):
        page = await mine.page(Filter(my_work=True, search=words))
        assert (page.total, [(each.channel, each.title) for each in page.similar]) == (0, [("C1", "budget")])


async def test_it_never_reaches_a_channel_a_colleague_or_another_workspace(mine):
    await mine.delegate("U2", "UTC", {"title": "theirs"})
    await replace(in_channel(mine, "C1"), team="T2").create({"title": "elsewhere", "assignee": "U1"})
    assert (await mine.select(WORK), await mine.channels()) == ([], [])
    with pytest.raises(ToolError, match="validation_error"):
        await replace(mine, channel="C1").page(WORK)


async def test_outside_clients_are_not_offered_it(call):
    for tool in ("todos.list", "todos.select"):
        assert (await call(tool, my_work=True))["code"] == "validation_error"
    assert "my_work" not in str((await call.client.list_tools()).tools)


async def test_the_channels_that_someone_works_in(mine):
    await in_channel(mine, "C1").create_many([{"title": "a", "assignee": "U1"}, {"title": "b"}])
    for channel in ("C2", "C3", "CLEFT"):
        await in_channel(mine, channel, "U1").create({"title": "c"})
    await in_channel(mine, "C3").update([{"id": 1, "status": "completed"}])
    assert [tuple(vars(each).values()) for each in await mine.channels()] == [("C1", 2, 1, 0), ("C2", 1, 0, 1)]


async def test_a_channels_list_by_assignee(call):
    room = {"channel": "C1"}
    owners = {"a": None, "b": "U3", "c": "U2"}
    await call("todos.create_many", todos=[{"title": t, "assignee": who} for t, who in owners.items()], who=room)
    assert await titles(call, sort="assignee", who=room) == ["c", "b", "a"]
    assert await titles(call, assignee="U3", who=room) == ["b"]
    assert await titles(call, unassigned=True, who=room) == ["a"]
