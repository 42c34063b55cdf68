import pytest

from todo_mcp.arguments import Filter


@pytest.mark.parametrize("is_member", [True, False])
@pytest.mark.parametrize("how", ["says", "commands"])
@pytest.mark.parametrize(
    ("words", "button", "shows"),
    [
        ("show the todos in <#C1>", "Done", "Marked 'job 0' as complete"),
        ("show the todos in <#C1>", "More", "job 20"),
        ("add ship it to <#C1>", "Undo", "ship it"),
        ("add ship it to <#C1>", "Edit", "Due date"),
    ],
)
async def test_a_channels_todo_in_a_dm_obeys_only_a_member(slack, ana, todos_of, how, is_member, words, button, shows):
    slack.members["C1"], todos = {ana.id}, todos_of(ana, "C1")
    for number in range(21):
        await todos.create({"title": f"job {number}"})
    shown = await getattr(ana, how)(words)
    before = await todos.select(Filter())
    if not is_member:
        await ana.leaves("C1")
    answer = await ana.clicks(shown, button, opens="modal" if button == "Edit" else None)
    refusal = "if we are both in it" if button == "More" else "couldn't confirm"
    assert (shows if is_member else refusal) in answer.text
    assert (await todos.select(Filter()) != before) == (is_member and button in ("Done", "Undo"))
    assert not slack.shown["C1"]


async def test_a_channel_without_the_bot_gets_no_announcement(slack, ana, todos_of):
    slack.members["C1"], slack.without_bot = {ana.id}, {"C1"}
    assert "invite" in (await ana.says("remind <#C1> to join the demo tomorrow at 3pm")).text.lower()
    assert await todos_of(ana, "C1").select(Filter()) == []
