"""`newsrank export`: print the stored results."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from streamer.cli import options, store_options
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(data=store_options.Data)
def export(
    settings: Settings,
    since: store_options.Since = None,
    until: store_options.Until = None,
    format: Annotated[
        Literal["table", "jsonl", "csv"] | None,
        typer.Option(help="CSV has a row for each entity. Default: a table on a terminal, else JSON Lines."),
    ] = None,
) -> None:
    """Print the stored results, with their stories, in the order of arrival."""
    from schemas.stored import StoredArticle
    from streamer.cli.output import print_csv, print_json_line, wants_table
    from streamer.cli.progress import progress
    from streamer.cli.ranked_table import print_ranked
    from streamer.stores.search import Search
    from streamer.views.tables import HIT_COLUMNS, article_rows
    from streamer.wiring.store import open_store

    period = Search(since=since, until=until).period

    def articles() -> Iterator[StoredArticle]:
        (total,) = store.counts.count_articles([period])
        with progress("Exporting", total=total, shown=not wants_table()) as advance:
            for article in store.export(period):
                yield article
                advance(1)

    with open_store(settings) as store:
        if format == "csv":
            print_csv(HIT_COLUMNS, (row for article in articles() for row in article_rows(article)))
            return
        show = print_ranked if wants_table(format) else print_json_line
        for article in articles():
            show(article)
