"""Who we are in Slack, and whether our tokens can do what the manifest asks."""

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

_PACKAGED = Path(__file__).parent.parent / "manifest.yml"
_TIMEOUT = aiohttp.ClientTimeout(total=30)
_CURES = {
    "SLACK_BOT_TOKEN": "Copy the xoxb- token from the app's Install App page, or run `todo-bot setup`",
    "SLACK_APP_TOKEN": "Make an xapp- token with connections:write under Basic Information, or run `todo-bot setup`",
}
UNREADABLE = "unreadable_response"


@dataclass(frozen=True)
class Workspace:
    team: str
    name: str
    enterprise: str | None
    bot_user: str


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
    wanted = manifest()["oauth_config"]["scopes"]["bot"] if granted is not None else []
    if missing := sorted(set(wanted) - {scope.strip() for scope in (granted or "").split(",")}):
        raise CannotStart(f"The bot token lacks {', '.join(missing)}. Add it under OAuth & Permissions, and reinstall.")
    return Workspace(me["team_id"], me["team"], me.get("enterprise_id"), me["user_id"]), socket["url"]


def error_code(error: SlackApiError) -> str:
    data = getattr(error.response, "data", None)
    return str(data.get("error") or UNREADABLE) if isinstance(data, dict) else UNREADABLE
