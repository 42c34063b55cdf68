"""It is Wednesday 10 March 2027, at 10:00."""

import random
from dataclasses import replace
from datetime import date, timedelta

import pytest

from bot.commands import Change, Edit, ListTags, More, Plan, Positions, RenameTag, Review, Show
from bot.slack.views.blocks import draw
from bot.slack.views.buttons import Origin, decode, encode
from bot.wording import filters
from bot.wording.message import Row
from bot.wording.reply import worded
from tests.conftest import WEDNESDAY
from todo_mcp.arguments import Filter


def march(day):
    return date(2027, 3, day)


NEXT_WEEK = Show(Filter(due_from=march(15), due_to=march(21)))


async def has(person, title, due=None, channel=None, **fields):
    await replace(person.todos, channel=channel).create({"title": title, "due_date": due, **fields})


async def test_a_list_has_headings_and_its_rows_do_not_repeat_them(person):
    dues = [None, "2027-04-01", march(12), "2027-03-11T15:00", march(10), "2027-03-10T08:00", march(1)]
    for number, due in enumerate(dues, 1):
        await has(person, f"t{number}", due)
    assert await person.does(Show()) == [
        "You have 7 todos:",
        "Overdue",
        "#7 t7 · ⚠ overdue since Mon, Mar 1",
        "#6 t6 · ⚠ overdue since today at 8:00 AM",
        "Today",
        "#5 t5",
        "Tomorrow",
        "#4 t4 · due at 3:00 PM",
        "Friday, Mar 12",
        "#3 t3",
        "Later",
        "#2 t2 · due Thu, Apr 1",
        "No date",
        "#1 t1",
    ]


@pytest.mark.parametrize("command", [Show(), Show(by_owner=True), Plan(), Review(), NEXT_WEEK])
async def test_positions_follow_what_is_shown_and_slack_can_draw_it(person, command):
    chance, person.place = random.Random(1), {"channel": "C1"}
    for number in range(1, 41):
        due = WEDNESDAY + timedelta(hours=chance.randint(-60, 300))
        parent = {"parent": number - 1} if number % 4 == 0 else {}
        fields = {"priority": chance.choice(["high", "low"]), "assignee": chance.choice(["U2", "U3", None]), **parent}
        await has(person, f"t{number}", chance.choice([None, due, due.date()]), "C1", **fields)
    await has(person, "water", channel="C1", repeat={"frequency": "hourly"})
    message = worded(await person.press(command))
    listing = person.agent.contexts.open("chat", person.now).last_listed_todos
    shown = [part.id for part in message if isinstance(part, Row)]
    assert shown == [ref.id for ref in listing.shown] != []
    blocks = draw(message, Origin("U1", "chat"))
    assert len(blocks) <= 50
    assert sum("accessory" in block for block in blocks) == len(shown)


async def test_a_range_has_the_occurrences_to_come_but_no_way_to_tick_them(person):
    await has(person, "bins", repeat={"frequency": "weekly", "weekdays": [3]})
    await has(person, "hall", march(19))
    assert await person.does(NEXT_WEEK) == [
        "You have 2 todos due next week:",
        "Thursday, Mar 18",
        "↻ bins · repeat of #1",
        "Friday, Mar 19",
        "#2 hall",
    ]
    assert (await person.does(Change(Positions((0,)), Edit(status="completed"))))[0] == "Marked 'hall' as complete"


async def test_a_frequent_repeat_is_one_line_a_day_and_a_long_range_is_cut(person):
    await has(person, "blink", repeat={"frequency": "minutely", "interval": 5})
    assert sum("↻" in line for line in await person.does(NEXT_WEEK)) == 7
    said = await person.does(Show(Filter(due_to=date(2999, 1, 1))))
    assert sum("↻" in line for line in said) == 35
    assert said[-1].startswith("More repeats come round")


async def test_each_occurrence_is_on_one_page(person):
    await has(person, "walk", repeat={"frequency": "daily"})
    for number in range(25):
        await has(person, f"t{number}", march(16 if number < 20 else 20))
    pages = [await person.does(NEXT_WEEK), await person.does(More())]
    assert [sum("↻" in line for line in page) for page in pages] == [2, 5]


async def test_a_plan_has_what_presses_or_else_what_comes_next(person):
    assert await person.does(Plan()) == ["You have no todos, so the day is clear."]
    await has(person, "shed", march(30))
    assert await person.does(Plan()) == [
        "Nothing is overdue, due today or urgent.",
        "Up next",
        "#1 shed · due Tue, Mar 30",
    ]
    await has(person, "leak", priority="high")
    await has(person, "deck", march(10), priority="high")
    await has(person, "tax", march(9))
    assert await person.does(Plan()) == [
        "You have 1 todo overdue, 1 due today and 1 urgent:",
        "Overdue",
        "#4 tax · ⚠ overdue since yesterday",
        "Today",
        "#3 deck · high priority",
        "Urgent",
        "#2 leak · high priority",
    ]


async def test_the_button_that_catches_up_asks_first_and_outlives_a_restart(person):
    for number in range(8):
        await has(person, f"t{number}", march(1))
    (button,) = worded(await person.press(Plan()))[-1].buttons
    person.agent.contexts.clear()
    action = decode(encode(button, Origin("U1", "chat"))).button.action
    assert (await person.does(action.command, personal=action.personal))[0] == "Move 8 pending todos to today? (yes/no)"
    await person.says("yes")
    assert {todo.due_date for todo in (await person.stored()).values()} == {march(10)}


async def test_a_review(person):
    person.at("2027-01-04T09:00")
    for title, due in (("piano", None), ("tax", march(1)), ("deck", march(9)), ("milk", None)):
        await has(person, title, due)
    person.at("2027-03-09T09:00")
    await person.todos.update([{"id": 3, "due_date": march(19)}, {"id": 4, "status": "completed"}])
    await person.todos.delegate("U2", "UTC", {"title": "the budget"})
    person.at("2027-03-10T10:00")
    assert await person.does(Review()) == [
        "This week: 1 todo finished.",
        "Mon · 0",
        "Tue █ 1",
        "Wed · 0",
        "Finished",
        "#4 milk · completed",
        "Overdue",
        "#2 tax · ⚠ overdue since Mon, Mar 1",
        "Pushed later",
        "#3 deck · due Fri, Mar 19",
        "Untouched for 30 days",
        "#1 piano",
        "Waiting on",
        "#None the budget · <@U2>",
    ]
    assert (await person.does(Review(last_week=True)))[0] == "Last week: nothing finished."


async def test_a_channels_review_is_its_own_and_pings_nobody(person):
    await has(person, "secret", march(1))
    await has(person, "pricing", march(1), channel="C1", assignee="U2")
    person.place = {"channel": "C1"}
    assert await person.does(Review()) == [
        "This week in this channel: nothing finished.",
        "Overdue",
        "#1 pricing · ⚠ overdue since Mon, Mar 1 · assigned to <~@U2>",
    ]


async def test_a_tag_is_renamed_after_a_yes_and_undo_parts_a_merge(person):
    for tags in (["job"], ["job", "work"], ["work"], ["work"]):
        await has(person, "t", tags=tags)
    before = ["You have 2 tags:", "#work · 3 todos", "#job · 2 todos"]
    assert (await person.does(RenameTag("job", "work")))[0] == "Rename #job to #work on 2 todos? (yes/no)"
    assert await person.does(ListTags()) == before
    await person.does(RenameTag("job", "work"))
    await person.says("yes")
    assert await person.does(ListTags()) == ["You have 1 tag:", "#work · 4 todos"]
    await person.says("undo")
    assert await person.does(ListTags()) == before
    assert await person.does(RenameTag("play", "fun")) == ["No todo is tagged #play, so I renamed nothing."]
    assert "starts with a letter" in (await person.does(RenameTag("job", "9 to 5")))[0]


async def test_words_that_were_not_applied_are_owned_up_to(person):
    assert (await person.does(Show(unread="quick")))[-1] == "I can't filter by 'quick', so I didn't apply it."


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        (Filter(overdue=True, due_from=march(1), due_to=march(7)), "overdue from last week"),
        (Filter(due_from=march(1), due_to=march(31)), "due this month"),
        (Filter(status="all", completed_from=march(8), completed_to=march(14)), "that were finished this week"),
        (Filter(any_tags=("a", "b"), without_tags=("c",)), "tagged #a or #b, not tagged #c"),
        (Filter(all_tags=("a", "b"), sort="oldest"), "tagged both #a and #b, oldest first"),
        (Filter(created_from=march(10), created_to=march(10), repeating=True), "added today, set to repeat"),
        (Filter(dated=True, without_priority="low"), "with a due date, without low priority"),
        (Filter(has_reminders=False, tagged=False), "with no reminder, with no tags"),
        (Filter(without_words="tax"), "not matching 'tax'"),
        (
            Filter(slipped_from=march(9), updated_before=march(10)),
            "pushed later since yesterday, untouched since today",
        ),
    ],
)
def test_a_filter_in_words(wanted, words):
    assert filters.described(wanted, "", 2, WEDNESDAY) == f" {words}"
