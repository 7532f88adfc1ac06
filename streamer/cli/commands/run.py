"""`newsrank run`: the embedded service."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from streamer.cli import options, store_options
from streamer.settings.base import Settings

app = typer.Typer()

Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to keep the results. Default: ./newsrank-data.")
]
Port = Annotated[
    int | None,
    typer.Option(metavar="N", help="The HTTP port; 0 takes a free one. Default: 8000, or none with --once."),
]


@app.command()
@options.with_settings(
    data=Data, port=Port, watchlist=store_options.Watchlist, **options.RANKING, **options.READING
)
def run(
    inputs: options.Inputs,
    settings: Settings,
    once: Annotated[bool, typer.Option("--once", help="Exit when the inputs are done.")] = False,
) -> None:
    """Run the whole service with no servers: rank the inputs into a local store."""
    from streamer.cli.progress import progress
    from streamer.embedded.running import Run
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.service import ServiceSettings
    from streamer.settings.store import StoreSettings
    from streamer.wiring.inputs import open_inputs

    service = settings.get(ServiceSettings)
    configure_logging(service)
    folder = settings.get(StoreSettings).data
    tally = Run(
        inputs=open_inputs(inputs, settings, follow=not once, state=folder),
        folder=folder,
        keep_days=settings.get(StoreSettings).keep_days,
        once=once,
        progress=partial(progress, "Ranking", shown=service.log_format == "text"),
        service=service,
        settings=settings,
    )()
    if once and tally["rejected"]:
        raise typer.Exit(1)
