"""Messages in the shapes that Slack's real clients send."""

import asyncio
import logging

import pytest

from bot.slack import turns
from tests.loopback import BOT, eventually
from tests.people import Person
from tests.slack.conftest import serving

LINK = "https://docs.example.com/d/" + "k3Jd9" * 30 + "/edit"
SOURCE = "https://example.slack.com/archives/C9/p1700000000000100"
FORWARD = {"is_share": True, "text": "Can someone renew the certificate?", "from_url": SOURCE}


async def hears(person, event):
    seen = len(person.slack.shown[event["channel"]])
    await person.slack.deliver(*person.envelope(event))
    return await person.slack.next_in(event["channel"], seen)


def marked_up(person, markup, **more):
    return person.message("", **more) | {"text": markup}


def edit_of(person, before, text):
    after = before | {"text": text, "edited": {"user": person.id, "ts": "1.000000"}}
    return change(person, before, after)


def change(person, before, after):
    inner = {key: value for key, value in after.items() if key != "channel"}
    event = {"type": "message", "subtype": "message_changed", "channel": before["channel"], "ts": person.slack.ts()}
    return event | {"message": inner, "previous_message": before}


def part(kind, *elements):
    elements = [{"type": "text", "text": each} if isinstance(each, str) else each for each in elements]
    return {"type": f"rich_text_{kind}", "elements": elements}


def rich(*parts):
    return [{"type": "rich_text", "elements": list(parts)}]


@pytest.mark.parametrize("label", [f"{LINK[:70]}[…]{LINK[-40:]}", f"{LINK[8:50]}…", LINK])
async def test_a_long_link_is_stored_once(ana, label):
    assert f"Created 'review {LINK}'" in (await hears(ana, marked_up(ana, f"add review <{LINK}|{label}>"))).text


@pytest.mark.parametrize("length", [300, 900])
async def test_a_link_too_long_for_a_title_is_kept_beside_it(ana, length):
    link = "https://docs.example.com/d/" + "k" * length
    assert "Created 'review docs.example.com'" in (await ana.says(f"add review {link} by friday")).text
    assert (await ana.says("show #1")).text.count(link) == 1


async def test_a_label_that_only_looks_like_the_address_hides_nothing(ana):
    reply = await hears(ana, marked_up(ana, "add pay <https://other.example/pay|bank.example/[…]pay>"))
    assert "bank.example/[…]pay (https://other.example/pay)" in reply.text


@pytest.mark.parametrize("words", ["remind me about this tomorrow at 10", "add this", ""])
async def test_a_forward_is_what_this_means(ana, words):
    reply = await ana.says(words, attachments=[FORWARD])
    assert "'Can someone renew the certificate?'" in reply.text
    assert SOURCE in reply.text


@pytest.mark.parametrize(
    "post",
    [
        {"attachments": [FORWARD | {"text": "disk is full"}]},
        {"attachments": [{"title": "disk is full", "text": "on db-2"}]},
        {"attachments": [{"fallback": "disk is full"}]},
        {"attachments": [{"blocks": [{"type": "header", "text": {"type": "plain_text", "text": "disk is full"}}]}]},
        {"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "&gt; disk is full"}}]},
        {"files": [{"title": "disk is full"}]},
    ],
)
async def test_a_post_without_text_can_be_captured(slack, ana, ben, post):
    message = ben.message("", "C1", **post)
    slack.messages["C1", message["ts"]] = message
    assert "Created 'disk is full'" in (await ana.uses_shortcut("capture", "C1", message)).text
    assert "Created 'disk is full'" in (await ana.mentions("C1", "add this", thread_ts=message["ts"])).text


async def test_a_person_is_heard_through_another_app_and_a_bot_is_not(slack, ana):
    robot, unknown = Person(slack, is_bot=True), Person(slack)
    del slack.users[unknown.id]
    for bot in (robot, unknown):
        await slack.deliver(*bot.envelope(bot.message("add take over", bot_id="B7")))
    assert "Created 'book the room'" in (await ana.says("add book the room", bot_id="B7")).text
    assert robot.inbox == unknown.inbox == []


async def test_an_edit_replaces_the_latest_message_once(slack, ana):
    first = ana.message("add call the vet")
    await hears(ana, first)
    await hears(ana, edit := edit_of(ana, first, "add call the bank"))
    await slack.deliver(*ana.envelope(edit))
    await hears(ana, edit_of(ana, first | edit["message"], "add call the plumber"))
    listing = (await ana.says("list")).text
    assert "1 todo" in listing
    assert "plumber" in listing
    assert len(ana.inbox) == 4


async def test_an_unfurl_is_no_edit(slack, ana):
    first = ana.message("add read https://example.com")
    await hears(ana, first)
    for before in (first, first | {"edited": {"ts": "1.0"}}):
        await slack.deliver(*ana.envelope(change(ana, before, before | {"attachments": [{"title": "Example"}]})))
    assert "1 todo" in (await ana.says("list")).text
    assert len(ana.inbox) == 2


async def test_an_edit_in_a_channel_needs_the_mention_and_may_add_it(slack, ana):
    first = ana.message("add order lunch", "C1")
    await slack.deliver(*ana.envelope(edit_of(ana, first, "add order dinner")))
    edit = edit_of(ana, first, f"<@{BOT}> add order tea")
    assert "Created" in (await hears(ana, edit)).text
    answered = first | edit["message"] | {"thread_ts": first["ts"]}
    assert (await hears(ana, edit_of(ana, answered, f"<@{BOT}> add order cake"))).body["thread_ts"] == first["ts"]
    listing = (await ana.mentions("C1", "list")).text
    assert "1 todo" in listing
    assert "cake" in listing


async def test_a_group_dm_has_a_list_of_its_own(ana, ben):
    for person, words in ((ana, "add book a table"), (ben, "list")):
        reply = await hears(person, person.message(f"<@{BOT}> {words}", "G1") | {"channel_type": "mpim"})
        assert "book a table" in reply.text


async def test_an_install_without_the_group_dm_scopes_starts_and_says_so(idle_slack, sqlite_url, caplog):
    idle_slack.scopes = [scope for scope in idle_slack.scopes if not scope.startswith("mpim")]
    async with serving(idle_slack, sqlite_url):
        assert "Created" in (await Person(idle_slack).says("add buy milk")).text
    [line] = [record for record in caplog.records if "mpim:history" in record.getMessage()]
    assert line.levelno == logging.WARNING
    assert "reinstall" in line.getMessage()


@pytest.mark.parametrize(
    "shape",
    [
        {"text": "add:\n• wash car\n    ◦ buy wax\n        ▪︎ find bucket"},
        {"text": "add:\n1. wash car\n    a. buy wax\n        ii. find bucket"},
        {"text": "add:\n&gt; wash car\n&gt; buy wax\n&gt; find bucket"},
        {"text": "add:\n```wash car\nbuy wax\nfind bucket```"},
        {"blocks": rich(part("section", "add:\n"), part("quote", "wash car\nbuy wax\nfind bucket"))},
        {"blocks": rich(part("section", "add:"), part("preformatted", "wash car\nbuy wax\nfind bucket"))},
        {
            "blocks": rich(
                part("section", "add:\n"),
                part("list", part("section", "wash car"), part("section", "buy wax")),
                part("list", part("section", "find bucket")) | {"indent": 2},
            )
        },
    ],
)
async def test_bullets_quotes_and_fences_stay_out_of_titles(ana, shape):
    await hears(ana, ana.message("") | shape)
    for number, title in enumerate(("wash car", "buy wax", "find bucket"), 1):
        assert f"'{title}'" in (await ana.says(f"done {number}")).text


async def test_a_fence_within_a_sentence_is_taken_word_for_word(ana):
    assert "Created 'run `deploy friday`'" in (await ana.says("add run ```deploy friday```")).text


async def test_blocks_give_emoji_and_what_they_cannot_say_comes_from_the_text(ana):
    cake = {"type": "emoji", "name": "birthday", "unicode": "1f382"}
    words = part("section", {"type": "user", "user_id": BOT}, " add order the cake ", cake)
    assert "'order the cake 🎂'" in (await ana.mentions("C1", "add order the cake :birthday:", blocks=rich(words))).text
    blocks = rich(part("section", "add brief ", {"type": "usergroup", "usergroup_id": "S1"}))
    assert "'brief @ops'" in (await hears(ana, marked_up(ana, "add brief <!subteam^S1|@ops>", blocks=blocks))).text


async def test_a_channel_keeps_its_list_when_its_id_changes(slack, ana):
    await ana.mentions("G1", "add order lunch")
    event = {"type": "channel_id_changed", "old_channel_id": "G1", "new_channel_id": "C2"}
    for _ in range(2):
        await slack.deliver(*ana.envelope(event))
    assert "order lunch" in (await ana.mentions("C2", "list")).text


async def test_joining_and_leaving_are_acknowledged(slack, ana):
    for kind in ("member_left_channel", "member_joined_channel"):
        await slack.deliver(*ana.envelope({"type": kind, "channel": "C1", "user": ana.id}))
    assert "Created" in (await ana.mentions("C1", "add order lunch")).text


async def test_past_the_cap_a_persons_messages_are_refused_and_nobody_elses(slack, ana, ben, monkeypatch):
    monkeypatch.setattr(turns, "MOST_WAITING", 3)
    released = asyncio.Event()
    slack.trouble = lambda method, sent: (
        released.wait() if (method, sent.get("user")) == ("users.info", ana.id) else None
    )
    acks = [await slack.send(*ana.envelope(ana.message(f"add chore x{n}"))) for n in range(5)]
    await asyncio.gather(*acks[3:])
    assert "Created" in (await ben.says("add buy milk")).text
    released.set()
    await eventually(lambda: len(ana.inbox) == 5)
    assert ["Created" in shown.text for shown in ana.inbox] == [False, False, True, True, True]
    assert "3 todos" in (await ana.says("list")).text


async def test_a_forward_is_never_taken_for_the_todo_just_added(ana):
    await ana.says("add buy milk")
    assert "certificate" in (await ana.says("remind me about this tomorrow at 10", attachments=[FORWARD])).text


async def test_bullets_indented_under_a_todo_are_its_steps(ana):
    await ana.says("add plan the offsite\n  - book a room\n  - order food")
    assert "0/2 steps" in (await ana.says("show #1")).text
