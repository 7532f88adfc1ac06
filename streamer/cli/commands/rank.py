"""`newsrank rank`: rank articles and print the results."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import typer

from streamer.cli import options
from streamer.settings.base import Settings

if TYPE_CHECKING:
    from pipeline import Ranker
    from schemas.ranked import RankedArticle
    from streamer.sources import BadRecord, GoodRecord

app = typer.Typer()


@app.command()
@options.with_settings(**options.RANKING, **options.READING)
def rank(names: options.Inputs, settings: Settings, format: options.Format = None) -> None:
    """Rank each article's entities and print them."""
    from streamer.cli.output import print_json_line, wants_table, warn
    from streamer.cli.progress import progress
    from streamer.cli.ranked_table import print_ranked
    from streamer.settings.ranking import RankingSettings, build_ranker
    from streamer.settings.service import ServiceSettings
    from streamer.settings.sources import SourceSettings
    from streamer.sources import BadRecord, GoodRecord, Inputs
    from streamer.sources.batches import in_batches

    service = settings.get(ServiceSettings)
    inputs = Inputs(names, settings.get(SourceSettings))
    show = print_ranked if wants_table(format) else print_json_line
    # The model takes seconds to load, and a file with no article in it should be told so at once.
    ranker = cache(partial(build_ranker, settings.get(RankingSettings)))
    read = failed = 0
    # On a terminal the results themselves show the progress.
    with progress("Ranking", inputs, shown=not wants_table()) as advance:
        for batch in in_batches(inputs, size=service.batch_size, wait=service.batch_wait):
            good = [record for record in batch if isinstance(record, GoodRecord)]
            bad = [record for record in batch if isinstance(record, BadRecord)]
            for outcome in (*bad, *(_rank_batch(ranker(), good) if good else ())):
                if isinstance(outcome, BadRecord):
                    warn(str(outcome))
                    failed += 1
                else:
                    show(outcome)
            read += len(batch)
            advance(len(batch))
    if failed:
        warn(f"{failed:,} of {read:,} records could not be ranked.")
        raise typer.Exit(1)
    if not read:
        warn("The input holds no articles.")


def _rank_batch(ranker: "Ranker", records: Sequence["GoodRecord"]) -> Iterator["RankedArticle | BadRecord"]:
    """If the model raises, each article is tried alone, so that only the one to blame is lost."""
    from schemas.errors import DeviceError, UnusableArticleError
    from streamer.sources import BadRecord

    try:
        results = ranker.rank([record.article for record in records])
    except DeviceError:
        raise
    except Exception as error:
        if len(records) > 1:
            for record in records:
                yield from _rank_batch(ranker, [record])
        elif isinstance(error, UnusableArticleError):
            yield BadRecord(records[0].origin, error.code, error.reason)
        else:
            yield BadRecord(records[0].origin, "model_error", f"the model raised {error!r}")
    else:
        yield from results
