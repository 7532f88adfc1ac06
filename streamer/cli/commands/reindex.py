"""`newsrank reindex`."""

from typing import Annotated

import typer

from streamer.cli import options
from streamer.cli.output import note, warn
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings()
def reindex(
    settings: Settings,
    force: Annotated[
        bool, typer.Option("--force", help="Go on even if the topic lacks articles that the indices have.")
    ] = False,
) -> None:
    """Rebuild the indices from the ranked topic, with no model and no gap in search."""
    from streamer.cli.progress import progress
    from streamer.kafka.reindexing import Reindex
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.index import IndexSettings
    from streamer.settings.kafka import KafkaSettings
    from streamer.settings.service import ServiceSettings
    from streamer.settings.store import StoreSettings
    from streamer.stores.opening import open_elasticsearch
    from streamer.wiring.store import give_knowledge

    configure_logging(settings.get(ServiceSettings))
    with open_elasticsearch(settings.get(StoreSettings)) as store, progress("Reindexing") as advance:
        give_knowledge(store, settings)
        job = Reindex(settings.get(KafkaSettings), settings.get(IndexSettings), on_progress=advance)
        n_articles = job.run(store, force=force)
    note(f"The new indices hold {n_articles:,} articles.")
    if job.n_skipped:
        warn(f"{job.n_skipped:,} messages were left out.")
        raise typer.Exit(1)
