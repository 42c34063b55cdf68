from bot.conversation import references
from bot.todos import MANY


async def test_completing_many_is_told_and_undone_in_full(person):
    chores = [{"title": f"chore {n}", "tags": ["home"], "due_date": "2027-03-12"} for n in range(MANY)]
    await person.todos.create_many([*chores, {"title": "water", "repeat": {"frequency": "daily"}}])
    before = await person.stored()
    await person.says("complete all my todos")
    reply = await person.reply_to("yes")
    assert reply.tools == ["todos.complete_seen"]
    assert len(reply.outcomes[0].todos) == MANY + 1
    assert [todo.title for todo in (await person.stored()).values() if todo.status == "pending"] == ["water"]
    assert "todos.reopen_seen" in (await person.reply_to("undo")).tools
    moved = {"version", "updated_at"}
    assert {id: todo.model_dump(exclude=moved) for id, todo in (await person.stored()).items()} == {
        id: todo.model_dump(exclude=moved) for id, todo in before.items()
    }


async def test_too_many_are_refused_before_they_are_fetched(person, monkeypatch):
    monkeypatch.setattr(references, "MOST_AT_ONCE", 2)
    await person.todos.create_many([{"title": "a"}, {"title": "b"}])
    assert (await person.reply_to("complete all my todos")).kinds == ["confirming"]
    await person.todos.create({"title": "c"})
    assert (await person.reply_to("complete all my todos")).kinds == ["too_many_todos"]
