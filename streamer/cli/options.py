"""Options that several commands share. Each defaults to `None`, which leaves the setting in force."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from streamer.settings import CONFIG_VARIABLE
from streamer.settings.base import Placeholder, Settings, SettingsGroup
from streamer.settings.ranking import RankingSettings

Command = Callable[..., None]


def _use_config(path: Path | None) -> None:
    if path:
        os.environ[CONFIG_VARIABLE] = str(path)


def with_settings(**flags: Any) -> Callable[[Command], Command]:
    """Gives a command these flags and `--config`, and calls it with the `settings` that they make."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def load_and_run(context: typer.Context, config: Path | None, **arguments: Any) -> None:
            config = config or context.find_root().params["config"]
            settings = Settings(config=config, **{name: arguments.pop(name) for name in flags})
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


def flags_of(group: type[SettingsGroup], *names: str) -> dict[str, Any]:
    """A flag for each of these settings, or for all of the group. The group checks their values."""
    flags = {}
    for name in names or group.model_fields:
        field = group.model_fields[name]
        is_path = Path in (field.annotation, *get_args(field.annotation))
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
    typer.Option(
        "--config", metavar="FILE", callback=_use_config, help="Settings in TOML. Default: ./newsrank.toml."
    ),
]
Model = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME|FOLDER", help="A built-in model, or the folder of a trained one."),
]
Device = Annotated[
    str | None, typer.Option("--device", metavar="DEVICE", help="auto (the default), cpu, cuda or cuda:N.")
]
Top = Annotated[
    str | None,
    typer.Option(
        "--top",
        metavar="N|all",
        help="How many entities to list. Default: every named one, and the unnamed ones among the top ten.",
    ),
]
Aliases = Annotated[
    Path | None,
    typer.Option(
        "--aliases", metavar="FILE", help="Your own merges, tickers and ids, in CSV: name, alias, type, id."
    ),
]
Adapted = Annotated[
    Path | None,
    typer.Option(
        "--adapted", metavar="FILE", help="A classifier from `newsrank adapt`, which then sets main."
    ),
]
Encoder = Annotated[
    str | None, typer.Option("--encoder", metavar="NAME|FOLDER", help="The encoder of Liu's models.")
]
Parser = Annotated[
    str | None,
    typer.Option(
        "--parser", metavar="NAME|FOLDER", help="The spaCy pipeline of Liu's models and adapted ones."
    ),
]
Threads = Annotated[
    int | None,
    typer.Option("--threads", metavar="N", help="CPU threads for the model. Default: one a core, up to 4."),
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

RANKING = flags_of(RankingSettings)
READING = {"encoding": Encoding, "date_order": DateOrder, "field": Fields}
