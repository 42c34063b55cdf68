import random
from datetime import timedelta

import pytest

from tests.conftest import WEDNESDAY, migrated
from tests.server.conftest import BEARINGS, titles
from todo_mcp.caller import Call, Caller
from todo_mcp.store.engines import connect
from todo_mcp.store.tables import LONG_LIST
from todo_mcp.tools.catalog import IN_PROCESS, PUBLIC


async def test_lists_go_by_day_with_what_is_urgent_or_all_day_first(call):
    await call("todos.create", title="undated")
    await call("todos.create", title="undated, high", priority="high")
    await call("todos.create", title="all day", due_date="2027-03-11")
    await call("todos.create", title="evening", due_date="2027-03-11T22:00", priority="low")
    await call("todos.create", title="later", due_date="2027-03-12T01:00")
    await call("todos.create", title="urgent", due_date="2027-03-11T23:00", priority="high")
    assert await titles(call) == ["urgent", "all day", "evening", "later", "undated, high", "undated"]
    page = await call("todos.list", limit=2, offset=3)
    assert ([todo["id"] for todo in page["todos"]], page["total"]) == ([5, 2], 6)
    assert (await call("todos.list", offset=50))["total"] == 6


async def test_an_all_day_date_stays_put_and_is_overdue_from_the_viewers_midnight(call):
    await call("todos.create", title="a", due_date="2027-03-10")
    auckland = {"timezone": "Pacific/Auckland"}
    assert (await call("todos.get", id=1, who=auckland))["due_date"] == "2027-03-10"
    assert await titles(call, overdue=True, who=auckland) == ["a"]
    assert await titles(call, overdue=True, now=WEDNESDAY + timedelta(hours=13, minutes=59)) == []
    assert await titles(call, overdue=True, now=WEDNESDAY + timedelta(hours=14)) == ["a"]


async def test_filters(call):
    await call("todos.create", title="a", due_date="2027-03-11T23:30", tags=["to_do"])
    await call("todos.create", title="b", due_date="2027-03-12", tags=["toxdo"], priority="low")
    await call("todos.create", title="c")
    await call("todos.create", title="d")
    await call("todos.update", id=4, status="completed")
    assert await titles(call, due_from="2027-03-11", due_to="2027-03-11") == ["a"]
    assert await titles(call, tag="to_do") == ["a"]
    assert await titles(call, priority="low") == ["b"]
    assert await titles(call, dated=False) == ["c"]
    assert await titles(call, ids=[3, 1, 2**40]) == ["a", "c"]
    assert await titles(call, status="all", completed_from="2027-03-10", sort="completed") == ["d"]
    assert await call("todos.tags") == BEARINGS | {
        "tags": ["to_do", "toxdo"],
        "counts": {"to_do": 1, "toxdo": 1},
        "total": 2,
    }


async def test_search_ignores_case_and_accents_and_takes_signs_literally(call):
    for title in ("Résumé", "STRASSE", "100% sure", "100 x", 'say "hi"', "Привет"):
        await call("todos.create", title=title)
    await call("todos.create", title="plain", description="Cafe\u0301 notes")
    wanted = {"resume": "Résumé", "straße": "STRASSE", "100%": "100% sure", '"hi"': 'say "hi"', "ПРИВ": "Привет"}
    for search, title in (wanted | {"notes CAFÉ": "plain"}).items():
        assert await titles(call, search=search) == [title]


@pytest.mark.parametrize("ids_used", [0, LONG_LIST - 30], ids=["short list", "list that grows long"])
async def test_search_and_counts_agree_with_a_plain_reading_after_any_changes(call, ids_used):
    chance, stored = random.Random(7), {}
    for _ in range(ids_used):
        await call("todos.create", title="zzz", priority="low")

    def word():
        return "".join(chance.choices("abc_", k=chance.randint(1, 6)))

    for _ in range(120):
        title, id = f"{word()} {word()}", chance.choice([None, None, None, *list(stored)[:2]])
        if id is None:
            stored[(await call("todos.create", title=title))["id"]] = title
        elif chance.random() < 0.4:
            await (call("todos.delete", id=id) if id % 2 else call("todos.update", id=id, status="archived"))
            del stored[id]
        else:
            stored[id] = (await call("todos.update", id=id, title=title))["title"]
        search = word()
        assert await titles(call, search=search, limit=100) == [title for title in stored.values() if search in title]
        assert (await call("todos.list", limit=1))["total"] == len(stored) + ids_used


def test_no_call_reads_other_peoples_rows(sqlite_url):
    """Counts SQLite's own steps, which would grow with the crowd if any statement scanned it."""
    with connect(migrated(sqlite_url)).connect() as db:
        db.exec_driver_sql("PRAGMA synchronous = OFF")
        steps = []
        db.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)

        def run(user, tool, **arguments):
            found = (PUBLIC | IN_PROCESS)[tool]
            found.run(Call.by(Caller(team="T1", user=user), db), found.arguments.model_validate(arguments))

        def work_of(user):
            steps.clear()
            run(user, "todos.create", title="buy milk", due_date="2100-01-01T10:00", tags=["a"])
            for wanted in (
                {},
                {"search": "milk"},
                {"status": "all", "sort": "completed"},
                {"overdue": True},
                {"ids": [1]},
                {"parent": 1},
                {"my_work": True, "search": "milky"},
                {"status": "all", "completed_from": "2027-01-01", "with_history": True},
            ):
                run(user, "todos.list", **wanted)
            for tool in ("todos.tags", "todos.assigned", "delegations.list", "tokens.list", "people.sync"):
                run(user, tool)
            run(user, "lists.channels")
            run(user, "todos.create", title="find the bottles", parent=1)
            run(user, "todos.update", id=1, status="completed", expected_version=1)
            run(user, "todos.history")
            run(user, "todos.counts", first="2027-01-01", last="2027-12-31", my_work=True)
            run(user, "todos.rename_tag", old="a", new="b")
            run(user, "people.away")
            run(user, "todos.delete", id=1)
            return len(steps)

        alone = work_of("U1")
        for number in range(300):
            run(
                f"U{number}x",
                "delegations.create",
                assignee=f"U{number}y",
                assignee_timezone="UTC",
                todo={"title": "milk", "remind_at": "2100-01-01"},
            )
            run(f"U{number}y", "todos.update", id=1, status="completed")
        assert work_of("U2") < alone * 1.2


async def test_sorting_by_completion_counts_only_what_was_completed(call):
    await call("todos.create", title="once")
    await call("todos.create", title="daily", repeat={"frequency": "daily"})
    await call("todos.update", id=2, status="completed")
    assert (await call("todos.list", sort="completed"))["total"] == 1
