"""`newsrank explain`: show why an article ranked as it did."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli import options

if TYPE_CHECKING:
    from schemas.article import Article
    from streamer.sources import Inputs

app = typer.Typer()


@app.command()
def explain(
    names: options.Inputs,
    article_id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Which article. Default: the first.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, help="Default: explanation.html, or standard output into a pipe."
        ),
    ] = None,
    model: options.Model = None,
    top: options.Top = None,
    device: options.Device = None,
    aliases: options.Aliases = None,
    adapted: options.Adapted = None,
    encoder: options.Encoder = None,
    parser: options.Parser = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    field: options.Fields = None,
    config: options.Config = None,
) -> None:
    """Show why one article ranked as it did, as an HTML page that needs nothing else."""
    from streamer.cli.output import note
    from streamer.settings.ranking import RankingSettings, build_ranker
    from streamer.settings.sources import SourceSettings
    from streamer.sources import Inputs

    settings = RankingSettings.load(
        model=model, top=top, device=device, aliases=aliases, adapted=adapted, encoder=encoder, parser=parser
    )
    article = _find(
        Inputs(names, SourceSettings.load(encoding=encoding, date_order=date_order, field=field)), article_id
    )

    from streamer.explaining.page import render_explanation

    [(result, analysis)] = build_ranker(settings).rank_with_analyses([article])
    page = render_explanation(result, analysis).encode()
    if output or sys.stdout.isatty():
        (output := output or Path("explanation.html")).write_bytes(page)
        note(f"Open {output} to see why {article.id!r} ranked as it did.")
    else:
        sys.stdout.buffer.write(page)


def _find(inputs: "Inputs", article_id: str | None) -> "Article":
    from schemas.errors import NewsrankError
    from streamer.cli.output import warn
    from streamer.sources import BadRecord

    first = None
    for record in inputs:
        if isinstance(record, BadRecord):
            warn(str(record))
        elif article_id in (None, record.article.id):
            return record.article
        else:
            first = first or record.article.id
    if first is None:
        raise NewsrankError("The input holds no articles.")
    raise NewsrankError(f"No article has the id {article_id!r}. The first has {first!r}.")
