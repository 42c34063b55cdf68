import asyncio

import pytest
from mcp import MCPError

from tests.conftest import WEDNESDAY
from tests.server.conftest import titles


async def test_a_todo_comes_back_as_it_was_given(call):
    created = await call(
        "todos.create", title=" pay rent ", due_date="2027-03-11T15:00", tags=["#Home"], priority="high"
    )
    assert created == await call("todos.get", id=1)
    assert {name: value for name, value in created.items() if value} == {
        "id": 1,
        "version": 1,
        "title": "pay rent",
        "status": "pending",
        "priority": "high",
        "due_date": "2027-03-11T15:00:00-05:00",
        "tags": ["home"],
        "creator": "U1",
        "created_at": "2027-03-10T10:00:00-05:00",
    }


async def test_ids_count_from_one_on_each_list_and_are_never_reused(call):
    await call("todos.create", title="a")
    await call("todos.delete", id=1)
    assert (await call("todos.create", title="b"))["id"] == 2
    for who in ({"user": "U2"}, {"channel": "C1"}, {"team": "T2"}):
        assert (await call("todos.create", title="c", who=who))["id"] == 1


async def test_other_peoples_todos_do_not_exist(call):
    await call("todos.create", title="secret plan")
    other = {"user": "U2"}
    await call("todos.create", title="x", who=other)
    await call("todos.delete", id=1, who=other)
    for tool in ("todos.get", "todos.update", "todos.delete"):
        assert (await call(tool, id=1, who=other))["code"] == "not_found"
    assert await titles(call, search="secret", status="all", who=other) == []


async def test_an_update_keeps_what_is_omitted_and_its_previous_values_undo_it(call):
    before = await call("todos.create", title="a", description="b", due_date="2027-03-11", remind_at="2027-03-11")
    changed = await call("todos.update", id=1, description=None, due_date="2027-03-15", status="completed")
    assert (changed["title"], changed["description"], changed["version"]) == ("a", None, 2)
    assert changed["remind_at"] == "2027-03-15T09:00:00-04:00"
    await call("todos.update", id=1, **changed["previous"])
    assert await call("todos.get", id=1) == before | {"version": 3, "updated_at": WEDNESDAY.isoformat()}


async def test_a_change_that_changes_nothing_keeps_the_version(call):
    await call("todos.create", title="a")
    same = await call("todos.update", id=1, title="a", status="pending")
    assert (same["version"], same["previous"]) == (1, {})


async def test_a_stale_version_conflicts_and_returns_the_current_todo(call):
    await call("todos.create", title="a")
    await call("todos.update", id=1, status="completed")
    refused = await call("todos.delete", id=1, expected_version=1)
    assert (refused["code"], refused["todo"]["status"]) == ("conflict", "completed")


async def test_bulk_changes_are_all_or_nothing(call):
    for title in "abc":
        await call("todos.create", title=title)
    stale = [{"id": 1, "status": "completed"}, {"id": 2, "status": "completed", "expected_version": 9}]
    assert (await call("todos.update_many", todos=stale))["code"] == "conflict"
    assert (await call("todos.delete_many", todos=[{"id": 1}, {"id": 7}]))["code"] == "not_found"
    assert await titles(call) == ["a", "b", "c"]
    assert (await call("todos.delete_many", todos=[{"id": 1}, {"id": 3}]))["total"] == 2
    assert (await call("todos.list", limit=1))["total"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"title": "  "},
        {"title": "x" * 256},
        {"title": "a\x00b"},
        {"title": "\u200b"},
        {"title": "a", "user": "U2"},
        {"title": "a", "priority": "huge"},
        {"title": "a", "due_date": "2027-02-30"},
        {"title": "a", "due_date": 1800000000},
        {"title": "a", "due_date": "0001-01-01"},
        {"title": "a", "tags": ["9lives"]},
        {"title": "a", "source_url": "javascript:alert(1)"},
        {"title": "a", "repeat": {"frequency": "daily", "month_day": 3}},
        {"title": "a", "who": {"timezone": "Mars/Olympus"}},
    ],
    ids=str,
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_bad_arguments_are_refused_and_nothing_is_stored(call, arguments):
    assert (await call("todos.create", **arguments))["code"] == "validation_error"
    assert await titles(call) == []


async def test_ids_that_no_todo_could_have(call):
    assert [(await call("todos.get", id=id))["code"] for id in (0, 2**70, True)] == ["not_found"] * 2 + [
        "validation_error"
    ]


async def test_a_repeated_request_changes_nothing(call):
    first = await call("todos.create", title="a", key="k")
    assert await call("todos.create", title="a", key="k") == first | {"replayed": True}
    await call("todos.delete", id=1, key="d")
    assert await call("todos.delete", id=1, key="d") == {"replayed": True}
    assert await call("todos.create", title="a", key="k") == {"replayed": True}
    assert (await call("todos.create", title="b"))["id"] == 2


async def test_writes_that_share_a_commit_each_get_their_own_outcome(call):
    adds = [call("todos.create", title=f"t{n}", key=f"k{n % 40}") for n in range(50)]
    results = await asyncio.gather(call("todos.delete", id=999), *adds)
    assert results[0]["code"] == "not_found"
    assert sorted(each["id"] for each in results[1:] if "replayed" not in each) == list(range(1, 41))


async def test_each_tool_says_what_it_may_do_and_none_reaches_across_people(call):
    hints = {tool.name: tool.annotations for tool in (await call.client.list_tools()).tools}
    reads, adds, changes, removes = (
        (True, False, True),
        (False, False, False),
        (False, True, False),
        (False, True, True),
    )
    assert {name: (h.read_only_hint, h.destructive_hint, h.idempotent_hint) for name, h in hints.items()} == {
        **dict.fromkeys(["todos.list", "todos.select", "todos.get", "todos.tags", "todos.history"], reads),
        **dict.fromkeys(["todos.create", "todos.create_many"], adds),
        **dict.fromkeys(["todos.update", "todos.update_many", "todos.rename_tag"], changes),
        **dict.fromkeys(["todos.complete", "todos.reschedule"], changes),
        **dict.fromkeys(["todos.delete", "todos.delete_many"], removes),
    }
    for name in ("tokens.issue", "tokens_issue"):
        with pytest.raises(MCPError, match="Unknown tool"):
            await call.client.call_tool(name, {})
