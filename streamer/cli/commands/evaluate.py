"""`newsrank evaluate`: score a model on labelled articles."""

from pathlib import Path
from typing import Annotated

import typer

from streamer.cli import options
from streamer.settings.base import Settings

app = typer.Typer()

_BATCH_ARTICLES = 16


@app.command()
@options.with_settings(**options.ranking("model", "adapted", "device", "threads"))
def evaluate(
    settings: Settings,
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="Labelled articles, as JSON Lines.")],
    format: options.Format = None,
) -> None:
    """Rank labelled articles, and print each figure that their labels allow."""
    from pipeline.gold_files import as_article, read_gold
    from pipeline.scoring.scorecard import Scorecard
    from streamer.cli.output import print_json_line, print_table, wants_table
    from streamer.cli.progress import progress
    from streamer.ranking.loading import build_ranker
    from streamer.settings.ranking import RankingSettings

    files = {path: read_gold(path) for path in gold}
    ranker = build_ranker(settings.get(RankingSettings).model_copy(update={"top": "all"}))
    for path, articles in files.items():
        scorecard = Scorecard()
        with progress("Scoring", total=len(articles)) as advance:
            for start in range(0, len(articles), _BATCH_ARTICLES):
                batch = articles[start : start + _BATCH_ARTICLES]
                results = ranker.rank(map(as_article, batch))
                for article, result in zip(batch, results, strict=True):
                    scorecard.add(article, result)
                advance(len(batch))
        if wants_table(format):
            print_table(("Figure", "Value"), scorecard.figures().items(), title=str(path), right=("Value",))
        else:
            print_json_line(scorecard.figures())
