"""What a later import adds to a list that has had one."""

import random
from datetime import timedelta

import pytest

from bot.files.exports import exported
from tests.files.test_tables import NOW, todos
from todo_mcp.arguments import Filter


@pytest.fixture
def added(person):
    async def added(content, **options):
        return (await person.todos.import_todos(todos(content, **options))).added

    return added


@pytest.mark.parametrize(
    ("first", "later", "new"),
    [
        ("3/4/2027,,", "4/3/2027,,", 1),
        ("2027-03-04,,", "2027-04-03,,", 1),
        ("3/4/2027,,every year", "4/3/2027,,every year", 1),
        ("3/4/2027,9:00,", "3/4/2027,17:00,", 1),
        ("every monday,,", "every friday,,", 1),
        (",,every monday", ",,every friday", 1),
        ("3/4/2027,,", "2027-03-04,,", 0),
        ("2027-03-04,,", "03/04/27,,", 0),
    ],
)
async def test_a_row_is_new_only_if_it_is_for_another_time(added, first, later, new):
    assert await added(f"Task,Due,Time,Repeat\nRent,{first}\n") == 1
    assert await added(f"Task,Due,Time,Repeat\nRent,{later}\n") == new


async def test_a_todo_stands_for_one_row(added):
    await added("Task,Due\nRent,3/4/2027\n")
    assert await added("Task,Due\nRent,3/4/2027\nRent,4/3/2027\n", day_first=True) == 1


async def test_the_same_file_adds_nothing_however_and_whenever_it_is_read(added):
    chance = random.Random(1)
    dates = ["3/4/2027", "4/3/2027", "3/4", "2027-03-04", "2027-04-03", "2027-03-11", "tomorrow", "every day", ""]
    for n in range(20):
        rows = [f"Rent {n},{chance.choice(dates)},{chance.choice(['', 'FREQ=WEEKLY'])}\n" for _ in range(6)]
        text = "".join(["Task,Due,Repeat\n", *rows])
        assert await added(text) == len(rows)
        assert await added(text, day_first=True, now=NOW + timedelta(chance.randrange(3))) == 0


@pytest.mark.parametrize("format", ["csv", "json", "ics"])
async def test_an_export_brings_back_to_its_own_list_only_what_was_deleted(person, colleague, added, format):
    launch = {"title": "launch", "steps": [{"title": "post"}, {"title": "mail"}]}
    await person.todos.create_many([launch, {"title": "bins", "repeat": {"frequency": "daily"}}])
    await added("Task\nRent\n")
    file, name = exported(await person.todos.select(Filter(status="all")), format), f"todos.{format}"
    assert await added(file, name=name) == 0
    await person.todos.update([{"id": 1, "title": "relaunch"}, {"id": 4, "status": "completed"}])
    await person.todos.delete([{"id": 3}])
    assert [await added(file, name=name) for _ in range(2)] == [1, 0]
    back = (await person.stored())[6]
    assert (back.title, back.parent) == ("mail", 1)
    await colleague.todos.create({"title": "their own #1"})
    assert (await colleague.todos.import_todos(todos(file, name=name))).added == 5
