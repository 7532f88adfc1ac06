"""`newsrank watchlist`: the lists in the store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli import options, store_options
from streamer.cli.output import note, print_json_line, print_table, wants_table
from streamer.settings.base import Settings

if TYPE_CHECKING:
    from streamer.stores.watchlists import Watched

app = typer.Typer()
commands = typer.Typer(
    no_args_is_help=True, help="Keep watchlists in the store, where every indexer sees them."
)
app.add_typer(commands, name="watchlist")

ListName = Annotated[str, typer.Argument(metavar="LIST", help="The watchlist's name.")]
Names = Annotated[list[str], typer.Argument(metavar="NAME...", help="Names, tickers or ids.")]
_with_store = options.with_settings(data=store_options.Data, **options.ranking("aliases"))


@commands.command()
@_with_store
def show(
    settings: Settings,
    name: Annotated[str | None, typer.Argument(metavar="[LIST]", help="Default: every list.")] = None,
    format: options.Format = None,
) -> None:
    """Show the rows of the lists, and what each name is taken to mean."""
    from streamer.indexing.watchlists.editing import get_watchlist
    from streamer.indexing.watchlists.matching import resolve_row
    from streamer.stores.watchlists import StoredWatchlists
    from streamer.wiring.store import open_store

    with open_store(settings) as store:
        lists = [get_watchlist(store, name)] if name else StoredWatchlists(store.notes).all()
        knowledge = store.knowledge()
    if not lists:
        note("There are no watchlists. `newsrank watchlist add LIST NAME` starts one.")
    for watchlist in lists:
        meanings = [(row, resolve_row(row, knowledge)) for row in watchlist.rows]
        known = [(row, meant.ids[0] if meant.is_known and meant.ids else None) for row, meant in meanings]
        if not wants_table(format):
            for row, entity_id in known:
                print_json_line({"watchlist": watchlist.name, **dict(row), "entity_id": entity_id})
            continue
        title = f"{watchlist.name}, read from {watchlist.file}" if watchlist.file else watchlist.name
        rows = [[row.name, entity_id or "any of that name", _limits(row)] for row, entity_id in known]
        print_table(["Name", "Means", "Alerts"], rows, title=title, optional=["Alerts"])


@commands.command()
@_with_store
def add(
    settings: Settings,
    name: ListName,
    names: Names,
    entity_type: store_options.EntityType = None,
    least_salience: Annotated[
        str | None, typer.Option(metavar="0..1", help="Default: it must be main.")
    ] = None,
    tone: Annotated[
        str | None, typer.Option(metavar="TONES", help="Only these of bad, neutral, good.")
    ] = None,
    events: Annotated[str | None, typer.Option(metavar="TYPES", help="Only these, as in legal,deal.")] = None,
    every_article: Annotated[bool, typer.Option("--every-article", help="Alert on rehashes too.")] = False,
) -> None:
    """Add names to a list, which is made if need be. Their past matches are listed, and not sent."""
    from streamer.indexing.watchlists.files import read_cells

    cells = {"type": entity_type, "least_salience": least_salience, "tone": tone, "events": events}
    rows = [read_cells({**cells, "name": each, "every_article": str(every_article)}) for each in names]
    _add(settings, name, rows)


@commands.command("import")
@_with_store
def import_file(
    settings: Settings,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A name on each line, or CSV.")],
    name: Annotated[
        str | None, typer.Option("--into", metavar="LIST", help="Default: the file's name.")
    ] = None,
) -> None:
    """Add a file's rows to a list."""
    from streamer.indexing.watchlists.files import read_watchlist

    watchlist = read_watchlist(file)
    _add(settings, name or watchlist.name, list(watchlist.rows))


@commands.command()
@_with_store
def remove(settings: Settings, name: ListName, names: Names) -> None:
    """Take names off a list. Their alerts stay."""
    from streamer.indexing.watchlists.editing import remove_rows
    from streamer.wiring.store import open_store

    with open_store(settings) as store:
        remove_rows(store, name, names)


@commands.command()
@_with_store
def delete(settings: Settings, name: ListName) -> None:
    """Delete a whole list. Its alerts stay."""
    from streamer.indexing.watchlists.editing import delete_watchlist
    from streamer.wiring.store import open_store

    with open_store(settings) as store:
        delete_watchlist(store, name)


def _add(settings: Settings, name: str, rows: list["Watched"]) -> None:
    from streamer.indexing.watchlists.editing import add_rows
    from streamer.wiring.store import open_store

    with open_store(settings, create=True) as store:
        past = add_rows(store, name, rows, store.knowledge())
    hint = " `newsrank alerts` lists them." if past else ""
    note(f"Rows added to {name}: {len(rows):,}. Past matches: {len(past):,}.{hint}")


def _limits(row: "Watched") -> str:
    salience = None if row.least_salience is None else f"salience from {row.least_salience:g}"
    every = "every article" if row.every_article else None
    return ", ".join(filter(None, [row.type, salience, *row.tones, *row.events, every]))
