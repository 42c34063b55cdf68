"""Steps, and creating many todos at once."""

import pytest

from tests.server.conftest import BEARINGS, titles
from todo_mcp.arguments import MOST_AT_ONCE

LAUNCH = {"title": "launch", "steps": [{"title": name} for name in ("post", "email", "demo")]}


async def test_a_parent_shows_the_progress_of_its_steps(call):
    made = (await call("todos.create_many", todos=[LAUNCH, {"title": "rest"}]))["todos"]
    assert [(each["id"], each.get("parent")) for each in made] == [(1, None), (2, 1), (3, 1), (4, 1), (5, None)]
    assert made == (await call("todos.list"))["todos"]
    await call("todos.update_many", todos=[{"id": 2, "status": "completed"}, {"id": 3, "status": "archived"}])
    await call("todos.create", title="party", parent=1)
    assert (await call("todos.update", id=1, status="completed"))["reason"] == "has_open_steps"
    assert (await call("todos.update", id=1, status="completed", expected_version=1))["steps"] == {
        "done": 1,
        "total": 3,
    }
    assert await titles(call, parent=1) == ["demo", "party"]
    moved = await call("todos.update", id=4, parent=5)
    assert (await call("todos.get", id=5))["steps"] == {"done": 0, "total": 1}
    await call("todos.update", id=4, **moved["previous"])
    assert "steps" not in await call("todos.get", id=5)


async def test_deleting_a_parent_deletes_its_steps(call):
    await call("todos.create_many", todos=[LAUNCH, LAUNCH, {"title": "rest"}])
    await call("todos.update", id=2, status="archived")
    assert (await call("todos.delete", id=1))["deleted_steps"] == [2, 3, 4]
    await call("todos.delete_many", todos=[{"id": 5}, {"id": 7}])
    assert await titles(call, status="all") == ["rest"]
    assert (await call("todos.list"))["total"] == 1


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("todos.create", {"title": "deep", "parent": 2}),
        ("todos.create_many", {"todos": [LAUNCH | {"parent": 5}]}),
        ("todos.update", {"id": 1, "parent": 5}),
        ("todos.update", {"id": 5, "parent": 5}),
        ("todos.update_many", {"todos": [{"id": 5, "parent": 6}, {"id": 6, "parent": 5}]}),
    ],
)
async def test_steps_are_one_level_deep(call, tool, arguments):
    before = (await call("todos.create_many", todos=[LAUNCH, {"title": "a"}, {"title": "b"}]))["todos"]
    assert (await call(tool, **arguments))["reason"] == "steps_one_level"
    assert await call("todos.list") == BEARINGS | {"todos": before, "total": 6}


async def test_a_parent_is_on_the_same_list(call):
    await call("todos.create", title="secret", who={"user": "U2"})
    for parent in (1, 0, 2**40):
        assert (await call("todos.create", title="mine", parent=parent))["code"] == "not_found"
        assert await titles(call, parent=parent) == []


async def test_many_are_created_all_or_none(call):
    no_due_date = {"title": "b", "reminders": [{"length": {"days": 1}}]}
    too_many = {"title": "b", "steps": [{"title": "c"}] * (MOST_AT_ONCE - 1)}
    for bad in (no_due_date, too_many, {"title": "b", "assignee": "U2"}):
        assert (await call("todos.create_many", todos=[{"title": "a"}, bad]))["code"] == "validation_error"
    assert await call("todos.create_many", todos=[]) == {"todos": []}
    assert (await call("todos.create", title="first"))["id"] == 1


@pytest.mark.parametrize("in_process", [True])
@pytest.mark.parametrize("before", [0, 3])
async def test_a_list_that_becomes_long_at_once_can_be_searched(call, before):
    for count, word in ((before, "early"), (1001, "late")):
        await call("todos.create_many", todos=[{"title": f"{word} job"}] * count)
    await call("todos.delete", id=500)
    assert (await call("todos.list", search="job"))["total"] == before + 1000
    assert (await call("todos.list", search="early"))["total"] == before


@pytest.mark.parametrize("in_process", [True])
async def test_a_list_that_moves_keeps_its_steps(call):
    for channel in ("G1", "C1"):
        await call("todos.create_many", todos=[LAUNCH], who={"channel": channel})
    await call("lists.move", old="G1", new="C1")
    moved = (await call("todos.list", who={"channel": "C1"}))["todos"]
    assert [each.get("parent") for each in moved] == [None, 1, 1, 1, None, 5, 5, 5]
    assert moved[0]["steps"] == moved[4]["steps"] == {"done": 0, "total": 3}


@pytest.mark.parametrize("in_process", [True])
async def test_a_request_cannot_probe_for_a_parent(call):
    await call("todos.create", title="secret", who={"user": "U2"})
    ask = {"assignee": "U2", "assignee_timezone": "UTC"}
    there, absent = [await call("delegations.create", **ask, todo={"title": "x", "parent": id}) for id in (1, 9)]
    assert there == absent
    assert there["code"] == "validation_error"
