"""`newsrank brief`: the digest of the watched names."""

from pathlib import Path
from typing import Annotated

import typer

from streamer.cli import options, store_options
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(data=store_options.Data, **options.ranking("aliases"))
def brief(
    settings: Settings,
    watchlist: store_options.Lists = None,
    since: store_options.Since = None,
    until: store_options.Until = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="One HTML file, or Markdown if it ends in .md."),
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Send each list's brief to its destination.")] = False,
) -> None:
    """Tell what happened to each watched name, in Markdown. Default: the newest article's last 7 days."""
    import sys

    from schemas.errors import NewsrankError
    from streamer.cli.output import note
    from streamer.indexing.delivery.documents import receiver_for, send_document
    from streamer.settings.index import IndexSettings
    from streamer.views import brief as briefs
    from streamer.views.status import troubles
    from streamer.web.documents import title_of, to_html, to_markdown, to_text
    from streamer.wiring.desk import read_lists, read_span, surroundings_of
    from streamer.wiring.store import open_store

    if output and output.suffix.lower() not in (".html", ".htm", ".md"):
        raise NewsrankError(f"Can't tell what to write to {output}: end its name in .html or .md.")
    with open_store(settings) as store:
        lists, span = read_lists(store, watchlist), read_span(store, since, until)
        attention = troubles(store, surroundings_of(settings, store)).attention
        receivers = [(each, receiver_for(each.name, settings.get(IndexSettings))) for each in lists if send]
        faults = []
        for each, receiver in receivers:
            own = briefs.brief(store, [each], span, attention=attention)
            try:
                send_document(receiver, f"{title_of(own)}: {each.name}", to_text(own), to_html(own))
                note(f"Sent the brief of {each.name}.")
            except NewsrankError as error:  # The other lists still get theirs.
                faults.append(str(error))
        if output or not send:
            found = briefs.brief(store, lists, span, attention=attention)
            is_html = output and output.suffix.lower() != ".md"
            content = (to_html(found) if is_html else to_markdown(found)).encode()
            (output.write_bytes if output else sys.stdout.buffer.write)(content)
    if faults:
        raise NewsrankError(" ".join(faults))
