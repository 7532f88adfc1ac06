"""`newsrank adapt`: learn from unlabelled articles which entities are main."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from streamer.cli import options
from streamer.settings.base import Settings

if TYPE_CHECKING:
    from pipeline.adaptation.corpus import Corpus
    from pipeline.adaptation.rounds import Round
    from streamer.sources import Inputs

app = typer.Typer()

_BATCH_ARTICLES = 32
_SEED_COLUMNS = ("round", "positive", "negative", "total", "articles")
_SCORE_COLUMNS = ("round", "precision", "recall", "f1", "per_article", "headline_precision", "control")


@app.command()
@options.with_settings(**options.ranking("parser"), **options.READING)
def adapt(
    settings: Settings,
    names: options.Inputs,
    output: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="For the last round's classifier.")
    ] = Path("adapted.json"),
    rounds: Annotated[int, typer.Option(metavar="N", min=0, help="How many follow the first.")] = 10,
    format: options.Format = None,
) -> None:
    """Learn from your own unlabelled articles which entities are main. Use the result with --adapted."""
    from schemas.errors import NewsrankError
    from streamer.cli.output import note, warn
    from streamer.settings.ranking import RankingSettings
    from streamer.wiring.inputs import open_inputs

    ranking = settings.get(RankingSettings)
    inputs = open_inputs(names, settings)
    if not output.parent.is_dir():
        raise NewsrankError(f"There is no folder {output.parent} to save {output.name} in.")

    from pipeline.adaptation.adapted import AdaptedModel
    from pipeline.adaptation.rounds import self_train

    corpus, failed = _read(inputs, ranking.parser)
    done = list(self_train(corpus, rounds=rounds))
    last = done[-1]
    AdaptedModel.from_weights(last.number, last.weights).save(output)
    _print(done, corpus.n_articles, format)
    if (precision := last.headline_precision) is None:
        note("No article with a main entity has a headline, so precision was not measured.")
    else:
        note(
            f"Headlines name {precision.extracted:.1%} of the main entities, and {precision.control:.1%} of "
            "as many that are chosen by the seeds' confidence alone (the control)."
        )
    note(f"Round {last.number} is in {output}. Use it with --adapted.")
    if failed:
        warn(f"{failed:,} of {failed + corpus.n_articles:,} records could not be read.")
        raise typer.Exit(1)


def _read(inputs: "Inputs", parser_name: str | None) -> tuple["Corpus", int]:
    """The articles' entities, and how many records were unusable."""
    from pipeline.adaptation.candidates import find_candidates
    from pipeline.adaptation.corpus import Corpus
    from pipeline.parsing import Parser
    from streamer.cli.output import warn
    from streamer.cli.progress import progress
    from streamer.sources import BadRecord
    from streamer.sources.batches import in_batches

    parser, corpus, failed = Parser(parser_name, names=False), Corpus(), 0
    with progress("Parsing", inputs) as advance:
        for batch in in_batches(inputs, size=_BATCH_ARTICLES, wait=1):
            articles = []
            for record in batch:
                if isinstance(record, BadRecord):
                    warn(str(record))
                    failed += 1
                else:
                    articles.append(record.article)
            found = find_candidates(parser, [article.text for article in articles])
            for article, candidates in zip(articles, found, strict=True):
                corpus.add(candidates, article.title)
            advance(len(batch))
    return corpus, failed


def _print(rounds: Sequence["Round"], n_articles: int, format: str | None) -> None:
    from streamer.cli.figures import print_figures
    from streamer.cli.output import wants_table

    rows = [_as_row(each, n_articles) for each in rounds]
    if not wants_table(format):
        print_figures("rounds", rows, format)
        return
    for title, columns in (("Seed articles", _SEED_COLUMNS), ("Training and evaluation", _SCORE_COLUMNS)):
        print_figures(title, [{name: row[name] for name in columns} for row in rows], format)


def _as_row(done: "Round", n_articles: int) -> dict[str, object]:
    from pipeline.papers.tables import precision_recall_f1

    measured = done.headline_precision
    return {
        "round": done.number,
        **{name: getattr(done, name) for name in _SEED_COLUMNS[1:]},
        **precision_recall_f1(done.training),
        "extracted": done.extracted,
        "per_article": round(done.extracted / n_articles, 3),
        "headline_precision": round(measured.extracted, 3) if measured else None,
        "control": round(measured.control, 3) if measured else None,
    }
