"""Typed replies in; words, rows and buttons out. Slack and the terminal draw the same message."""
