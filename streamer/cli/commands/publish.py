"""`newsrank publish`: send articles to Kafka."""

from collections import Counter
from typing import Annotated

import typer

from streamer.cli import options
from streamer.cli.output import note, warn
from streamer.settings.base import Settings

app = typer.Typer()

_BATCH_SIZE, _BATCH_SECONDS = 200, 0.1


@app.command()
@options.with_settings(**options.READING)
def publish(
    names: options.Inputs,
    settings: Settings,
    once: Annotated[bool, typer.Option("--once", help="Read feeds once, and don't follow them.")] = False,
) -> None:
    """Send articles to Kafka, each keyed by its id."""
    from contextlib import nullcontext

    from streamer.cli.progress import progress
    from streamer.kafka.publisher import Publisher
    from streamer.kafka.publishing import open_register, send_record
    from streamer.kafka.topics import Topics
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.kafka import KafkaSettings
    from streamer.settings.service import ServiceSettings
    from streamer.settings.store import StoreSettings
    from streamer.sources.batches import in_batches
    from streamer.stores.opening import open_elasticsearch
    from streamer.views.feeds import sharing_statuses
    from streamer.wiring.inputs import open_inputs, publishing_state

    configure_logging(settings.get(ServiceSettings))
    kafka, search = settings.get(KafkaSettings), settings.get(StoreSettings)
    topics = Topics(kafka)
    state = publishing_state(kafka)
    inputs = open_inputs(names, settings, follow=not once, state=state)
    topics.prepare(topics.articles)
    tally: Counter[str] = Counter()
    with (
        open_elasticsearch(search) if search.elasticsearch else nullcontext() as store,
        sharing_statuses(state, store.notes) if store else nullcontext(),
        open_register(state, store, keep_days=search.keep_days) as register,
        Publisher(kafka, topics, on_failure=inputs.stop) as publisher,
        progress("Publishing", inputs) as advance,
    ):
        for batch in in_batches(inputs.with_deletions(), size=_BATCH_SIZE, wait=_BATCH_SECONDS):
            for record in register.settle(batch):
                if problem := send_record(record, publisher, topics, tally):
                    warn(f"{record.origin}: {problem}")
            advance(len(batch))
    note(
        f"Published {tally['sent']:,} article(s) to {topics.articles}"
        + (f", {register.n_renamed:,} under a longer id" if register.n_renamed else "")
        + (f", and {tally['deleted']:,} deletion(s)" if tally["deleted"] else "")
        + (f"; {tally['failed']:,} failed." if tally["failed"] else ".")
    )
    raise typer.Exit(1 if tally["failed"] else 0)
