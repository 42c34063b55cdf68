"""Lists, todos, request keys, people, notices, delegations and tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def key(name: str, kind: type = sa.Text) -> sa.Column:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def required(**kinds: type) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


def optional(**kinds: type) -> list[sa.Column]:
    return [sa.Column(name, kind) for name, kind in kinds.items()]


# Search on SQLite: once a list has had 1,000 todos, triggers keep its trigrams.
LONG = "lists WHERE team = {0}.team AND owner = {0}.owner AND last_id >= 1000"
INDEX = f"INSERT INTO trigrams (rowid, folded) SELECT (serial << 32) + new.id, new.folded FROM {LONG.format('new')};"
FORGET = (
    "INSERT INTO trigrams (trigrams, rowid, folded) "
    f"SELECT 'delete', (serial << 32) + old.id, old.folded FROM {LONG.format('old')};"
)
SQLITE_SEARCH = [
    "CREATE VIRTUAL TABLE trigrams USING "
    "fts5(folded, content = '', tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0)",
    "CREATE TRIGGER list_grew AFTER UPDATE OF last_id ON lists WHEN new.last_id = 1000 BEGIN "
    "INSERT INTO trigrams (rowid, folded) "
    "SELECT (new.serial << 32) + id, folded FROM todos WHERE team = new.team AND owner = new.owner; END",
    f"CREATE TRIGGER todo_added AFTER INSERT ON todos WHEN new.id >= 1000 BEGIN {INDEX} END",
    f"CREATE TRIGGER todo_deleted AFTER DELETE ON todos BEGIN {FORGET} END",
    f"CREATE TRIGGER todo_reworded AFTER UPDATE ON todos WHEN old.folded != new.folded BEGIN {FORGET} {INDEX} END",
]


def upgrade() -> None:
    op.create_table(
        "lists",
        sa.Column("serial", sa.Integer, primary_key=True),
        *required(team=sa.Text, owner=sa.Text, last_id=sa.Integer, pending=sa.Integer),
        sa.UniqueConstraint("team", "owner", name="lists_by_owner"),
    )
    op.create_table(
        "todos",
        *(key("owner"), key("team"), key("id", sa.Integer)),
        *required(version=sa.Integer, status=sa.Text, rank=sa.SmallInteger, due_order=sa.BigInteger, muted=sa.Boolean),
        *required(folded=sa.Text, tags=sa.Text, title=sa.Text, creator=sa.Text, created_at=sa.DateTime),
        *optional(due_day=sa.Date, due_at=sa.DateTime, remind_at=sa.DateTime, snoozed_until=sa.DateTime),
        *optional(completed_at=sa.DateTime, repeat=sa.Text, assignee=sa.Text, source_url=sa.Text, description=sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_index("todos_in_order", "todos", ["owner", "team", "status", "due_order", "rank", "id"])
    for name, keys in {"completed_at": ["owner", "team", "completed_at"], "assignee": ["assignee", "team"]}.items():
        filled = sa.text(f"{name} IS NOT NULL")
        op.create_index(f"todos_by_{name}", "todos", keys, sqlite_where=filled, postgresql_where=filled)
    op.create_table(
        "requests",
        *(key("team"), key("user"), key("key")),
        *optional(todo_id=sa.Integer),
        *required(created_at=sa.DateTime),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "people",
        key("team"),
        key("user"),
        *required(timezone=sa.Text, digest_time=sa.Time, digest_days=sa.Text, digest_on=sa.Boolean),
    )
    op.create_table(
        "notices",
        *(key("team"), key("owner"), key("kind"), key("subject", sa.Integer)),
        *required(at=sa.DateTime, attempts=sa.Integer),
        sqlite_with_rowid=False,
    )
    op.create_index("notices_by_time", "notices", ["team", "at"])
    op.create_table(
        "delegations",
        sa.Column("id", sa.Integer, primary_key=True),
        *required(team=sa.Text, asker=sa.Text, owner=sa.Text, todo_id=sa.Integer),
        *required(title=sa.Text, folded=sa.Text, outcome=sa.Text),
        *optional(due_date=sa.Text),
    )
    op.create_index("delegations_by_asker", "delegations", ["team", "asker", "outcome"])
    op.create_index("delegations_by_todo", "delegations", ["team", "owner", "todo_id"], unique=True)
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer, primary_key=True),
        *required(team=sa.Text, owner=sa.Text, secret_hash=sa.Text, created_at=sa.DateTime),
        sqlite_autoincrement=True,
    )
    op.create_index("tokens_by_hash", "tokens", ["secret_hash"], unique=True)
    op.create_index("tokens_by_owner", "tokens", ["team", "owner"])
    for statement in SQLITE_SEARCH if op.get_bind().dialect.name == "sqlite" else ():
        op.execute(statement)
