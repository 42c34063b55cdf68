"""Slack in and out: thin listeners, Block Kit, and delivery."""
