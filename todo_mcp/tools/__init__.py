"""The tools. Each runs in one transaction."""
