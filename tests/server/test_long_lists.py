"""A long list gives the answers that a plain reading would, and no everyday call reads all of it."""

import asyncio
import random
import threading
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from bot.todos import Todos
from tests.conftest import WEDNESDAY, migrated
from todo_mcp.arguments import Filter
from todo_mcp.caller import Call, Caller
from todo_mcp.store.engines import connect
from todo_mcp.store.tables import LONG_LIST
from todo_mcp.store.transactions import begin
from todo_mcp.tools import writes
from todo_mcp.tools.catalog import IN_PROCESS, PUBLIC

LENGTH = 6 * LONG_LIST
WORDS = ["send", "invoice", "budget", "call", "q3", "it's", "a\\b\\c", "отчет", "会議の資料", 'x"y"z', "a&b|c:*"]
_ROWS_READ = (
    "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace"
)


@pytest.fixture
def mine(session):
    return Todos(session, "T1", "U1", WEDNESDAY)


async def test_search_and_similar_todos_agree_with_a_plain_reading(mine):
    chance = random.Random(3)

    def text(most):
        rare = "".join(chance.choices("abcd", k=4))
        return " ".join(chance.sample([*WORDS, rare, rare], chance.randint(1, most)))

    await mine.create_many([{"title": text(2)} for _ in range(LONG_LIST + 100)])
    ids = chance.sample(range(1, LONG_LIST + 100), 90)
    await mine.update([{"id": id, "title": text(3)} for id in ids[:30]])
    await mine.update([{"id": id, "status": "completed"} for id in ids[30:60]])
    await mine.delete([{"id": id} for id in ids[60:]])
    stored = await mine.select(Filter(status="all"))
    for _ in range(60):
        search = text(4)
        found = [todo for todo in stored if all(word in todo.title for word in search.split())]
        assert await mine.select(Filter(status="all", search=search)) == found

        probes = {word[:4] for word in search.split()}
        scored = [(sum(probe in todo.title for probe in probes), todo.status == "pending", todo.id) for todo in stored]
        similar = (await mine.page(Filter(search=f"{search} unheard"))).similar
        assert [todo.id for todo in similar] == [id for score, _, id in sorted(scored, reverse=True)[:30] if score]


async def test_my_work_is_paged_in_the_readers_zone_whoever_wrote_it(mine):
    chance = random.Random(1)
    for channel, zone in (("C1", "Pacific/Kiritimati"), ("C2", "Pacific/Pago_Pago")):
        writer = replace(mine, user="U2", channel=channel, now=WEDNESDAY.astimezone(ZoneInfo(zone)))
        dues = [f"2027-04-{chance.randint(10, 25)}{chance.choice(['', 'T01:00', 'T23:00'])}" for _ in range(40)]
        details = [{"due_date": due, "priority": chance.choice(["low", "high"])} for due in [*dues, None, None]]
        await writer.create_many([{"title": "a", "assignee": "U1"} | each for each in details])
    for sort in ("due", "priority", "assignee", "oldest", "newest"):
        expected = await mine.select(work := Filter(my_work=True, sort=sort))
        for offset in range(0, len(expected), 3):
            page = await mine.page(work, limit=3, offset=offset)
            assert (page.todos, page.channels) == (expected[offset : offset + 3], {"C1": 42, "C2": 42})


def run(db, tool, channel=None, **arguments):
    found = (PUBLIC | IN_PROCESS)[tool]
    return found.run(Call.by(Caller(team="T1", user="U1", channel=channel), db), found.arguments(**arguments))


def everyday_calls(db):
    id = run(db, "todos.create", title="buy milk", due_date="2100-01-01T10:00", tags=["a"]).id
    yield "create"
    step = run(db, "todos.create", title="find the bottles", parent=id).id
    yield "create a step"
    run(db, "todos.complete", ids=[step])
    yield "complete"
    for wanted in (
        {},
        {"search": "milk"},
        {"search": "milky bottle tops"},
        {"tag": "a"},
        {"ids": [id, step]},
        {"parent": id},
        {"overdue": True},
        {"due_from": "2100-01-01", "limit": 1},
        {"repeating": True},
        {"slipped_from": "2020-01-01"},
        {"completed_from": "2020-01-01", "sort": "completed", "limit": 1},
        {"completed_from": "2020-01-01", "assignee": "U1"},
    ):
        run(db, "todos.list", my_work=True, **wanted)
        yield f"list {wanted}"
    run(db, "todos.tags")
    yield "tags"
    run(db, "todos.delete_many", todos=[{"id": id}, {"id": step}])
    yield "delete"


@pytest.mark.parametrize("planned", ["on an empty table", "without statistics", "with statistics"])
def test_no_everyday_call_reads_the_whole_of_a_long_list(database_url, planned):
    """Counts SQLite's own steps, in tens, or the rows and index entries that Postgres reads."""
    engine, steps = connect(migrated(database_url)), []
    with engine.connect() as db:
        is_sqlite = db.dialect.name == "sqlite"

        def work_so_far():
            return len(steps) if is_sqlite else db.exec_driver_sql(_ROWS_READ).scalar()

        begin(db)
        for _ in range(7 if planned == "on an empty table" else 0):  # the driver prepares what it has run five times
            list(everyday_calls(db))
        run(db, "todos.create_many", todos=[{"title": f"chore {n}"} for n in range(LENGTH)])
        db.exec_driver_sql("COMMIT")
        if planned == "with statistics" and not is_sqlite:
            db.exec_driver_sql("ANALYZE")
        if is_sqlite:
            db.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 10)
        begin(db)
        for _ in range(7):
            before = work_so_far()
            for name in everyday_calls(db):
                assert work_so_far() - before < LENGTH / 4, name
                before = work_so_far()
    engine.dispose()


@pytest.mark.parametrize(
    "change", [{"status": "archived"}, {"add_tags": ["a"]}, None], ids=["archive", "tag", "delete"]
)
async def test_others_wait_for_a_bulk_change_however_long_it_takes(mine, monkeypatch, change):
    """The change is held after its last statement for many times as long as a write waits for any other lock."""
    monkeypatch.setattr("todo_mcp.store.database.PATIENCE", 0.1)
    monkeypatch.setattr("todo_mcp.store.long_writes._MANY", 2)
    await mine.create_many([{"title": "a"}, {"title": "b"}])
    holding, released, recount = threading.Event(), threading.Event(), writes.recount

    def held(*arguments):
        recount(*arguments)
        holding.set()
        released.wait(20)

    monkeypatch.setattr(writes, "recount", held)
    both = [{"id": id} | (change or {}) for id in (1, 2)]
    bulk = asyncio.create_task(mine.update(both) if change else mine.delete(both))
    await asyncio.to_thread(holding.wait, 20)
    adds = asyncio.gather(*(replace(mine, user=user).create({"title": "c"}) for user in ("U1", "U2")))
    await asyncio.sleep(2.5)
    released.set()
    assert [todo.id for todo in await adds] == [3, 1]
    assert len(await bulk) == 2
