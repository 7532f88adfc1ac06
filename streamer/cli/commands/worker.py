"""`newsrank worker`."""

from typing import Annotated, Literal

import typer

from streamer.cli import options, store_options
from streamer.settings.base import Settings

app = typer.Typer()

Port = Annotated[
    int | None, typer.Option(metavar="N", help="For /metrics, /healthz and /readyz. Default: 8000.")
]


@app.command()
@options.with_settings(
    port=Port,
    watchlist=store_options.Watchlist,
    field=options.Fields,
    date_order=options.DateOrder,
    **options.RANKING,
)
def worker(
    settings: Settings,
    role: Annotated[Literal["rank", "index", "all"], typer.Option(help="Which agents to run.")] = "all",
) -> None:
    """Rank articles from Kafka and index them in Elasticsearch. Creates missing topics and indices."""
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.service import ServiceSettings

    configure_logging(settings.get(ServiceSettings))
    from streamer.kafka.worker import run_worker

    run_worker(("rank", "index") if role == "all" else (role,), settings)
