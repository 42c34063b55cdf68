"""Giving a channel's todos to people, "this", and a channel's digest."""

from dataclasses import replace
from datetime import date, time
from zoneinfo import ZoneInfo

import pytest

from bot.commands import (
    ME,
    Add,
    AddSteps,
    Change,
    Digest,
    Edit,
    Exactly,
    Ids,
    Named,
    Nudge,
    Ref,
    Remark,
    Show,
    Undo,
    When,
)
from bot.conversation.owners import is_a_fragment
from bot.conversation.pointing import captured
from bot.wording.phrases import NOTES, TEAM_EXAMPLES
from tests.conversation.conftest import Talker, Workspace

FRIDAY = date(2027, 3, 12)
LINK = "https://chat.example/p1"


@pytest.fixture
def lead(person):
    person.place = {"channel": "C1"}
    return person


@pytest.fixture
def thread(monkeypatch):
    async def first_message(self):
        return "The export fails\non large accounts", LINK

    monkeypatch.setattr(Workspace, "message_pointed_at", first_message)


async def owners(person, channel="C1"):
    return [todo.assignee for todo in (await person.stored(channel)).values()]


async def test_an_owner_is_assigned_in_one_public_call(lead, colleague):
    reply = await lead.press(Add("draft the post", for_users=("U2",)))
    assert (reply.tools, reply.private, reply.assignees) == (["todos.create"], False, {"U2"})
    assert (await owners(lead), await colleague.stored()) == (["U2"], {})


async def test_each_doer_gets_one_and_undo_removes_all(lead):
    assert await lead.does(Add("fill in the survey", when=When(FRIDAY), for_users=("U2", ME, "U1"))) == [
        "Created 2 todos:",
        "#1 fill in the survey · <@U2> · due Fri, Mar 12",
        "#2 fill in the survey · <@U1> · due Fri, Mar 12",
    ]
    await lead.does(Undo())
    assert await owners(lead) == []


async def test_a_direct_message_asks_unless_it_names_a_channel(person, colleague):
    await person.does(Add("draft the post", for_users=("U2", ME)))
    await person.does(Add("book the hall", for_users=("U2",)), channel="C1")
    assert [len(await person.stored()), len(await colleague.stored()), await owners(person)] == [1, 1, ["U2"]]


async def test_a_reminder_in_a_channel_is_still_a_request(lead, colleague):
    await lead.does(Add("the interview", when=When(FRIDAY), remind=True, for_users=("U2",)))
    assert (await owners(lead), len(await colleague.stored())) == ([], 1)


async def test_nothing_is_stored_if_an_owner_is_not_in_the_channel(person):
    (said,) = await person.does(Add("book the hall", for_users=("U2", "U3")), channel="C2")
    assert said == "I can't see <@U3> in the channel, so I didn't save 'book the hall'. Invite them, and ask again."
    assert await person.does(Add("book the hall", for_users=("UGONE",)), channel="C2") == [NOTES["cannot_assign"]]
    assert await owners(person, "C2") == []


async def test_several_are_reassigned_with_a_date_after_a_yes(lead):
    await lead.does(Add("fill in the survey", for_users=("U1", "U2")))
    asked = await lead.does(Change(Ids((1, 2)), Edit(assignee="U3", when=When(FRIDAY))))
    assert asked[0] == "Assign 2 todos to <@U3>, due Fri, Mar 12? (yes/no)"
    await lead.says("yes")
    assert {(todo.assignee, todo.due_date) for todo in (await lead.stored("C1")).values()} == {("U3", FRIDAY)}
    await lead.does(Undo())
    assert await owners(lead) == ["U1", "U2"]


async def test_one_change_reaches_each_list_and_one_undo_reverts_it(person):
    for channel in (None, "C1"):
        await replace(person.todos, channel=channel).create({"title": f"chore of {channel}"})

    async def statuses():
        return [(await person.stored(channel))[1].status for channel in (None, "C1")]

    await person.does(Change(Exactly((Ref(1), Ref(1, channel="C1"))), Edit(status="completed")))
    await person.says("yes")
    assert await statuses() == ["completed"] * 2
    await person.does(Undo())
    assert await statuses() == ["pending"] * 2


@pytest.mark.parametrize("first", [Add("book the hall", for_users=("U2",)), Change(Ids((1,)), Edit(assignee="U2"))])
async def test_a_wrong_owner_is_corrected(lead, first):
    if isinstance(first, Change):
        await lead.does(Add("book the hall"))
    await lead.does(first)
    await lead.says("sorry, I meant <@U3>")
    assert await owners(lead) == ["U3"]


async def test_a_request_to_the_wrong_person_is_withdrawn_and_made_again(person, session):
    await person.does(Add("book the hall", for_users=("U2",)))
    await person.says("sorry, I meant <@U3>")
    assert [each.assignee for each in (await person.todos.waiting()).delegations] == ["U3"]
    assert len(await Talker(session, "U3").stored()) == 1


async def test_a_todo_handed_to_the_wrong_person_goes_to_the_right_one(person):
    await person.does(Add("renew the lease"))
    await person.does(Change(Ids((1,)), Edit(assignee="U2")))
    await person.says("sorry, I meant <@U3>")
    assert [each.assignee for each in (await person.todos.waiting()).delegations] == ["U3"]


async def test_a_move_that_names_no_todo_moves_the_request(person, colleague):
    await person.does(Add("proofread the brochure", for_users=("U2",)))
    await person.does(Change(Named("brochure"), Edit(when=When(FRIDAY))))
    assert (await colleague.stored())[1].due_date == FRIDAY


@pytest.mark.parametrize("title", ["look", "#31", "task 31", "this", "do it", "to", "take a look", "sign it", "…"])
async def test_a_fragment_is_asked_about_before_it_reaches_anyone(person, colleague, title):
    (asked,) = await person.does(Add(title, when=When(FRIDAY), for_users=("U2",)))
    assert (asked.endswith("What should I call this todo?"), await colleague.stored()) == (True, {})
    await person.says("proofread the brochure")
    todo = (await colleague.stored())[1]
    assert (todo.title, todo.due_date) == ("proofread the brochure", FRIDAY)


@pytest.mark.parametrize("title", ["deploy", "review #482", "look at the logs", "timesheet", "请审核"])
def test_a_short_title_need_not_be_a_fragment(title):
    assert not is_a_fragment(title)


async def test_this_in_a_title_quotes_the_message(lead, thread):
    await lead.does(Add("look at this", description="before the demo", points=True, for_users=("U2",)))
    todo = (await lead.stored("C1"))[1]
    assert (todo.title, todo.source_url) == ('look at "The export fails"', LINK)
    assert todo.description == "before the demo\nThe export fails\non large accounts"


def test_a_quote_never_makes_a_title_too_long():
    todo = captured(Add(title := f"{'x' * 245} this", points=True), "The export fails", LINK)
    assert (todo.title, todo.description) == (title, "The export fails")


async def test_this_with_no_message_is_asked_about(person):
    reply = await person.press(Add("reply to this", points=True))
    assert (reply.kinds, await person.stored()) == (["asking"], {})


async def test_a_private_message_reaches_a_channel_only_if_it_is_named(person, thread):
    await person.does(Add("launch"), channel="C1")
    command = AddSteps(Exactly((Ref(1, channel="C1"),)), (Add("", points=True),))
    assert await person.does(command) == [NOTES["name_the_channel"]]
    await person.does(command, channel="C1")
    assert [todo.title for todo in (await person.stored("C1")).values()] == ["launch", "The export fails"]


async def test_a_digest_in_a_channel_is_the_channels_unless_it_is_mine(lead):
    said = await lead.does(Digest(time(9, 30), "weekdays"), words="digest at 9:30")
    assert said[0].startswith("This channel's digest comes on weekdays at 9:30 AM (America/New York time)")
    assert (await lead.press(Digest(time(7)), words="my digest at 7")).private
    times = [(await replace(lead.todos, channel=channel).person()).digest_time for channel in ("C1", None)]
    assert times == [time(9, 30), time(7)]


async def test_help_in_a_channel_leads_with_the_team(lead):
    team = [f"• {examples[0]}" for examples in TEAM_EXAMPLES.values()]
    assert (await lead.does(Remark("help")))[1:5] == team
    lead.place = {}
    assert (await lead.does(Remark("help")))[-5:-1] == team


async def test_every_team_example_in_help_works(lead):
    for example in (example for examples in TEAM_EXAMPLES.values() for example in examples):
        reply = await lead.reply_to(example.replace("@someone", "<@U2>"))
        assert not {"remark", "failed", "notfound", "offering", "guessing"} & set(reply.kinds), example
        assert not set(NOTES) & set(reply.kinds), example


@pytest.mark.parametrize(
    "command",
    [
        Add("book the hall", for_users=("U2",)),
        Add("plan the party", steps=(Add("book the hall", for_users=("U2",)), Add("buy cake", for_users=("U2",)))),
        AddSteps(Ids((1,)), (Add("book the hall", for_users=("U2",)),)),
        Change(Ids((1,)), Edit(assignee="U2")),
        Nudge(about="#2"),
    ],
)
async def test_whoever_assigns_or_nudges_hears_that_they_are_away(lead, colleague, command):
    await lead.does(Add("launch"))
    assert "away" not in str(await lead.does(Add("print the flyers", for_users=("U2",))))
    colleague.now = colleague.now.astimezone(ZoneInfo("Europe/London"))
    await colleague.todos.away(until="2027-03-15")
    told = [line for line in await lead.does(command) if "away" in line]
    assert told == ["<~@U2> is away until Mon, Mar 15, and will hear of it when they are back."]
    assert "away" not in str(await lead.does(Change(Ids((2,)), Edit(priority="high"))))


async def test_a_step_keeps_its_parents_owner_on_any_page(lead):
    steps = [{"title": f"step {n}"} for n in range(24)]
    todos = [
        {"title": "loose end"},
        {"title": "launch", "assignee": "U2", "steps": steps},
        {"title": "x", "assignee": "U3"},
    ]
    await replace(lead.todos, channel="C1").create_many(todos)
    pages = [await lead.does(Show(by_owner=True)), await lead.says("more")]
    headings = [[line for line in page[1:-1] if not line.startswith("#")] for page in pages]
    assert headings == [["<~@U2>"], ["<~@U2>", "<~@U3>", "Unassigned"]]
    assert pages[1][-3:-1] == ["Unassigned", "#1 loose end"]
