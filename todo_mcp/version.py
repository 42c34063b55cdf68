"""Which release this is."""

import tomllib
from importlib import metadata
from pathlib import Path

import typer


def version() -> str:
    try:
        return metadata.version("slack-todo-bot")
    except metadata.PackageNotFoundError:  # Heroku installs the requirements, and runs the checkout as it is
        project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
        return str(project["project"]["version"])


def _show(asked: bool) -> None:
    if asked:
        typer.echo(f"slack-todo-bot {version()}")
        raise typer.Exit


VERSION_OPTION = typer.Option("--version", callback=_show, is_eager=True, help="Show the version and exit.")
