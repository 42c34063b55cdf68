"""Fills a database: lists of made-up todos, and a crowd of other people's."""

import random
from datetime import timedelta

from sqlalchemy import Text, cast, insert, literal, select, true

from tests.loopback import TEAM
from todo_mcp.arguments import Complete, CreateMany, CreateWithSteps
from todo_mcp.caller import Call, Caller
from todo_mcp.store.database import Database
from todo_mcp.store.tables import lists, people, todos
from todo_mcp.tools import everyday, writes

VERBS = ["send", "review", "book", "order", "fix", "draft", "renew", "call about", "sort out", "prepare", "chase"]
NOUNS = ["invoice", "proposal", "flights", "toner", "report", "lease", "slides", "budget", "keys", "shifts", "audit"]
_EACH_HAS = 100


def novel_word():
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aiou") for _ in range(5))


def novel_title(word=None):
    words = [random.choice(VERBS), *random.choice([[], ["the"], ["our"]]), word or novel_word(), random.choice(NOUNS)]
    return " ".join([*words, *random.choice([[], [], ["for", novel_word()], ["with", novel_word().title()]])])


async def write(url, work):
    database = Database(url)
    try:
        return await database.run(work, writes=True, slow=True)
    finally:
        database.close()


def call_by(db, user, channel=None):
    return Call.by(Caller(team=TEAM, user=user, channel=channel, timezone="America/New_York"), db)


def fill(call, size, **fields):
    """Adds that many pending todos, and a tenth as many finished ones. The first is overdue, unless `fields` say."""

    def todo(number):
        day = call.now.date() + timedelta(random.randint(-20, 200) if number else -1)
        varied = {
            "due_date": None if number % 2 else day,
            "tags": random.choice([[], [], ["work"], ["home"]]),
            "priority": random.choice(["low", "medium", "medium", "medium", "high"]),
        }
        return CreateWithSteps(title=novel_title(), **varied | fields)

    made = writes.create_many(call, CreateMany(todos=[todo(number) for number in range(size + size // 10)])).todos
    if finished := made[size:]:
        everyday.complete(call, Complete(ids=[each.id for each in finished]))


def copy_person(db, user, count):
    """Makes people with the same list, in SQL because that many calls would take minutes. Returns their ids."""
    numbers = select(literal(0).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < count - 1))
    for owner in (lists.c.owner, todos.c.owner, people.c.user):
        same = [column for column in owner.table.c if column.name not in (owner.name, "serial")]
        copies = select(owner + cast(numbers.c.n, Text), *same).join(numbers, true()).where(owner == user)
        db.execute(insert(owner.table).from_select([owner, *same], copies))
    return [f"{user}{number}" for number in range(count)]


def crowd(db, size):
    fill(call_by(db, "UCROWD"), _EACH_HAS)
    copy_person(db, "UCROWD", size // _EACH_HAS)
