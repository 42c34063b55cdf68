"""A message that comes again, is edited, or outlives its database."""

from dataclasses import replace

import pytest

from bot.commands import Action
from bot.conversation.agent import Agent
from bot.conversation.turn import Incoming
from bot.language.matching.sentence import LocalTime
from bot.wording.reply import worded
from tests.conversation.conftest import Talker, lines


def incoming(person, key):
    return Incoming("T1", person.user, LocalTime(person.now), "chat", key)


async def titles(person, status="pending"):
    return [todo.title for todo in (await person.stored()).values() if todo.status == status]


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ("review and archive old invoices", "complete review and archive old invoices\nadd buy eggs"),
        ("old sofa", "add buy paint and archive old sofa\nadd buy eggs"),
        ("send the report", "sent the report. add buy milk, and add buy eggs"),
    ],
)
async def test_a_redelivery_repeats_nothing_though_it_reads_differently(person, session, given, text):
    await person.todos.create({"title": given})
    await person.says(text, request="m1")
    before = await person.stored()
    await Talker(session).says(text, request="m1")
    assert await person.stored() == before
    assert "buy eggs" in await titles(person)


async def test_a_redelivery_finishes_what_is_left(person, session):
    await person.todos.create({"title": "review and archive old invoices"})
    await person.says("complete review and archive old invoices", request="m1")
    await Talker(session).says("complete review and archive old invoices\nadd buy eggs", request="m1")
    assert await titles(person) == ["buy eggs"]


@pytest.mark.parametrize("titles_before", [["report"], ["report", "sales report", "trip report"]])
async def test_a_redelivery_that_now_raises_a_question_still_finishes(person, session, titles_before):
    await person.todos.create({"title": "report"})
    await person.says("add buy milk and finish the report", request="m1")
    for title in titles_before[1:]:
        await person.todos.create({"title": title})
    await Talker(session).says("add buy milk and finish the report\nadd buy eggs", request="m1")
    assert sorted(await titles(person)) == sorted(["buy eggs", "buy milk", *titles_before[1:]])


async def test_an_old_undo_leaves_a_new_todo_with_its_id(person, session):
    undo = (await person.reply_to("add buy milk")).undo
    # The same id and version on another list stand for a database that was restored.
    other = Talker(session, "U2")
    other.at("2027-03-11T10:00")
    await other.says("add pay the rent")
    reply = await Agent(session).press(incoming(other, "click"), Action(undo))
    assert (reply.kinds, await titles(other)) == (["notfound"], ["pay the rent"])


async def test_editing_the_latest_message_replaces_its_effect_each_time(person):
    await person.says("add call the vet", request="m1")
    for number, text in enumerate(["add call the bank", "add call the plumber"]):
        await person.agent.hear(incoming(person, f"m1:{number}"), text, edits="m1")
    assert await titles(person) == ["call the plumber"]


@pytest.mark.parametrize("later", ["add buy milk", "show my tasks"])
async def test_an_edit_to_an_older_message_changes_nothing(person, later):
    await person.says("add call the vet", request="m1")
    await person.says(later)
    before = await person.stored()
    reply = await person.agent.hear(incoming(person, "m1:e"), "add call the bank", edits="m1")
    assert "latest message" in lines(worded(reply))[0]
    assert await person.stored() == before


async def test_no_call_reaches_the_list_of_a_channel_that_the_person_is_not_in(person):
    async def is_member(channel):
        return False

    await replace(person.todos, channel="C1").create({"title": "plan the layoffs"})
    outside = replace(incoming(person, "m1"), channel="C1", is_member=is_member)
    for text in ("list", "done 1", "layoffs planned", "add lunch"):
        assert (await person.agent.hear(outside, text)).kinds == ["not_a_member"]


async def test_half_a_character_costs_only_itself(person):
    assert (await person.says("add buy \ud83d milk"))[0] == "Created 'buy ? milk' (#1)"
