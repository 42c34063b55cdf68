import io
import random
from contextlib import suppress
from datetime import date, datetime
from zipfile import ZIP_DEFLATED, ZipFile
from zoneinfo import ZoneInfo

import pytest
from openpyxl import Workbook

from bot.files import Item, Reading, Unreadable, read, to_todos
from bot.files.exports import exported
from bot.files.items import MOST_BYTES, MOST_ROWS, MOST_UNPACKED_BYTES
from bot.language.matching.sentence import LocalTime
from todo_mcp.arguments import Import
from todo_mcp.models import Todo
from todo_mcp.rules.imports import imported

NOW = datetime(2027, 3, 10, 12, tzinfo=ZoneInfo("America/New_York"))
SHEET = "Task,Due date,Priority,Done,Tags,Cost\nCafé with Zoë,2027-03-14,High,no,Home,12\nPay rent,2027-02-01,,yes,,\n"
TODOIST = """TYPE,CONTENT,PRIORITY,INDENT,DATE,DATE_LANG
section,Front beds,,,,
task,Prune roses @outdoors,1,1,9 Feb,en
note,Wear gloves,,,,
task,Oil shears,4,2,2 mars 2027 09:35,fr
task,Find oil,3,3,,
task,Water ferns,4,1,ev sun,en
task,Rasen mähen,4,1,jeden Montag,de
"""
TICKTICK = """"Date: 2027-03-01+0000"
Folder Name,List Name,Title,Due Date,Reminder,Repeat,Priority,Status,Completed Time,Timezone,Is All Day,taskId,parentId
,Car,Tyres,2027-04-01T22:00:00+0000,-PT30M,FREQ=YEARLY,5,0,2026-04-02T10:00:00+0000,Europe/Paris,true,1,
,Car,Get a quote,2027-04-01T22:00:00+0000,,,1,2,,,true,2,1
,Car,Sell it,,,,0,-1,,,,3,
"""


def reading(content, name="list.csv", now=NOW, day_first=False):
    return read(name, content.encode() if isinstance(content, str) else content, LocalTime(now, day_first))


def accepted(found):
    """The todos, once the server's own rules have taken each."""
    todos = to_todos(found)
    for todo in Import.model_validate({"todos": todos}).todos:
        for each in (todo, *todo.steps):
            imported(each, "U1", NOW)
    return todos


def todos(content, **options):
    return accepted(reading(content, **options))


def picked(found, *names):
    return [tuple(todo.get(name) for name in names) for todo in found]


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook():
    book = Workbook()
    book.active.append(["Task", "Due date", "Priority", "Done", "Tags", "Cost"])
    book.active.append(["Café with Zoë", date(2027, 3, 14), "High", False, "Home", 12])
    book.active.append(["Pay rent", date(2027, 2, 1), None, True])
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_a_sheet_is_read_by_its_header_and_other_columns_go_to_the_note():
    assert picked(todos(SHEET), "title", "due_date", "priority", "status", "tags", "description") == [
        ("Café with Zoë", "2027-03-14", "high", "pending", ["home"], "Cost: 12"),
        ("Pay rent", "2027-02-01", "medium", "completed", None, None),
    ]


SAVED_AS = {
    "semicolons": SHEET.replace(",", ";"),
    "tabs": SHEET.replace(",", "\t"),
    "spaces": SHEET.replace(",", " , "),
    "title": f"Tasks\nMine, for spring\n\n{SHEET}",
    "empty rows": SHEET.replace("\n", "\r\n,,,\r\n\r\n"),
    "case": SHEET.replace("Due date", "DUE_DATE").replace("High", "HIGH"),
    "total": f"{SHEET}Total,,,,,12\n",
    "fence": f"```csv\n{SHEET}```\n",
    "day first": SHEET.replace("2027-03-14", "14/3/27").replace("2027-02-01", "1/2/27"),
    "words": SHEET.replace("2027-03-14", "14 März 2027").replace("2027-02-01", '"Feb 1, 2027"'),
    "serial": SHEET.replace("2027-03-14", "46460"),
    "xlsx": workbook(),
    **{encoding: SHEET.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_however_it_is_saved_it_gives_the_same_todos(way):
    # A date that is spelled another way gives another key, and the todo is then known by its alias.
    assert [each | {"key": ""} for each in todos(SAVED_AS[way])] == [each | {"key": ""} for each in todos(SHEET)]


@pytest.mark.parametrize(
    ("dates", "day_first", "due", "order"),
    [
        (["3/4/2027"], False, "2027-03-04", "month first, by your locale"),
        (["3/4/2027"], True, "2027-04-03", "day first, by your locale"),
        (["3/4/2027 5:30 PM", "13/4/2027"], False, "2027-04-03T17:30:00", "day first, as 13/4/2027 shows"),
        (["03.04.2027"], False, "2027-04-03", "day first, as dates with dots are"),
        (["2027/4/3"], True, "2027-04-03", None),
    ],
)
def test_numeric_dates_are_settled_for_the_whole_file(dates, day_first, due, order):
    found = reading("Task,Due\n" + "".join(f"a,{each}\n" for each in dates), day_first=day_first)
    assert (accepted(found)[0]["due_date"], found.date_order) == (due, order)


@pytest.mark.parametrize("text", ["soon", "2027-02-30", "7", "March", "March 2027", "0001-01-01", "every so often"])
def test_what_names_no_day_is_kept_and_counted(text):
    found = reading(f"Task,Due\na,{text}\n")
    assert picked(accepted(found), "due_date", "description") == [(None, f"Due: {text}")]
    assert found.lost == {"dates that couldn't be carried kept in the note": 1}


def test_a_todoist_backup():
    roses, ferns, lawn = todos(zipped({"Garden [123].csv": TODOIST, "__MACOSX/._Garden.csv": b"\0"}), name="b.zip")
    assert picked([roses], "title", "priority", "due_date", "tags", "description") == [
        ("Prune roses", "high", "2027-02-09", ["garden", "front-beds", "outdoors"], "Wear gloves")
    ]
    assert picked(roses["steps"], "priority", "due_date") == [("medium", "2027-03-02T09:35:00"), ("low", None)]
    assert ferns["repeat"] == {"frequency": "weekly", "weekdays": [6]}
    assert picked([lawn], "due_date", "description") == [(None, "DATE: jeden Montag")]


def test_a_ticktick_backup():
    tyres, sell = todos(TICKTICK)
    assert picked([tyres, *tyres["steps"], sell], "status", "priority", "due_date") == [
        ("pending", "high", "2027-04-02"),
        ("completed", "low", "2027-04-02"),
        ("archived", "medium", None),
    ]
    assert (tyres["repeat"]["frequency"], tyres["reminders"]) == ("yearly", ["2027-04-01T23:30:00"])


@pytest.mark.parametrize("status", ["-1", "-2", "-1.0", "−1", "–1", "(1)", "1-", "'-1"])
def test_a_negative_ticktick_status_is_archived_however_it_is_written(status):
    assert picked(todos(TICKTICK.replace(",-1,", f",{status},"))[1:], "status", "description") == [("archived", None)]


def test_a_reminder_before_a_date_that_has_passed_is_kept():
    assert todos("Task,Due,Reminder\na,2020-01-02 10:00,-PT1H\n")[0]["reminders"] == ["2020-01-02T09:00:00"]


def test_outlook_splits_a_reminder_over_three_columns():
    header = "Subject,Due Date,Reminder On/Off,Reminder Date,Reminder Time,% Complete\n"
    found = todos(f"{header}a,,True,4/20/2027,1:15:00 PM,0\nb,,False,4/20/2027,1:15:00 PM,1.000\n")
    assert picked(found, "reminders", "status") == [(["2027-04-20T13:15:00"], "pending"), (None, "completed")]


def test_a_parent_named_twice_is_the_nearest_above():
    found = todos("Name,Parent task\nTrip,\nTrip,\nPack,Trip\nLost,Gone\n")
    assert [len(each.get("steps", [])) for each in found] == [0, 1, 0]
    assert found[2]["description"] == "Parent: Gone"


def test_our_own_export_comes_back_whole():
    kept = {
        "title": "=1+1",
        "description": "-a\r\nb",
        "status": "archived",
        "priority": "low",
        "due_date": "2027-03-11T09:00:00-05:00",
        "tags": ["none", "b_c"],
        "reminders": ["2027-03-11T07:00:00-05:00", "2027-03-11T08:00:00-05:00"],
        "repeat": {"frequency": "daily"},
        "muted": True,
        "source_url": "https://example.com/a",
        "created_at": "2027-01-01T09:00:00-05:00",
        "completed_at": "2027-03-10T09:00:00-05:00",
        "completions": [{"at": "2027-03-10T09:00:00-05:00", "by": "U1", "occurrence": "2027-03-10"}],
    }
    top = Todo(id=4, version=2, creator="U1", remind_at=kept["reminders"][0], **kept)
    step = Todo(id=2, version=1, creator="U1", title="Total", created_at=NOW, parent=4)
    [todo] = accepted(found := reading(exported([top, step], "csv")))
    assert {name: todo[name] for name in kept} == kept
    assert (picked(todo["steps"], "title"), found.lost) == ([("Total",)], {})


def test_keys_last_from_day_to_day_and_tell_rows_and_files_apart():
    text = "ID,Task,Due\n1,Call,tomorrow\n2,Call,tomorrow\n"
    keys = picked(todos(text), "key")
    assert keys == picked(todos(text, now=NOW.replace(day=20), name="copy.csv"), "key")
    assert len({*keys, *picked(todos("ID,Task\n1,Write\n"), "key")}) == 3


def test_what_is_too_much_for_a_todo_is_kept_or_counted():
    long = Item("word " * 60, tags=["2027 Goals", "42"], due=date(1066, 10, 14))
    circle = [Item("a\0", key="a", parent="b"), Item("b", "x" * 3000, key="b", parent="a")]
    first, *others = accepted(found := Reading("test", [long, Item(" \0"), *circle]))
    assert (first["title"] + first["description"]).count("word") == 60
    assert first["description"].endswith("Tags: 42\nDue: 1066-10-14")
    assert (first["tags"], picked(others, "title")) == (["goals-2027"], [("a",), ("b",)])
    to_todos(found)
    assert (len(found.lost), found.lost.total()) == (6, 7)


REFUSED = {
    "empty": lambda: "",
    "which column": lambda: "milk,done\neggs,done\n",
    "Line 3 has a stray quotation": lambda: 'Task\na\n"b\nc\n',
    "13/1/2027.*1/13/2027": lambda: "Task,Due\na,13/1/2027\nb,1/13/2027\n",
    "calendar of events": lambda: "Subject,Start Date,Start Time,End Date,End Time\n",
    "isn't a format": lambda: b"%PDF-1.7",
    "over 50 MB": lambda: bytes(MOST_BYTES + 1),
    "100,000 rows": lambda: "Task\n" + "a\n" * (MOST_ROWS + 1),
    "500 columns": lambda: "Task" + ",a" * 500,
    "50 levels": lambda: "ID,Task,Parent\n" + "".join(f"{n},a,{n + 1}\n" for n in range(60)),
    "unpacks to over": lambda: zipped({"xl/workbook.xml": bytes(MOST_UNPACKED_BYTES + 1)}),
    "over 100,000": lambda: zipped({"xl/workbook.xml": "", "xl/worksheets/1.xml": "<row></row>" * 2 * MOST_ROWS}),
    "damaged": lambda: workbook()[:-40],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(Unreadable, match=cause):
        todos(REFUSED[cause]())


def test_a_mangled_file_is_refused_or_gives_todos_that_the_server_takes():
    chance = random.Random(1)
    own = exported(
        [Todo(id=1, version=1, creator="U", title="a", created_at=NOW, repeat={"frequency": "daily"})], "csv"
    )
    samples = [SHEET.encode(), TODOIST.encode(), TICKTICK.encode(), own, workbook(), zipped({"a.csv": TODOIST})]
    scraps = [b",", b'"', b"\n", b"\0", b"\xff", b"9999", b"-", b"0", b"", b"/", b"{", b"e9", "İ²".encode()]
    read_whole = 0
    for _ in range(300):
        data = bytearray(chance.choice(samples))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 3)] = chance.choice(scraps)
        with suppress(Unreadable):
            read_whole += bool(todos(bytes(data)))
    assert read_whole > 100


def test_our_two_exports_give_a_todo_the_same_key():
    mine = [Todo(id=1, version=1, creator="U1", title="a", created_at=NOW)]
    assert todos(exported(mine, "csv")) == todos(exported(mine, "json"), name="list.json")


def test_a_repeat_that_has_ended_does_not_stop_the_import():
    found = reading("Task,Repeat\na,FREQ=DAILY;UNTIL=20200101\n")
    assert (picked(accepted(found), "repeat"), found.lost) == ([(None,)], {"repeats that have ended left out": 1})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pasted", "buy milk\ncall Ann, then Bo\n"),
        ("pasted", "Task\tDue\nbuy milk\t\ncall Ann, then Bo\t\n"),
        ("notes.txt", "Plans\n\n- [ ] buy milk\n- [ ] call Ann, then Bo\n"),
        ("work.txt", "(A) buy milk\ncall Ann, then Bo\n"),
    ],
)
def test_a_format_is_recognised_without_the_help_of_a_name(name, text):
    assert picked(todos(text, name=name), "title") == [("buy milk",), ("call Ann, then Bo",)]
