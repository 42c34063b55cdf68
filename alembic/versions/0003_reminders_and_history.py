"""Several reminders on a todo, a history of completions, announcements, absences, steps, imports and a new order."""

import json
from datetime import UTC, datetime
from functools import reduce
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

OWNER = 'people.team = todos.team AND people."user" = todos.owner'
NEW_COLUMNS = {
    "todos": {
        "announces_to": sa.Text,
        "parent": sa.Integer,
        "nudged_at": sa.DateTime,
        "assigned_by": sa.Text,
        "had_steps": sa.Boolean,
        "updated_at": sa.DateTime,
        "moved_later_at": sa.DateTime,
        "import_key": sa.Text,
        "imported_at": sa.DateTime,
    },
    "people": {"away_since": sa.DateTime, "away_until": sa.DateTime},
    "notices": {"held_from": sa.DateTime, "actor": sa.Text},
    "delegations": {"nudged_at": sa.DateTime},
}
WITHOUT_ROWID = {"sqlite_with_rowid": False}
# A list could only grow one todo at a time, and can now leap past the length at which its search index starts.
TRIGGER_EDITS = {
    "WHEN new.last_id = 1000": "WHEN old.last_id < 1000 AND new.last_id >= 1000",
    "WHEN new.id >= 1000": "WHEN (SELECT last_id FROM lists WHERE team = new.team AND owner = new.owner) >= 1000",
    "AFTER UPDATE ON todos": "AFTER UPDATE OF folded ON todos",  # which a bulk completion then passes by
}
ALL_INDEXED = "UPDATE lists SET indexed_to = 2147483647 WHERE"
SQLITE_SEARCH = [
    f"{ALL_INDEXED} last_id >= 1000",
    *(
        f"CREATE TRIGGER {name} AFTER {event} ON lists WHEN new.last_id >= 1000 AND new.indexed_to = 0 "
        f"BEGIN {ALL_INDEXED} serial = new.serial; END"
        for name, event in {"list_began_long": "INSERT", "list_is_long": "UPDATE OF last_id"}.items()
    ),
]
# With no statistics SQLite takes every list to have ten todos, and would as soon read it all as use an index.
# Each has the rows in an index, and then those that share a value of its first column, its first two, and so on.
SQLITE_STATISTICS = {
    "todos": "1000000 1000 1000 1",
    "todos_in_order": "1000000 1000 1000 500 10 5 1 1 1 1 1 1",
    "todos_with_tags": "100000 100 100 50 5 3 1 1 1 1 1",
    "todos_with_assignee": "1000000 1000 1000 500 10 5 1 1 1 1 1 1",
}
# Search on Postgres, with no extension. Each trigram starts with its list's serial, so a search reads one list's part.
POSTGRES_SEARCH = [
    "CREATE TABLE trigrams (rowid bigint PRIMARY KEY, trigrams tsvector NOT NULL)",
    # Every search reads the entries that are waiting to be merged in, so they are kept few.
    "CREATE INDEX trigrams_by_text ON trigrams USING gin (trigrams) WITH (gin_pending_list_limit = 128)",
    """CREATE FUNCTION index_todos(list lists, first_id integer, last_id integer) RETURNS void LANGUAGE sql AS $$
        INSERT INTO trigrams
        SELECT (list.serial::bigint << 32) + id, array_to_tsvector(ARRAY(
            SELECT list.serial || ' ' || substr(word, at, 3)
            FROM (
                SELECT word, generate_series(1, length(word) - 2) AS at FROM unnest(string_to_array(folded, ' ')) word
            ) places
        ))
        FROM todos WHERE owner = list.owner AND team = list.team AND id BETWEEN $2 AND $3
    $$""",
    # The time that it may take grows with the write. What a large import leaves is scanned until later adds index it.
    """CREATE FUNCTION list_grew() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        list lists;
        added integer := new.last_id - coalesce(old.last_id, 0);
        deadline timestamptz := clock_timestamp() + least(20 + added, 2000) * interval '1 ms';
    BEGIN
        SELECT * INTO list FROM lists WHERE serial = new.serial;
        WHILE list.last_id - list.indexed_to >= 256 AND clock_timestamp() < deadline LOOP
            PERFORM index_todos(list, list.indexed_to + 1, list.indexed_to + 256);
            list.indexed_to := list.indexed_to + 256;
        END LOOP;
        UPDATE lists SET indexed_to = list.indexed_to WHERE serial = list.serial;
        RETURN NULL;
    END $$""",
    # The lock keeps the list from being indexed as it was before this change.
    """CREATE FUNCTION todo_changed() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        list lists;
    BEGIN
        SELECT * INTO list FROM lists WHERE team = old.team AND owner = old.owner FOR NO KEY UPDATE;
        IF old.id <= list.indexed_to THEN
            DELETE FROM trigrams WHERE rowid = (list.serial::bigint << 32) + old.id;
            IF TG_OP = 'UPDATE' THEN
                PERFORM index_todos(list, old.id, old.id);
            END IF;
        END IF;
        RETURN NULL;
    END $$""",
    # Ids are taken before their todos are written, so this waits for the commit.
    "CREATE CONSTRAINT TRIGGER list_grew AFTER INSERT OR UPDATE OF last_id ON lists INITIALLY DEFERRED "
    "FOR EACH ROW WHEN (new.last_id - new.indexed_to >= 256) EXECUTE FUNCTION list_grew()",
    "CREATE TRIGGER todo_deleted AFTER DELETE ON todos FOR EACH ROW EXECUTE FUNCTION todo_changed()",
    "CREATE TRIGGER todo_reworded AFTER UPDATE ON todos "
    "FOR EACH ROW WHEN (old.folded != new.folded) EXECUTE FUNCTION todo_changed()",
]


def of_a_todo(table: str) -> list[sa.Column | sa.ForeignKeyConstraint]:
    keys = {"owner": sa.Text, "team": sa.Text, "todo_id": sa.Integer}
    return [
        *(sa.Column(name, kind, nullable=False, autoincrement=False) for name, kind in keys.items()),
        sa.ForeignKeyConstraint(
            list(keys),
            ["todos.owner", "todos.team", "todos.id"],
            name=f"{table}_of_a_todo",
            ondelete="CASCADE",
            onupdate="CASCADE",
        ),
    ]


def upgrade() -> None:
    for table, columns in NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    op.add_column("delegations", sa.Column("reminds", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("lists", sa.Column("indexed_to", sa.Integer, nullable=False, server_default="0"))
    op.drop_index("delegations_by_asker")
    op.create_index("delegations_by_asker", "delegations", ["team", "asker", "outcome", "owner"])
    op.execute(
        "CREATE TEMPORARY TABLE old_reminders AS "
        "SELECT owner, team, id, remind_at FROM todos WHERE remind_at IS NOT NULL"
    )
    reshape_todos()  # before any table refers to it, as SQLite makes a new one and drops the old
    move_reminders()
    key_notices_by_channel()
    start_histories()
    mark_named_zones()
    order_by_day()
    index_long_lists()
    expect_long_lists()


def reshape_todos() -> None:
    db, triggers = op.get_bind(), []
    if db.dialect.name == "sqlite":
        triggers = db.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").all()
    for name, _ in triggers:
        op.execute(f'DROP TRIGGER "{name}"')
    for name in ("title", "assignee", "completed_at"):  # a copy of the table would not keep them as they are
        op.drop_index(f"todos_by_{name}")
    op.drop_index("todos_in_order")
    with op.batch_alter_table("todos", table_kwargs=WITHOUT_ROWID) as todos:
        todos.drop_column("remind_at")
        todos.create_foreign_key(
            "steps_of_a_todo", "todos", ["owner", "team", "parent"], ["owner", "team", "id"], ondelete="CASCADE"
        )
    index_todos()
    for _, sql in triggers:
        db.exec_driver_sql(reduce(lambda text, edit: text.replace(*edit), TRIGGER_EDITS.items(), sql))


def index_todos() -> None:
    in_order, dates = ["team", "status", "due_order", "rank", "id"], ["due_day", "due_at", "announces_to"]
    whole_list = ["owner", *in_order, *dates, "assignee", "parent"]
    op.create_index("todos_in_order", "todos", whole_list, postgresql_where=sa.text("status IS NOT NULL"))
    tags, assignee = ["owner", *in_order, *dates], ["assignee", *in_order, "owner", *dates]
    of_one_engine = {
        "postgresql": [("by_tags", tags, "tags != ''"), ("by_assignee", assignee, "assignee IS NOT NULL")],
        "sqlite": [
            ("with_tags", [*tags, "tags"], "tags != ''"),
            ("with_assignee", [*assignee, "folded"], "assignee IS NOT NULL"),
        ],
    }
    for name, keys, condition in (
        (
            "by_title",
            [sa.text("(owner || ' ' || team || ' ' || lower(title))")],
            "status NOT IN ('completed', 'archived')",
        ),
        ("by_completed_at", ["owner", "team", "completed_at"], "completed_at IS NOT NULL"),
        ("by_moved_later_at", ["owner", "team", "moved_later_at"], "moved_later_at IS NOT NULL"),
        ("by_repeat", ["owner", "team"], "repeat IS NOT NULL"),
        ("by_parent", ["owner", "team", "parent", "status"], "parent IS NOT NULL"),
        ("by_creator", ["creator", "team", "status"], "creator != owner"),
        *of_one_engine[op.get_bind().dialect.name],
    ):
        where = sa.text(condition)
        op.create_index(f"todos_{name}", "todos", keys, sqlite_where=where, postgresql_where=where)


def index_long_lists() -> None:
    """SQLite has had their trigrams from the start. On Postgres each list catches up as todos are added to it."""
    db = op.get_bind()
    for statement in SQLITE_SEARCH if db.dialect.name == "sqlite" else POSTGRES_SEARCH:
        db.exec_driver_sql(statement)


def expect_long_lists() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("ANALYZE sqlite_master")  # which only makes the table
        for index, rows in SQLITE_STATISTICS.items():
            op.execute(f"INSERT INTO sqlite_stat1 VALUES ('todos', '{index}', '{rows}')")


def key_notices_by_channel() -> None:
    """Whoever is already assigned a channel's todo gets a copy of its next reminder."""
    op.add_column("notices", sa.Column("channel", sa.Text, nullable=False, server_default=""))
    old_key = sa.inspect(op.get_bind()).get_pk_constraint("notices")["name"] or "pk_notices"
    named = {"pk": "pk_%(table_name)s"}
    with op.batch_alter_table("notices", table_kwargs=WITHOUT_ROWID, naming_convention=named) as notices:
        notices.drop_constraint(old_key, type_="primary")
        notices.create_primary_key("notices_pkey", ["team", "owner", "kind", "subject", "channel"])
    filled = sa.text("channel != ''")
    op.create_index(
        "notices_by_channel", "notices", ["channel", "subject", "team"], sqlite_where=filled, postgresql_where=filled
    )
    op.execute(
        "INSERT INTO notices (team, owner, kind, subject, channel, at, attempts) "
        "SELECT todos.team, assignee, kind, subject, todos.owner, at, 0 FROM notices JOIN todos "
        "ON todos.owner = notices.owner AND todos.team = notices.team AND id = subject "
        "WHERE kind = 'reminder' AND assignee != todos.owner"
    )


def move_reminders() -> None:
    op.create_table(
        "reminders",
        *of_a_todo("reminders"),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("owner", "team", "todo_id", "at"),
        sqlite_with_rowid=False,
    )
    op.execute("INSERT INTO reminders (owner, team, todo_id, at) SELECT * FROM old_reminders")
    op.drop_table("old_reminders")


def start_histories() -> None:
    """Nothing says who completed a channel's todo, or which occurrence of a repeat was done."""
    op.create_table(
        "completions",
        sa.Column("serial", sa.Integer, primary_key=True),
        *of_a_todo("completions"),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("done_by", sa.Text),
        sa.Column("due_day", sa.Date),
        sa.Column("due_at", sa.DateTime),
    )
    op.execute(
        "INSERT INTO completions (owner, team, todo_id, at, done_by, due_day, due_at) "
        'SELECT todos.owner, todos.team, id, completed_at, people."user", '
        "CASE WHEN repeat IS NULL THEN due_day END, CASE WHEN repeat IS NULL THEN due_at END "
        f"FROM todos LEFT JOIN people ON {OWNER} WHERE completed_at IS NOT NULL"
    )
    by_time, always = ["owner", "team", "at", "todo_id"], sa.text("todo_id > 0")
    op.create_index("completions_by_todo", "completions", ["todo_id", "owner", "team"])
    op.create_index("completions_by_time", "completions", by_time, sqlite_where=always, postgresql_where=always)


def mark_named_zones() -> None:
    """A rule that is not in its owner's zone was given its own."""
    db = op.get_bind()
    repeating = f"SELECT owner, todos.team, id, repeat, timezone FROM todos JOIN people ON {OWNER} WHERE repeat != ''"
    save = sa.text("UPDATE todos SET repeat = :rule WHERE owner = :owner AND team = :team AND id = :id")
    for owner, team, id, stored, zone in db.execute(sa.text(repeating)).all():
        try:
            rule = json.loads(stored)
        except ValueError:
            continue  # one damaged row must not keep the database from opening
        if rule.get("timezone") not in (None, zone):
            marked = json.dumps(rule | {"keeps_timezone": True})
            db.execute(save, {"rule": marked, "owner": owner, "team": team, "id": id})


def order_by_day() -> None:
    """The key of `todo_mcp.store.order` as it is at this revision. On a channel's list, days are the creator's."""
    db = op.get_bind()
    zone_of = 'SELECT timezone FROM people WHERE people.team = todos.team AND people."user" = todos.'
    dated = sa.text(
        f"SELECT owner, team, id, rank, due_day, due_at, coalesce(({zone_of}creator), 'UTC'), ({zone_of}owner) "
        "FROM todos WHERE due_day IS NOT NULL OR due_at IS NOT NULL"
    ).columns(due_day=sa.Date, due_at=sa.DateTime)
    places = []
    for owner, team, id, rank, day, at, creators_zone, owners_zone in db.execute(dated).all():
        within_the_day = 300_000
        if at:
            day = at.replace(tzinfo=UTC).astimezone(ZoneInfo(owners_zone or creators_zone)).date()
            seconds = int((at - datetime.fromordinal(day.toordinal() - 1)).total_seconds())
            within_the_day = (600_000 if rank else 0) + seconds
        places.append({"owner": owner, "team": team, "id": id, "place": day.toordinal() * 1_000_000 + within_the_day})
    if places:
        save = "UPDATE todos SET due_order = :place WHERE owner = :owner AND team = :team AND id = :id"
        db.execute(sa.text(save), places)
