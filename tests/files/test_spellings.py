"""What a file means doesn't depend on how it was saved or read."""

import json
from datetime import UTC, datetime
from unicodedata import normalize

import pytest

from bot.files.exports import exported
from tests.files.test_tables import NOW, accepted, picked, reading, todos, zipped
from todo_mcp.models import Todo


@pytest.mark.parametrize("text", ["1-2 days", "in 1–2 weeks", "3 to 5 May", "2 days", "3 hours", "2 Wochen"])
def test_a_range_or_a_length_of_time_is_no_date(text):
    found = reading(f"Task,Due\nPaint,{text}\n")
    assert picked(accepted(found), "due_date", "description") == [(None, f"Due: {text}")]
    assert found.lost == {"dates that couldn't be carried kept in the note": 1}


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("in 2 days", "03-12"),
        ("2 days ago", "03-08"),
        ("9 Feb", "02-09"),
        ("today", "03-10"),
        ("Sat 3/4/2027", "04-03"),
    ],
)
def test_words_that_name_a_day_are_read(text, due):
    assert picked(todos(f"Task,Due\nPaint,{text}\n", day_first=True), "due_date") == [(f"2027-{due}",)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Task,Due\nPaint,3/4/2027\n"),
        ("a.csv", "Task,Due\nPaint,03-04-27 5:30 PM\n"),
        ("todo.txt", "Paint due:3/4/2027"),
        ("a.md", "- [ ] Paint 📅 3/4/2027"),
    ],
)
def test_a_key_is_the_same_in_either_order_of_day_and_month(name, text):
    (one,), (other,) = (todos(text, name=name, day_first=each) for each in (True, False))
    assert one["due_date"] != other["due_date"]
    assert one["key"] == other["key"]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_apostrophes_and_snoozes_come_back_from_our_export(format):
    titles = ["=1+1", "'=1+1", "''-5", "' @home", "'tis", "10\xa0kg", normalize("NFD", "café")]
    fields = {"version": 1, "creator": "U1", "created_at": NOW, "snoozed_until": datetime(2027, 4, 1, 9, tzinfo=UTC)}
    ours = [Todo(id=id, title=title, **fields) for id, title in enumerate(titles, 1)]
    found = todos(exported(ours, format), name=f"a.{format}")
    assert picked(found, "title", "snoozed_until") == [(title, "2027-04-01T09:00:00+00:00") for title in titles]


@pytest.mark.parametrize(
    ("name", "text", "saved"),
    [
        ("todo.txt", "(A) Café", lambda text: normalize("NFD", text)),
        ("a.md", "# Home\n- [ ] Paint it", lambda text: text.replace(" ", "\xa0")),
        ("a.ics", "BEGIN:VTODO\nSUMMARY:Paint it\nEND:VTODO\n", lambda text: text.replace(" ", "\xa0")),
        ("a.json", '[{"gid":"1","name":"Paint it"}]', lambda text: text.replace(" ", "\u202f")),
        ("a.csv", "Task\nPaint it\n", lambda text: text.replace(" ", "\xa0")),
        ("a.ics", "BEGIN:VTODO\nSUMMARY:Paint\nEND:VTODO\n", lambda text: text.replace("\n", "\r")),
    ],
)
def test_text_saved_another_way_gives_the_same_todos(name, text, saved):
    assert todos(saved(text), name=name) == todos(text, name=name)


def takeout(*tasks, **recurrence):
    tasks = {"kind": "tasks#tasks", "items": tasks, "recurrences": [{"id": "bins", **recurrence}]}
    return todos(json.dumps(tasks), name="Tasks.json")


def test_a_takeout_needs_no_unpacking():
    tasks = json.dumps({"kind": "tasks#tasks", "items": [{"title": "Tyres"}]})
    packed = zipped({"Takeout/Tasks/Tasks.json": tasks, "Takeout/archive_browser.html": "<html>"})
    assert picked(todos(packed, name="takeout.zip"), "title") == [("Tyres",)]


def bins(day, status):
    scheduled = [{"current": True, "start": f"2027-03-{day:02}T00:00:00Z"}]
    return {
        "id": f"t{day}",
        "title": "Bins",
        "status": status,
        "task_recurrence_id": "bins",
        "scheduled_time": scheduled,
    }


FORTNIGHTLY = {"interval": {"interval_multiplier": 2, "weekly": {"day_of_week": ["MONDAY"]}}}


@pytest.mark.parametrize("due", ["2027-03-05T00:00:00.000Z", "2027-03-04T19:00:00-05:00", "2027-03-05T00:00:00+09:00"])
def test_a_google_due_date_is_its_day_in_any_zone(due):
    assert picked(takeout({"title": "Paint", "due": due}), "due_date") == [("2027-03-05",)]


@pytest.mark.parametrize("coming", [[], [bins(15, "needsAction")]])
def test_a_google_series_is_one_todo_with_its_history(coming):
    (todo,) = takeout(bins(1, "completed"), *coming, schedule=FORTNIGHTLY)
    assert (todo["status"], todo["due_date"]) == ("pending", "2027-03-15")
    assert picked([todo["repeat"]], "frequency", "interval", "weekdays") == [("weekly", 2, [0])]
    assert picked(todo["completions"], "occurrence") == [("2027-03-01",)]


def test_a_stopped_google_series_does_not_repeat():
    found = takeout(bins(1, "completed"), bins(15, "needsAction"), schedule=FORTNIGHTLY, stopped=True)
    assert picked(found, "status", "repeat") == [("completed", None), ("pending", None)]


def test_a_google_rule_that_we_cannot_follow_goes_to_the_note():
    (todo,) = takeout(bins(15, "needsAction"), schedule=FORTNIGHTLY | {"end_condition": {"count": 3}})
    assert "repeat" not in todo
    assert todo["description"] == (
        "Repeats: interval (interval multiplier 2, weekly (day of week monday)), end condition (count 3)"
    )


def test_rows_with_day_and_month_swapped_are_two_todos():
    assert len({todo["key"] for todo in todos("Task,Due\nRent,2027-03-04\nRent,2027-04-03\n")}) == 2
