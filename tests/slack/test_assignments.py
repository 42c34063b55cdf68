"""What a channel's todos bring to their assignees and to the channel."""

import json

import pytest
from sqlalchemy import NullPool, create_engine, update

from bot.commands import Action, Add, AddSteps, Exactly, Ref
from bot.slack.views import blocks, buttons, reading
from bot.wording.message import Button
from tests.conftest import parsed
from tests.loopback import eventually
from tests.people import Person
from tests.slack.conftest import from_now
from todo_mcp.arguments import Filter
from todo_mcp.store.tables import notices

PINGS = ("<@", "<!", '"user_id"', '"broadcast"', "<~@")


@pytest.fixture
def team(slack, ana, ben):
    slack.members["C1"] = {ana.id, ben.id}
    ben.profile["real_name"] = "Ben Okafor"


async def hears(slack, place, words):
    return await eventually(lambda: next((each for each in slack.shown[place] if words in each.text), None))


@pytest.fixture
def digest_is_due(todos_of, sqlite_url):
    async def digest_is_due(person, channel=None):
        await todos_of(person, channel).digest(digest_on=True)
        due = (notices.c.owner == (channel or person.id)) & (notices.c.kind == "digest")
        with create_engine(parsed(sqlite_url), poolclass=NullPool).begin() as db:
            db.execute(update(notices).where(due).values(at=from_now()))

    return digest_is_due


def pings(post):
    return any(sign in json.dumps([post.body["text"], *map(without_values, post.body["blocks"])]) for sign in PINGS)


def without_values(block):
    return {key: value for key, value in block.items() if key != "accessory"}


async def test_an_assignee_is_told_and_can_finish_it_there(slack, ana, ben, team, todos_of):
    await todos_of(ana, "C1").create({"title": "freeze the spec", "assignee": ben.id})
    told = await hears(slack, ben.dm, "assigned 'freeze the spec' to you")
    assert "#1 in <#C1>" in told.text
    assert "Marked 'freeze the spec'" in (await ben.clicks(told, "Done")).text
    assert (await todos_of(ana, "C1").get(1)).status == "completed"


async def test_an_answer_to_an_assignees_reminder_means_the_channels_todo(slack, ana, ben, team, todos_of):
    await todos_of(ben).create({"title": "my own"})
    due = {"title": "freeze the spec", "assignee": ben.id, "due_date": from_now(minutes=-2)}
    await todos_of(ana, "C1", hours=1).create(due)
    public, private = await hears(slack, "C1", f"Reminder for {ben}"), await hears(slack, ben.dm, "Reminder")
    assert ("New York time" in public.text, "New York time" in private.text) == (True, False)
    await hears(slack, ben.dm, "assigned 'freeze the spec' to you")  # or it could be taken for the reply
    assert "Marked 'freeze the spec'" in (await ben.says("done", thread_ts=private.ts)).text
    assert (await todos_of(ben).get(1)).status == "pending"


@pytest.mark.parametrize("is_member", [True, False])
async def test_no_notice_tells_a_non_member_of_a_channels_todo(slack, ana, ben, todos_of, digest_is_due, is_member):
    slack.members["C1"] = {ana.id, ben.id} if is_member else {ana.id}
    due = {"title": "plan the reorg", "assignee": ben.id, "due_date": from_now(minutes=-2)}
    await todos_of(ana, "C1", hours=1).create(due)
    await todos_of(ben).create({"title": "my own", "due_date": "2020-01-06"})
    await digest_is_due(ben)
    digest = await hears(slack, ben.dm, "Your digest")
    assert ("reorg" in digest.text, " and 1 overdue" in digest.text or "2 todos" in digest.text) == (is_member,) * 2
    assert sum("reorg" in each.text for each in ben.inbox) == (3 if is_member else 0)


@pytest.mark.parametrize("is_member", [True, False])
async def test_coming_back_covers_only_their_own_channels(slack, ana, ben, todos_of, is_member):
    slack.members["C1"] = {ana.id, ben.id} if is_member else {ana.id}
    await todos_of(ben, hours=3).away()
    due = from_now(hours=-1)
    await todos_of(ana, "C1", hours=2).create({"title": "plan the reorg", "assignee": ben.id, "due_date": due})
    await todos_of(ben, hours=2).create({"title": "my own", "due_date": due})
    await ben.says("I'm back")
    back = await hears(slack, ben.dm, "While you were away")
    assert (f"{1 + is_member} todo" in back.text, "reorg" in back.text) == (True, is_member)


async def test_an_assignee_is_told_once_slack_can_confirm_them(slack, ana, ben, team, todos_of):
    errors = ["internal_error"]
    slack.trouble = lambda method, _: errors.pop() if method == "conversations.members" and errors else None
    await todos_of(ana, "C1").create({"title": "freeze the spec", "assignee": ben.id})
    await hears(slack, ben.dm, "freeze the spec")
    assert not errors


async def test_a_channels_digest_is_by_owner_and_pings_nobody(slack, ana, ben, team, todos_of, digest_is_due):
    late = {"due_date": "2020-01-06"}
    await todos_of(ben).create(late | {"title": "see the doctor"})
    await todos_of(ana, "C1").create_many(
        [late | {"title": f"thank {ben}"}, late | {"title": "ship", "assignee": ben.id}]
    )
    await digest_is_due(ana, "C2")
    await digest_is_due(ana, "C1")
    digest = await hears(slack, "C1", "digest")
    places = [digest.text.index(words) for words in ("@Ben Okafor", "ship", "Unassigned", "thank @Ben Okafor")]
    assert places == sorted(places)
    assert not (pings(digest) or "doctor" in digest.text or "thread_ts" in digest.body or slack.shown["C2"])


async def test_a_list_in_a_channel_pings_nobody_and_names_its_zone(slack, ana, ben, team, todos_of):
    await todos_of(ana, "C1").create({"title": "ship", "assignee": ben.id, "due_date": "2031-01-06T15:00"})
    await hears(slack, ben.dm, "ship")
    kim = Person(slack, tz="Asia/Tokyo")
    await kim.mentions("C1", "list")
    slack.calls.clear()
    listing = await kim.mentions("C1", "list")
    assert all(words in listing.text for words in ("@Ben Okafor", "5:00 AM", "Tokyo time (JST)"))
    assert not pings(listing)
    assert slack.calls == {"chat.postMessage": 1}


async def test_the_form_takes_a_list_an_assignee_and_steps(slack, ana, ben, team, todos_of):
    form = await ana.uses_shortcut("new_todo")
    assert (await ana.submits(form, title="launch", list="C2")).keys() == {"list"}
    assert (await ana.submits(form, title="launch", steps="x" * 256)).keys() == {"steps"}
    for outsider in ("UBOT", Person(slack).id):
        assert (await ana.submits(form, title="launch", list="C1", assignee=outsider)).keys() == {"assignee"}
    assert (
        await ana.submits(form, title="launch", list="C1", assignee=ben.id, steps="- draft\n\nsend it friday") is None
    )
    todos = sorted(await todos_of(ana, "C1").select(Filter()), key=lambda todo: todo.id)
    assert [(each.title, each.parent) for each in todos] == [("launch", None), ("draft", 1), ("send it friday", 1)]
    assert todos[0].assignee == ben.id
    assert await todos_of(ana, "C2").select(Filter()) == []


async def test_the_form_asks_someone_when_it_names_no_channel(slack, ana, ben, todos_of):
    form = await ana.uses_shortcut("new_todo")
    assert await ana.submits(form, title="sign the lease", assignee=ben.id, steps="read it") is None
    (todo,) = await todos_of(ben).select(Filter())
    assert (todo.title, todo.description) == ("sign the lease", "• read it")


async def test_a_refused_form_leaves_no_question_open(ana, ben, todos_of):
    home = await ana.opens_home()
    form = await ana.clicks(home, "New todo", opens="modal")
    assert (await ana.submits(form, title="look", assignee=ben.id)).keys() == {"title"}
    assert "Created 'pay the dentist'" in (await ana.enters(home, "pay the dentist")).text
    assert await todos_of(ben).select(Filter()) == []


@pytest.mark.parametrize("typed", [{}, {"assignee": None, "title": "launch it"}])
async def test_the_form_adds_steps_to_a_todo_and_changes_its_assignee(ana, ben, team, todos_of, typed):
    await todos_of(ana, "C1").create({"title": "launch", "assignee": ben.id})
    form = await ana.clicks(await ana.mentions("C1", "show #1"), "Edit", opens="modal")
    assert await ana.submits(form, steps="draft\nsend", **typed) is None
    todo = await todos_of(ana, "C1").get(1)
    assert {"title": todo.title, "assignee": todo.assignee} == {"title": "launch", "assignee": ben.id} | typed
    assert todo.steps.total == 2


def rich_list(indent, text):
    item = {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}
    return {"type": "rich_text_list", "indent": indent, "elements": [item]}


@pytest.mark.parametrize(
    "message",
    [
        {"text": "• a\n    ◦ b\n• c"},
        {"text": "  • a\n\t• b\n  • c"},
        {"blocks": [{"type": "rich_text", "elements": [rich_list(0, "a"), rich_list(1, "b"), rich_list(0, "c")]}]},
    ],
)
def test_a_nested_item_keeps_its_indentation(message):
    assert reading.words(message) == "• a\n  • b\n• c"


async def test_an_assigner_hears_of_a_missed_deadline_and_can_nudge(slack, ana, ben, team, todos_of):
    due = {"title": "freeze the spec", "assignee": ben.id, "due_date": from_now(minutes=-2)}
    await todos_of(ana, "C1", hours=1).create(due)
    told = await hears(slack, ana.dm, f"What you assigned to {ben} is overdue: 'freeze the spec'")
    assert "#1 in <#C1>" in told.text
    assert "Nudged" in (await ana.clicks(told, "Nudge")).text
    await hears(slack, ben.dm, "is asking after 'freeze the spec'")


async def test_an_assigner_who_has_left_the_channel_hears_nothing_of_it(slack, ana, ben, todos_of):
    slack.members["C1"] = {ben.id}
    due = {"due_date": from_now(minutes=-2)}
    await todos_of(ana, "C1", hours=1).create({"title": "plan the reorg", "assignee": ben.id} | due)
    await todos_of(ana, hours=1).create({"title": "my own"} | due)
    await hears(slack, ana.dm, "my own")
    await hears(slack, ben.dm, "Reminder: plan the reorg")
    assert "reorg" not in str([each.text for each in ana.inbox])


def test_a_button_can_carry_steps_for_one_todo():
    steps = Action(AddSteps(Exactly((Ref(3, 1, "C1"),)), (Add("book a room"),)))
    assert buttons.decode(buttons.encode(Button("Yes", steps), buttons.Origin("U1", "D1"))).button.action == steps


def test_a_long_label_keeps_its_ends_and_shows_no_raw_mention():
    shown = blocks.button(Button(f"Give '{'sort the post ' * 9}' to <@U2>"), buttons.Origin("U1", "D1"))["text"]["text"]
    assert (len(shown), shown[:10], shown[-9:]) == (75, "Give 'sort", "' to them")
