"""`newsrank train`: train a joint model on labelled articles."""

from pathlib import Path
from typing import Annotated

import typer

from streamer.cli import options
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(**options.ranking("device", "threads"))
def train(
    settings: Settings,
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="Labelled articles, as JSON Lines.")],
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="For the model and its checkpoint.")],
    news: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Raw articles, whose headlines teach salience. May be repeated."),
    ] = None,
    parses: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A teacher's parses, for silver labels.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="joint|FOLDER", help="A joint model to go on from, in place of an encoder."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="What results give as their `model`.")] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME|FOLDER", help="An uncased BERT. Default: all-MiniLM-L6-v2.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Default: 11.")] = None,
    epoch_words: Annotated[
        int | None,
        typer.Option(min=1, help="The most words that one file adds to an epoch. Default: 80,000."),
    ] = None,
    batch_pieces: Annotated[
        int | None, typer.Option(min=1, help="Word pieces in a step. Default: 1,000.")
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="The encoder's. Default: 0.00025.")
    ] = None,
    global_features: Annotated[
        bool, typer.Option(help="Decode relations as one graph, by beam search, which is slower.")
    ] = True,
    relation_precision: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The share of relations that must be right. Default: the best F1."),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Faster on a GPU, or a CPU that has it.")
    ] = False,
) -> None:
    """Train a joint model. Run again, it resumes from its checkpoint."""
    from functools import cache

    import torch
    from rich.progress import Progress

    from pipeline.devices import choose_device
    from pipeline.models.joint.storage import folder_of
    from pipeline.training import trainer
    from pipeline.training.options import TrainingOptions
    from streamer.cli.output import errors, note
    from streamer.monitoring.logs import configure_logging
    from streamer.settings.ranking import RankingSettings
    from streamer.settings.service import ServiceSettings

    ranking = settings.get(RankingSettings)
    if ranking.threads:
        torch.set_num_threads(ranking.threads)
    flags: dict = {
        "name": name,
        "encoder": encoder,
        "epochs": epochs,
        "epoch_words": epoch_words,
        "seed": seed,
    }
    flags |= {"batch_pieces": batch_pieces, "learning_rate": learning_rate}
    given: dict = {flag: value for flag, value in flags.items() if value is not None}
    chosen = TrainingOptions(
        gold=tuple(gold),
        news=tuple(news or ()),
        parses=parses,
        start=folder_of(start) if start else None,
        global_features=global_features,
        relation_precision=relation_precision,
        bfloat16=bfloat16,
        **given,
    )
    with Progress(console=errors, disable=not errors.is_terminal) as bars:
        # After the bars have taken over standard error, so that log lines appear above them.
        configure_logging(settings.get(ServiceSettings))
        bar_of = cache(lambda phase: bars.add_task(phase, total=1))
        trainer.train(
            chosen,
            output,
            device=choose_device(ranking.device),
            progress=lambda phase, done: bars.update(bar_of(phase), completed=done),
        )
    note(f"The model is in {output}. Use it with --model.")
