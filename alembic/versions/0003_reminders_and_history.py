"""Several reminders on a todo, a history of completions, announcements and absences."""

import json
import sqlite3

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

DROPS_COLUMNS_SAFELY = (3, 35, 5)  # earlier releases of SQLite can corrupt the file
OWNER = 'people.team = todos.team AND people."user" = todos.owner'
NEW_COLUMNS = {
    "todos": {"announces_to": sa.Text},
    "people": {"away_since": sa.DateTime, "away_until": sa.DateTime},
    "notices": {"held_from": sa.DateTime},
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
    move_reminders()
    start_histories()
    mark_named_zones()


def move_reminders() -> None:
    op.create_table(
        "reminders",
        *of_a_todo("reminders"),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("owner", "team", "todo_id", "at"),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO reminders (owner, team, todo_id, at) "
        "SELECT owner, team, id, remind_at FROM todos WHERE remind_at IS NOT NULL"
    )
    # In place, as copying the table would lose the triggers that keep SQLite's search index.
    if op.get_bind().dialect.name != "sqlite" or sqlite3.sqlite_version_info >= DROPS_COLUMNS_SAFELY:
        op.execute("ALTER TABLE todos DROP COLUMN remind_at")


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
