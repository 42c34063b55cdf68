"""The `todo-bot` command. Imports wait until they are needed, so that `--help` is instant."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from todo_mcp.version import VERSION_OPTION

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True, help="A Slack todo bot.")

Team = Annotated[str | None, typer.Option(help="A Slack workspace id. Default: the user of `chat`.")]
User = Annotated[str | None, typer.Option(help="A Slack member id, or a channel id for its list.")]


class Format(StrEnum):
    json = "json"
    csv = "csv"
    ics = "ics"


@contextmanager
def _ending_in_one_line() -> Iterator[None]:
    from todo_mcp.settings import CannotStart

    try:
        yield
    except* CannotStart as group:
        reason: BaseException = group
        while isinstance(reason, BaseExceptionGroup):  # the MCP session wraps what passes through it
            reason = reason.exceptions[0]
        sys.exit(str(reason))


@app.callback()
def _options(version: Annotated[bool, VERSION_OPTION] = False) -> None:
    gc.set_threshold(20_000)  # at Python's default, collecting took a sixth of a busy bot's time


@app.command()
def run() -> None:
    """Serve Slack over Socket Mode."""
    import uvloop

    from bot.settings import Settings
    from todo_mcp.logs import start_logging
    from todo_mcp.store.migrate import migrate

    with _ending_in_one_line():
        settings = Settings.load()
        if not settings.has_tokens:
            if not sys.stdin.isatty():
                sys.exit("SLACK_BOT_TOKEN and SLACK_APP_TOKEN are not both set. Run `todo-bot setup` to get them.")
            setup()
            settings = Settings.load()
        migrate(settings.url())
        from bot.slack.service import serve

        start_logging()
        uvloop.run(serve(settings))


@app.command()
def setup() -> None:
    """Create the Slack app, check its tokens and write .env."""
    from bot.settings import Settings
    from bot.slack.setup import guide

    with _ending_in_one_line():
        guide(Settings.as_written())


@app.command()
def chat(
    timezone: Annotated[str | None, typer.Option(help="Default: this machine's.")] = None,
    day_first: Annotated[bool, typer.Option("--day-first", help="Read 3/4 as the third of April.")] = False,
) -> None:
    """Talk to the bot in the terminal. It needs no Slack, and also reads piped lines."""
    import logging

    import uvloop

    from bot import terminal
    from todo_mcp.logs import start_logging
    from todo_mcp.settings import DatabaseSettings, local_caller
    from todo_mcp.store.migrate import migrate

    with _ending_in_one_line():
        caller = local_caller(timezone=timezone)
        migrate(url := DatabaseSettings.load().url())
    start_logging(logging.ERROR)
    try:
        uvloop.run(terminal.chat(url, caller, day_first))
    except* UnicodeDecodeError:
        sys.exit("That input is not UTF-8 text, so I stopped there.")


@app.command()
def explain(
    message: str,
    todo: Annotated[
        list[str] | None, typer.Option(help="The title of a todo on the list. Give it once for each.")
    ] = None,
) -> None:
    """Show how a message is read, and why. It changes nothing, and opens no database."""
    from datetime import datetime

    from tzlocal import get_localzone

    from bot.language.explain import explanation
    from bot.language.matching.sentence import LocalTime
    from bot.language.parser import read_message, understand
    from todo_mcp.models import Todo

    now = datetime.now(get_localzone())
    todos = [Todo(id=id, version=1, title=title, creator="", created_at=now) for id, title in enumerate(todo or [], 1)]
    understand(read := read_message(message, LocalTime(now)), todos)
    typer.echo("\n".join(explanation(read)))


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(readable=False, help="Another tool's export, a spreadsheet or a checklist.")],
    team: Team = None,
    user: User = None,
    timezone: Annotated[str | None, typer.Option(help="For times without one. Default: this machine's.")] = None,
    day_first: Annotated[
        bool, typer.Option("--day-first", help="Read 3/4 as the third of April, unless the file shows otherwise.")
    ] = False,
) -> None:
    """Add a file's todos to a list, all or none. Those that were imported before are skipped."""
    from bot.terminal import import_file
    from todo_mcp.settings import DatabaseSettings, local_caller
    from todo_mcp.store.migrate import migrate

    with _ending_in_one_line():
        caller = local_caller(team, user, timezone)
        migrate(url := DatabaseSettings.load().url())
    import_file(url, caller, file, day_first)


@app.command()
def export(
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.json,
    team: Team = None,
    user: User = None,
    timezone: Annotated[str | None, typer.Option(help="For the times written. Default: this machine's.")] = None,
) -> None:
    """Write a list's todos to standard output. JSON and CSV have every field."""
    import uvloop

    from bot.export import exported, whole_list
    from todo_mcp.settings import DatabaseSettings, local_caller
    from todo_mcp.store.migrate import migrate

    with _ending_in_one_line():
        caller = local_caller(team, user, timezone)
        migrate(url := DatabaseSettings.load().url())
    todos = uvloop.run(whole_list(url, caller))
    sys.stdout.buffer.write(exported(todos, format.value))
    if not todos:
        typer.echo(f"The list of {caller.user} has no todos. For a list in Slack, give --team and --user.", err=True)
