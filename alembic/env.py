"""Runs migrations on the connection, and in the transaction, that `todo_mcp.store.migrate` opened."""

from alembic import context

from todo_mcp.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
