"""Options of the commands that use a store."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from streamer.cli.output import note, wants_table
from streamer.moments import read_moment

_SCREENFUL = 20
_MOST = 10_000


def parser_of(read: Callable[[str], object]) -> Callable[[str], object]:
    """Typer would drop the words of a `ValueError`."""

    def parse(spelled: str) -> object:
        try:
            return read(spelled)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    return parse


def how_many(limit: int | None, format: str | None, *, offset: int = 0) -> int:
    return limit or (_SCREENFUL if wants_table(format) else max(1, _MOST - offset))


def show_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}"


def say_nothing_found(entity_type: str | None, event: str | None = None) -> None:
    """A model of the user's may have other types, so an unknown one is no error."""
    from schemas.ranked import ENTITY_TYPES, EVENT_TYPES

    hints = (
        f" {given!r} is none of the built-in types: {', '.join(known)}."
        for given, known in ((entity_type, ENTITY_TYPES), (event, EVENT_TYPES))
        if given and given not in known
    )
    note(f"Nothing was found.{''.join(hints)}")


Data = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help="The folder of `newsrank run`. Default: Elasticsearch where it is set, else ./newsrank-data.",
    ),
]
Watchlist = Annotated[
    list[Path] | None,
    typer.Option(
        "--watchlist", metavar="FILE", help="Names to be alerted about: one a line, or CSV. May be repeated."
    ),
]
Lists = Annotated[
    list[str] | None,
    typer.Option(
        "--watchlist", metavar="FILE|LIST", help="A file, or a stored list's name. Default: all stored lists."
    ),
]
Since = Annotated[
    datetime | None,
    typer.Option(
        parser=parser_of(read_moment), metavar="TIME", help="From this date (UTC), or this long ago: 6h, 7d."
    ),
]
Until = Annotated[
    datetime | None,
    typer.Option(
        parser=parser_of(read_moment), metavar="TIME", help="Before this date (UTC), or this long ago."
    ),
]
EntityType = Annotated[
    str | None,
    typer.Option(
        "--type",
        metavar="TYPE",
        parser=lambda spelled: spelled.lower(),
        help="Only entities of this type, such as person, organization or place.",
    ),
]
Limit = Annotated[
    int | None,
    typer.Option(
        "--limit",
        "-n",
        min=1,
        max=_MOST,
        metavar="N",
        help=f"The most to list. Default: {_SCREENFUL} in a table, {_MOST:,} as JSON Lines.",
    ),
]
