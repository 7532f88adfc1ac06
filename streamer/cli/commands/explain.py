"""`newsrank explain`: show why an article ranked as it did."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli import options
from streamer.settings.base import Settings

if TYPE_CHECKING:
    from schemas.article import Article
    from streamer.sources import Inputs

app = typer.Typer()


@app.command()
@options.with_settings(
    **options.ranking("model", "top", "device", "aliases", "knowledge", "adapted", "encoder", "parser"),
    **options.READING,
)
def explain(
    settings: Settings,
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
) -> None:
    """Show why one article ranked as it did, as an HTML page that needs nothing else."""
    from streamer.cli.output import note
    from streamer.ranking.loading import build_ranker
    from streamer.settings.ranking import RankingSettings
    from streamer.wiring.inputs import open_inputs

    ranking = settings.get(RankingSettings)
    article = _find(open_inputs(names, settings), article_id)

    from streamer.explaining.page import render_explanation

    [(result, analysis)] = build_ranker(ranking).rank_with_analyses([article])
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
