"""Serves MCP over streamable HTTP. Each request stands alone, so any number of servers can share a database."""

import socket
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyHttpUrl
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse

from todo_mcp.caller import Caller
from todo_mcp.models import ToolError
from todo_mcp.settings import CannotStart
from todo_mcp.store.database import Database
from todo_mcp.tools import tokens
from todo_mcp.transport.limits import LARGEST_REQUEST
from todo_mcp.transport.server import build_server

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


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


async def _database_down(request: Request, error: Exception) -> JSONResponse:
    """The token could not be looked up. A 401 would tell the client to give up a good one."""
    body = {"error": "temporarily_unavailable", "error_description": "The database is unavailable. Try again shortly."}
    return JSONResponse(body, status_code=503, headers={"Retry-After": "5"})


def _only_for(public_names: Sequence[str]) -> TransportSecuritySettings:
    """Refuses a request that is addressed to any other name, or that comes from another site's page."""

    def on_any_port(names: Sequence[str]) -> list[str]:
        return [name + port for name in names for port in ("", ":*")]

    origins = [f"http://{name}" for name in _LOOPBACK] + [f"https://{name}" for name in public_names]
    return TransportSecuritySettings(
        allowed_hosts=on_any_port([*_LOOPBACK, *public_names]), allowed_origins=on_any_port(origins)
    )


async def serve_http(database: Database, host: str, port: int, underscores: bool, public_names: Sequence[str]) -> None:
    app = build_server(database, _token_owner, underscores=underscores).streamable_http_app(
        stateless_http=True,
        json_response=True,
        host=host,
        transport_security=_only_for(public_names) if public_names else None,  # by default the SDK guards loopback
        max_request_body_size=LARGEST_REQUEST,
        token_verifier=_Verifier(database),
        auth=AuthSettings(issuer_url=AnyHttpUrl(f"http://localhost:{port}"), resource_server_url=None),
    )
    # The app's own handlers sit inside its token check, and so never see what that raises.
    app.add_middleware(ExceptionMiddleware, handlers={ToolError: _database_down})
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CannotStart(f"Can't listen on {host}:{port} ({error.strerror}). Change --host or --port.") from None
    await uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False)).serve([listener])
