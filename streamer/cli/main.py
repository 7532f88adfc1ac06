"""Gathers the commands, and turns a user's mistake into a message."""

import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from schemas.errors import NewsrankError
from streamer.cli import commands, options
from streamer.cli.output import note

# Status 1 says that some records failed while the others went on.
COULD_NOT_RUN = 2
_NEED_UNIX = ("rank", "run", "serve", "worker")

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"newsrank {version('newsrank')}")
        raise typer.Exit


@app.callback()
def newsrank(
    context: typer.Context,
    config: options.Config = None,
    show_version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find, cluster and rank the entities of a news stream."""
    context.obj = config  # It may stand before the command's name too.
    if sys.platform == "win32" and context.invoked_subcommand in _NEED_UNIX:
        raise NewsrankError(
            f"`{context.invoked_subcommand}` doesn't run on Windows. Use WSL 2, or the image."
        )


for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)


def main() -> None:
    """Runs a command. Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="newsrank")
    except (NewsrankError, OSError) as error:
        note(f"newsrank: {error}", style="red")
        sys.exit(COULD_NOT_RUN)
