import pytest


@pytest.fixture
def calls(session, monkeypatch):
    """Watches the one session; the real tools still run."""
    seen, call_tool = [], session.call_tool
    monkeypatch.setattr(session, "call_tool", lambda *call, **more: seen.append(call) or call_tool(*call, **more))
    return seen


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["Add buy groceries"], [("todos.create", {"title": "buy groceries"})]),
        (["Show my tasks"], [("todos.list", {"my_work": True})]),
        (["Mark task 3 as done"], [("todos.update", {"id": 3, "status": "completed"})]),
        (["Delete the milk task"], [("todos.list", {"search": "milk", "my_work": True})]),
        (
            ["Delete the milk task", "yes"],
            [("todos.list", {"search": "milk", "my_work": True}), ("todos.delete", {"id": 2, "expected_version": 1})],
        ),
        (["What's urgent?"], [("todos.list", {"priority": "high", "my_work": True})]),
    ],
)
async def test_a_sentence_makes_exactly_these_calls(person, calls, said, expected):
    for title in ("call mom", "buy milk", "pay rent"):
        await person.todos.create({"title": title})
    calls.clear()
    for sentence in said:
        await person.says(sentence)
    assert calls == expected


@pytest.mark.parametrize(
    ("said", "searches"),
    [
        ("add order toner for the office", 0),
        ("remind me to order toner", 0),
        ("rename #1 to call dad", 0),
        ("move 2 to friday", 0),
        ("undo", 0),
        ("rent is paid", 1),
        ("gotta order toner", 1),
        ("bought the milk and called mom", 1),
        ("finished the tax return", 1),
    ],
)
async def test_candidates_take_one_call_at_most(person, calls, said, searches):
    for title in ("call mom", "buy milk", "pay rent"):
        await person.todos.create({"title": title})
    calls.clear()
    await person.says(said)
    assert [tool for tool, _ in calls if tool in ("todos.list", "todos.select")] == ["todos.list"] * searches


@pytest.mark.parametrize("said", ["change gym to mon wed fri", "rename my shopping list to errands"])
async def test_days_and_names_of_lists_never_replace_a_title(person, said):
    await person.todos.create({"title": "gym", "tags": ["shopping"]})
    for each in (said, "yes"):
        await person.says(each)
    assert [todo.title for todo in (await person.stored()).values()] == ["gym"]


async def test_a_message_delivered_twice_acts_once(person):
    await person.says("add buy milk and add call mom", request="m1")
    assert (
        await person.says("add buy milk and add call mom", request="m1")
        == ["That was already done, so I changed nothing."] * 2
    )
    assert len(await person.stored()) == 2


async def test_an_overlong_title_refuses_the_whole_message(person):
    assert "255" in (await person.says(f"add buy milk\nadd {'x' * 256}"))[0]
    assert await person.stored() == {}
