"""An index on titles, so that adding a todo can tell if it is on the list already."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_index("todos_by_title", "todos", ["owner", "team", sa.text("lower(title)"), "status"])
