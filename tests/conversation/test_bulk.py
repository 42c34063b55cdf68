from bot.conversation import references
from bot.todos import MANY
from todo_mcp.arguments import Filter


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


async def test_a_question_about_many_names_the_first_and_finds_the_steps_of_the_last(person):
    chores = [{"title": f"chore {n}"} for n in range(MANY)]
    await person.todos.create_many([*chores, {"title": "move", "tags": ["home"], "steps": [{"title": "pack"}]}])
    await person.todos.update([{"id": MANY + 2, "status": "completed"}, {"id": 50, "due_date": "2027-03-12"}])
    reply = await person.reply_to("delete all my todos")
    [question] = reply.outcomes
    assert "todos.outline" in reply.tools
    assert question.todos[:20] == (await person.todos.page(Filter())).todos
    assert (len(question.todos), [step.title for step in question.steps]) == (MANY + 1, ["pack"])
    await person.says("yes")
    assert await person.stored() == {}
