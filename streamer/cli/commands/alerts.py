"""`newsrank alerts`: what the watchlists have raised."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli import options, store_options
from streamer.moments import read_moment
from streamer.settings.base import Settings

if TYPE_CHECKING:
    from schemas.alert import Alert

app = typer.Typer()

RaisedSince = Annotated[
    datetime | None,
    typer.Option(
        parser=store_options.parser_of(read_moment),
        metavar="TIME",
        help="Raised since then, whatever the article's date.",
    ),
]


@app.command()
@options.with_settings(data=store_options.Data)
def alerts(
    settings: Settings,
    entity: Annotated[
        str | None, typer.Option(metavar="ID", help="Only for the entity with this id.")
    ] = None,
    watchlist: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only of this list, or of this file's.")
    ] = None,
    since: store_options.Since = None,
    until: store_options.Until = None,
    raised_since: RaisedSince = None,
    undelivered: Annotated[
        bool, typer.Option("--undelivered", help="Only those that their destination has not taken.")
    ] = False,
    send_again: Annotated[
        bool, typer.Option("--send-again", help="Put the undelivered ones back in the outbox.")
    ] = False,
    limit: store_options.Limit = None,
    format: options.Format = None,
) -> None:
    """List the watchlists' alerts, the last raised first."""
    from schemas.alert import UNDELIVERED
    from streamer.cli.output import note
    from streamer.indexing.watchlists.editing import get_watchlist
    from streamer.stores.alerts import AlertFilter
    from streamer.stores.counts import Period
    from streamer.wiring.store import open_store

    limit = store_options.how_many(limit, format)
    wanted = AlertFilter(
        published=Period(since, until),
        raised=Period(raised_since),
        watchlists=[watchlist, Path(watchlist).stem] if watchlist else None,
        deliveries=UNDELIVERED if undelivered or send_again else None,
    )
    with open_store(settings) as store:
        wanted = replace(wanted, entity_ids=[store.current_id(entity)]) if entity else wanted
        if send_again:
            count = store.alerts.send_again(wanted)
            note(
                f"Alerts in the outbox: {count:,}. A running `run` or `worker` sends them, or else the next."
            )
            return
        found = store.alerts.find(wanted, limit=limit)
        if watchlist and not found:
            # Refuses a list that isn't there, and names those that are.
            get_watchlist(store, Path(watchlist).stem if Path(watchlist).is_file() else watchlist)
    if not found:
        hint = "" if undelivered else " `run` and `worker` raise them for the names in a --watchlist."
        note(f"No alerts were found.{hint}")
    else:
        _show(found, format)
    if len(found) == limit:
        note(f"These are the newest {limit:,}. --limit and --until list others.")


def _show(found: list["Alert"], format: str | None) -> None:
    from streamer.cli.output import print_json_line, print_table, show_tone, wants_table

    if not wants_table(format):
        for alert in found:
            print_json_line(alert)
        return
    has_lists = len({alert.watchlist for alert in found} - {None}) > 1
    rows = [
        [
            *(store_options.show_time(alert.raised), alert.watchlist if has_lists else None, alert.name),
            *(_reason(alert), show_tone(alert.tone), alert.title, alert.sentence),
        ]
        for alert in found
    ]
    headers = ["Raised (UTC)", "List", "Entity", "Reason", "Tone", "Title", "Sentence"]
    print_table(headers, rows, right=["Tone"], optional=["List", "Tone"], minor=["Sentence"])


def _reason(alert: "Alert") -> str:
    states = {"waiting": "undelivered", "refused": "undelivered", "past": "past match"}
    remarks = [states.get(alert.delivery or ""), alert.corrected_by and "since corrected"]
    return ", ".join(filter(None, [alert.reason.replace("_", " "), *remarks]))
