"""`newsrank daily`: the watched names' news by day, as CSV."""

import typer

from streamer.cli import options, store_options
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(data=store_options.Data, **options.ranking("aliases"))
def daily(
    settings: Settings,
    watchlist: store_options.Lists = None,
    since: store_options.Since = None,
    until: store_options.Until = None,
) -> None:
    """Print CSV with a row for each watched name and day. Default: the newest article's last 7 days."""
    from streamer.cli.output import print_csv, warn
    from streamer.views import comparison
    from streamer.views.holdings import holdings
    from streamer.wiring.desk import read_lists, read_span
    from streamer.wiring.store import open_store

    with open_store(settings) as store:
        held = holdings(store, read_lists(store, watchlist))
        print_csv(comparison.DAILY_COLUMNS, comparison.daily(store, held, read_span(store, since, until)))
    if unmatched := [holding.name for holding in held if not holding.ids]:
        warn(f"No article has ever had: {', '.join(unmatched)}")
