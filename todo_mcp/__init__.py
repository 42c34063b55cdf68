"""An MCP server for todos, over SQLite or Postgres. It knows nothing of Slack's API or of the bot."""
