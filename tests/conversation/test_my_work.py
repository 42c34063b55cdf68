"""Looking across lists: one's own work, a team's, and steps."""

from dataclasses import replace

import pytest

from bot.commands import Change, Delete, Edit, Ids, Inspect, It, Matching, More, Named, Positions, Show
from bot.conversation.replies import Awaited, Created
from bot.wording.changes import deeds
from bot.wording.message import Line, Row
from bot.wording.reply import worded
from todo_mcp.arguments import Filter

DONE = Edit(status="completed")


async def add(who, channel, title, **fields):
    return await replace(who.todos, channel=channel).create({"title": title, **fields})


async def statuses(who, channel=None):
    return [todo.status for _, todo in sorted((await who.stored(channel)).items())]


async def rows(who, command):
    return [part for part in worded(await who.press(command)) if isinstance(part, Row)]


async def presses(who, button):
    return await who.agent.press(who._incoming(None), button.action, button.token, button.option)


@pytest.fixture
async def work(person, colleague):
    """Each list has a #1."""
    await add(person, None, "buy milk", due_date="2020-01-01")
    await add(colleague, "C1", "freeze the spec", assignee="U1", due_date="2020-01-02")
    await add(colleague, "C1", "book the hall", assignee="U2", due_date="2020-01-03")
    await add(colleague, "C1", "order badges")
    await add(colleague, "C2", "sign the lease", assignee="U1")
    await add(colleague, "CLEFT", "plan the reorg", assignee="U1")


async def test_my_work_names_each_channel_and_keeps_its_ids_apart(person, work):
    assert (await person.says("show my tasks"))[0] == "You have 3 todos:"
    own, spec, lease = await rows(person, Show())
    assert (own.id, spec.id, lease.id) == (1, None, None)
    assert (spec.details.endswith("#1 in <#C1>"), lease.details) == (True, "#1 in <#C2>")
    await person.press(lease.button.action.command(person.now.date()))
    assert (await statuses(person), await statuses(person, "C2")) == (["pending"], ["completed"])


@pytest.mark.parametrize("target", [Named("spec"), Positions((1,))])
async def test_a_name_or_a_position_reaches_an_assigned_todo(person, work, target):
    await person.does(Show())
    assert "<#C1>" in " ".join(await person.does(Change(target, DONE)))
    assert (await statuses(person), (await statuses(person, "C1"))[0]) == (["pending"], "completed")
    assert "freeze the spec" in " ".join(await person.says("what did I finish today?"))
    await person.does(Change(It(), Edit(status="pending")))
    assert (await statuses(person, "C1"))[0] == "pending"


async def test_news_reaches_my_work_and_nobody_elses(person, work):
    for said in ("signed the lease", "booked the hall"):
        await person.says(said)
    assert (await statuses(person, "C2"), await statuses(person, "C1")) == (["completed"], ["pending"] * 3)


async def test_a_bare_id_is_my_own_lists(person, work):
    await person.does(Show(Filter(search="spec")))
    await person.does(Change(Ids((1,)), DONE))
    assert (await statuses(person), await statuses(person, "C1")) == (["completed"], ["pending"] * 3)


async def test_everything_spares_the_channels(person, work):
    await person.does(Show())
    await person.does(Delete(Matching(Filter())))
    await person.says("yes")
    assert (await statuses(person), await statuses(person, "C1")) == ([], ["pending"] * 3)
    assert await person.does(Change(Matching(Filter(overdue=True)), DONE)) == [
        "You have no todos overdue on your own list."
    ]


async def test_them_is_what_was_listed_and_the_prompt_names_the_channel(person, work):
    await person.does(Show())
    assert "<#C1>" in " ".join(await person.does(Change(Matching(excluding=(Named("lease"),)), DONE)))
    await person.says("yes")
    assert [(await statuses(person, each))[0] for each in (None, "C1", "C2")] == ["completed", "completed", "pending"]


@pytest.mark.parametrize(("choice", "channel"), [(0, None), (1, "C1")])
async def test_a_choice_between_lists_acts_on_its_own(person, work, choice, channel):
    await add(person, None, "print the spec")
    await presses(person, (await rows(person, Change(Named("spec"), DONE)))[choice].button)
    assert [each for each in (None, "C1") if "completed" in await statuses(person, each)] == [channel]


@pytest.mark.parametrize(("answer", "channel"), [("#1", None), ("the second one", "C1"), ("send the report", "C1")])
async def test_choices_with_the_same_id_stay_apart(person, answer, channel):
    await add(person, None, "print the report")
    await add(person, "C1", "send the report", assignee="U1")
    assert len(await rows(person, Change(Named("report"), DONE))) == 2
    await person.says(answer)
    assert [each for each in (None, "C1") if "completed" in await statuses(person, each)] == [channel]


async def test_more_pages_through_all_of_my_work(person):
    for number in range(12):
        await add(person, None, f"mine x{number}")
        await add(person, "C1", f"ours x{number}", assignee="U1")
    shown = await rows(person, Show()) + await rows(person, More())
    assert len({row.title for row in shown}) == len(shown) == 24


async def test_who_has_what_is_grouped_and_pings_nobody(person, work):
    person.place = {"channel": "C1"}
    said = await person.does(Show(by_owner=True))
    assert [line.partition(" · ")[0] for line in said] == [
        "You have 3 todos in this channel:",
        *("<~@U1>", "#1 freeze the spec", "<~@U2>", "#2 book the hall", "Unassigned", "#3 order badges"),
    ]
    assert "<@" not in " ".join(await person.does(Show()) + await person.does(Inspect(Ids((2,)))))


@pytest.mark.parametrize(
    ("wanted", "headline", "title"),
    [
        (Filter(assignee="U2"), "assigned to <~@U2>", "book the hall"),
        (Filter(assignee="U1"), "assigned to you", "freeze the spec"),
        (Filter(assigned=True), "assigned to you", "freeze the spec"),
        (Filter(unassigned=True), "with no owner", "order badges"),
    ],
)
async def test_a_team_question_states_its_filter(person, work, wanted, headline, title):
    person.place = {"channel": "C1"}
    first, only = await person.does(Show(wanted))
    assert (first, title in only) == (f"You have 1 todo {headline} in this channel:", True)


async def test_what_is_finished_says_by_whom(person, work):
    person.place = {"channel": "C1"}
    await person.does(Change(Ids((2,)), DONE))
    _, owner, finished = await person.does(Show(Filter(status="completed")))
    assert (owner, "by <~@U1>" in finished) == ("<~@U2>", True)


@pytest.mark.parametrize("question", [Show(Filter(assignee="U2")), Show(by_owner=True)])
async def test_a_dm_question_about_others_shows_only_what_was_asked_of_them(person, colleague, question):
    await add(colleague, None, "see the doctor")
    await person.todos.delegate("U2", "Europe/London", {"title": "send the deck"})
    [answer] = (await person.press(question)).outcomes
    assert isinstance(answer, Awaited)
    assert [each.title for each in answer.page.delegations] == ["send the deck"]


async def test_steps_sit_under_their_parent_and_positions_follow(person):
    await add(person, None, "launch")
    await add(person, None, "buy milk")
    await add(person, None, "write the post", parent=1, priority="high")
    await add(person, None, "tell sales", parent=1)
    shown = await rows(person, Show())
    assert [(row.id, row.indented) for row in shown] == [(1, False), (3, True), (4, True), (2, False)]
    await person.does(Change(Positions((1,)), DONE))
    assert (await rows(person, Show()))[0].details == "1/2 steps"
    assert (await rows(person, Show(Filter(search="sales"))))[0].details == "step of #1"
    steps = await rows(person, Inspect(Ids((1,))))
    assert [(row.id, bool(row.button)) for row in steps] == [(3, False), (4, True)]


async def test_a_step_with_a_day_of_its_own_is_listed_under_that_day(person):
    await add(person, None, "launch")
    await add(person, None, "write the post", parent=1, due_date="2027-03-11")
    assert (await person.does(Show()))[1:] == [
        *("Tomorrow", "#2 write the post · step of #1", "No date", "#1 launch · 0/1 steps")
    ]


async def test_an_unowned_step_goes_with_its_parent_and_announcements_come_last(person):
    await add(person, "C1", "stand-up", announces_to="here", due_date="2030-01-01T09:00:00Z")
    await add(person, "C1", "order badges")
    await add(person, "C1", "launch", assignee="U2")
    await add(person, "C1", "draft the copy", parent=3)
    person.place = {"channel": "C1"}
    assert [line.partition(" · ")[0] for line in await person.does(Show(by_owner=True))][1:] == [
        *("<~@U2>", "#3 launch", "#4 draft the copy", "Unassigned", "#2 order badges", "Announcements", "#1 stand-up")
    ]
    await person.does(Change(Positions((1,)), DONE))
    assert (await person.stored("C1"))[4].status == "completed"


LISTS = (None, "C1", "C2")


@pytest.fixture
async def reports(person):
    """Each is #1."""
    await add(person, None, "print the report")
    await add(person, "C1", "send the report", assignee="U1")
    await add(person, "C2", "file the report", assignee="U1")


async def finished_on(person):
    return [each for each in LISTS if "completed" in await statuses(person, each)]


@pytest.mark.parametrize(("title", "channel"), [("print", None), ("send", "C1"), ("file", "C2")])
async def test_choices_with_the_same_id_have_a_button_each(person, reports, title, channel):
    [button] = [row.button for row in await rows(person, Change(Named("report"), DONE)) if title in row.title]
    assert button.label == "This one"
    await presses(person, button)
    assert await finished_on(person) == [channel]


async def test_an_id_that_two_channels_share_is_asked_about_again(person, reports):
    await person.does(Change(Ids((1,)), Edit(title="buy milk")))
    await person.does(Change(Named("report"), DONE))
    assert "Which one?" in (await person.says("#1"))[0]
    assert await finished_on(person) == []
    await person.says("#1 in <#C2>")
    assert await finished_on(person) == ["C2"]


@pytest.mark.parametrize(
    ("answer", "finished"),
    [
        ("yes, but not #1", ["C1", "C2"]),
        ("yes, but not the second one", [None, "C2"]),
        ("yes, except file the report", [None, "C1"]),
        ("all except file the report", [None, "C1"]),
        ("yes, but not #1 in <#C1>", [None, "C2"]),
        ("only #1", [None]),
        ("only #1 in <#C2>", ["C2"]),
    ],
)
async def test_narrowing_a_prompt_keeps_lists_apart(person, reports, answer, finished):
    await person.does(Show())
    await person.does(Change(Positions((0, 1, 2)), DONE))
    await person.says(answer)
    await person.says("yes")
    assert await finished_on(person) == finished


async def test_a_repeated_assignment_says_who_has_it(person, work):
    person.place = {"channel": "C1"}
    said = await person.does(Change(Ids((2,)), Edit(assignee="U2")))
    assert said[0] == "'book the hall' is already assigned to <~@U2>"


@pytest.mark.parametrize(("id", "start"), [(2, "<~@U2> has 'book the hall'"), (3, "Nobody has 'order badges'")])
async def test_a_channels_todo_leads_with_who_has_it(person, work, id, start):
    assert f"{start}, which is not done yet" in await person.does(Inspect(Ids((id,))), channel="C1")


async def test_unassigned_in_a_dm_asks_for_a_channel(person, work):
    [said] = await person.says("what's unassigned?")
    assert "Name a channel" in said
    assert "order badges" in " ".join(await person.does(Show(Filter(unassigned=True)), channel="C1"))


async def test_a_move_says_its_date_once(person, work):
    assert await person.says("move buy milk to tomorrow") == ["Moved 'buy milk' to tomorrow"]


async def test_a_new_todo_with_only_a_link_says_its_id_once(person):
    todo = await add(person, None, "read this", source_url="https://example.com/1")
    assert deeds([Created(todo, None)], person.now) == [Line("Created 'read this' (#1)", link=todo.source_url)]
