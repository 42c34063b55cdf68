"""The `todo-mcp` command. Imports wait until they are needed, so that `--help` is instant."""

import re
import sys
from contextlib import closing
from typing import Annotated

import typer

from todo_mcp.version import VERSION_OPTION

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _host_names(names: list[str] | None) -> list[str] | None:
    if not all(re.fullmatch(r"[\w.-]+|\[[\da-fA-F:]+\]", name, re.ASCII) for name in names or ()):
        raise typer.BadParameter("Give a name alone, such as todos.example.com, with no scheme, port or wildcard.")
    return names


@app.command()
def serve(
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP at /mcp, behind bearer tokens.")] = False,
    host: Annotated[str, typer.Option(help="With --http, the address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="With --http, the port.", min=1, max=65535)] = 8765,
    allowed_host: Annotated[
        list[str] | None,
        typer.Option(help="With --http, a public name that a proxy passes as Host. Repeatable.", callback=_host_names),
    ] = None,
    underscores: Annotated[bool, typer.Option("--underscores", help="Name tools todos_list and so on.")] = False,
    team: Annotated[str | None, typer.Option(help="On stdio, the Slack workspace id to act in.")] = None,
    user: Annotated[str | None, typer.Option(help="On stdio, the Slack member id to act as.")] = None,
    timezone: Annotated[str | None, typer.Option(help="On stdio, the time zone. Default: this machine's.")] = None,
    version: Annotated[bool, VERSION_OPTION] = False,
) -> None:
    """Serve todos to MCP clients, on stdio unless --http is given."""
    import uvloop

    from todo_mcp.logs import start_logging
    from todo_mcp.settings import CannotStart, DatabaseSettings, local_caller
    from todo_mcp.store.database import Database
    from todo_mcp.store.migrate import migrate
    from todo_mcp.transport.server import build_server, from_meta

    start_logging()
    try:
        caller = local_caller(team, user, timezone)
        migrate(url := DatabaseSettings.load().url())
        with closing(Database(url)) as database:
            if http:
                from todo_mcp.transport.http import serve_http

                uvloop.run(serve_http(database, host, port, underscores, allowed_host or ()))
            else:
                from todo_mcp.transport.stdio import serve_stdio

                uvloop.run(serve_stdio(build_server(database, from_meta(caller), underscores=underscores)))
    except CannotStart as reason:
        sys.exit(str(reason))
