"""Four people in two time zones run a launch from Monday to Friday, in one channel and their DMs."""

import asyncio
import json
import re
from datetime import datetime, timedelta

import freezegun
import pytest

from bot.slack.service import Service
from tests.block_kit import walk
from tests.conftest import NEW_YORK
from tests.people import Person
from tests.slack.conftest import serving
from todo_mcp.arguments import Filter

LAUNCH = "C1"
MONDAY = datetime(2027, 4, 5, tzinfo=NEW_YORK)
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri"]
PACIFIC = "America/Los_Angeles"


class Week:
    """The team, and a clock that stops every half hour for the bot to deliver what is due. Times are New York's."""

    def __init__(self, slack, clock, service):
        self.slack, self.clock, self.service, self.arrivals = slack, clock, service, {}
        zones = {"Maya": NEW_YORK.key, "Ben": NEW_YORK.key, "Chen": PACIFIC, "Dara": PACIFIC}
        self.team = [Person(slack, name=name, tz=zone, profile={"display_name": name}) for name, zone in zones.items()]
        slack.members[LAUNCH] = {person.id for person in self.team}

    async def settle(self):
        while True:
            await self.service.runner.outbox.drain(5)
            self.clock.tick(2)  # past the rest that each recipient gets between notices
            if not (deliveries := await self.service.notifier.step()):
                break
            await asyncio.gather(*deliveries)
        for shown in (shown for place in self.slack.shown.values() for shown in place):
            self.arrivals.setdefault(shown.ts, f"{datetime.now(NEW_YORK):%a %H:%M}")

    async def until(self, when):
        day, hour, minute = re.split("[ :]", when)
        end = MONDAY + timedelta(days=DAYS.index(day), hours=int(hour), minutes=int(minute))
        while (now := datetime.now(NEW_YORK)) < end:
            self.clock.move_to(now.replace(second=0) + timedelta(minutes=30 - now.minute % 30))
            await self.settle()

    async def does(self, action):
        reply = await action
        await self.settle()
        return reply

    async def dm(self, person, text, **more):
        return await self.does(person.says(text, **more))

    async def channel(self, person, text, **more):
        return await self.does(person.mentions(LAUNCH, text, **more))

    def found(self, place, *words):
        return [shown for shown in self.slack.shown[place] if all(word in shown.text for word in words)]

    def times(self, place, *words):
        return [self.arrivals[shown.ts] for shown in self.found(place, *words)]


@pytest.fixture
async def week(idle_slack, sqlite_url, monkeypatch):
    """The real service, except that the test says when its notifier looks at the schedule."""
    services, build = [], Service.__init__

    def built(service, *arguments):
        build(service, *arguments)
        service.notifier.run = lambda _: asyncio.Event().wait()
        services.append(service)

    monkeypatch.setattr(Service, "__init__", built)
    # The socket's heartbeat keeps real time, or each jump would look like a dead connection.
    with freezegun.freeze_time(MONDAY + timedelta(hours=9), real_asyncio=True, ignore=["slack_sdk"]) as clock:
        async with serving(idle_slack, sqlite_url):
            yield Week(idle_slack, clock, *services)


async def monday(week, maya, ben, chen, dara):
    await week.until("Mon 12:00")
    notes = [
        "notes from the kickoff:",
        f"- {ben} to finish the pricing page by Wednesday",
        f"- {chen} will fix the signup bug by tomorrow 3pm",
        f"- write the launch blog post - {dara}, Thursday",
        f"- {dara} to record the demo video by Wednesday",
        "- update the help center",
        "- I'll brief the sales team on Thursday",
    ]
    await week.channel(maya, "\n".join(notes))
    await week.channel(ben, "break the pricing page into draft the copy, build the table and get legal sign-off")
    await week.channel(maya, "remind @here every weekday at 12:30pm to post your stand-up update")
    await week.channel(maya, "post a digest here every morning at 9")
    await week.until("Mon 14:00")
    await week.dm(maya, f"ask {ben} to send me the contractor budget by tomorrow 2pm")
    await week.dm(maya, f"remind me thursday at 4pm to prepare {chen}'s promotion case")
    await week.dm(chen, "remind me to call the dentist tomorrow at 10am")
    await week.dm(dara, "I'm out wednesday and thursday")
    await week.channel(maya, "who's working on what?")


async def tuesday(week, maya, ben, chen, dara):
    await week.until("Tue 10:00")
    await week.dm(ben, "what's on my plate?")
    await week.dm(ben, "push the contractor budget to wednesday 11am")
    await week.channel(ben, "draft the copy is done")
    await week.until("Tue 13:00")
    await week.dm(chen, "done", thread_ts=chen.inbox[-1].ts)
    await week.channel(maya, "what's still unassigned?")
    await week.channel(chen, "I'll take the help center")
    await week.channel(maya, f"Dara is out tomorrow, so give the demo video to {chen}")
    await week.channel(dara, f"reassign the demo video to {chen}")
    await week.until("Tue 16:00")
    report = dara.writes(LAUNCH, "The checkout button is cut off on Safari")
    await week.channel(maya, f"{ben} can you look at this by thursday?", thread_ts=report)
    await week.dm(chen, "the signup bug is fixed")


async def wednesday(week, maya, ben, chen, dara):
    await week.until("Wed 10:00")
    remark = ben.writes(LAUNCH, "Someone needs to approve the press release")
    for _ in range(2):
        await week.does(maya.reacts(LAUNCH, remark))
    await week.dm(maya, f"ask {dara} to send me the press contacts by friday")
    await week.dm(maya, "add book the launch dinner by friday")
    await week.until("Wed 15:00")
    await week.dm(maya, f"what does {ben} owe me?")
    await week.dm(maya, f"nudge {ben} about the budget")
    await week.channel(ben, "finished building the table")
    await week.does(chen.opens_home())


async def thursday(week, maya, ben, chen, dara):
    await week.until("Thu 10:00")
    await week.channel(maya, "who's late?")
    await week.dm(ben, "sent Maya the contractor budget")
    await week.dm(maya, f"hand the launch dinner over to {ben}")
    await week.channel(ben, "got legal sign-off")
    await week.channel(ben, "pricing page is done")
    await week.until("Thu 14:00")
    await week.dm(chen, "finished the demo video")
    await week.channel(maya, "what's on my list?")
    await week.dm(maya, f"what's left in <#{LAUNCH}>?")
    await week.channel(maya, "just briefed the sales team")
    await week.dm(ben, "fixed the checkout button")


async def friday(week, maya, ben, chen, dara):
    await week.until("Fri 13:00")
    await week.dm(dara, "what did I miss?")
    await week.dm(dara, "the blog post is done")
    await week.dm(dara, "done with the press contacts")
    await week.dm(ben, "booked the launch dinner")
    await week.dm(maya, "approved the press release")
    await week.channel(chen, "help center is updated")
    await week.until("Fri 17:00")
    await week.channel(maya, "what did we finish this week?")
    await week.channel(maya, "stop the stand-up reminder")
    assert "Deleted" not in (await week.channel(ben, "yes")).text
    assert "Deleted 'post your stand-up update'" in (await week.channel(maya, "yes")).text
    await week.dm(maya, "promotion case is done")
    await week.channel(maya, "anything left?")
    await week.does(maya.opens_home())


def pinged(shown):
    nodes = list(walk(shown.body.get("blocks")))
    drawn = {node.get("user_id") or node["range"] for node in nodes if node.get("type") in ("user", "broadcast")}
    marked_up = [shown.body.get("text", ""), *(node["text"] for node in nodes if node.get("type") == "mrkdwn")]
    return drawn | set(re.findall(r"<[@!](?!date)(\w+)", " ".join(marked_up)))


def check_who_was_told(week, maya, ben, chen, dara):
    told = [
        (ben, f"{maya} assigned 'finish the pricing page'", "Mon 12:00"),
        (chen, f"{maya} assigned 'fix the signup bug'", "Mon 12:00"),
        (dara, f"{maya} assigned 'write the launch blog post'", "Mon 12:00"),
        (ben, "sent you a request: 'send me the contractor budget'", "Mon 14:00"),
        (maya, f"{ben} moved 'send me the contractor budget'", "Tue 10:00"),
        (chen, "Reminder: call the dentist", "Tue 13:00"),
        (chen, f"{maya} assigned 'record the demo video'", "Tue 13:00"),
        (dara, "took 'record the demo video' off your list", "Tue 13:00"),
        (chen, "Reminder: fix the signup bug", "Tue 15:00"),
        (ben, f"{maya} assigned 'look at \"The checkout button", "Tue 16:00"),
        (maya, "Created 'Someone needs to approve the press release'", "Wed 10:00"),
        (maya, f"{dara} is away until Fri, Apr 9, and", "Wed 10:00"),
        (dara, "While you were away, 1 todo fell due", "Fri 12:00"),
        (dara, "sent you a request: 'send me the press contacts'", "Fri 12:00"),
        (dara, "Your digest", "Fri 12:00"),
        (ben, "Reminder: send me the contractor budget", "Wed 11:00"),
        (maya, f"Your request to {ben} is overdue", "Wed 11:00"),
        (maya, f"assigned to {chen} is overdue: 'fix the signup bug' was due today at 3:00 PM", "Tue 15:00"),
        (maya, f"assigned to {ben} is overdue: 'finish the pricing page'", "Thu 09:00"),
        (ben, f"{maya} is checking in", "Wed 15:00"),
        (maya, f"{ben} completed 'send me the contractor budget'", "Thu 10:00"),
        (ben, "sent you a request: 'book the launch dinner'", "Thu 10:00"),
        (maya, "Reminder: prepare", "Thu 16:00"),
        (maya, f"{dara} completed 'send me the press contacts'", "Fri 13:00"),
        (maya, f"{ben} completed 'book the launch dinner'", "Fri 13:00"),
    ]
    for person, words, when in told:
        assert week.times(person.dm, words) == [when], words
    assert week.times(ben.dm, "Your digest") == [f"{day} 09:00" for day in DAYS[1:]]
    assert week.times(chen.dm, "Your digest") == [f"{day} 12:00" for day in DAYS[1:4]]
    assert not [when for when in week.times(dara.dm) if when.startswith(("Wed", "Thu"))]
    welcome, request = [shown for shown in dara.inbox if re.search("were away|sent you a request", shown.text)]
    assert ("launch blog post" in welcome.text, "press contacts" in welcome.text) == (True, False)
    assert "Decline" in json.dumps(request.body)
    assert week.found(f"home:{chen.id}", "record the demo video", "update the help center")


def check_the_channel(week):
    assert week.times(LAUNCH, "📣 post your stand-up update") == [f"{day} 12:30" for day in DAYS]
    assert [pinged(shown) for shown in week.found(LAUNCH, "📣 post your stand-up update")] == [{"here"}] * 5
    assert week.times(LAUNCH, "This channel's digest:") == [f"{day} 09:00" for day in DAYS[1:]]
    assert not week.found(LAUNCH, "This channel's digest:", "stand-up")
    [unowned] = week.found(LAUNCH, "with no owner")
    assert re.findall(r"#\d+", unowned.text) == ["#5"]
    assert week.found(LAUNCH, "Reminder for", "signup bug", "3:00 PM", "New York time")
    [confirmation] = week.found(LAUNCH, "digest comes")
    assert confirmation.text.count("New York") == 1
    [late] = week.found(LAUNCH, "overdue in this channel")
    assert re.findall("Maya|Ben|Chen|Dara|pricing|demo", late.text) == ["Ben", "pricing", "Chen", "demo"]
    listings = [shown for shown in week.found(LAUNCH, " todo") if "Created" not in shown.text and not shown.only_for]
    assert len(listings) >= 7
    assert [shown.text for shown in listings if pinged(shown)] == []


def check_privacy(week, maya, ben, chen, dara):
    knowers = {
        "promotion": [maya],
        "dentist": [chen],
        "contractor": [maya, ben],
        "dinner": [maya, ben],
        "press contacts": [maya, dara],
    }
    reader_of = {person.dm: person.id for person in week.team}
    everything = [*(shown for place in week.slack.shown.values() for shown in place), *week.slack.edits]
    for secret, people in knowers.items():
        showing = [shown for shown in everything if secret in json.dumps(shown.body)]
        assert {shown.only_for or reader_of.get(shown.channel) for shown in showing} == {each.id for each in people}


async def check_the_end(todos_of, maya, ben, chen, dara):
    launch = await todos_of(maya, LAUNCH).select(Filter(status="all"))
    assert {todo.status for todo in launch} == {"completed"}
    assert {todo.title for todo in launch if todo.parent} == {"draft the copy", "build the table", "get legal sign-off"}
    assert {todo.title: todo.assignee for todo in launch if not todo.parent} == {
        "finish the pricing page": ben.id,
        "fix the signup bug": chen.id,
        "write the launch blog post": dara.id,
        "record the demo video": chen.id,
        "update the help center": chen.id,
        "brief the sales team": maya.id,
        'look at "The checkout button is cut off on Safari"': ben.id,
    }
    done = "completed"
    for person, statuses in {maya: ["archived", done, done], ben: [done, done], chen: [done], dara: [done]}.items():
        assert sorted(todo.status for todo in await todos_of(person).select(Filter(status="all"))) == statuses


async def test_a_team_runs_a_launch(week, todos_of):
    for day in (monday, tuesday, wednesday, thursday, friday):
        await day(week, *week.team)
    check_who_was_told(week, *week.team)
    check_the_channel(week)
    check_privacy(week, *week.team)
    await check_the_end(todos_of, *week.team)
