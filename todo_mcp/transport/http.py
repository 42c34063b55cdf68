"""Serves MCP over streamable HTTP. Each request stands alone, so any number of servers can share a database."""

import socket
from collections.abc import Mapping
from functools import partial
from typing import Any

import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from pydantic import AnyHttpUrl

from todo_mcp.caller import Caller
from todo_mcp.settings import CannotStart
from todo_mcp.store.database import Database
from todo_mcp.tools import tokens
from todo_mcp.transport.limits import LARGEST_REQUEST
from todo_mcp.transport.server import build_server


class _Verifier:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def verify_token(self, token: str) -> AccessToken | None:
        # Looked up on every request, so a revoked token dies at once.
        owner = await self._database.run(partial(tokens.owner_of, token))
        return AccessToken(token=token, client_id=owner.user, scopes=[], claims=vars(owner)) if owner else None


def _token_owner(meta: Mapping[str, Any]) -> Caller:
    """A remote client writes its own `_meta`, so that is never believed."""
    token = get_access_token()
    return Caller.model_validate(token and token.claims)


async def serve_http(database: Database, host: str, port: int, underscores: bool) -> None:
    app = build_server(database, _token_owner, underscores=underscores).streamable_http_app(
        stateless_http=True,
        json_response=True,
        host=host,
        max_request_body_size=LARGEST_REQUEST,
        token_verifier=_Verifier(database),
        auth=AuthSettings(issuer_url=AnyHttpUrl(f"http://localhost:{port}"), resource_server_url=None),
    )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CannotStart(f"Can't listen on {host}:{port} ({error.strerror}). Change --host or --port.") from None
    await uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False)).serve([listener])
