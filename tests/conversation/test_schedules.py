"""Several reminders, single occurrences of a repeat, shifts and time away."""

from dataclasses import replace
from datetime import date, time, timedelta

import pytest

from bot.commands import Add, Away, Back, Change, Edit, Exactly, Ids, Inspect, It, Matching, Ref, Reminder, Show, When
from bot.wording.phrases import NOTES
from tests.conftest import WEDNESDAY
from todo_mcp.arguments import Filter
from todo_mcp.length import Length
from todo_mcp.repeat import Repeat

FIRST, HOUR, DAY = Ids((1,)), Length(seconds=3600), Length(days=1)
FRIDAY = WEDNESDAY.replace(day=12, hour=15)
STANDUP = Add("standup", when=When(repeat=Repeat(frequency="daily", times=(time(11),))))
TODAYS, TOMORROWS = (WEDNESDAY.replace(day=day, hour=11) for day in (10, 11))
TAKEN_CARE_OF = "That occurrence of 'standup' is already taken care of, so I changed nothing"


async def test_reminders_are_listed_kept_and_replaced(person):
    said = await person.does(Add("demo", when=When(FRIDAY), reminders=(Reminder(before=HOUR), Reminder(before=DAY))))
    assert said[1].endswith("reminders tomorrow at 3:00 PM and Fri, Mar 12 at 2:00 PM")
    said = await person.does(Change(FIRST, Edit(remind=When(TODAYS), keeps_reminders=True)))
    assert said[1].endswith("reminders today at 11:00 AM, tomorrow at 3:00 PM and Fri, Mar 12 at 2:00 PM")
    said = await person.does(Change(FIRST, Edit(remind=When(TODAYS), more_reminders=(Reminder(before=DAY),))))
    assert said[1].endswith("replaces the reminder Fri, Mar 12 at 2:00 PM")
    await person.says("undo")
    assert len((await person.stored())[1].reminders) == 3


@pytest.mark.parametrize("ahead", [Reminder(before=HOUR), Reminder(When(TOMORROWS.replace(hour=10), time(10)))])
async def test_a_reminder_ahead_of_a_repeat_moves_on_with_it(person, ahead):
    weekly = Repeat(frequency="weekly", weekdays=(4,), times=(time(11),))
    await person.does(Add("review", when=When(repeat=weekly), remind=True, reminders=(ahead,)))
    assert (await person.says("done 1"))[1].endswith("reminder Fri, Mar 19 at 10:00 AM")


async def test_only_the_impossible_date_is_asked_about(person):
    await person.does(Add("demo", when=When(FRIDAY), reminders=(Reminder(When(impossible="feb 30")),)))
    await person.says("tomorrow at 11am")
    todo = (await person.stored())[1]
    assert (todo.due_date, todo.reminders) == (FRIDAY, (TOMORROWS,))


async def test_an_impossible_schedule_is_asked_about_as_one(person):
    said = await person.does(Add("blink", when=When(impossible="every 2 minutes"), remind=True))
    assert said[0] == "'every 2 minutes' is no schedule that I can keep. When should it repeat?"
    await person.says("every 10 minutes")
    assert (await person.stored())[1].repeat.interval == 10


@pytest.mark.parametrize("again", ["done", "done 1", "skip this one", "snooze 10 minutes"])
async def test_later_answers_under_a_reminder_change_nothing(person, colleague, again):
    person.place = colleague.place = {"channel": "C1", "reminder": Ref(1, channel="C1"), "occurrence": TODAYS}
    await person.does(STANDUP)
    await person.says("done")
    done_once = await person.stored("C1")
    for who in (colleague, person):
        assert (await who.says(again))[0] == TAKEN_CARE_OF
    assert await person.stored("C1") == done_once
    assert done_once[1].due_date == TOMORROWS


async def test_it_after_a_reminder_is_that_occurrence(person):
    await person.does(STANDUP)
    person.agent.contexts.open("chat", person.now).reminded_of(Ref(1), person.now, TODAYS)
    await person.says("done")
    assert (await person.says("done"))[0] == TAKEN_CARE_OF


async def test_a_button_on_a_later_reminder_of_an_overdue_repeat_works_once(person):
    await person.does(STANDUP)
    person.at("2027-03-11T11:05")
    press = Change(Exactly((Ref(1),), occurrence=TOMORROWS, while_pending=True), Edit(status="completed"))
    assert (await person.does(press))[0] == "Marked 'standup' as complete"
    assert (await person.does(press))[0] == TAKEN_CARE_OF


async def test_a_repeat_is_skipped_paused_and_changed_for_good(person):
    await person.does(STANDUP)
    assert await person.does(Change(It(), Edit(skip_days=(FRIDAY.date(), FRIDAY.date())))) == [
        "Skipped 'standup' for Fri, Mar 12",
        "next due today (Wed, Mar 10) at 11:00 AM · repeats every day except Mar 12, 2027",
    ]
    assert (await person.does(Change(It(), Edit(paused=True))))[0] == "Paused 'standup'"
    person.at("2027-03-15T09:00")
    assert (await person.does(Show()))[1].startswith("#1 standup · paused · repeats")
    resumed = await person.does(Change(FIRST, Edit(paused=False)))
    assert resumed[1].startswith("next due today (Mon, Mar 15) at 11:00 AM")
    later = When(person.now.replace(hour=14), time(14))
    assert (await person.does(Change(FIRST, Edit(when=later, from_now_on=True))))[0].endswith("2:00 PM from now on")
    assert (await person.says("done 1"))[1].startswith("next due tomorrow (Tue, Mar 16) at 2:00 PM")


async def test_a_shift_spares_undated_todos_and_shows_where_the_rest_land(person):
    for title, due in (("demo", FRIDAY), ("someday", None), ("taxes", date(2027, 4, 15))):
        await person.todos.create({"title": title, "due_date": due})
    assert await person.does(Change(Matching(Filter()), Edit(postpone=Length(days=7)))) == [
        "Move 2 pending todos? (yes/no)",
        "#1 demo · Fri, Mar 12 at 3:00 PM → Fri, Mar 19 at 3:00 PM",
        "#3 taxes · Thu, Apr 15 → Thu, Apr 22",
        "1 todo with no due date stays as it is.",
    ]
    await person.says("yes")
    dues = {id: todo.due_date for id, todo in (await person.stored()).items()}
    assert dues == {1: FRIDAY + timedelta(7), 2: None, 3: date(2027, 4, 22)}
    assert await person.does(Change(Matching(Filter(dated=False)), Edit(postpone=DAY))) == [NOTES["nothing_dated"]]


async def test_away_says_when_reminders_stop_and_start(person):
    leave = Away(date(2027, 3, 15), date(2027, 3, 20))
    assert (await person.does(leave))[0] == "Your reminders and digest stop Mon, Mar 15, and start again Sat, Mar 20."
    assert (await person.does(Away()))[0].endswith('stop now, and start again when you say "I\'m back".')
    assert await person.does(Back()) == ["Welcome back. Your reminders and digest are on."]
    assert await person.does(replace(leave, until=date(2027, 3, 14))) == [NOTES["back_before_leaving"]]


async def test_every_occurrence_counts_as_finished(person):
    await person.does(Add("pills", when=When(repeat=Repeat(frequency="daily", times=(time(8), time(20))))))
    for moment in ("2027-03-10T20:05", "2027-03-11T08:05", "2027-03-11T20:05", "2027-03-12T08:05"):
        person.at(moment)
        await person.says("done 1")
    headline, row = await person.says("what did I finish yesterday?")
    assert headline == "You have 1 todo that was finished yesterday, 2 times in all:"
    assert row.startswith("#1 pills · done yesterday at 8:05 PM and yesterday at 8:05 AM · due")
    assert "done today at 8:05 AM, yesterday at 8:05 PM, " in (await person.does(Inspect(FIRST)))[1]
