"""`newsrank knowledge`: add tables of entities, and see what a name stands for."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli import options, store_options
from streamer.cli.output import note, print_json_line, print_table, wants_table, warn
from streamer.settings.base import Settings
from streamer.settings.ranking import RankingSettings
from streamer.terminal import plain

if TYPE_CHECKING:
    from pipeline.identity import Knowledge

app = typer.Typer()
commands = typer.Typer(
    no_args_is_help=True, help="Add your own tables of names, and see what a name stands for."
)
app.add_typer(commands, name="knowledge")


@commands.command("import")
@options.with_settings(data=store_options.Data, **options.ranking("knowledge"))
def import_(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="CSV with a column `name`, or the SEC's company_tickers.json."
        ),
    ],
    settings: Settings,
    entity_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="The type of the rows that give none.")
    ] = None,
    afresh: Annotated[bool, typer.Option("--replace", help="Drop all that was imported before.")] = False,
) -> None:
    """Add tables of entities. A table replaces an earlier one of the same file name."""
    from streamer.cli.progress import progress
    from streamer.knowledge.importing import import_tables
    from streamer.sources.lists import Row

    target, type = (
        settings.get(RankingSettings).imported,
        Row("--type", {"type": entity_type or ""}).entity_type(),
    )
    with progress("Importing", unit="rows") as advance:
        report = import_tables(files, target, type=type, afresh=afresh, on_progress=advance)
    for fault in report.faults:
        warn(fault)
    tables = ", ".join(f"{name} ({count:,} rows)" for name, count in report.rows.items())
    note(f"{target} holds {report.entities:,} entities from {tables}. Known before: {report.known_before:,}.")
    if report.untyped:
        note(
            f"{report.untyped:,} have no type, and take the one that the model finds. --type gives them one."
        )
    note("Running services take it up at once. `newsrank relink` brings it to stored results.")
    if report.skipped:
        warn(f"Rows left out: {report.skipped:,}.")
        raise typer.Exit(1)


@commands.command()
@options.with_settings(data=store_options.Data, **options.ranking("aliases", "knowledge"))
def show(
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="A name, an id, a ticker or an ISIN.")],
    settings: Settings,
    entity_type: store_options.EntityType = None,
    format: options.Format = None,
) -> None:
    """Say what a name stands for, and why."""
    from streamer.knowledge.explaining import explain

    found = explain(" ".join(name), entity_type, _knowledge(settings))
    if not wants_table(format):
        print_json_line(found)
        return
    print(plain(found.why))
    rows = [
        [
            "★" * each.chosen,
            each.id,
            each.name,
            ", ".join(f"{kind}: {link}" for kind, link in each.links.items()),
            each.why,
        ]
        for each in found.candidates
    ]
    if rows:
        print_table(["", "Id", "Name", "Links", "Why"], rows)
    if found.owns:
        print(plain(f"Watching it also covers: {', '.join(found.owns)}"))
    note(f"Knowledge: {found.knowledge}")


def _knowledge(settings: Settings) -> "Knowledge":
    """With the aliases that the store was made with, if there is a store."""
    from streamer.knowledge.in_force import KnowledgeInForce
    from streamer.settings.store import StoreSettings
    from streamer.stores.sqlite.database import FILE_NAME
    from streamer.wiring.store import open_store

    ranking, chosen = settings.get(RankingSettings), settings.get(StoreSettings)
    on_server = chosen.elasticsearch and "data" not in settings.flags
    if ranking.aliases or not (on_server or (chosen.data / FILE_NAME).exists()):
        return KnowledgeInForce(ranking)()
    with open_store(settings) as store:
        return store.knowledge()
