"""The database: its tables, statements, transactions and locks."""
