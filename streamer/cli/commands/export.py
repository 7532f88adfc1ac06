"""`newsrank export`: print every stored result."""

import typer

from streamer.cli import options, store_options
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(data=store_options.Data)
def export(
    settings: Settings,
    format: options.Format = None,
) -> None:
    """Print every stored result, with its story, in the order of arrival."""
    from streamer.cli.output import print_json_line, wants_table
    from streamer.cli.progress import progress
    from streamer.cli.ranked_table import print_ranked
    from streamer.wiring.store import open_store

    show = print_ranked if wants_table(format) else print_json_line
    with (
        open_store(settings) as store,
        progress("Exporting", total=store.count(), shown=not wants_table()) as advance,
    ):
        for article in store.export():
            show(article)
            advance(1)
