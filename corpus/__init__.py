"""Labelled messages, and the command that learns the bot's weights from them."""
