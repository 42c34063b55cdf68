"""Making steps, and what finishing or deleting a parent or a step leads to."""

from datetime import date

import pytest

from bot.commands import Add, AddSteps, Change, Delete, Edit, Ids, Named, Undo, When
from bot.wording.phrases import NOTES

LAUNCH = Add("launch", steps=(Add("write copy"), Add("book ads")))
DONE = Edit(status="completed")


async def statuses(person):
    return [todo.status for _, todo in sorted((await person.stored()).items())]


async def test_a_todo_and_its_steps_take_one_call_and_one_undo(person):
    assert (await person.press(LAUNCH)).tools == ["todos.create_many"]
    assert {id: todo.parent for id, todo in (await person.stored()).items()} == {1: None, 2: 1, 3: 1}
    assert await person.does(Undo()) == ["Undone: removed 'launch' and 2 steps"]
    assert await person.stored() == {}


async def test_each_step_has_its_own_owner_and_date(person):
    person.place = {"channel": "C1"}
    await person.does(Add("launch"))
    steps = (Add("write copy", for_users=("U2",), when=When(date(2027, 3, 12))), Add("book ads"))
    assert await person.does(AddSteps(Named("launch"), steps)) == [
        "Added 2 steps to 'launch' (#1) · 0 of 2 steps done",
        "↳ #2 write copy · <@U2> · due Fri, Mar 12",
        "↳ #3 book ads",
    ]
    await person.does(Undo())
    assert list(await person.stored("C1")) == [1]
    await person.does(Undo())
    assert await person.stored("C1") == {}


async def test_steps_go_to_the_parent_that_is_chosen(person):
    for title in ("launch the app", "launch the site"):
        await person.does(Add(title))
    assert (await person.press(AddSteps(Named("launch"), LAUNCH.steps))).kinds == ["choosing"]
    await person.says("#2")
    assert (await person.stored())[2].steps.total == 2


@pytest.mark.parametrize(
    ("parent", "step", "note"),
    [
        (2, Add("find a writer"), "steps_one_level"),
        (1, Add("find a writer", for_users=("U2",)), "steps_need_channel"),
        (1, Add("", points=True), "step_needs_title"),
        (1, Add("x" * 256), "title_too_long"),
        (1, Add("print", when=When(impossible="feb 30")), "step_needs_date"),
    ],
)
async def test_one_bad_step_stores_none(person, parent, step, note):
    await person.does(LAUNCH)
    assert await person.does(AddSteps(Ids((parent,)), (Add("order cake"), step))) == [NOTES[note]]
    assert len(await person.stored()) == 3


async def test_a_request_carries_its_steps_in_its_note(person, colleague):
    await person.does(Add("launch", steps=LAUNCH.steps, for_users=("U2",)))
    assert (await colleague.stored())[1].description == "• write copy\n• book ads"


@pytest.mark.parametrize("target", [Ids((1,)), Named("launch")])
async def test_completing_a_parent_asks_and_one_undo_reverts_all(person, target):
    await person.does(LAUNCH)
    assert await person.does(Change(target, DONE)) == [
        "Mark 'launch' and 2 open steps as complete? (yes/no)",
        "↳ #2 write copy",
        "↳ #3 book ads",
    ]
    assert await statuses(person) == ["pending"] * 3
    assert await person.says("yes") == ["Marked 'launch' and 2 steps as complete"]
    assert await statuses(person) == ["completed"] * 3
    await person.does(Undo())
    assert await statuses(person) == ["pending"] * 3
    await person.does(Undo())
    assert await statuses(person) == []


async def test_the_last_step_offers_to_complete_its_parent(person):
    await person.does(LAUNCH)
    assert (await person.does(Change(Ids((2,)), DONE)))[-1] == "'launch' (#1): 1 of 2 steps done"
    assert (await person.does(Change(Ids((3,)), DONE)))[-1].startswith("That was the last step of 'launch'")
    assert (await statuses(person))[0] == "pending"
    await person.says("yes")
    assert await statuses(person) == ["completed"] * 3


async def test_deleting_a_parent_names_every_step_that_goes_with_it(person):
    await person.does(LAUNCH)
    await person.does(Change(Ids((2,)), DONE))
    asked, *steps = await person.does(Delete(Ids((1,))))
    assert asked == "Delete 'launch' and 2 steps? This cannot be undone. (yes/no)"
    assert sorted(steps) == ["↳ #2 write copy", "↳ #3 book ads"]
    assert await person.says("yes") == ["Deleted 'launch' and 2 steps"]
    assert await person.stored() == {}
