"""`newsrank publish`."""

from typing import Annotated

import typer

from streamer.cli import options
from streamer.cli.output import note, warn
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(**options.READING)
def publish(
    names: options.Inputs,
    settings: Settings,
    once: Annotated[bool, typer.Option("--once", help="Read feeds once, and don't follow them.")] = False,
) -> None:
    """Send articles to Kafka, each keyed by its id."""
    from platformdirs import user_state_path

    from streamer.cli.progress import progress
    from streamer.kafka.publisher import Publisher
    from streamer.kafka.topics import Outgoing, Topics
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.feeds import FeedSettings
    from streamer.settings.kafka import KafkaSettings
    from streamer.settings.service import ServiceSettings
    from streamer.settings.sources import SourceSettings
    from streamer.sources import BadRecord, DeletionRecord, Inputs

    configure_logging(settings.get(ServiceSettings))
    kafka = settings.get(KafkaSettings)
    topics = Topics(kafka)
    # What was published to one cluster is still new to another.
    state = user_state_path("newsrank") / f"{kafka.prefix}@{kafka.kafka.partition(',')[0]}"
    sources, feeds = settings.get(SourceSettings), settings.get(FeedSettings)
    inputs = Inputs(names, sources, feeds, follow=not once, state=state)
    topics.prepare(topics.articles)
    n_sent = n_deleted = n_failed = 0
    with (
        Publisher(kafka, topics, on_failure=inputs.stop) as publisher,
        progress("Publishing", inputs) as advance,
    ):
        for record in inputs.with_deletions():
            if isinstance(record, DeletionRecord):
                publisher.send(Outgoing(topics.articles, record.id.encode(), None))
                n_deleted += 1
                continue
            if isinstance(record, BadRecord):
                problem = record.reason
            else:
                article = record.article
                message = Outgoing(topics.articles, article.id.encode(), article.model_dump_json().encode())
                if topics.fits(message):
                    publisher.send(message, on_confirmed=record.confirm)
                    n_sent += 1
                    advance(1)
                    continue
                problem = f"over the {topics.limits[topics.articles]:,} bytes that {topics.articles} takes"
            warn(f"{record.origin}: {problem}")
            record.confirm()
            n_failed += 1
    note(
        f"Published {n_sent:,} article(s) to {topics.articles}"
        + (f", and {n_deleted:,} deletion(s)" if n_deleted else "")
        + (f"; {n_failed:,} failed." if n_failed else ".")
    )
    raise typer.Exit(1 if n_failed else 0)
