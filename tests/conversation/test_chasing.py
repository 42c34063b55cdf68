"""Chasing requests and handing todos over, with all that each side is told."""

from dataclasses import replace
from datetime import date, time, timedelta

import pytest

from bot.commands import Add, Away, Change, Edit, Ids, More, MoveRequest, Named, Nudge, Undo, Waiting, When, Withdraw
from bot.wording.message import Buttons, Row
from bot.wording.phrases import NOTES
from bot.wording.reply import worded
from bot.wording.team import request_news
from tests.conftest import WEDNESDAY
from tests.conversation.conftest import Talker, lines
from todo_mcp.models import ToolError
from todo_mcp.repeat import Repeat

MONDAY, THURSDAY, FRIDAY = date(2027, 3, 8), date(2027, 3, 11), date(2027, 3, 12)


def request(title, due=None, user="U2", **more):
    return Add(title, when=due and When(due), for_users=(user,), **more)


def change(*ids, **edit):
    return Change(Ids(ids), Edit(**edit))


def buttons(message, label):
    rows = [part.button for part in message if isinstance(part, Row) and part.button]
    return [b for b in rows + [b for p in message if isinstance(p, Buttons) for b in p.buttons] if b.label == label]


async def news(who, after=timedelta(minutes=1)):
    """Delivers what they are due to hear of requests."""
    todos = replace(who.todos, now=who.now + after)
    inboxes = await todos.due_notices(10, [], 0)
    notices = [each for inbox in inboxes if inbox.recipient == who.user for each in inbox.notices]
    notices = [each for each in notices if each.kind not in ("reminder", "back")]
    await todos.settle(who.user, notices, "delivered")
    return list(filter(None, [request_news(each, todos.now) for each in notices]))


async def hears(who, after=timedelta(minutes=1)):
    return [message[0].text for message in await news(who, after)]


async def test_requests_and_reminders_read_as_what_they_are(person, colleague):
    assert await person.does(request("review the RFC", FRIDAY)) == [
        "Sent <@U2> your request: 'review the RFC', due Fri, Mar 12. I'll tell you what comes of it."
    ]
    await person.does(request("the interview", FRIDAY, remind=True))
    assert await hears(colleague) == [
        "<@U1> sent you a request: 'review the RFC'",
        "<@U1> set a reminder for you: 'the interview'",
    ]


async def test_quick_moves_make_one_message_with_only_the_date(person, colleague):
    await person.does(request("audit evidence", THURSDAY))
    await colleague.does(change(1, title="appease the boss", description="secret", when=When(FRIDAY)))
    assert await news(person, timedelta()) == []
    await colleague.does(change(1, when=When(date(2027, 3, 19))))
    assert [lines(each) for each in await news(person)] == [["<@U2> moved 'audit evidence' to Fri, Mar 19."]]
    await colleague.does(change(1, clear=("due_date",)))
    assert await hears(person, timedelta(30)) == ["<@U2> took the due date off 'audit evidence'."]


async def test_overdue_is_told_once_for_each_date_and_its_button_nudges(person, colleague):
    await person.does(request("audit evidence", THURSDAY))
    await news(colleague)
    person.at("2027-03-12T08:55")
    assert await hears(person) == []
    person.at("2027-03-12T09:00")
    (late,) = await news(person)
    assert late[0].text == "Your request to <@U2> is overdue: 'audit evidence' was due yesterday."
    assert await person.does(buttons(late, "Nudge")[0].action.command) == ["Nudged <@U2> about 'audit evidence'."]
    colleague.now = person.now
    (nudge,) = await news(colleague)
    assert (nudge[0].text, len(buttons(nudge, "Done"))) == ("<@U1> is checking in on 'audit evidence'.", 1)
    assert await hears(person, timedelta(5)) == []
    await colleague.does(change(1, when=When(FRIDAY)))
    assert len(await hears(person)) == len(await hears(person, timedelta(1))) == 1


@pytest.mark.parametrize("more", [{"remind": True}, {"when": When(repeat=Repeat(frequency="daily"))}])
async def test_reminders_and_repeats_are_not_reported_late(person, more):
    await person.does(replace(request("stretch", THURSDAY), **more))
    assert await hears(person, timedelta(9)) == []


@pytest.mark.parametrize("ending", ["completed", "archived", "withdrawn"])
async def test_what_has_ended_is_not_chased(person, colleague, ending):
    await person.does(request("audit evidence", THURSDAY))
    await news(colleague)
    await person.does(Nudge("U2"))
    await colleague.does(change(1, when=When(FRIDAY)))
    await (person.does(Withdraw(1)) if ending == "withdrawn" else colleague.does(change(1, status=ending)))
    await colleague.does(change(1, when=When(date(2027, 3, 15))))
    assert len(await hears(person, timedelta(9)) + await hears(colleague, timedelta(9))) == 1
    assert await person.does(Nudge(about=1)) == [NOTES["no_such_request"]]


async def test_a_nudge_comes_once_an_hour_and_waits_for_someone_away(person, colleague):
    await person.does(request("send the audit evidence"))
    await news(colleague)
    await colleague.does(Away(until=FRIDAY))
    assert "is away until Fri, Mar 12" in (await person.does(Nudge("U2", "audits")))[1]
    person.now += timedelta(minutes=59)
    assert "less than an hour ago" in (await person.does(Nudge("U2")))[0]
    person.now += timedelta(minutes=1)
    assert (await person.does(Nudge("U2")))[0].startswith("Nudged")
    assert (len(await hears(colleague, timedelta(1))), len(await hears(colleague, timedelta(3)))) == (0, 1)


async def test_only_the_asker_can_chase(person, session):
    await person.does(request("audit evidence"))
    stranger = Talker(session, "U3").todos
    for attempt in (stranger.nudge(1), stranger.move_request(1, {"to": FRIDAY}), stranger.withdraw(1)):
        with pytest.raises(ToolError, match="not_found"):
            await attempt


async def test_a_nudge_never_guesses(person):
    for title in ("sales report", "churn report"):
        await person.does(request(title))
    for command in (Nudge("U2"), Nudge("U2", "report")):
        reply = await person.press(command)
        assert (reply.wrote, len(buttons(worded(reply), "Nudge"))) == (False, 2)
    for title in ("invoice", "budget"):
        await person.does(request(title, MONDAY))
    assert await person.does(Nudge("U2")) == ["Nudged <@U2> about 'invoice' and 'budget'."]


async def test_what_was_never_asked_is_offered_as_a_request(person, colleague):
    reply = await person.press(Nudge("U2", "the budget", request("the budget")))
    assert (reply.kinds, await colleague.stored()) == (["offering"], {})
    await person.says("yes")
    assert (await colleague.stored())[1].title == "the budget"


async def test_in_a_channel_its_own_todos_come_first_and_requests_stay_private(person):
    await person.does(request("salary review"))
    for title in ("API review", "design review"):
        await replace(person.todos, channel="C1").create({"title": title, "assignee": "U2"})
    person.place = {"channel": "C1"}
    reply = await person.press(Nudge("U2", "API review"))
    assert (lines(worded(reply)), reply.private) == (["Nudged <~@U2> about 'API review'."], False)
    reply = await person.press(Nudge("U2", "review"))
    assert (reply.kinds, "salary" in str(lines(worded(reply)))) == (["choosing"], False)
    assert await person.does(Nudge(about="#2")) == ["Nudged <~@U2> about 'design review'."]
    for command in (Nudge("U2", "salary"), Waiting(), MoveRequest(When(FRIDAY), "U2", "salary")):
        assert (await person.press(command)).private


async def test_who_owes_what(person):
    for each in (request("deck", FRIDAY), request("logo", user="U3"), request("budget", MONDAY)):
        await person.does(each)

    async def shown(**asked):
        return [line.removeprefix("#None ") for line in await person.does(Waiting(**asked))]

    late = "budget · ⚠ overdue since Mon, Mar 8"
    assert await shown() == ["You are waiting on 3 requests:", "<@U2>", late, "deck · due Fri, Mar 12", "<@U3>", "logo"]
    assert await shown(overdue=True) == ["You are waiting on 1 overdue request:", "<@U2>", late]
    assert await shown(person="U3") == ["You are waiting on <@U3> for 1 request:", "logo"]
    assert await shown(person="U3", overdue=True) == ["Nothing that you asked of <@U3> is overdue."]


async def test_paging_keeps_the_question(person):
    for number in range(14):
        await person.does(request(f"chore {number}", user="U2" if number else "U3"))
    await person.does(Waiting(person="U2"))
    assert (await person.does(More()))[1:] == ["#None chore 13", "Showing 13 to 13 of 13"]


async def test_the_asker_moves_a_date_and_only_the_doer_hears(person, colleague):
    await person.does(request("audit evidence", WEDNESDAY.replace(hour=15)))
    await news(colleague)
    said = await person.does(Change(Named("the audit"), Edit(when=When(FRIDAY))))
    assert said[0] == "Moved your request 'audit evidence' to Fri, Mar 12 at 3:00 PM."
    assert await hears(colleague) == ["<@U1> moved 'audit evidence' to Fri, Mar 12 at 3:00 PM."]
    assert (len(await hears(person, timedelta(1))), len(await hears(person, timedelta(3)))) == (0, 1)


async def test_a_move_asks_between_requests(person, colleague):
    for user in ("U2", "U3"):
        await person.does(request("timesheet", THURSDAY, user))
    reply = await person.press(MoveRequest(When(FRIDAY), about="timesheet"))
    first, _ = buttons(worded(reply), "This one")
    assert not reply.wrote
    await person.does(first.action.command)
    assert (await colleague.stored())[1].due_date == FRIDAY


async def test_handing_over_carries_the_work_and_undo_brings_it_back(person, colleague):
    carried = {"title": "launch plan", "description": "v2", "priority": "high", "source_url": "https://example.com/a"}
    steps = [{"title": "draft"}, {"title": "print", "tags": ["dull"]}]
    await person.todos.create_many([carried | {"tags": ["secret"], "due_date": THURSDAY, "steps": steps}])
    await person.does(change(2, status="completed"))
    said = await person.does(change(1, assignee="U2", when=When(FRIDAY)))
    assert said[0].startswith("Handed 'launch plan' over to <@U2>, with 1 open step, due Fri, Mar 12.")
    parent, step = (await colleague.stored()).values()
    assert (parent.model_dump(include=set(carried)), parent.due_date, parent.tags) == (carried, FRIDAY, ())
    assert (step.title, step.parent, step.tags) == ("print", 1, ())
    assert [each.status for each in (await person.stored()).values()] == ["archived", "completed", "archived"]
    assert await hears(colleague) == ["<@U1> sent you a request: 'launch plan'"]
    await person.does(Undo())
    assert [each.status for each in (await person.stored()).values()] == ["pending", "completed", "pending"]
    assert {each.status for each in (await colleague.stored()).values()} == {"archived"}


async def test_a_repeat_is_handed_over_once_on_the_givers_clock(person, colleague):
    await person.does(
        Add("payroll run", when=When(repeat=Repeat(frequency="weekly", weekdays=(4,), times=(time(16),))))
    )
    for _ in range(2):
        await person.does(change(1, assignee="U2", priority="high"), request="m1")
    (theirs,), mine = (await colleague.stored()).values(), (await person.stored())[1]
    assert (theirs.due_date, theirs.repeat.keeps_timezone, theirs.priority) == (mine.due_date, True, "high")


async def test_several_are_confirmed_at_the_versions_seen(person, colleague):
    for title in ("sales report", "churn report"):
        await person.does(Add(title))
    assert (await person.press(change(1, 2, assignee="U2"))).kinds == ["confirming"]
    await person.todos.update([{"id": 2, "description": "private"}])
    assert (await person.reply_to("yes")).kinds == ["handedover", "failed"]
    assert [each.title for each in (await colleague.stored()).values()] == ["sales report"]


async def test_a_finished_todo_is_not_handed_over(person, colleague):
    await person.does(Add("sales report"))
    await person.does(change(1, status="completed"))
    assert "nothing to hand over" in (await person.does(change(1, assignee="U2")))[0]
    assert await colleague.stored() == {}
