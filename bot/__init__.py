"""A Slack todo bot that understands plain English."""
