import random

import pytest

from tests.server.conftest import march, titles

CHANNEL = {"channel": "C1", "user": "U2", "timezone": "Asia/Tokyo"}
MEANINGS = [
    ({"any_tags": ["a", "b"]}, lambda todo: {"a", "b"} & {*todo["tags"]}),
    ({"all_tags": ["a", "ab"]}, lambda todo: {"a", "ab"} <= {*todo["tags"]}),
    ({"without_tags": ["b", "c"]}, lambda todo: "b" not in todo["tags"]),
    ({"tagged": False}, lambda todo: not todo["tags"]),
    ({"without_priority": "high"}, lambda todo: todo["priority"] != "high"),
    ({"without_words": "MILK oat"}, lambda todo: "oat milk" not in todo["title"]),
    ({"repeating": True}, lambda todo: todo["repeat"]),
    ({"has_reminders": False}, lambda todo: not todo["remind_at"] and "T" not in todo["due_date"]),
    ({"created_from": "2027-03-03"}, lambda todo: todo["day"] >= 3),
    ({"created_to": "2027-03-04"}, lambda todo: todo["day"] <= 4),
]
ORDERS = {
    "oldest": lambda todo: todo["day"],
    "newest": lambda todo: -todo["day"],
    "priority": lambda todo: ["high", "medium", "low"].index(todo["priority"]),
    "due": lambda todo: (todo["due_date"][:10], "T" in todo["due_date"] and todo["priority"] != "high"),
}


@pytest.fixture
def in_process():
    return True


async def test_filters_and_sorts_combine_across_my_work(call):
    chance, stored = random.Random(3), {}
    for number in range(40):
        todo = {
            "title": f"{chance.choice(['oat milk', 'milk', 'tea'])} {number}",
            "tags": chance.sample(["a", "ab", "b"], chance.randint(0, 3)),
            "priority": chance.choice(["low", "medium", "high"]),
            "due_date": f"2027-03-1{chance.randint(1, 3)}{chance.choice(['', 'T01:00-05:00', 'T22:00-05:00'])}",
            "repeat": chance.choice([None, {"frequency": "daily"}]),
            "remind_at": chance.choice([None, "2027-03-10"]),
        }
        where, day = chance.choice([{}, {"who": CHANNEL, "assignee": "U1"}]), chance.randint(1, 6)
        await call("todos.create", **todo, **where, now=march(day, 23))
        stored[todo["title"]] = todo | {"day": day}
    for _ in range(40):
        some, sort = chance.sample(MEANINGS, chance.randint(0, 3)), chance.choice(list(ORDERS))
        wanted = {name: value for each, _ in some for name, value in each.items()}
        found = await titles(call, **wanted, sort=sort, my_work=True, limit=100)
        assert set(found) == {title for title, todo in stored.items() if all(means(todo) for _, means in some)}
        assert found == sorted(found, key=lambda title: ORDERS[sort](stored[title]))


async def test_days_follow_their_owner_to_another_zone(call):
    await call("todos.create", title="evening", due_date="2027-03-11T22:00")
    await call("todos.create", title="all day", due_date="2027-03-12")
    await call("people.sync", who={"timezone": "Asia/Tokyo"})
    assert await titles(call) == ["all day", "evening"]


async def test_what_slipped_and_what_is_stale(call):
    for title in ("put off", "undone", "untouched"):
        await call("todos.create", title=title, due_date="2027-03-11", now=march(1))
    await call("todos.create", title="daily", repeat={"frequency": "daily"}, now=march(1))
    await call("todos.update", id=1, postpone={"days": 1})
    await call("todos.update", id=2, **(await call("todos.update", id=2, due_date="2027-04-01"))["previous"])
    await call("todos.update", id=4, status="completed")
    assert await titles(call, slipped_from="2027-03-10") == ["put off"]
    assert await titles(call, slipped_from="2027-03-11") == []
    assert await titles(call, updated_before="2027-03-10") == ["untouched"]


async def test_a_tag_is_renamed_into_another_and_back(call):
    await call("todos.create_many", todos=[{"title": "x", "tags": tags} for tags in (["a", "ab"], ["b", "a"], ["a"])])
    await call("todos.update", id=3, status="archived")
    renamed = await call("todos.rename_tag", old="#A", new="b")
    assert (renamed["count"], renamed["merged"]) == (3, True)
    assert [todo["tags"] for todo in (await call("todos.list", status="all"))["todos"]] == [["b", "ab"], ["b"], ["b"]]
    await call("todos.update_many", todos=renamed["todos"])
    assert (await call("todos.tags"))["counts"] == {"a": 2, "ab": 1, "b": 1}


async def test_daily_counts_take_in_assigned_work(call):
    await call("todos.create", title="a", assignee="U1", who=CHANNEL)
    await call("todos.update", id=1, status="completed", who=CHANNEL, now=march(10, 23))
    day = {"first": "2027-03-10", "last": "2027-03-10", "my_work": True}
    assert await call("todos.counts", **day) == {"days": {"2027-03-10": 1}, "channels": ["C1"]}
    assert await call("todos.counts", **day, except_channels=["C1"]) == {"days": {"2027-03-10": 0}}
