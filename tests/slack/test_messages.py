import asyncio
import json
import logging

import pytest

from tests.block_kit import walk
from tests.conftest import WEDNESDAY
from tests.loopback import BOT, eventually
from tests.people import Person
from todo_mcp.logs import _JsonLines


async def test_a_message_takes_one_call_on_a_kept_connection(slack, ana):
    await ana.says("hello")
    await asyncio.sleep(0.05)
    slack.calls.clear()
    peers = set(slack.peers)
    assert "Created 'buy milk'" in (await ana.says("add buy milk")).text
    assert (slack.calls, slack.peers) == ({"chat.postMessage": 1}, peers)


async def test_dates_follow_the_senders_zone_and_locale(slack):
    kiri = Person(slack, tz="Pacific/Auckland", locale="en-GB")
    at = WEDNESDAY.timestamp()  # already Thursday in Auckland
    assert "Fri, Mar 12" in (await kiri.says("add a tomorrow", at=at)).text
    assert "Jun 5" in (await kiri.says("add b on 5/6", at=at)).text
    await kiri.changes_profile(tz="America/Chicago")
    assert "Thu, Mar 11" in (await kiri.says("add c tomorrow", at=at)).text


async def test_each_thread_has_its_own_it(ana):
    await ana.says("add buy milk", thread_ts="1.1")
    await ana.says("add call mom", thread_ts="2.2")
    reply = await ana.says("mark it done", thread_ts="1.1")
    assert "buy milk" in reply.text
    assert (reply.body["thread_ts"]) == "1.1"


async def test_the_slash_command_adds_bare_text_and_answers_privately(ana):
    replies = [await ana.commands(text, "C1") for text in ("buy stamps", "list", "")]
    assert [reply.only_for for reply in replies] == [ana.id] * 3
    assert "Created" in replies[0].text
    assert "buy stamps" in replies[1].text
    assert "plain English" in replies[2].text


async def test_a_mention_uses_the_channels_list_in_a_thread(slack, ana, ben):
    reply = await ana.mentions("C1", "add order lunch")
    assert reply.only_for is None
    assert "thread_ts" in reply.body
    assert (len(slack.shown["C1"])) == 1
    assert "order lunch" in (await ben.mentions("C1", "show me the list")).text
    assert "no todos" in (await ana.says("list")).text


async def test_a_personal_list_stays_ephemeral_in_a_channel(slack, ana):
    await ana.says("add see the oncologist")
    for text in ("show my tasks", "complete the first one", "undo", "delete 1"):
        reply = await ana.mentions("C1", text, thread_ts="5.5")
    assert "Which list" in reply.text
    assert "oncologist" in (await ana.says("mine", "C1", thread_ts="5.5")).text
    assert [shown.only_for for shown in slack.shown["C1"]] == [ana.id] * 5


async def test_without_a_mention_only_the_askers_answer_counts(slack, ana, ben):
    await ana.mentions("C1", "add order lunch", thread_ts="5.5")
    await ana.mentions("C1", "delete it", thread_ts="5.5")
    for person, text in ((ben, "yes"), (ana, "add something else")):
        await slack.deliver(*person.envelope(person.message(text, "C1", thread_ts="5.5")))
    assert "Deleted 'order lunch'" in (await ana.says("yes", "C1", thread_ts="5.5")).text
    assert len(slack.shown["C1"]) == 3


async def test_outsiders_read_and_change_nothing(slack, ana):
    listing = await ana.mentions("C1", "add order lunch\nlist")
    outsider = Person(slack, team_id="T9")
    for reply in (await outsider.mentions("C1", "done 1"), await outsider.clicks(listing, "Done")):
        assert reply.only_for == outsider.id
        assert "lunch" not in reply.text
    assert "1 todo" in (await ana.mentions("C1", "list")).text


async def test_redeliveries_edits_and_bots_never_act(slack, ana):
    event = ana.message("add order toner")
    from_a_bot = Person(slack, is_bot=True).message("add x", ana.dm, bot_id="B2")
    again = [event, event, event | {"subtype": "message_changed"}, from_a_bot]
    again.append(ana.message(f"<@{BOT}> add y", "C1") | {"type": "app_mention", "edited": {}})
    await asyncio.gather(*(slack.deliver(*ana.envelope(each)) for each in again))
    await eventually(lambda: ana.inbox)
    assert "You have 1 todo" in (await ana.says("list")).text
    assert (len(ana.inbox), slack.shown["C1"]) == (2, [])


async def test_rate_limits_delay_replies_but_not_acknowledgements_or_their_order(slack, ana):
    slack.trouble = lambda method, _: "ratelimited" if method == "chat.postMessage" else None
    await asyncio.gather(*[slack.deliver(*ana.envelope(ana.message(f"add chore {letter}x"))) for letter in "bcdfg"])
    assert ana.inbox == []
    slack.trouble = lambda *_: None
    await eventually(lambda: len(ana.inbox) == 5)
    assert [f"chore {letter}x" in shown.text for letter, shown in zip("bcdfg", ana.inbox, strict=True)] == [True] * 5


async def test_a_flood_from_one_person_does_not_starve_another(slack, ana, ben):
    for person in (ana, ben):
        await person.says("hello")
    flood = [await slack.send(*ana.envelope(ana.message(f"add chore x{n}"))) for n in range(400)]
    await slack.deliver(*ben.envelope(ben.message("add one thing")))
    assert sum(ack.done() for ack in flood) < 200
    await asyncio.gather(*flood)


async def test_peoples_text_stays_text(slack, ana):
    await ana.says('add "<!channel> @here <https://evil.example|payroll>"\nadd "*not bold* in __init__"')
    event = ana.message("x") | {"text": "add read <https://example.com/a?b=1&amp;c|the spec> with <!here>"}
    await slack.deliver(*ana.envelope(event))
    await eventually(lambda: len(ana.inbox) == 2)
    listing = await ana.says("list")
    assert "*not bold* in __init__" in listing.text
    assert "read the spec (<https://example.com/a?b=1&c>) with @here" in listing.text
    for shown in ana.inbox:
        markup = [shown.body["text"], *(node["text"] for node in walk(shown.body) if node.get("type") == "mrkdwn")]
        assert not any("<!" in text or "<https://evil.example|" in text or "*not" in text for text in markup[1:])
        assert "<!" not in markup[0]


async def test_the_longest_replies_fit(ana):
    await ana.says("\n".join(["add " + "&*x* " * 46] * 50))
    for text in ("list", "\n".join(["list"] * 50), "delete everything", "complete x"):
        assert "50" in (await ana.says(text)).text


async def test_a_failure_of_slacks_own_says_that_nothing_was_saved(slack, ana):
    slack.trouble = lambda method, _: "internal_error" if method == "users.info" else None
    assert "nothing was saved" in (await ana.says("add buy milk")).text


async def test_each_turn_logs_one_line_without_the_todos_text(ana, caplog):
    caplog.set_level(logging.INFO, "bot")
    await ana.says("add a secret")
    [turn] = await eventually(lambda: [record for record in caplog.records if record.msg == "turn"])
    line = json.loads(_JsonLines().format(turn))
    assert (line["intents"]) == ["add"]
    assert (line["tools"]) == ["todos.create"]
    assert line["ms"] > 0
    assert "secret" not in str(line)


def test_errors_and_other_libraries_are_logged_without_their_payloads():
    error = ValueError("a secret")
    record = logging.LogRecord("slack_sdk", logging.ERROR, "", 0, "Failed (xoxb-secret)", (), (ValueError, error, None))
    assert "secret" not in _JsonLines().format(record)


async def test_a_private_question_in_a_channel_can_be_answered_by_a_new_mention(slack, ana):
    await ana.says("add a secret")
    await ana.mentions("C1", "delete the secret from my list")
    assert "Deleted 'a secret'" in (await ana.mentions("C1", "yes")).text
    assert {shown.only_for for shown in slack.shown["C1"]} == {ana.id}


async def test_a_slow_command_is_acknowledged_first_and_answered_later(slack, ana):
    slack.trouble = lambda method, _: asyncio.sleep(2.7) if method == "users.info" else None
    reply = await ana.commands("buy stamps")
    assert reply.how == "response_url"
    assert "Created" in reply.text


@pytest.mark.parametrize("text", ["complete the report", "remind me about #1 tomorrow"])
async def test_a_todo_that_could_be_on_either_list_gets_a_question(ana, text):
    await ana.says("add my report")
    for said in ("add team report", "show my tasks"):
        await ana.mentions("C1", said, thread_ts="5.5")
    assert "Which list" in (await ana.mentions("C1", text, thread_ts="5.5")).text
    assert "team report" in (await ana.says("the channel's", "C1", thread_ts="5.5")).text


@pytest.mark.parametrize(
    "said",
    [
        ["complete it", "#1 on my list"],
        ["complete #2", "same for #1 on my list"],
        ["complete everything", "only #1 on my list"],
        ["complete these:\n- #1 on my list"],
    ],
)
async def test_my_list_holds_in_an_answer_or_a_follow_up(ana, said):
    await ana.says("add see the doctor")
    await ana.mentions("C1", "add deck\nadd budget")
    for text in said:
        reply = await ana.mentions("C1", text, thread_ts="5.5")
    assert "Marked 'see the doctor'" in reply.text
    assert reply.only_for == ana.id


async def test_a_title_for_my_list_stays_private(ana):
    await ana.mentions("C1", "add", thread_ts="5.5")
    assert (await ana.mentions("C1", "add see the doctor to my list", thread_ts="5.5")).only_for == ana.id
    assert "doctor" in (await ana.says("list")).text


async def test_second_thoughts_without_a_mention_end_the_chance_to_type_yes(slack, ana):
    await ana.mentions("C1", "add deck\nadd budget\ndelete #1", thread_ts="5.5")
    for text in ("actually delete #2 instead", "yes"):
        await slack.deliver(*ana.envelope(ana.message(text, "C1", thread_ts="5.5")))
    assert "2 todos" in (await ana.mentions("C1", "list")).text


async def test_an_exception_from_the_other_list_spares_nothing_by_its_id(ana):
    await ana.says("add see the doctor")
    await ana.mentions("C1", "add deck\nadd budget")
    await ana.mentions("C1", "show my list", thread_ts="5.5")
    assert (
        "couldn't find" in (await ana.mentions("C1", "complete everything except the first one", thread_ts="5.5")).text
    )
