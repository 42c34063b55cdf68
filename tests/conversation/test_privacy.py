"""Random runs of messages by three people, who join and leave channels. Each title holds a word that marks its list."""

import random
from dataclasses import replace
from itertools import count

import pytest

from bot.commands import Action, Change, Delete, Edit, Ids, Inspect, It, Matching, More, Named, Positions, Show, Waiting
from bot.commands.controls import Control
from bot.conversation.agent import Agent
from bot.conversation.turn import Incoming
from bot.language.matching.sentence import LocalTime
from bot.todos import Todos
from bot.wording.message import Buttons, Row
from bot.wording.reply import worded
from tests.conftest import WEDNESDAY
from tests.conversation.conftest import Workspace, lines
from todo_mcp.arguments import Filter

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

PEOPLE, CHANNELS = ("U1", "U2", "U3"), ("C1", "C2")
MARKS = {"U1": "zebra", "U2": "yak", "U3": "quokka", "C1": "walrus", "C2": "vole"}
ASKED = "ocelot"  # marks what U1 has asked of U2
NAMES = ("report", "budget", "launch")
FILTERS = [
    Filter(),
    Filter(overdue=True),
    Filter(assigned=True),
    Filter(unassigned=True),
    Filter(parent=1),
    Filter(search="report"),
    Filter(search="budget figures"),
    Filter(status="all", sort="completed", completed_from="2020-01-01"),
    *(Filter(assignee=user) for user in PEOPLE),
]
TARGETS = [It(), Ids((1,)), Ids((2, 4)), Positions((0,)), Positions((1, -1)), Matching(), Matching(Filter())]
TARGETS += [Named(name) for name in (*NAMES, "repor")]
EDITS = [Edit(status="completed"), Edit(status="pending"), Edit(priority="high")]
SENTENCES = [
    *("yes", "no", "undo", "more", "the first one", "both", "my list", "and #2", "no, I meant #1", "export"),
    *("list", "show my tasks", "what's assigned to me?", "what did I finish?", "what am I waiting on?"),
    *("who has what?", "who's late?", "what does <@U2> owe me?", "what is <@U1> working on?", "nudge <@U2>"),
    *("what's open in <#C1>", "show #1 in <#C2>", "complete the report in <#C2>", "show my tasks and list"),
    *("budget is done", "maybe the launch", "is the report on my list done?", "remind me about the budget tomorrow"),
]


class Office:
    def __init__(self, session, chance):
        self.session, self.agent, self.chance, self.serial = session, Agent(session), chance, count()
        self.members = {(user, channel) for user in PEOPLE for channel in CHANNELS}
        self.buttons = {}

    def todos(self, owner):
        user, channel = (owner, None) if owner in PEOPLE else ("U1", owner)
        return Todos(self.session, "T1", user, WEDNESDAY, channel)

    async def fill(self):
        for owner, mark in MARKS.items():
            todos = self.todos(owner)
            for name, user in zip(NAMES, self.chance.sample(PEOPLE, 3), strict=True):
                whose = {"assignee": user} if owner in CHANNELS else {}
                parent = await todos.create({"title": f"{name} {mark}", "due_date": "2020-01-01"} | whose)
            await todos.create({"title": f"first step {mark}", "parent": parent.id} | whose)
        request = await self.todos("U1").delegate("U2", "UTC", {"title": f"report {ASKED}", "due_date": "2020-01-01"})
        assert request.outcome == "pending"
        [asked, *_] = await self.todos("U2").select(Filter(search=ASKED))
        await self.todos("U2").create({"title": f"own step {MARKS['U2']}", "parent": asked.id})

    def command(self):
        pick = self.chance.choice
        show, target = Show(pick(FILTERS), by_owner=self.chance.random() < 0.3), pick(TARGETS)
        change = Change(target, pick(EDITS))
        return pick([show, show, show, Inspect(target), Inspect(target), change, Delete(target), More(), Waiting()])

    async def turn(self, user, place):
        async def is_member(channel):
            return (user, channel) in self.members

        key, pick, roll = str(next(self.serial)), self.chance.choice, self.chance.random()
        incoming = Incoming("T1", user, LocalTime(WEDNESDAY), (user, place), key, place, None, Workspace(), is_member)
        if roll < 0.4:
            return await self.agent.hear(incoming, pick(SENTENCES))
        if roll < 0.55 and (buttons := self.buttons.get((user, place))):
            button = pick(buttons)
            action = button.action
            action = Action(action.command(WEDNESDAY.date())) if isinstance(action, Control) else action
            return await self.agent.press(incoming, action, button.token, button.option)
        action = Action(self.command())
        aimed = pick([action, action, replace(action, personal=True), action.on_list(pick(CHANNELS))])
        return await self.agent.press(incoming, aimed)

    def keep_buttons(self, user, place, message):
        found = [button for part in message if isinstance(part, Buttons) for button in part.buttons]
        found += [part.button for part in message if isinstance(part, Row) and part.button]
        self.buttons.setdefault((user, place), []).extend(each for each in found if each.label != "Edit")

    def may_see(self, user):
        channels = {MARKS[channel] for channel in CHANNELS if (user, channel) in self.members}
        return {MARKS[user], *channels, *([ASKED] if user != "U3" else [])}


@pytest.mark.parametrize("seed", range(6))
async def test_no_title_reaches_anyone_who_may_not_see_its_list(session, seed):
    chance, seen = random.Random(seed), set()
    office = Office(session, chance)
    for step in range(80):
        if step % 20 == 0:
            await office.fill()
        user = chance.choice(PEOPLE)
        place = chance.choice([None, None, *(each for each in CHANNELS if (user, each) in office.members)])
        for _ in range(5):
            if chance.random() < 0.15:
                office.members ^= {(user, chance.choice(CHANNELS))}
            closed = [each for each in CHANNELS if (user, each) not in office.members]
            before = [await office.todos(each).select(Filter(status="all")) for each in closed]
            reply = await office.turn(user, place)
            office.keep_buttons(user, place, message := worded(reply))
            shown = {mark for mark in (*MARKS.values(), ASKED) if mark in repr(reply.outcomes)}
            assert shown <= office.may_see(user), lines(message)
            assert not place or reply.private or shown <= {MARKS[place]}, lines(message)
            assert before == [await office.todos(each).select(Filter(status="all")) for each in closed]
            assert not any(kind.startswith("crashed") for kind in reply.kinds), reply.intents
            seen |= shown
    assert seen == {*MARKS.values(), ASKED}
