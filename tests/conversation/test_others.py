"""Reminding people and channels, and using a channel's list from elsewhere."""

from dataclasses import replace
from datetime import date, time, timedelta

import pytest

from bot.commands import ROOM, Add, Away, Change, Edit, Ids, Instead, More, Show, Undo, When
from bot.wording.message import Buttons, Row
from bot.wording.phrases import NOTES
from bot.wording.reply import worded
from tests.conftest import WEDNESDAY
from tests.conversation.conftest import Talker
from todo_mcp.repeat import Repeat

AT_THREE = WEDNESDAY.replace(hour=15)
INTERVIEW = Add("the interview", when=When(AT_THREE), remind=True, for_users=("U2", "U3"))
DEMO = Add("join the demo", when=When(AT_THREE), remind=True, announces_to="@here")


async def test_each_person_is_reminded_and_undo_withdraws_all(person, colleague):
    said = await person.does(replace(INTERVIEW, for_users=("U2", "U1", "U3", "U2")))
    assert said[:2] == [
        "I'll remind <@U2> and <@U3> about 'the interview' today (Wed, Mar 10) at 3:00 PM.",
        "Created 'the interview' (#1)",
    ]
    assert [todo.reminders for todo in (await colleague.stored()).values()] == [(AT_THREE,)]
    await person.does(Undo())
    assert (await person.stored(), (await person.todos.waiting()).total) == ({}, 0)


async def test_undo_withdraws_what_is_left_after_one_person_has_done_it(person, colleague):
    await person.does(INTERVIEW)
    await colleague.says("done 1")
    assert (await person.does(Undo()))[-1] == "Withdrew 'the interview' from <@U3>"


async def test_nobody_is_reminded_if_somebody_cannot_be(person, colleague):
    assert await person.does(replace(INTERVIEW, for_users=("U2", "U1", "UGONE"))) == [NOTES["cannot_assign"]]
    assert await colleague.stored() == await person.stored() == {}


async def test_a_redelivery_reaches_only_those_who_were_missed(person, colleague, session):
    await person.does(replace(INTERVIEW, for_users=("U2",)), request="m1")
    await person.does(INTERVIEW, request="m1")
    assert len(await colleague.stored()) == len(await Talker(session, "U3").stored()) == 1
    assert await person.does(INTERVIEW, request="m1") == [NOTES["already_done"]]


async def test_a_repeat_for_someone_else_stays_on_the_senders_clock(person, colleague):
    rule = Repeat(frequency="weekly", weekdays=(4,), times=(time(16),))
    (said,) = await person.does(Add("timesheet", when=When(repeat=rule), remind=True, for_users=("U2",)))
    assert said == "I'll remind <@U2> about 'timesheet' every Friday at 4:00 PM ET, first Fri, Mar 12 at 4:00 PM."
    stored = (await colleague.stored())[1].repeat
    assert (stored.timezone, stored.keeps_timezone) == ("America/New_York", True)


async def test_the_asker_hears_who_is_away(person, colleague):
    await colleague.does(Away(until=date(2027, 3, 15)))
    assert (await person.does(INTERVIEW))[1:] == [
        "<@U2> is away until Mon, Mar 15, and will hear of it when they are back."
    ]


@pytest.mark.parametrize(
    ("addressee", "audience"),
    [(ROOM, "room"), ("@here", "here"), ("@everyone", "everyone"), ("@oncall", "S1"), ("@typed", "room")],
)
async def test_an_announcement_is_stored_for_its_audience_and_pings_nobody_yet(person, addressee, audience):
    said = await person.does(replace(DEMO, announces_to=addressee), channel="C1")
    assert (await person.stored("C1"))[1].announces_to == audience
    assert said[0] == "In <#C1>:"
    assert "@" not in "".join(said)


async def test_an_announcement_needs_a_channel_and_a_time_to_come(person):
    assert await person.does(DEMO) == [NOTES["announce_needs_channel"]]
    late = replace(DEMO, when=When(WEDNESDAY - timedelta(1)))
    assert await person.does(late, channel="C1") == [NOTES["in_the_past"]]
    assert await person.stored() == await person.stored("C1") == {}


async def test_an_announcement_is_never_overdue_and_has_no_done(person):
    person.place = {"channel": "C1"}
    await person.does(DEMO)
    person.at("2027-03-11T09:00")
    (row,) = (part for part in worded(await person.press(Show())) if isinstance(part, Row))
    assert (row.details, row.button, row.late) == ("announcement yesterday at 3:00 PM", None, False)


@pytest.mark.parametrize(("said_in", "private"), [(None, True), ("C2", True), ("C1", False)])
async def test_a_named_channel_is_answered_in_public_only_there(person, said_in, private):
    person.place = {"channel": said_in}
    replies = [await person.press(Add("plan the reorg"), channel="C1")]
    replies += [await person.reply_to(text) for text in ("make it urgent", "mark it done", "undo")]
    assert [(each.private, each.wrote) for each in replies] == [(private, True)] * 4
    todo = (await person.stored("C1"))[1]
    assert (todo.priority, todo.status, await person.stored(said_in if private else None)) == ("high", "pending", {})


@pytest.mark.parametrize(("channel", "note"), [("CSECRET", "not_in_channel"), ("CNOBOT", "bot_not_in_channel")])
@pytest.mark.parametrize("command", [Show(), Add("snacks"), DEMO, Change(Ids((1,)), Edit(status="completed"))])
async def test_a_list_is_closed_unless_both_are_in_its_channel(person, channel, note, command):
    reply = await person.press(command, channel=channel)
    assert (reply.kinds, reply.tools, reply.private) == ([note], [], True)


async def test_a_named_list_pages_and_its_buttons_are_the_askers(person):
    for number in range(21):
        await replace(person.todos, channel="C1").create({"title": f"chore {number}"})
    headline, first, *_, more = worded(await person.press(Show(), channel="C1"))
    assert headline.text == "You have 21 todos in <#C1>:"
    assert isinstance(more, Buttons)
    assert (more.buttons[0].action.channel, more.buttons[0].shared, first.button.shared) == ("C1", False, False)
    assert (await person.does(More()))[1] == "#21 chore 20"


async def test_corrections_stay_on_the_named_list(person):
    for channel in (None, "C1"):
        for title in ("one", "two", "three"):
            await replace(person.todos, channel=channel).create({"title": title})
    await person.does(Change(Ids((1,)), Edit(status="completed")), channel="C1")
    await person.does(Instead(Ids((2,))))
    await person.says("and #3")
    assert [todo.status for todo in (await person.stored("C1")).values()] == ["pending", "completed", "completed"]
    assert {todo.version for todo in (await person.stored()).values()} == {1}
