"""Options that several commands share. Each defaults to `None`, which leaves the setting in force."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from streamer.settings.base import Placeholder, Settings, UserPath
from streamer.settings.ranking import RankingSettings

Command = Callable[..., None]


def with_settings(**flags: Any) -> Callable[[Command], Command]:
    """Gives a command these flags and `--config`, and calls it with the `settings` that they make."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def load_and_run(context: typer.Context, config: Path | None, **arguments: Any) -> None:
            settings = Settings(config=config or context.obj, **{name: arguments.pop(name) for name in flags})
            command(settings=settings, **arguments)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in {**flags, "config": Config, "context": typer.Context}.items()
        ]
        load_and_run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        load_and_run.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return load_and_run

    return decorate


def ranking(*names: str) -> dict[str, Any]:
    """The flags of these ranking settings, or of all. The settings check their values."""
    flags = {}
    for name in names or RankingSettings.model_fields:
        field = RankingSettings.model_fields[name]
        is_path = UserPath in get_args(field.annotation)
        words = [each.word for each in field.metadata if isinstance(each, Placeholder)]
        option = typer.Option(
            f"--{name.replace('_', '-')}",
            metavar=words[0] if words else "FILE" if is_path else name.upper(),
            help=str(field.description).replace("`", ""),
        )
        flags[name] = Annotated[(Path if is_path else str) | None, option]
    return flags


Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Files (JSON Lines, JSON, CSV, TSV, .xlsx, Parquet, text, HTML or feeds; gzipped or not), "
        "folders, feeds' addresses, OPML lists, or - for standard input.",
    ),
]
Config = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Settings in TOML. Default: ./newsrank.toml."),
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The files' encoding. Default: detected.")
]
DateOrder = Annotated[
    str | None, typer.Option("--date-order", metavar="dmy|mdy", help="How to read a date such as 01/02/2026.")
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field",
        metavar="FIELD=PATH",
        help="Where records have their id, title, text, url, source or published: text=fields.bodyText.",
    ),
]
Format = Annotated[
    Literal["table", "jsonl"] | None,
    typer.Option("--format", help="Default: a table on a terminal, JSON Lines into a pipe."),
]

RANKING = ranking()
READING = {"encoding": Encoding, "date_order": DateOrder, "field": Fields}
