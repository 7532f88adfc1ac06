"""`newsrank search`: find stored articles."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from streamer.cli import options, store_options
from streamer.cli.output import note, print_json_line, print_table, show_name, show_tone, wants_table
from streamer.settings.base import Settings

if TYPE_CHECKING:
    from streamer.stores.search import Hit

app = typer.Typer()


@app.command()
@options.with_settings(data=store_options.Data)
def search(
    settings: Settings,
    text: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT", help="A name, id or words, with OR, -word and quotes. Default: all."),
    ] = None,
    by: Annotated[
        Literal["both", "entity", "words"], typer.Option(help="Match entities, the articles' words, or both.")
    ] = "both",
    order: Annotated[
        Literal["salience", "time"], typer.Option(help="Best salience first, or newest.")
    ] = "salience",
    entity_type: store_options.EntityType = None,
    main: Annotated[
        bool, typer.Option("--main", "--main-only", help="Only articles about the entity.")
    ] = False,
    new: Annotated[bool, typer.Option("--new", help="Leave out rehashes and copies.")] = False,
    tone: Annotated[
        Literal["bad", "neutral", "good"] | None,
        typer.Option(case_sensitive=False, help="Only where the news is this for the entity."),
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="TYPE", help="Only where this is reported of it, such as legal.")
    ] = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Only from this outlet.")] = None,
    story: Annotated[str | None, typer.Option(metavar="ID", help="Only from this story.")] = None,
    watchlist: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE|LIST", help="Only its entities. TEXT then stands for words."),
    ] = None,
    since: store_options.Since = None,
    until: store_options.Until = None,
    limit: store_options.Limit = None,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="Skip this many.")] = 0,
    format: options.Format = None,
) -> None:
    """Find stored articles by entity or words, best salience first."""
    from dataclasses import replace

    from streamer.stores.search import Search
    from streamer.views.holdings import holdings
    from streamer.views.suggestions import near_names
    from streamer.wiring.desk import read_lists
    from streamer.wiring.store import open_store

    wanted = Search(
        text=" ".join(text or []),
        by=by,
        order=order,
        type=entity_type,
        main_only=main,
        new_only=new,
        tone=tone,
        event=event and event.lower(),
        source=source,
        story=story,
        since=since,
        until=until,
        offset=offset,
        limit=store_options.how_many(limit, format, offset=offset),
    )
    with open_store(settings) as store:
        if watchlist:
            held = holdings(store, read_lists(store, watchlist))
            wanted = replace(wanted, among=tuple(id for holding in held for id in holding.ids))
        found = store.search(wanted)
        near = [] if found.total else near_names(store, wanted.text)
    if not wants_table(format):
        for hit in found.hits:
            print_json_line(hit)
    elif found.hits:
        headers = ["Salience", "Entity", "Tone", "Events", "Time (UTC)", "Source", "Title"]
        print_table(headers, map(_row, found.hits), right=["Salience", "Tone"], optional=["Tone", "Events"])
    if not found.total:
        store_options.say_nothing_found(entity_type, wanted.event)
        if near:
            note(f"Near names: {', '.join(entity.name for entity in near)}")
    elif found.total > len(found.hits):
        note(f"{len(found.hits):,} of {found.total:,} articles. --limit and --offset list others.")


def _row(hit: "Hit") -> list[str | None]:
    salience = f"{'★ ' * hit.main}{hit.salience:.2f}" if hit.entity_id else None
    news = [hit.name and show_name(hit.name, hit.links), show_tone(hit.tone), ", ".join(hit.events)]
    return [salience, *news, store_options.show_time(hit.time), hit.source, hit.title or hit.id]
