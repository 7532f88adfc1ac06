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
    typer.Option(metavar="ADDRESS", help="Where to listen. There is no authentication. Default: 127.0.0.1."),
]


@app.command()
@options.with_settings(data=store_options.Data, port=Port, host=Host)
def serve(settings: Settings) -> None:
    """Serve the web page and the JSON API for stored results."""
    import threading
    from contextlib import suppress

    from streamer.embedded.termination import Terminated, Termination
    from streamer.monitoring import server
    from streamer.monitoring.health import Health
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.service import ServiceSettings
    from streamer.web.app import create_site
    from streamer.wiring.store import open_store

    service = settings.get(ServiceSettings)
    configure_logging(service)
    Termination(service.shutdown_timeout)
    with suppress(Terminated), open_store(settings) as store:
        site = create_site(store, Health(stall_timeout=service.stall_timeout))
        with server.serve(site, service) as url:
            print(f"The page is at {url} (Ctrl-C stops it)", flush=True)
            threading.Event().wait()
