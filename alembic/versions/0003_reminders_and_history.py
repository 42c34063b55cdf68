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
LEAPS = {
    "WHEN new.last_id = 1000": "WHEN old.last_id < 1000 AND new.last_id >= 1000",
    "WHEN new.id >= 1000": "WHEN (SELECT last_id FROM lists WHERE team = new.team AND owner = new.owner) >= 1000",
}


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
    in_order = ["owner", "team", "status", "due_order", "rank", "id"]
    by_title = ["owner", "team", sa.text("lower(title)"), "status", "title"]
    op.create_index("todos_in_order", "todos", in_order, postgresql_where=sa.text("status IS NOT NULL"))
    op.create_index("todos_by_title", "todos", by_title, postgresql_where=sa.text("title IS NOT NULL"))
    for name, keys, condition in (
        ("completed_at", ["owner", "team", "completed_at"], "completed_at IS NOT NULL"),
        ("assignee", ["assignee", "team", "status"], "assignee IS NOT NULL"),
        ("parent", ["owner", "team", "parent", "status"], "parent IS NOT NULL"),
        ("creator", ["creator", "team", "status"], "creator != owner"),
        ("tags", in_order, "tags != ''"),
    ):
        where = sa.text(condition)
        op.create_index(f"todos_by_{name}", "todos", keys, sqlite_where=where, postgresql_where=where)
    for _, sql in triggers:
        db.exec_driver_sql(reduce(lambda text, leap: text.replace(*leap), LEAPS.items(), sql))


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
    op.create_index("completions_by_todo", "completions", ["owner", "team", "todo_id", "at"])
    op.create_index("completions_by_time", "completions", ["owner", "team", "at"])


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
