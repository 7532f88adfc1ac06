"""`newsrank rank`: rank articles and print the results."""

import typer

from streamer.cli import options
from streamer.settings.base import Settings

app = typer.Typer()


@app.command()
@options.with_settings(**options.RANKING, **options.READING)
def rank(names: options.Inputs, settings: Settings, format: options.Format = None) -> None:
    """Rank each article's entities and print them."""
    from streamer.cli.output import print_json_bytes, wants_table, warn
    from streamer.cli.progress import progress
    from streamer.ranking.calls import Failure
    from streamer.ranking.messages import read_packed_record
    from streamer.ranking.packing import Packer, items_of
    from streamer.ranking.step import RankStep
    from streamer.settings.ranking import RankingSettings
    from streamer.settings.service import ServiceSettings
    from streamer.sources import BadRecord
    from streamer.sources.batches import in_batches
    from streamer.wiring.inputs import open_inputs

    service = settings.get(ServiceSettings)
    inputs = open_inputs(names, settings)
    batches = in_batches(inputs.read_by(Packer()), size=service.batch_size, wait=service.batch_wait)
    as_table = wants_table(format)
    read = failed = 0
    with (
        RankStep(settings.get(RankingSettings), service, read=read_packed_record) as step,
        # On a terminal the results themselves show the progress.
        progress("Ranking", inputs, shown=not wants_table()) as advance,
    ):
        for batch, coming in step.stream(batches, items_of):
            for bad in (record for record in batch if isinstance(record, BadRecord)):
                warn(str(bad))
                failed += 1
            good = (record for record in batch if not isinstance(record, BadRecord))
            for record, outcome in zip(good, coming.result(), strict=True):
                if isinstance(outcome, Failure):
                    warn(f"{record.origin}: {outcome.reason}")
                    failed += 1
                elif as_table:
                    from streamer.cli.ranked_table import print_ranked

                    print_ranked(outcome.article())
                else:
                    print_json_bytes(outcome.json or b"")
            read += len(batch)
            advance(len(batch))
    if failed:
        warn(f"{failed:,} of {read:,} records could not be ranked.")
        raise typer.Exit(1)
    if not read:
        warn("The input holds no articles.")
