"""`python -m bot` is `todo-bot` for a checkout that was never installed, as on Heroku."""

from bot.cli import app

app()
