import asyncio
import json
import re
from datetime import timedelta

import pytest

from tests.block_kit import walk
from tests.loopback import BOT, eventually
from tests.people import Person
from tests.slack.conftest import from_now, serving
from todo_mcp.arguments import Filter

DAILY = {"frequency": "daily"}


def pinged(shown):
    """By its blocks, and by its text."""
    keys = {"broadcast": "range", "usergroup": "usergroup_id", "user": "user_id"}
    nodes = list(walk(shown.body["blocks"]))
    drawn = [node[keys[node["type"]]] for node in nodes if node.get("type") in keys]
    drawn += [each for node in nodes if node.get("type") == "mrkdwn" for each in re.findall("<[!@]", node["text"])]
    return drawn, re.findall(r"<[!@](?:subteam\^)?(\w+)", shown.body["text"])


def buttons(shown):
    return [node["text"]["text"] for node in walk(shown.body["blocks"]) if node.get("type") == "button"]


async def delivered(todos):
    """Settles what was due at that time, and leaves it unticked."""
    [inbox] = await todos.due_notices(1, [], 0)
    await todos.settle(inbox.recipient, inbox.notices, "delivered")


async def settled(todos):
    async with asyncio.timeout(10):
        while await todos.select(Filter(due_to=from_now(minutes=1))):  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("audience", ["room", "here", "everyone", "S0DESIGN"])
async def test_an_announcement_pings_only_its_addressee(slack, todos_of, audience, as_text):
    ana, ben = Person(slack, name="ana"), Person(slack, profile={"display_name": "<@U9> Ben"})
    slack.trouble = lambda method, arguments: "invalid_blocks" if as_text and arguments.get("blocks") else None
    todo = {"title": f"thank {ben} <!channel> @channel", "due_date": from_now(), "announces_to": audience}
    await todos_of(ana, "C1", hours=1).create(todo)
    posted = await slack.next_in("C1", 0)
    meant = [] if audience == "room" else [audience]
    assert pinged(posted) == ([] if as_text else meant, meant)
    assert "thank @@U9 Ben" in posted.text
    assert "Set by @ana" in posted.text
    assert (buttons(posted), posted.body.get("thread_ts"), posted.only_for) == ([], None, None)


async def test_announcements_come_alone_and_complete_themselves(slack, ana, todos_of):
    todos = todos_of(ana, "C1", hours=1)
    for number in range(5):
        todo = {"title": f"news {number}", "due_date": from_now(minutes=-30), "announces_to": "here"}
        await todos.create(todo | ({"repeat": DAILY} if number else {}))
    await settled(todos_of(ana, "C1"))
    assert [re.findall(r"news (\d)", shown.text) for shown in slack.shown["C1"]] == [[str(n)] for n in range(5)]
    assert " · for " in slack.shown["C1"][0].text
    assert (await todos.get(1)).status == "completed"


@pytest.mark.parametrize(
    ("typed", "audience"),
    [("<!here>", "here"), ("<!here|here>", "here"), ("<!subteam^S01|@design>", "S01"), ("<!subteam^S01>", "S01")],
)
@pytest.mark.parametrize("how", ["text", "blocks", "command"])
async def test_an_addressee_is_read_however_it_comes(slack, ana, todos_of, typed, audience, how):
    slack.members["C1"] = {ana.id}
    text = f"remind {typed} to join the demo tomorrow at 3pm"
    if how == "command":
        command = {"command": "/todo", "text": text, "user_id": ana.id, "channel_id": "C1", "trigger_id": "1"}
        slack.show("ack", "C1", await slack.deliver("slash_commands", command), ana.id)
    else:
        crowd = {"type": "broadcast", "range": "here"}
        named = crowd if audience == "here" else {"type": "usergroup", "usergroup_id": audience}
        before, after = ({"type": "text", "text": each} for each in f" {text}".split(typed))
        section = {"type": "rich_text_section", "elements": [{"type": "user", "user_id": BOT}, before, named, after]}
        blocks = {"blocks": [{"type": "rich_text", "elements": [section]}]} if how == "blocks" else {}
        await slack.deliver(*ana.envelope(ana.message("", "C1") | {"text": f"<@{BOT}> {text}"} | blocks))
    assert pinged(await slack.next_in("C1", 0)) == ([], [])
    [todo] = await todos_of(ana, "C1").select(Filter())
    assert (todo.title, todo.announces_to) == ("join the demo", audience)


async def test_answers_mean_the_reminders_occurrence_after_a_restart(idle_slack, sqlite_url, todos_of):
    ana, ben, due = Person(idle_slack), Person(idle_slack), from_now()
    todos = todos_of(ana, "C1", days=4)
    await todos.create({"title": "standup", "due_date": due - timedelta(3), "repeat": DAILY})
    await delivered(todos_of(ana, hours=12))
    async with serving(idle_slack, sqlite_url):
        reminder = await idle_slack.next_in("C1", 0)
    assert "due today" in reminder.text
    async with serving(idle_slack, sqlite_url):
        for person in (ana, ben):
            await person.says("done", "C1", thread_ts=reminder.ts, parent_user_id=BOT)
        await ben.clicks(reminder, "Done")
    [todo] = await todos.select(Filter(with_history=True))
    assert todo.due_date == due + timedelta(1)
    assert [each.by for each in todo.completions] == [ana.id]


async def test_a_batchs_buttons_mean_their_occurrences(idle_slack, sqlite_url, todos_of):
    ana, due = Person(idle_slack), from_now()
    todos = todos_of(ana, days=4)
    for number in range(4):
        await todos.create({"title": f"chore {number}", "due_date": due - timedelta(3), "repeat": DAILY})
    await delivered(todos_of(ana, hours=12))
    async with serving(idle_slack, sqlite_url):
        batch = await idle_slack.next_in(ana.dm, 0)
        assert "overdue" not in batch.text
        await ana.says("done 1")
        for beside in ("chore 0", "chore 1"):
            await ana.clicks(batch, "Done", beside)
    assert [(await todos.get(id)).due_date for id in (1, 2)] == [due + timedelta(1)] * 2


async def test_a_mark_and_a_button_of_the_first_release_still_work(slack, ana, todos_of):
    due = from_now(days=1)
    for title in ("stretch", "walk"):
        await todos_of(ana).create({"title": title, "due_date": due, "repeat": DAILY})
    value = json.dumps({"by": [ana.id, "", None], "control": ["complete", 2, 1, None, due.isoformat()]})
    done = {"type": "button", "text": {"type": "plain_text", "text": "Done"}, "action_id": "press0", "value": value}
    old = slack.show("post", ana.dm, {"blocks": [{"type": "actions", "block_id": "about::1", "elements": [done]}]})
    slack.messages[ana.dm, old.ts] = old.body | {"user": BOT, "ts": old.ts}
    await ana.says("done", thread_ts=old.ts, parent_user_id=BOT)
    await ana.clicks(old, "Done")
    assert [todo.due_date for todo in await todos_of(ana).select(Filter())] == [due + timedelta(1)] * 2


async def test_one_message_covers_what_fell_due_while_away(slack, ana, todos_of):
    earlier = todos_of(ana, days=2)
    await earlier.sync_person()
    await earlier.digest(digest_on=False)
    await earlier.away()
    for number in range(23):
        await earlier.create({"title": f"chore {number}", "due_date": from_now(days=-1)})
    home = await ana.opens_home()
    assert "You're away" in home.text
    assert not ana.inbox
    assert "You're away" not in (await ana.clicks(home, "I'm back")).text
    [welcome] = await eventually(lambda: ana.inbox)
    assert "23 todos fell due" in welcome.text
    assert "and 3 more" in welcome.text
    assert buttons(welcome) == ["Done"] * 20
    assert "Marked 'chore 0' as complete" in (await ana.clicks(welcome, "Done")).text


async def test_home_shows_a_paused_repeat_and_resumes_it(ana, todos_of):
    earlier = todos_of(ana, days=4)
    await earlier.create({"title": "stretch", "due_date": from_now(days=-3).date(), "repeat": DAILY})
    await earlier.update([{"id": 1, "paused": True}])
    home = await ana.opens_home()
    assert "paused · repeats every day" in home.text
    assert "overdue" not in home.text.lower()
    assert "due to" in (await ana.clicks(home, "Resume")).text
    assert not (await todos_of(ana).get(1)).repeat.paused
