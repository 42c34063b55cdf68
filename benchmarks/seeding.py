"""Fills a database: lists of made-up todos, and a crowd of other people's."""

import random
from datetime import UTC, datetime, timedelta

from sqlalchemy import text

from tests.loopback import TEAM
from todo_mcp.arguments import CreateTodo
from todo_mcp.caller import Call, Caller
from todo_mcp.store.database import Database
from todo_mcp.store.migrate import migrate
from todo_mcp.store.tables import lists, todos
from todo_mcp.tools import writes

VERBS = ["send", "review", "book", "order", "fix", "draft", "renew", "call about", "sort out", "prepare", "chase"]
NOUNS = ["invoice", "proposal", "flights", "toner", "report", "contract", "slides", "budget", "keys", "rota", "audit"]
_EACH_HAS = 100


def novel_word():
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aiou") for _ in range(5))


def novel_title(word=None):
    words = [random.choice(VERBS), *random.choice([[], ["the"], ["our"]]), word or novel_word(), random.choice(NOUNS)]
    return " ".join([*words, *random.choice([[], [], ["for", novel_word()], ["with", novel_word().title()]])])


def _fill(db, user, size):
    call = Call.by(Caller(team=TEAM, user=user, timezone="America/New_York"), db)
    for _ in range(size):
        due = random.choice([None, call.now.date() + timedelta(random.randint(-20, 200))])
        writes.create(
            call, CreateTodo(title=novel_title(), due_date=due, tags=random.choice([[], [], ["work"], ["home"]]))
        )


def _crowd(db, size):
    """Copies of one list, made in SQL because a million calls would take minutes."""
    _fill(db, "UCROWD", _EACH_HAS)
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :people)"
    for table in (lists, todos):
        same = ", ".join(column.name for column in table.c if column.name not in ("owner", "serial"))
        copies = f"SELECT 'U0' || i || 'X', {same} FROM n, {table.name} WHERE owner = 'UCROWD'"
        db.execute(text(f"{numbers} INSERT INTO {table.name} (owner, {same}) {copies}"), {"people": size // _EACH_HAS})


async def seed(url, sizes, crowd):
    migrate(url)
    database = Database(url)
    await database.run(lambda db: _crowd(db, crowd), writes=True, slow=True)
    for user, size in sizes.items():
        await database.run(lambda db, user=user, size=size: _fill(db, user, size), writes=True, slow=True)
    if url.drivername != "sqlite":
        await database.run(lambda db: db.execute(text("VACUUM ANALYZE")))  # as autovacuum soon would
    database.close()


async def remind_all(url, users, seconds):
    """One reminder for each user, all due at the same moment. Returns that moment."""
    due, database = datetime.now(UTC) + timedelta(seconds=seconds), Database(url)

    def create(db):
        for user in users:
            writes.create(Call.by(Caller(team=TEAM, user=user), db), CreateTodo(title=novel_title(), due_date=due))

    await database.run(create, writes=True, slow=True)
    database.close()
    return due
