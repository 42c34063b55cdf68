from tests.loopback import eventually
from tests.people import Person
from tests.slack.conftest import serving
from todo_mcp.arguments import Filter

EVERYTHING = Filter(status="all")


async def test_a_reaction_captures_once_whatever_became_of_the_todo(idle_slack, sqlite_url, todos_of):
    ana, ben = Person(idle_slack), Person(idle_slack)
    idle_slack.members["C1"] = {ana.id, ben.id}
    ts = ben.writes("C1", "Please sign the lease")
    async with serving(idle_slack, sqlite_url):
        await ana.reacts("C1", ts, "eyes")
        assert await todos_of(ana).select(EVERYTHING) == []
        await ana.reacts("C1", ts)
        assert "Created 'Please sign the lease'" in (await idle_slack.next_in(ana.dm, 0)).text
        await todos_of(ana).update([{"id": 1, "title": "paperwork", "status": "completed"}])
    async with serving(idle_slack, sqlite_url):
        await ana.reacts("C1", ts)
        await ben.reacts("C1", ts)
    (todo,) = await todos_of(ana).select(EVERYTHING)
    assert "/archives/C1/p" in todo.source_url
    assert (len(ana.inbox), len(ben.inbox), idle_slack.shown["C1"]) == (1, 1, [])


async def test_a_reaction_captures_nothing_from_a_channel_that_they_are_not_in(slack, ana, ben, todos_of):
    guest = Person(slack, team_id="T2")
    slack.members["C1"] = {ben.id, guest.id}
    ts = ben.writes("C1", "plan the reorg")
    for person in (ana, guest):
        await person.reacts("C1", ts)
        assert await todos_of(person).select(EVERYTHING) == person.inbox == []
    assert not slack.calls["reactions.get"]


async def test_a_reaction_outlasts_a_failure_of_slacks(slack, ana):
    slack.members["C1"] = {ana.id}
    item = {"type": "message", "channel": "C1", "ts": ana.writes("C1", "book the room")}
    errors = ["internal_error"]
    slack.trouble = lambda method, _: errors.pop() if method == "reactions.get" and errors else None
    await slack.send(*ana.envelope({"type": "reaction_added", "user": ana.id, "reaction": "inbox_tray", "item": item}))
    await eventually(lambda: not errors)
    await slack.redeliver_all()
    assert "book the room" in (await slack.next_in(ana.dm, 0)).text
