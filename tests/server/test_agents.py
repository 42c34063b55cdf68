"""What a model meets, with only the handshake and the tool list to go on."""

import json

import pytest
from jsonschema import Draft202012Validator, validate
from mcp import Client

from tests.server.conftest import titles
from todo_mcp.transport.server import build_server, from_meta

MONDAYS = {"due_date": "2027-03-15T09:00", "repeat": {"frequency": "weekly"}, "reminders": ["2027-03-15T08:00"]}


async def tools_of(call):
    return {tool.name: tool for tool in (await call.client.list_tools()).tools}


async def test_the_tool_list_is_flat_short_and_has_no_defaults(call):
    tools = (await tools_of(call)).values()
    text = json.dumps([each.model_dump(by_alias=True, exclude_none=True) for each in tools], separators=(",", ":"))
    assert len(text) < 24_000
    assert not [word for word in ('"$ref"', '"default"', '"title":"', '"prefixItems"') if word in text]
    for tool in tools:
        Draft202012Validator.check_schema(tool.input_schema)
        for other in ({"code": "conflict", "message": "m", "todo": {}}, {"replayed": True}):
            validate(other, tool.output_schema)


async def test_with_underscores_no_dotted_name_is_mentioned(call):
    server = build_server(call.database, from_meta(), underscores=True)
    async with Client(server) as client:
        text = server.instructions + (await client.list_tools()).model_dump_json()
    assert "todos_list" in server.instructions
    assert not [name for name in await tools_of(call) if name in text]


async def test_listings_give_the_time_and_the_next_page(call):
    await call("todos.create_many", todos=[{"title": name, "tags": [name]} for name in "abc"])
    assert (await call("todos.tags", limit=1, offset=1))["tags"] == ["b"]
    for tool in ("todos.tags", "todos.list", "todos.history"):
        if tool == "todos.history":
            await call("todos.complete", ids=[1, 2, 3])
        page = await call(tool, limit=2)
        assert (page["now"], page["timezone"]) == ("2027-03-10T10:00:00-05:00", "America/New_York")
        assert "next_offset" not in await call(tool, limit=2, offset=page["next_offset"])


async def test_quoted_values_are_read_only_where_text_is_not_wanted(call):
    rule = json.dumps({"frequency": "monthly", "month_day": "3", "time": '["08:00", "20:00"]'})
    todo = await call("todos_create", title="[1]", description="null", tags='["a"]', repeat=rule)
    assert (todo["title"], todo["description"], todo["tags"], todo["repeat"]["month_day"]) == ("[1]", "null", ["a"], 3)
    assert await titles(call, ids='["1"]', repeating="true", limit="5") == ["[1]"]
    for id in (True, "true", "1.5", "[1]"):
        assert (await call("todos.get", id=id))["code"] == "validation_error"


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("create", {"title": "a", "due": "2027-03-11"}, "Did you mean due_date?"),
        ("create", {"title": "a", "due_date": "tomorrow"}, "due_date: expected a real date as 2027-03-11"),
        ("create", {"title": "a", "repeat": "daily"}, "frequency"),
        ("create", {"title": "a", "reminders": [{"minutes": 5}]}, "reminders.0.minutes: There is no such argument"),
        ("complete", {"ids": [1, 7]}, "id 7: There is no such todo on this list. Find its id with todos.list"),
        ("delete_many", {"todos": [{"id": 1}, {"id": 1}]}, "id 1: "),
        ("update_many", {"todos": [{"id": 1}, {"id": 2, "skip": True}]}, "id 2: "),
        ("create_many", {"todos": [{"title": "a", "parent": 1}, {"title": "b", "parent": 9}]}, "parent 9: "),
        ("create_many", {"todos": [{"title": "a", "steps": [{"title": "b", "assignee": "U2"}]}]}, "todos.0.steps.0: "),
    ],
)
async def test_an_error_names_the_item_and_the_cure(call, tool, arguments, words):
    await call("todos.create_many", todos=[{"title": "one"}, {"title": "two"}])
    assert words in (await call(f"todos.{tool}", **arguments))["message"]
    assert await titles(call) == ["one", "two"]


async def test_a_parent_is_completed_only_with_its_open_steps(call):
    await call("todos.create_many", todos=[{"title": "a", "steps": [{"title": "b"}, {"title": "c"}]}])
    assert (await call("todos.complete", ids=[1, 2]))["reason"] == "has_open_steps"
    await call("todos.complete", ids=[1, 2, 3, 3])
    assert await titles(call, completed_from="2027-03-10") == ["a", "b", "c"]
    assert await titles(call, completed_from="2027-03-10", status="pending") == []


async def test_rescheduling_keeps_the_time_and_the_rule(call):
    before = await call("todos.create", title="gym", **MONDAYS)
    moved = await call("todos.reschedule", id=1, to="2027-03-17")
    assert (moved["due_date"][:16], moved["remind_at"][:16]) == ("2027-03-17T09:00", "2027-03-17T08:00")
    assert moved["repeat"] == before["repeat"]


@pytest.mark.parametrize(
    ("edit", "due"),
    [
        ({"weekdays": [3]}, "2027-03-18T09:00"),
        ({"weekdays": [3], "interval": 2}, "2027-03-18T09:00"),
        ({"time": "07:00"}, "2027-03-15T07:00"),
        ({"time": None}, "2027-03-15"),
        ({"frequency": "monthly", "weekdays": [], "month_day": 1}, "2027-04-01T09:00"),
        ({"weekdays": [0, 3]}, "2027-03-16T09:00"),
        ({"count": 3}, "2027-03-16T09:00"),
    ],
    ids=str,
)
async def test_an_edited_rule_moves_an_occurrence_that_no_longer_fits_and_undo_is_exact(call, edit, due):
    await call("todos.create", title="gym", **MONDAYS)
    before = await call("todos.reschedule", id=1, to="2027-03-16")
    edited = await call("todos.update", id=1, repeat=before["repeat"] | edit)
    assert edited["due_date"][:16] == due
    validate({"id": 1, **edited["previous"]}, (await tools_of(call))["todos.update"].input_schema)
    undone = await call("todos.update", id=1, **edited["previous"])
    assert all(undone[name] == before[name] for name in ("due_date", "repeat", "reminders"))
