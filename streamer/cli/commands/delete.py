"""`newsrank delete`: remove articles, and all that quotes them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from schemas.errors import NewsrankError
from streamer.cli import options, store_options
from streamer.cli.output import note, warn
from streamer.moments import read_moment
from streamer.settings.base import Settings
from streamer.terminal import plain

if TYPE_CHECKING:
    from streamer.forgetting.selection import Selection
    from streamer.stores.base import Store

app = typer.Typer()

_IDS_NAMED = 10


@app.command()
@options.with_settings(data=store_options.Data)
def delete(
    settings: Settings,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="The articles' ids.")] = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="All from this outlet.")] = None,
    before: Annotated[
        datetime | None,
        typer.Option(
            parser=store_options.parser_of(read_moment),
            metavar="TIME",
            help="All from before this date (UTC), or this long ago: 90d.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how many that is.")] = False,
    allow_again: Annotated[
        bool,
        typer.Option(
            "--allow-again", help="Let `run` store these deleted articles again, or else all of them."
        ),
    ] = False,
) -> None:
    """Remove articles and all that quotes them, also while the service runs."""
    from streamer.forgetting.selection import Selection
    from streamer.wiring.store import open_store

    if allow_again and (source is not None or before or dry_run):
        raise NewsrankError("--allow-again takes ids, or nothing else.")
    selection = None if allow_again else Selection(ids=ids or [], source=source, before=before)
    with open_store(settings) as store:
        if selection is None:
            note(f"{_allow_again(store, ids):,} deleted article(s) will be stored when they are next read.")
        elif dry_run:
            note(f"{selection.count(store):,} stored article(s) would be deleted.")
        else:
            found = _delete(store, selection, settings)
            _erase(store)
            if unknown := [id for id in selection.ids if id not in found and not store.deletions([id])]:
                warn(f"No article is stored under {plain(', '.join(unknown[:_IDS_NAMED]))}.")
                raise typer.Exit(1)


def _allow_again(store: "Store", ids: list[str] | None) -> int:
    from streamer.stores.sqlite.store import SqliteStore

    if not isinstance(store, SqliteStore):
        raise NewsrankError("--allow-again is for a data folder. On Kafka, publish the articles again.")
    return store.allow_again(ids or None)


def _delete(store: "Store", selection: "Selection", settings: Settings) -> set[str | None]:
    """Gives the ids that it found."""
    from streamer.kafka.deleting import Deleter
    from streamer.settings.kafka import KafkaSettings
    from streamer.stores.elastic.store import ElasticsearchStore
    from streamer.stores.sqlite.store import SqliteStore

    rejected: list[str | None] = []
    if isinstance(store, SqliteStore):
        deleted = {id for ids in selection.batches(store) for id in store.delete_for_good(ids)}
    elif isinstance(store, ElasticsearchStore):
        deleter = Deleter(settings.get(KafkaSettings), store)
        deleted = {id for ids in selection.batches(store) for id in deleter.delete(ids)}
        rejected = deleter.delete_rejected(selection, deleted)
    note(
        f"Deleted {len(deleted):,} article(s)"
        + (f" and {len(rejected):,} rejection(s)." if rejected else ".")
    )
    return {*deleted, *rejected}


def _erase(store: "Store") -> None:
    if store.is_erasure_due():
        note("Erasing their words from the store's files. That takes a while on a large store.")
        if not store.erase():
            warn("A slow reader still needs the old files. The service erases them once it is done.")
