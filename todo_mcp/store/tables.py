"""The schema as it is now. Each change here needs a migration in `alembic/versions`."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    BindParameter,
    Boolean,
    Column,
    ColumnElement,
    Date,
    DateTime,
    Dialect,
    ForeignKeyConstraint,
    FromClause,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
    Time,
    TypeDecorator,
    UniqueConstraint,
    bindparam,
    column,
    false,
    table,
    text,
)

REVISION = "0003"
LARGEST_ID = 2**31 - 1


class Instant(TypeDecorator[datetime]):
    """Stored as UTC without an offset, since SQLite would drop one without converting."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData()

lists = Table(
    "lists",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("team", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("last_id", Integer, nullable=False),
    Column("pending", Integer, nullable=False),  # so that a listing need not count a long list
    Column("indexed_to", Integer, nullable=False, server_default="0"),  # the last id that `trigrams` covers
    UniqueConstraint("team", "owner", name="lists_by_owner"),
)

TAGGED = text("tags != ''")
# Said as an equality, this would make SQLite plan every query by status again each time that it runs.
PENDING = text("status NOT IN ('completed', 'archived')")
_IN_ORDER = ("team", "status", "due_order", "rank", "id")
_DATES = ("due_day", "due_at", "announces_to")  # what filters by date read, so that counting needs only an index
todos = Table(
    "todos",
    metadata,
    Column("owner", Text, primary_key=True),  # first, so that no query plan can start from a whole team
    Column("team", Text, primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("version", Integer, nullable=False),
    Column("title", Text, nullable=False),
    Column("description", Text),
    Column("status", Text, nullable=False),
    Column("rank", SmallInteger, nullable=False),  # the priority, highest first
    Column("due_day", Date),
    Column("due_at", Instant),
    Column("due_order", BigInteger, nullable=False),  # see `order`
    Column("tags", Text, nullable=False),  # each between spaces
    Column("snoozed_until", Instant),
    Column("muted", Boolean, nullable=False),
    Column("repeat", Text),  # JSON
    Column("creator", Text, nullable=False),
    Column("assignee", Text),
    Column("announces_to", Text),
    Column("source_url", Text),
    Column("created_at", Instant, nullable=False),
    Column("completed_at", Instant),  # of the latest completion
    Column("folded", Text, nullable=False),  # title and description, for search
    Column("parent", Integer),
    Column("nudged_at", Instant),
    Column("assigned_by", Text),
    Column("had_steps", Boolean),  # so that a listing counts steps only where there may be some
    Column("updated_at", Instant),
    Column("moved_later_at", Instant),
    Column("import_key", Text),
    Column("imported_at", Instant),
    ForeignKeyConstraint(
        ["owner", "team", "parent"],
        ["todos.owner", "todos.team", "todos.id"],
        name="steps_of_a_todo",
        ondelete="CASCADE",
    ),
    # The condition always holds, but only a query by status shows it. Otherwise Postgres, until it has statistics,
    # may take this index for a lookup by id or a foreign key's check, and read the whole list each time.
    Index(
        "todos_in_order",
        "owner",
        *_IN_ORDER,
        *_DATES,
        "assignee",
        "parent",
        postgresql_where=text("status IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)


# One value, so that no other index looks as good for finding a title. The brackets are those that Postgres would add.
TITLE_KEY = "(((({owner} || ' ') || {team}) || ' ') || lower({title}))"
OWN_TITLE_KEY = TITLE_KEY.format(owner="owner", team="team", title="title")
todos.append_constraint(Index("todos_by_title", text(OWN_TITLE_KEY), sqlite_where=PENDING, postgresql_where=PENDING))
for _name, _keys in {
    "completed_at": ("owner", "team", "completed_at"),
    "moved_later_at": ("owner", "team", "moved_later_at"),
    "repeat": ("owner", "team"),
    "parent": ("owner", "team", "parent", "status"),
}.items():
    _filled = text(f"{_name} IS NOT NULL")
    Index(f"todos_by_{_name}", *todos.c[_keys], sqlite_where=_filled, postgresql_where=_filled)
# Reading a row is slow on SQLite, so there these two also hold the text that is searched. Postgres has no room for it.
for _name, _keys, _searched, _where in (
    ("tags", ("owner", *_IN_ORDER, *_DATES), "tags", TAGGED),
    ("assignee", ("assignee", *_IN_ORDER, "owner", *_DATES), "folded", text("assignee IS NOT NULL")),
):
    Index(f"todos_by_{_name}", *todos.c[_keys], postgresql_where=_where, info={"engine": "postgresql"})
    Index(f"todos_with_{_name}", *todos.c[*_keys, _searched], sqlite_where=_where, info={"engine": "sqlite"})
FOR_OTHERS = text("creator != owner")  # which leaves the todos that people add for themselves out of the index
Index("todos_by_creator", *todos.c["creator", "team", "status"], sqlite_where=FOR_OTHERS, postgresql_where=FOR_OTHERS)


def _of_a_todo(name: str) -> list[Column[Any] | ForeignKeyConstraint]:
    return [
        Column("owner", Text, nullable=False),
        Column("team", Text, nullable=False),
        Column("todo_id", Integer, nullable=False, autoincrement=False),
        ForeignKeyConstraint(
            ["owner", "team", "todo_id"],
            todos.c["owner", "team", "id"].values(),
            name=f"{name}_of_a_todo",
            ondelete="CASCADE",
            onupdate="CASCADE",
        ),
    ]


reminders = Table(
    "reminders",
    metadata,
    *_of_a_todo("reminders"),
    Column("at", Instant, nullable=False),
    PrimaryKeyConstraint("owner", "team", "todo_id", "at"),
    sqlite_with_rowid=False,
)

BY_TIME = text("todo_id > 0")  # always so, but it keeps an index to the queries that say it
completions = Table(
    "completions",
    metadata,
    Column("serial", Integer, primary_key=True),
    *_of_a_todo("completions"),
    Column("at", Instant, nullable=False),
    Column("done_by", Text),
    Column("due_day", Date),  # the occurrence
    Column("due_at", Instant),
    Index("completions_by_todo", "todo_id", "owner", "team"),
    Index("completions_by_time", "owner", "team", "at", "todo_id", sqlite_where=BY_TIME, postgresql_where=BY_TIME),
)

# Triggers keep this index of `todos.folded`. A row's id is its list's serial times LIST_SPAN plus its own.
# SQLite indexes the whole of a list once its last id has reached LONG_LIST; a shorter one is quicker to scan.
# Postgres indexes a list 256 todos at a time, so that most adds write nothing here.
trigrams = table("trigrams", column("rowid", BigInteger), column("trigrams", Text))
LIST_SPAN = 2**32
LONG_LIST = 1000

requests = Table(
    "requests",
    metadata,
    Column("team", Text, primary_key=True),
    Column("user", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("todo_id", Integer),
    Column("created_at", Instant, nullable=False),
    sqlite_with_rowid=False,
)

people = Table(
    "people",
    metadata,
    Column("team", Text, primary_key=True),
    Column("user", Text, primary_key=True),
    Column("timezone", Text, nullable=False),
    Column("digest_time", Time, nullable=False),
    Column("digest_days", Text, nullable=False),
    Column("digest_on", Boolean, nullable=False),
    Column("away_since", Instant),
    Column("away_until", Instant),
)

FROM_A_CHANNEL = text("channel != ''")
notices = Table(
    "notices",
    metadata,
    Column("team", Text, primary_key=True),
    Column("owner", Text, primary_key=True),  # who is to be told
    Column("kind", Text, primary_key=True),
    Column("subject", Integer, primary_key=True, autoincrement=False),  # a todo's or a delegation's id
    Column("channel", Text, primary_key=True, server_default=""),  # the subject's list, if that is not the owner's
    Column("actor", Text),  # who gave cause for it
    Column("at", Instant, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("held_from", Instant),  # its own time, if an absence has put it off
    Index("notices_by_time", "team", "at"),
    Index(
        "notices_by_channel", "channel", "subject", "team", sqlite_where=FROM_A_CHANNEL, postgresql_where=FROM_A_CHANNEL
    ),
    sqlite_with_rowid=False,
)

delegations = Table(
    "delegations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("team", Text, nullable=False),
    Column("asker", Text, nullable=False),
    Column("owner", Text, nullable=False),  # the assignee
    Column("todo_id", Integer, nullable=False),
    Column("title", Text, nullable=False),  # as sent: later edits are the assignee's own business
    Column("folded", Text, nullable=False),
    Column("due_date", Text),
    Column("outcome", Text, nullable=False),
    Column("nudged_at", Instant),
    Column("reminds", Boolean, nullable=False, server_default=false()),  # it was said as a reminder
    Index("delegations_by_asker", "team", "asker", "outcome", "owner"),
    Index("delegations_by_todo", "team", "owner", "todo_id", unique=True),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("team", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("secret_hash", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Index("tokens_by_hash", "secret_hash", unique=True),
    Index("tokens_by_owner", "team", "owner"),
    sqlite_autoincrement=True,
)


def on_list(rows: Table) -> ColumnElement[bool]:
    """Limits a statement to one owner's rows. `Call.scope` has the values."""
    return (rows.c.team == bindparam("list_team")) & (rows.c.owner == bindparam("list_owner"))


def belongs_to_todo(rows: FromClause) -> ColumnElement[bool]:
    return (rows.c.owner == todos.c.owner) & (rows.c.team == todos.c.team) & (rows.c.todo_id == todos.c.id)


def is_step_of(steps: FromClause) -> ColumnElement[bool]:
    """Joins an alias of `todos` to the parents in `todos` itself."""
    return (steps.c.owner == todos.c.owner) & (steps.c.team == todos.c.team) & (steps.c.parent == todos.c.id)


def parameters(rows: Table, *, but: Collection[str] = ()) -> dict[str, BindParameter[Any]]:
    """Each column's value, from a parameter of the same name."""
    return {each.name: bindparam(each.name) for each in rows.c if each.name not in but}
