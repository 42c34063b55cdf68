"""Who may reach a channel's list, and who is let in while Slack won't say who they are."""

import asyncio

import pytest

from tests.block_kit import walk
from tests.loopback import BOT, eventually
from tests.people import Person
from tests.slack.conftest import serving


def failing(name, error="internal_error"):
    return lambda method, _: error if method == name else None


@pytest.fixture
async def home(slack, ana, ben):
    """Ben's, showing a channel's todo."""
    slack.members["C1"] = {ana.id, ben.id}
    await ana.mentions("C1", f"add order lunch\nassign #1 to {ben}")
    return await ben.opens_home()


async def test_leaving_a_channel_ends_homes_undo(slack, ana, ben, home):
    completed = await ben.clicks(home, "Complete")
    await ben.leaves("C1")
    for after in (await ben.clicks(completed, "Undo"), await ben.enters(completed, "undo")):
        assert "lunch" not in after.text
    assert "lunch" not in (await ana.mentions("C1", "list")).text


async def test_leaving_a_channel_ends_an_open_confirmation(slack, ana, ben, home):
    prompt = await ben.clicks(home, "Delete", opens="modal")
    await ben.leaves("C1")
    assert "lunch" not in (await ben.clicks(prompt, "Delete")).text
    assert "order lunch" in (await ana.mentions("C1", "list")).text


async def test_leaving_a_channel_ends_its_forms(slack, ana, ben, home):
    form = await ben.clicks(home, "Edit", opens="modal")
    await ben.leaves("C1")
    assert "channel" in (await ben.submits(form, title="order dinner"))["title"]
    assert "lunch" not in str((await ben.clicks(home, "Edit", opens="modal")).body)
    assert "order lunch" in (await ana.mentions("C1", "list")).text


async def test_leaving_a_channel_ends_its_old_buttons_and_clears_home(slack, ana, ben, home):
    listing = await ana.mentions("C1", "list")
    await ben.leaves("C1")
    refused = await ben.clicks(listing, "Done")
    assert (refused.only_for, "lunch" in refused.text) == (ben.id, False)
    await eventually(lambda: "lunch" not in slack.shown[f"home:{ben.id}"][-1].text)
    assert "order lunch" in (await ana.mentions("C1", "list")).text


@pytest.mark.parametrize("trouble", [lambda: "internal_error", lambda: asyncio.Event().wait()], ids=["fails", "hangs"])
async def test_membership_that_slack_cannot_confirm_counts_as_none(slack, ana, ben, home, trouble):
    await slack.deliver(*ben.envelope({"type": "channel_left", "channel": "C1"}))
    troubles = [trouble]
    slack.trouble = lambda method, _: troubles.pop()() if method == "conversations.members" and troubles else None
    await ben.clicks(home, "Complete")
    assert "order lunch" in (await ana.mentions("C1", "list")).text


async def test_a_message_or_click_in_a_channel_needs_no_call_to_prove_membership(slack, ana):
    await ana.clicks(await ana.mentions("C1", "add order lunch"), "Edit", opens="modal")
    assert "Marked" in (await ana.clicks(await ana.mentions("C1", "list"), "Done")).text
    assert slack.calls["conversations.members"] == 0


@pytest.mark.parametrize("trouble", [lambda: "internal_error", lambda: asyncio.Event().wait()], ids=["fails", "hangs"])
async def test_the_stored_zone_stands_in_for_slacks(idle_slack, database_url, trouble):
    ana, ben = Person(idle_slack, tz="Asia/Tokyo"), Person(idle_slack)
    async with serving(idle_slack, database_url):
        await ana.says("add call the vet on 2031-05-06 at 3pm")
        await ben.says("add his own")
    idle_slack.trouble = lambda method, _: trouble() if method == "users.info" else None
    async with serving(idle_slack, database_url):
        assert "3:00 PM" in (await ana.says("list")).text
        assert (await ana.commands("buy stamps")).how == "ack"
        assert "buy stamps" in (await ana.opens_home()).text
        await ana.says(f"ask {ben} to sign")
        assert "sign" in (await idle_slack.next_in(ben.dm, 1)).text


async def test_nobody_new_or_from_outside_is_let_in_while_profiles_fail(idle_slack, sqlite_url):
    ana, moved, outsider = Person(idle_slack), Person(idle_slack), Person(idle_slack, team_id="T9")
    async with serving(idle_slack, sqlite_url):
        await ana.mentions("C1", "add order lunch")
        await moved.says("add his own")
        await outsider.mentions("C1", "add hers")
    idle_slack.trouble = failing("users.info", "access_denied")
    async with serving(idle_slack, sqlite_url):
        for reply in (await outsider.mentions("C1", "list"), await moved.mentions("C1", "list", user_team="T9")):
            assert "nothing was saved" in reply.text


async def test_a_guest_uses_the_lists_of_their_own_channels(slack, ana):
    await ana.mentions("C1", "add order lunch")
    assert "order lunch" in (await Person(slack, is_restricted=True).mentions("C1", "list")).text


@pytest.mark.parametrize("failures", [1, 2])
async def test_a_failed_look_at_a_thread_does_not_deafen_it(slack, ana, failures):
    await ana.mentions("C1", "add ship it in 1 second")
    reminder, errors = await slack.next_in("C1", 1), ["internal_error"] * failures
    slack.trouble = lambda method, _: errors.pop() if method == "conversations.replies" and errors else None
    envelope = ana.envelope(ana.message("done", "C1", thread_ts=reminder.ts, parent_user_id=BOT))
    await slack.send(*envelope)
    await eventually(lambda: not errors)
    if failures > 1:
        await slack.deliver(*envelope)  # as Slack does with what was not acknowledged
    assert "Marked 'ship it'" in (await slack.next_in("C1", 2)).text


async def test_a_private_answer_to_a_click_stays_in_its_thread(ana, ben):
    added = await ana.mentions("C1", "add order lunch", thread_ts="5.5")
    await ana.says("add buy milk")
    own = await ana.mentions("C1", "show my tasks", thread_ts="5.5")
    for reply in (await ben.clicks(added, "Undo"), await ana.clicks(own, "Done")):
        assert (reply.how, reply.body["thread_ts"]) == ("response_url", "5.5")


async def test_emoji_are_drawn_and_other_colons_stay_text(ana):
    codes = ":birthday: :+1::skin-tone-3::100:"
    added = await ana.says(f'add "__cake__{codes} std::vector::at aa:bb:cc 10:30:45"')
    for shown in (added, await ana.says("list")):
        drawn = [(node["name"], node.get("skin_tone")) for node in walk(shown.body) if node.get("type") == "emoji"]
        assert drawn[:3] == [("birthday", None), ("+1", 3), ("100", None)]
        assert {name for name, _ in drawn} == {"birthday", "+1", "100"}
    assert "std::vector::at aa:bb:cc 10:30:45" in added.text


async def test_a_screen_reader_gets_every_row(ana):
    await ana.says("\n".join(f"add chore x{n} tomorrow" for n in range(20)))
    text = (await ana.says("list")).body["text"]
    assert all(f"#{n + 1} chore x{n} · due tomorrow" in text for n in range(20))


async def test_a_reply_too_long_for_text_leaves_screen_readers_its_blocks(ana):
    added = await ana.says("\n".join(f'add "x{n} {"long words " * 15}"' for n in range(30)))
    assert "text" not in added.body
    assert "x29" in added.text
