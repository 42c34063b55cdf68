"""Guides the Slack install, checks the tokens, and writes `.env`."""

import asyncio
import json
import os
from pathlib import Path
from urllib.parse import quote

import dotenv
import typer
from pydantic import SecretStr

from bot.settings import Settings
from bot.slack.workspace import Workspace, http_session, manifest, verify, web_client
from todo_mcp.settings import CannotStart

_TRIES = 3


def guide(settings: Settings) -> None:
    host = "api.slack-gov.com" if "slack-gov.com" in settings.slack_api_url else "api.slack.com"
    link = f"https://{host}/apps?new_app=1&manifest_json={quote(json.dumps(manifest(), separators=(',', ':')))}"
    typer.echo(f"1. Open this link, pick your workspace and create the app:\n\n{link}\n")
    typer.echo("2. Under Install App, install it and copy the Bot User OAuth Token.")
    typer.echo("3. Under Basic Information, generate an App-Level Token with the scope connections:write.\n")
    for tries_left in reversed(range(_TRIES)):
        tokens = {"slack_bot_token": _ask("Bot token", "xoxb-"), "slack_app_token": _ask("App-level token", "xapp-")}
        try:
            workspace = asyncio.run(_check(settings.model_copy(update=tokens)))
            break
        except CannotStart as reason:
            if not tries_left:
                raise
            typer.secho(str(reason), fg="red")
    file = Path(".env")
    file.touch(mode=0o600)
    file.chmod(0o600)
    for name, token in tokens.items():
        dotenv.set_key(file, name.upper(), token.get_secret_value(), quote_mode="never")
        if os.environ.get(name.upper(), "").strip() not in ("", token.get_secret_value()):
            typer.secho(f"Your environment has another {name.upper()}, which overrides .env. Unset it.", fg="yellow")
    typer.secho(f"Connected to {workspace.name}, and wrote .env. `todo-bot run` starts the bot.", fg="green")


def _ask(name: str, prefix: str) -> SecretStr:
    while not (token := typer.prompt(f"{name} ({prefix}…)", hide_input=True).strip(" \t\r'\"“”")).startswith(prefix):
        typer.secho(f"That token should start with {prefix}", fg="red")
    return SecretStr(token)


async def _check(settings: Settings) -> Workspace:
    async with http_session() as http:
        return (await verify(web_client(settings, http), settings))[0]
