import asyncio
from types import SimpleNamespace

import pytest
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.delivery import notices, outbox, poster
from bot.slack.delivery.outbox import Outbox
from bot.slack.delivery.sender import Sender
from bot.slack.workspace import http_session
from tests.loopback import BOT_TOKEN, eventually


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(poster, "LANDING", 0.01)
    monkeypatch.setattr(notices, "TOKEN_CHECKS", 0.01)


def once(answer, to="chat.postMessage"):
    left = [answer]
    return lambda method, *_: left.pop() if method == to and left else None


@pytest.mark.parametrize("error", ["internal_error", "service_unavailable", "rate_limited", 504])
async def test_a_reply_outlasts_a_passing_error(slack, ana, error):
    first = await ana.says("list")
    slack.trouble = once(error)
    assert (await ana.says("list")).text == first.text  # which must not be taken for it


@pytest.mark.parametrize("lost", [504, "drop"])
@pytest.mark.parametrize("channel", [None, "C1"])
async def test_a_reply_whose_answer_is_lost_comes_once(slack, ana, lost, channel):
    slack.members["C1"].add(ana.id)
    slack.lost_answer = once(lost)
    for said in ("add buy milk", "list"):
        last = await (ana.mentions(channel, said) if channel else ana.says(said))
    assert "You have 1 todo" in last.text
    assert slack.calls["chat.postMessage"] == 2


async def test_a_reply_that_cannot_be_looked_for_is_not_repeated(slack, ana):
    slack.lost_answer, slack.trouble = once(504), once("missing_scope", "conversations.history")
    await ana.says("add buy milk")
    assert "You have 1 todo" in (await ana.says("list")).text


async def test_a_reminder_whose_answer_is_lost_is_found(slack, ana):
    await ana.says("remind me in 1 second to check the oven")
    await ana.says("add buy milk")
    slack.lost_answer = once(504)
    await eventually(lambda: slack.calls["conversations.history"])
    await asyncio.sleep(0.1)
    assert "check the oven" in (await ana.says("done")).text  # "it" is the reminder only once that counts as sent


async def test_a_channel_without_threads_gets_its_answer(slack, ana):
    slack.members["C1"].add(ana.id)
    slack.trouble = lambda _, sent: "restricted_action_non_threadable_channel" if "thread_ts" in sent else None
    assert "order lunch" in (await ana.mentions("C1", "add order lunch")).text


async def test_a_channel_that_takes_no_posts_is_answered_directly(slack, ana):
    slack.members["C1"].add(ana.id)
    slack.trouble = once("restricted_action_read_only_channel")
    await slack.deliver(*ana.envelope(ana.message("<@UBOT> add order lunch", "C1")))
    assert "order lunch" in (await slack.next_in(ana.dm, 0)).text


async def test_refused_blocks_become_plain_text_in_replies_and_reminders(slack, ana):
    slack.trouble = lambda _, sent: "invalid_blocks" if sent.get("blocks") else None
    await ana.says("add greet <!channel>\nremind me in 1 second to check the oven")
    assert "Reminder: check the oven" in (await slack.next_in(ana.dm, 1)).text
    listed = (await ana.says("list")).text
    assert "check the oven" in listed
    assert "greet &lt;!channel&gt;" in listed


async def test_half_an_emoji_does_not_cost_the_reply(slack, ana):
    for said in ("add buy cake \ud83c", "complete the \ud83c thing", "search \ud83c"):
        assert (await ana.says(said)).text


async def test_a_refused_token_is_logged_and_its_cure_brings_the_reminder(slack, ana, caplog):
    await ana.says("remind me in 1 second to check the oven")
    slack.calls.clear()
    slack.trouble = lambda *_: "token_revoked"
    await eventually(lambda: slack.calls["auth.test"] >= 2)
    assert slack.calls["chat.postMessage"] == caplog.text.count("Slack refuses the bot token") == 1
    slack.trouble = lambda *_: None
    assert "check the oven" in (await slack.next_in(ana.dm, 1)).text


@pytest.fixture
async def respond(idle_slack):
    async with http_session() as http:
        runner = SimpleNamespace(
            web=AsyncWebClient(BOT_TOKEN, f"{idle_slack.url}/api/", session=http), outbox=Outbox(), directory=None
        )

        async def respond(text, **how):
            body = {"text": text, "blocks": [{"type": "divider"}]}
            Sender(runner).respond(f"{idle_slack.url}/respond/C1/U1/none", body, "C1", **how)
            await runner.outbox.drain(10)
            return [shown.body for shown in idle_slack.shown["C1"]]

        yield respond


async def test_an_answer_through_a_response_url_reaches_the_thread(respond):
    assert [body["thread_ts"] for body in await respond("Done", thread="1.5")] == ["1.5"]


async def test_a_response_url_gets_one_answer_that_it_can_take(idle_slack, respond):
    idle_slack.trouble, idle_slack.lost_answer = once("invalid_blocks", "response_url"), once(504, "response_url")
    assert [(body["text"], body["blocks"]) for body in await respond("cake \ud83c")] == [("cake \ufffd", [])]


async def test_the_outbox_is_capped_and_a_flood_leaves_room_for_others(monkeypatch):
    for name, most in {"MOST_IN_LANE": 3, "MOST_WAITING": 5, "MOST_IN_ALL": 7}.items():
        monkeypatch.setattr(outbox, name, most)
    box, made = Outbox(), []
    for lanes in ("aaaabbbcde", "e"):
        for lane in lanes:
            box.send(lane, lambda lane=lane: asyncio.sleep(0, made.append(lane)))
        await box.drain(10)
    assert ("".join(sorted(made)), len(box)) == ("aaabbcde", 0)
