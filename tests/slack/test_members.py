"""How the bot knows who is in a channel."""

import asyncio

import pytest

from tests.loopback import eventually
from tests.people import Person
from tests.slack.conftest import serving

ASKED = "conversations.members"


async def sees_the_list(person):
    return "plan the reorg" in (await person.says("show the todos in <#C1>")).text


@pytest.fixture
async def channel(idle_slack, todos_of):
    await todos_of(Person(idle_slack), "C1").create({"title": "plan the reorg"})


async def test_members_are_asked_for_once_and_then_followed(slack, ana, ben, channel):
    slack.members["C1"] = {ana.id}
    assert (await sees_the_list(ana), await sees_the_list(ben)) == (True, False)
    await ben.joins("C1")
    await ana.leaves("C1")
    slack.calls.clear()
    assert (await sees_the_list(ana), await sees_the_list(ben)) == (False, True)
    assert slack.calls == {"chat.postMessage": 2}


@pytest.mark.parametrize("gap", ["hello", "channel_left", "group_left"])
async def test_members_are_asked_for_again_after_a_gap(slack, ana, channel, gap):
    slack.members["C1"] = {ana.id}
    assert await sees_the_list(ana)
    slack.members["C1"] = set()
    if gap == "hello":
        await slack.sockets[-1].send_json({"type": "hello"})
    else:
        await slack.deliver(*ana.envelope({"type": gap, "channel": "C1"}))
    assert not await sees_the_list(ana)


async def test_a_join_that_arrives_late_lets_nobody_back_in(slack, ana, channel):
    slack.members["C1"] = {ana.id}
    joined = {"type": "member_joined_channel", "user": ana.id, "channel": "C1", "event_ts": slack.ts()}
    assert await sees_the_list(ana)
    await ana.leaves("C1")
    await slack.deliver(*ana.envelope(joined))
    assert not await sees_the_list(ana)


async def test_an_answer_from_before_a_departure_counts_for_nothing(slack, ana, channel):
    slack.members["C1"], answer = {ana.id}, asyncio.get_running_loop().create_future()
    slack.trouble = lambda method, _: answer if method == ASKED else None
    asking = asyncio.create_task(sees_the_list(ana))
    await eventually(lambda: slack.calls[ASKED])
    await slack.deliver(*ana.envelope({"type": "member_left_channel", "user": ana.id, "channel": "C1"}))
    answer.set_result(None)
    assert not await asking


async def test_an_install_without_the_events_asks_each_time(idle_slack, sqlite_url, channel, caplog):
    idle_slack.scopes = [each for each in idle_slack.scopes if not each.startswith(("mpim", "reactions"))]
    ana = Person(idle_slack)
    idle_slack.members["C1"] = {ana.id}
    async with serving(idle_slack, sqlite_url):
        assert await sees_the_list(ana)
        idle_slack.members["C1"] = set()
        assert not await sees_the_list(ana)
    assert caplog.text.count("Captures by reaction are off") == 1
