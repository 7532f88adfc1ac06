"""`newsrank papers`: measure the published systems, and print their tables beside ours."""

from pathlib import Path
from typing import Annotated

import typer

from streamer.cli import options
from streamer.settings.base import Settings

app = typer.Typer()
papers = typer.Typer(no_args_is_help=True, help="Measure the papers' systems, beside their own tables.")
app.add_typer(papers, name="papers")

Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="Labelled articles, as JSON Lines.")]


@papers.command()
@options.with_settings(**options.ranking("encoder", "parser", "device", "threads"))
def liu(
    settings: Settings,
    gold: Gold,
    readings: Annotated[bool, typer.Option(help="Also score each reading of the thesis's text.")] = True,
    format: options.Format = None,
) -> None:
    """Score Liu's three models and `joint` by the thesis's rule, and each reading of its text."""
    from pipeline.gold_files import read_gold
    from pipeline.models import ModelOptions
    from pipeline.papers.liu import LiuExperiment
    from streamer.cli.figures import print_figures
    from streamer.cli.progress import progress
    from streamer.settings.ranking import RankingSettings

    ranking = settings.get(RankingSettings)
    chosen = ModelOptions(**ranking.model_dump(include={"device", "threads", "encoder", "parser"}))
    articles = read_gold(gold)
    with progress("Embedding", total=len(articles)) as advance:
        experiment = LiuExperiment(articles, chosen, advance)
    print_figures("Models", list(experiment.models()), format)
    if readings:
        print_figures("Readings, by F1 at 10", list(experiment.readings()), format)


@papers.command()
@options.with_settings(**options.ranking("parser"))
def phrases(
    settings: Settings,
    gold: Gold,
    trees: Annotated[
        Path, typer.Argument(metavar="TREES", help="JSON Lines with each article's id, conllu and ptb.")
    ],
    format: options.Format = None,
) -> None:
    """Score the noun phrases that Liu's models start from against a treebank's."""
    from pipeline.gold_files import read_gold
    from pipeline.papers.tables import precision_recall_f1
    from pipeline.papers.treebank import score_phrases
    from pipeline.parsing import Parser
    from streamer.cli.figures import print_figures
    from streamer.settings.ranking import RankingSettings

    average = score_phrases(read_gold(gold), trees, Parser(settings.get(RankingSettings).parser, names=False))
    row = {"found": average.found, "gold": average.wanted, **precision_recall_f1(average)}
    print_figures("Noun phrases", [row], format)


@papers.command()
@options.with_settings(**options.ranking("model", "device", "threads"))
def wang(
    settings: Settings,
    gold: Gold,
    scirex: Annotated[bool, typer.Option("--scirex", help="GOLD holds papers in SciREX's format.")] = False,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="P",
            min=0.01,
            max=0.99,
            help="The probability from which a pair is related. Default: the model's own.",
        ),
    ] = None,
    format: options.Format = None,
) -> None:
    """Score a joint model's entities and relations, without and with its global features."""
    from pipeline.gold_files import read_gold, read_records
    from pipeline.models.joint.model import JointModel
    from pipeline.papers.scirex import Paper
    from pipeline.papers.wang import list_arms, measure_articles, measure_scirex, set_threshold
    from schemas.errors import NewsrankError
    from streamer.cli.figures import print_figures
    from streamer.cli.output import note
    from streamer.cli.progress import progress
    from streamer.ranking.loading import build_ranker
    from streamer.settings.ranking import RankingSettings

    records: list = read_records(gold, Paper) if scirex else read_gold(gold)
    joint = build_ranker(settings.get(RankingSettings)).model
    if not isinstance(joint, JointModel):
        raise NewsrankError(f"{joint.name} finds no relations. Give `joint` or a trained model's folder.")
    if threshold:
        set_threshold(joint, threshold)
    if len(arms := list_arms(joint)) == 1:
        note(f"{joint.name} was trained without global features, so it is scored only without them.")
    with progress("Scoring", total=len(arms) * len(records)) as advance:
        rows = list((measure_scirex if scirex else measure_articles)(joint, records, advance))
    print_figures("Global features", rows, format)


@papers.command()
def convert_scirex(
    source: Annotated[Path, typer.Argument(metavar="PAPERS", help="Papers in SciREX's format.")],
) -> None:
    """Print SciREX's papers as labelled articles, for `newsrank train`."""
    from pipeline.gold_files import read_records
    from pipeline.papers.scirex import Paper, cut_passages
    from streamer.cli.output import print_json_line

    for paper in read_records(source, Paper):
        for passage in cut_passages(paper):
            article = passage.article
            # Sorted, or the same papers would give another file, and training would not resume.
            print_json_line(article.model_dump(exclude_defaults=True) | {"labels": sorted(article.labels)})
