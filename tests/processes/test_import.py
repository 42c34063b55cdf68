import json

import pytest

from bot.files.items import MOST_BYTES
from tests.processes.conftest import on_sqlite


async def titles(commands, *whose):
    return [todo["title"] for todo in json.loads((await commands.run("todo-bot", "export", *whose))[1])]


async def test_a_file_is_imported_once_with_a_report(commands):
    (commands.folder / "tasks.csv").write_text("Task,Due date\nrenew the lease,3/4/2031\norder toner,\n")
    whose = ("--team", "T1", "--user", "U1")
    code, report = await commands.run("todo-bot", "import", "tasks.csv", "--day-first", *whose)
    assert code == 0
    assert report.startswith("Imported 2 todos")
    assert "day first" in report
    assert "nothing new" in (await commands.run("todo-bot", "import", "tasks.csv", "--day-first", *whose))[1]
    assert await titles(commands, *whose) == ["renew the lease", "order toner"]
    assert "DUE;VALUE=DATE:20310403" in (await commands.run("todo-bot", "export", "--format", "ics", *whose))[1]


@on_sqlite
@pytest.mark.parametrize(("size", "cause"), [(None, "No such file"), (MOST_BYTES + 1, "over 50 MB")])
async def test_a_file_that_cannot_be_imported_gives_one_line(commands, size, cause):
    if size:
        with (commands.folder / "tasks.csv").open("wb") as file:
            file.truncate(size)
    code, said = await commands.run("todo-bot", "import", "tasks.csv")
    [line] = said.splitlines()
    assert code == 1
    assert cause in line
    assert line.endswith("Nothing was imported.")
    assert "has no todos" in (await commands.run("todo-bot", "export"))[1]


@on_sqlite
async def test_chat_points_to_the_command_and_exports_a_calendar(commands):
    _, said = await commands.run("todo-bot", "chat", typed="import\nadd buy milk\nexport as ics\n")
    assert "todo-bot import FILE" in said
    [saved] = commands.folder.glob("todos-*.ics")
    assert "SUMMARY:buy milk" in saved.read_text()
