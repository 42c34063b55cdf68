"""Who we are in Slack, and whether our tokens can do what the manifest asks."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import orjson
import yaml
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.settings import Settings
from todo_mcp.settings import CannotStart

Json = dict[str, Any]
log = logging.getLogger(__name__)

_PACKAGED = Path(__file__).parent.parent / "manifest.yml"
_TIMEOUT = aiohttp.ClientTimeout(total=30)
_CURES = {
    "SLACK_BOT_TOKEN": "Copy the xoxb- token from the app's Install App page, or run `todo-bot setup`",
    "SLACK_APP_TOKEN": "Make an xapp- token with connections:write under Basic Information, or run `todo-bot setup`",
}
# Features that an earlier manifest lacked. The bot starts without them, so that an upgrade never takes it down.
_OPTIONAL = {
    "Group DMs": {"mpim:history", "mpim:read"},
    "Captures by reaction": {"reactions:read"},
    "Imports of files": {"files:read"},
}
_CAME_WITH_MEMBER_EVENTS = {"mpim:history", "mpim:read", "reactions:read"}
UNREADABLE = "unreadable_response"


@dataclass(frozen=True)
class Workspace:
    team: str
    name: str
    enterprise: str | None
    bot_user: str
    follows_members: bool = True  # whether Slack says who joins and leaves a channel
    reads_files: bool = True


def manifest() -> Json:
    file = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2] / "manifest.yml"
    return dict(yaml.safe_load(file.read_text(encoding="utf-8")))


def http_session() -> aiohttp.ClientSession:
    """One for all calls, so that each reuses a connection."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=55),
        timeout=_TIMEOUT,
        json_serialize=lambda body: orjson.dumps(body).decode(),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def web_client(settings: Settings, http: aiohttp.ClientSession) -> AsyncWebClient:
    return AsyncWebClient(settings.slack_bot_token.get_secret_value(), settings.slack_api_url, session=http)


async def verify(web: AsyncWebClient, settings: Settings) -> tuple[Workspace, str]:
    """The workspace and a socket's URL. The SDK would retry a bad app token for ever, so it is tried here first."""
    variable = "SLACK_BOT_TOKEN"
    try:
        me = await web.auth_test()
        variable = "SLACK_APP_TOKEN"
        socket = await web.apps_connections_open(app_token=settings.slack_app_token.get_secret_value())
    except (SlackApiError, aiohttp.ClientError, TimeoutError, ValueError) as error:
        cause = error_code(error) if isinstance(error, SlackApiError) else type(error).__name__
        if isinstance(error, SlackApiError) and cause != UNREADABLE:
            raise CannotStart(f"Slack refused {variable} ({cause}). {_CURES[variable]}.") from None
        cure = "Check the network and SLACK_API_URL."
        raise CannotStart(f"Can't reach Slack at {web.base_url} ({cause}). {cure}") from None
    granted = next((value for name, value in me.headers.items() if name.lower() == "x-oauth-scopes"), None)
    scopes = None if granted is None else {scope.strip() for scope in granted.split(",")}
    if scopes is not None:
        _check_scopes(scopes)
    # Slack does not list an app's events. Its scopes tell which manifest it has.
    follows_members = scopes is None or bool(scopes & _CAME_WITH_MEMBER_EVENTS)
    reads_files = scopes is None or "files:read" in scopes
    us = Workspace(me["team_id"], me["team"], me.get("enterprise_id"), me["user_id"], follows_members, reads_files)
    return us, socket["url"]


def _check_scopes(granted: set[str]) -> None:
    missing = set(manifest()["oauth_config"]["scopes"]["bot"]) - granted
    if needed := sorted(missing.difference(*_OPTIONAL.values())):
        raise CannotStart(f"The bot token lacks {', '.join(needed)}. Add it under OAuth & Permissions, and reinstall.")
    for feature, scopes in _OPTIONAL.items():
        if lacking := ", ".join(sorted(scopes & missing)):
            cure = "To turn them on, paste manifest.yml under the app's App Manifest, and reinstall."
            log.warning(f"{feature} are off: the bot token lacks {lacking}. {cure}")


def error_code(error: SlackApiError) -> str:
    data = getattr(error.response, "data", None)
    return str(data.get("error") or UNREADABLE) if isinstance(data, dict) else UNREADABLE
