import csv
import io
import json
import re
from pathlib import Path

import pytest

from tests.loopback import MANIFEST, SCOPES, eventually
from tests.people import Person
from todo_mcp.models import Todo


@pytest.mark.parametrize(
    ("button", "outcome", "status"), [("Done", "completed", "is done"), ("Decline", "declined", "is archived")]
)
async def test_a_request_reaches_its_assignee_and_its_outcome_the_asker(slack, ana, ben, button, outcome, status):
    await ana.says(f"ask {ben} to write the postmortem by friday")
    request = await slack.next_in(ben.dm, 0)
    assert f"{ana} sent you a request: 'write the postmortem'" in request.text
    await ben.says("rename #1 to appease the boss")
    assert "write the postmortem" in (await ana.says("what am I waiting on?")).text
    await ben.clicks(request, button)
    assert (await slack.next_in(ana.dm, 2)).text == f"{ben} {outcome} 'write the postmortem'"
    assert status in (await ben.says("show #1")).text
    assert "aren't waiting" in (await ana.says("what am I waiting on?")).text
    assert not any("appease" in shown.text for shown in ana.inbox)


@pytest.mark.parametrize("words", ["withdraw the postmortem request", "undo"])
async def test_a_pending_request_can_be_withdrawn(slack, ana, ben, words):
    await ana.says(f"ask {ben} to write the postmortem")
    await slack.next_in(ben.dm, 0)
    assert "Withdrew" in (await ana.says(words)).text
    assert "withdrew" in (await slack.next_in(ben.dm, 1)).text
    assert "no todos" in (await ben.says("list")).text


@pytest.mark.parametrize("profile", [{"is_bot": True}, {"deleted": True}, {"team_id": "T9"}])
async def test_only_active_colleagues_can_be_given_todos(slack, ana, profile):
    other = Person(slack, **profile)
    await ana.mentions("C1", "add ship it")
    for reply in (await ana.says(f"ask {other} to sign"), await ana.mentions("C1", f"assign #1 to {other}")):
        assert "only give todos to active people" in reply.text


async def test_add_never_delegates_and_other_lists_stay_private(ana, ben):
    await ana.says(f"add call {ben}")
    assert "no todos" in (await ben.says("list")).text
    assert "call" not in (await ben.says(f"show {ana}'s tasks")).text


async def test_a_message_becomes_a_todo_that_links_back(slack, ana, ben):
    message = ben.message("the build is red\nsince the merge", "C1")
    slack.messages["C1", message["ts"]] = message
    by_shortcut = await ana.uses_shortcut("capture", "C1", message)
    by_mention = await ana.mentions("C1", "add this", thread_ts=message["ts"])
    assert (by_shortcut.only_for, by_mention.only_for) == (ana.id, None)
    for reply in (by_shortcut, by_mention):
        assert "Created 'the build is red'" in reply.text
        assert f"/archives/C1/p{message['ts'].replace('.', '')}" in reply.text
    assert "since the merge" in (await ana.says("show #1")).text


async def test_add_this_takes_a_date(slack, ana, ben):
    message = ben.message("the build is red", "C1")
    slack.messages["C1", message["ts"]] = message
    reply = await ana.mentions("C1", "add this by tomorrow", thread_ts=message["ts"])
    assert "Created 'the build is red'" in reply.text
    assert "due tomorrow" in reply.text


async def test_what_is_assigned_to_me_keeps_a_private_list_out_of_a_channel(slack, ana, ben):
    slack.members["C1"] = {ana.id, ben.id}
    await ana.mentions("C1", f"add ship it\nadd test it\nassign #1 to {ben}")
    await ben.says("add his own")
    await ana.says(f"ask {ben} to sign")
    await slack.next_in(ben.dm, 2)
    in_channel, at_home = await ben.mentions("C1", "what's assigned to me?"), await ben.says("what's assigned to me?")
    assert re.findall("ship it|test it|his own|sign\\b", in_channel.text) == ["ship it"]
    assert sorted(re.findall("ship it|test it|his own|sign\\b", at_home.text)) == ["ship it", "sign"]


async def test_an_export_is_a_file_in_which_formulas_stay_text(slack, ana):
    await ana.says('add "=SUM(A1)" #sheet')
    await ana.mentions("C1", "export my todos")
    await ana.says("export as json")
    as_csv, as_json = await eventually(lambda: len(slack.files) == 2 and slack.files)
    [row] = csv.DictReader(io.StringIO(as_csv.decode("utf-8-sig")))
    assert (row["title"], row["tags"], list(row)) == (
        "'=SUM(A1)",
        "sheet",
        [name for name in Todo.model_fields if name != "steps"],
    )
    assert json.loads(as_json)[0]["title"] == "=SUM(A1)"
    assert [shown.only_for for shown in slack.shown["C1"]] == [ana.id]


async def test_a_token_is_shown_once_and_never_kept_in_a_conversation(ana):
    shown = await ana.says("token")
    assert shown.only_for == ana.id
    assert "todo_" in shown.text
    assert "todo_" not in (await ana.commands("tokens")).text
    assert "Revoked 1 token" in (await ana.commands("revoke token 1")).text


def test_the_manifest_asks_for_exactly_the_scopes_and_events_in_use():
    source = "".join(file.read_text() for file in (Path(__file__).parents[2] / "bot/slack").rglob("*.py"))
    called = {
        name.replace("_", ".")
        for name in re.findall(r"web\.((?:auth|apps|chat|conv\w+|reactions|users|views)_\w+)\(", source)
    }
    called |= set(re.findall(r'"((?:chat|views)\.\w+)"', source))
    called |= {"files.getUploadURLExternal", "files.completeUploadExternal"} if "files_upload_v2" in source else set()
    for_events = {"app_mentions:read", "commands", "mpim:history", "mpim:read"}
    for_downloads = {"files:read"} if "url_private" in source else set()
    assert called == set(SCOPES)
    assert {scope for method in called for scope in SCOPES[method]} | for_events | for_downloads == set(
        MANIFEST["oauth_config"]["scopes"]["bot"]
    )
    heard = {
        name
        for listed in re.findall(r'app\.event\((?:re\.compile\()?"([^"]+)"', source)
        for name in re.findall(r"\w+", listed)
    }
    assert heard == {event.split(".")[0] for event in MANIFEST["settings"]["event_subscriptions"]["bot_events"]}
    assert {each["callback_id"] for each in MANIFEST["features"]["shortcuts"]} == set(
        re.findall(r'_shortcut\("(\w+)"', source)
    )
