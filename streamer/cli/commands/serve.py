"""`newsrank serve`: the web page and the JSON API."""

from typing import Annotated

import typer

from streamer.cli import options, store_options
from streamer.settings.base import Settings

app = typer.Typer()

Port = Annotated[
    int | None, typer.Option(metavar="N", help="The HTTP port; 0 takes a free one. Default: 8000.")
]
Host = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Where to listen. Default: 127.0.0.1."),
]


@app.command()
@options.with_settings(data=store_options.Data, port=Port, host=Host)
def serve(settings: Settings) -> None:
    """Serve the web page and the JSON API for stored results."""
    import threading
    from contextlib import suppress
    from dataclasses import replace

    from streamer.chore import Chore
    from streamer.embedded.termination import Terminated, Termination
    from streamer.garbage import collect_seldom
    from streamer.monitoring import server
    from streamer.monitoring.health import Health
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.kafka import KafkaSettings
    from streamer.settings.service import ServiceSettings
    from streamer.stores.sqlite.store import SqliteStore
    from streamer.web.access import Access
    from streamer.web.app import create_site
    from streamer.wiring.desk import surroundings_of
    from streamer.wiring.store import open_store

    service = settings.get(ServiceSettings)
    configure_logging(service)
    Termination(service.shutdown_timeout)
    with suppress(Terminated), open_store(settings) as store:
        surroundings, kafka = surroundings_of(settings, store), settings.get(KafkaSettings)
        if "kafka" in kafka.model_fields_set and not isinstance(store, SqliteStore):
            from streamer.kafka.rejection_watch import RejectionWatch

            watch = RejectionWatch(kafka)
            Chore("list the rejected articles", watch.read, every=60)
            surroundings = replace(surroundings, rejected=watch.latest)
        health = Health(stall_timeout=service.stall_timeout)
        site = create_site(store, health, Access.of(service), surroundings)
        collect_seldom()
        with server.serve(site, service) as url:
            print(f"The page is at {url} (Ctrl-C stops it)", flush=True)
            threading.Event().wait()
