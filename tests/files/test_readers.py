"""The formats that aren't tables."""

import json
import random
from contextlib import suppress
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from bot.files import Unreadable, ical, json_files, markdown, to_todos, todotxt
from bot.files.exports import exported
from bot.language.matching.sentence import LocalTime
from todo_mcp.arguments import Import
from todo_mcp.models import Completion, Todo
from todo_mcp.repeat import Repeat

PARIS = ZoneInfo("Europe/Paris")
LOCAL = LocalTime(datetime(2027, 3, 10, 12, tzinfo=PARIS))


def paris(day, hour):
    return datetime(2027, 3, day, hour, tzinfo=PARIS)


def todo(id, title, **fields):
    return Todo(id=id, version=1, title=title, creator="U1", created_at=paris(1, 8), **fields)


MONDAYS = Repeat(
    frequency="weekly",
    weekdays=(0,),
    times=(time(9),),
    start=date(2027, 3, 15),
    timezone="Europe/Paris",
    exceptions=((date(2027, 3, 20), date(2027, 3, 30)),),
)
OURS = [
    todo(1, "Prune; then, mulch", description="a\\b\nc", tags=("yard", "q2"), priority="high", due_date=paris(12, 7)),
    todo(2, "Oil shears", parent=1, status="completed", completed_at=paris(2, 9), due_date=date(2027, 3, 2)),
    todo(3, "Bins", repeat=MONDAYS, due_date=paris(15, 9), reminders=(paris(14, 20),)),
    todo(4, "Moved", repeat=MONDAYS, due_date=paris(16, 9), completions=(Completion(at=paris(8, 9), by="U1"),)),
    todo(5, "Shelved", status="archived", reminders=(paris(20, 9),)),
]
CALENDAR = """BEGIN:VCALENDAR
BEGIN:VTODO
UID:a
SUMMARY:Feed the starter
DUE;TZID=Romance Standard Time:20270301T080000
RRULE:FREQ=WEEKLY
BEGIN:VALARM
TRIGGER;RELATED=END:-PT1H
END:VALARM
END:VTODO
BEGIN:VTODO
UID:a
RECURRENCE-ID:20270301T070000Z
COMPLETED:20270301T090000Z
END:VTODO
END:VCALENDAR
"""
TASKWARRIOR = json.dumps(
    [
        {"uuid": "t", "description": "Rent", "status": "recurring", "recur": "3wks", "due": "20270131T230000Z"},
        {"uuid": "u", "description": "Rent", "status": "completed", "recur": "3wks", "due": "20270131T230000Z"}
        | {"parent": "t"},
        {"uuid": "v", "description": "Gone", "status": "deleted"},
    ]
)
GOOGLE = json.dumps(
    {"kind": "tasks#taskLists", "items": [{"title": "Van", "items": [{"title": "Tyres", "due": "2027-04-01T00:00Z"}]}]}
)
TRELLO = json.dumps(
    {
        "name": "Move",
        "lists": [{"id": "l", "name": "Attic", "closed": True}],
        "cards": [{"id": "c", "name": "Boxes", "idList": "l", "due": None}],
        "checklists": [{"idCard": "c", "checkItems": [{"name": "Tape", "state": "incomplete"}]}],
        "actions": [{"type": "commentCard", "data": {"card": {"id": "c"}, "text": "Forty"}}],
    }
)
ASANA = json.dumps(
    {"data": [{"gid": "1", "name": "Gig", "subtasks": [{"gid": "2", "name": "Amp", "completed": True}]}]}
)
TODO_TXT = "(A) 2027-01-02 Ring @sam at 10:30 +flat due:2027-04-01 rec:+2w\nx 2027-02-03 Post it pri:C\n"
CHECKLIST = "# Trip\n- [ ] Visa ⏫ 📅 2027-04-01 #admin\n\t- [X] Photo\n\t- Matte\n```\n- [ ] code\n```\n"
SAMPLES = [
    (ical, CALENDAR),
    (ical, exported(OURS, "ics").decode()),
    *((json_files, text) for text in (TASKWARRIOR, GOOGLE, TRELLO, ASANA, exported(OURS, "json").decode())),
    (todotxt, TODO_TXT),
    (markdown, CHECKLIST),
]


@pytest.mark.parametrize(("reader", "format"), [(ical, "ics"), (json_files, "json")])
def test_our_own_export_comes_back(reader, format):
    items = reader.read(exported(OURS, format).decode(), LOCAL).items
    for item, was in zip(items, OURS, strict=True):
        for name in ("title", "description", "status", "priority", "repeat", "created_at", "completed_at"):
            assert getattr(item, name) == getattr(was, name)
        assert (item.due, tuple(item.reminders)) == (was.due_date, was.reminders)
        assert tuple(filter(None, item.tags)) == was.tags
    assert items[1].parent == items[0].place
    assert format == "ics" or items[3].completions == OURS[3].completions


def test_other_programs_get_the_rule_its_exceptions_and_its_zone():
    lines = exported(OURS, "ics").decode().splitlines()
    assert {"RRULE:FREQ=WEEKLY;BYDAY=MO", "TZID:Europe/Paris"} <= set(lines)
    assert "EXDATE;TZID=Europe/Paris:20270322T090000,20270329T090000" in lines


def test_a_finished_occurrence_moves_its_series_on():
    (item,) = ical.read(CALENDAR, LOCAL).items
    assert (item.due, item.reminders) == (paris(8, 8), [paris(8, 7)])
    assert [each.at for each in item.completions] == [datetime(2027, 3, 1, 9, tzinfo=UTC)]


def test_a_taskwarrior_series_is_one_todo():
    reading = json_files.read(TASKWARRIOR, LOCAL)
    assert [(each.due, each.repeat.interval) for each in reading.items] == [(date(2027, 2, 22), 3)]
    assert reading.lost["deleted tasks left out"] == 1


def test_google_trello_and_asana():
    assert json_files.read(GOOGLE, LOCAL).items[0].due == date(2027, 4, 1)
    (card,) = to_todos(json_files.read(TRELLO, LOCAL))
    assert (card["description"], card["tags"], card["steps"][0]["status"]) == ("Forty", ["move", "attic"], "archived")
    (task,) = to_todos(json_files.read(ASANA, LOCAL))
    assert [(step["title"], step["status"]) for step in task["steps"]] == [("Amp", "completed")]


def test_todo_txt():
    first, second = todotxt.read(TODO_TXT, LOCAL).items
    assert (first.title, first.tags, first.due) == ("Ring @sam at 10:30", ["sam", "flat"], date(2027, 4, 1))
    assert first.repeat == Repeat(frequency="weekly", interval=2)
    assert (second.status, second.priority, second.completed_at) == ("completed", "low", date(2027, 2, 3))


def test_a_checklist():
    (visa,) = to_todos(markdown.read(CHECKLIST, LOCAL))
    assert (visa["title"], visa["priority"], visa["due_date"]) == ("Visa", "high", "2027-04-01")
    assert (visa["tags"], visa["description"], visa["steps"][0]["status"]) == (["trip", "admin"], "Matte", "completed")


def test_a_plain_list_is_a_todo_a_line():
    todos = to_todos(markdown.read("book friday's room\n\n• 3/4 inch pipe\n      washers\n2) [docs](a)\n", LOCAL))
    assert [each["title"] for each in todos] == ["book friday's room", "3/4 inch pipe", "[docs](a)"]
    assert todos[1]["steps"][0]["title"] == "washers"


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (ical, "BEGIN:VTODO\n" * 5000),
        (json_files, "[" * 5000 + "]" * 5000),
        (json_files, '{"gid": "", "name": "a", "subtasks": [' * 99 + "]}" * 99),
        (markdown, "- " * 5000 + "a"),
        (markdown, "".join(f"{' ' * depth}a\n" for depth in range(99))),
    ],
    ids=range(5),
)
def test_deep_nesting_is_refused(reader, text):
    with pytest.raises(Unreadable, match="levels deep"):
        reader.read(text, LOCAL)


@pytest.mark.parametrize(("reader", "text"), SAMPLES, ids=range(len(SAMPLES)))
def test_a_damaged_file_is_refused_or_can_be_stored(reader, text):
    chance, accepted = random.Random(3), 0
    for _ in range(200):
        at, other = chance.randrange(len(text)), chance.randrange(len(text))
        patch = chance.choice(["", "0", "9", "\n", "\0", "-", ";", "é", text[other : other + 12]])
        with suppress(Unreadable):
            todos = to_todos(reader.read(text[:at] + patch + text[at + chance.randrange(3) :], LOCAL))
            Import.model_validate({"todos": todos})
            accepted += 1
    assert accepted > 10
