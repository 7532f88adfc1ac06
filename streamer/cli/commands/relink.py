"""`newsrank relink`."""

from collections import Counter
from typing import Annotated

import typer

from streamer.cli import options, store_options
from streamer.cli.output import note
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(data=store_options.Data, **options.ranking("aliases", "knowledge"))
def relink(
    settings: Settings,
    force: Annotated[
        bool, typer.Option("--force", help="Go on even without the aliases or imports that made the results.")
    ] = False,
) -> None:
    """Give stored results the ids and links of today's knowledge and aliases, with no model."""
    from streamer.cli.progress import progress
    from streamer.knowledge.relinking import relink_store
    from streamer.wiring.store import open_store

    tally: Counter[str] = Counter()
    with open_store(settings) as store, progress("Relinking") as advance:
        store.prepare()
        knowledge = store.knowledge()
        for counts in relink_store(store, knowledge, force=force):
            tally += counts
            advance(counts["checked"])
    note(
        f"Articles relinked: {tally['checked']:,}, of which {tally['changed']:,} have new ids or links. "
        f"Alerts moved: {tally['alerts']:,}. The knowledge is {knowledge.version}."
    )
    if tally["refused"]:
        raise typer.Exit(1)
