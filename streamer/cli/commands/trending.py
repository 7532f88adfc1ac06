"""`newsrank trending`: entities by their rise against their own past."""

from datetime import datetime, timedelta
from typing import Annotated

import typer

from streamer.cli import options, store_options
from streamer.moments import read_end, read_span
from streamer.settings.base import Settings

app = typer.Typer()

_BARS = "▁▂▃▄▅▆▇█"


@app.command()
@options.with_settings(data=store_options.Data)
def trending(
    settings: Settings,
    at: Annotated[
        datetime | None,
        typer.Option(
            parser=store_options.parser_of(read_end),
            metavar="TIME",
            help="The window's end (UTC). A date stands for its end. Default: the newest news.",
        ),
    ] = None,
    window: Annotated[
        timedelta | None,
        typer.Option(
            parser=store_options.parser_of(read_span),
            metavar="SPAN",
            help="Such as 6h, 1d or 2w. Default: a day, or more where news is sparse.",
        ),
    ] = None,
    entity_type: store_options.EntityType = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, max=1000, metavar="N", help="The most to list.")
    ] = 20,
    format: options.Format = None,
) -> None:
    """List the entities that are rising against their own past."""
    from streamer.cli.output import note, print_json_line, print_table, show_tone, wants_table
    from streamer.views import trends
    from streamer.wiring.store import open_store

    with open_store(settings) as store:
        found = trends.trending(store, at=at, window=window, type=entity_type, limit=limit)
    start = found.at - timedelta(seconds=found.window_seconds)
    period = f"{store_options.show_time(start)} to {store_options.show_time(found.at)} UTC"
    if not found.trends:
        store_options.say_nothing_found(entity_type)
        note(f"The window was {period}. --at and --window choose another.")
    elif wants_table(format):
        print_table(
            ["Rise", "Entity", "Type", "Stories", "Articles", "Tone", "Past to now"],
            [
                [
                    f"{t.score:.1f}",
                    t.name,
                    t.type,
                    t.stories,
                    t.articles,
                    show_tone(t.tone),
                    _draw(t.sparkline),
                ]
                for t in found.trends
            ],
            title=period,
            right=["Rise", "Stories", "Articles", "Tone"],
            optional=["Tone"],
        )
    else:
        for trend in found.trends:
            print_json_line({**dict(trend), "at": found.at, "window_seconds": found.window_seconds})


def _draw(values: list[float]) -> str:
    return "".join(_BARS[round(value / (max(values) or 1) * (len(_BARS) - 1))] for value in values)
