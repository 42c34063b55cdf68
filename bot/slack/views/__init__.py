"""Block Kit, and Slack's markup."""
