"""The two steps of a service, whether it is a worker or the embedded one."""

from contextlib import closing
from functools import partial

from streamer.indexing.indexer import Indexer
from streamer.monitoring.health import StepHealth
from streamer.ranking.messages import read_article_message
from streamer.ranking.step import RankStep
from streamer.settings.base import Settings
from streamer.settings.index import IndexSettings
from streamer.settings.ranking import RankingSettings
from streamer.settings.service import ServiceSettings
from streamer.settings.sources import SourceSettings
from streamer.stores.base import Store
from streamer.wiring.store import give_knowledge


def open_rank_step(settings: Settings, health: StepHealth) -> RankStep:
    """No model is loaded yet."""
    sources = settings.get(SourceSettings)
    return RankStep(
        settings.get(RankingSettings),
        settings.get(ServiceSettings),
        read=partial(read_article_message, date_order=sources.date_order, fields=sources.field),
        on_progress=health.advance,
    )


def open_index_step(
    store: Store, settings: Settings, health: StepHealth, *, relinking: bool = False
) -> closing[Indexer]:
    give_knowledge(store, settings)
    indexer = Indexer(store, settings.get(IndexSettings), relinking=relinking, on_progress=health.advance)
    return closing(indexer)
