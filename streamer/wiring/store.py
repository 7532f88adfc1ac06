"""The store that the settings name, with the knowledge that goes with it."""

from streamer.knowledge.in_force import KnowledgeInForce
from streamer.settings.base import Settings
from streamer.settings.ranking import RankingSettings
from streamer.settings.store import StoreSettings
from streamer.stores.base import Store
from streamer.stores.opening import open_elasticsearch
from streamer.stores.sqlite.store import SqliteStore


def open_store(settings: Settings, *, create: bool = False) -> Store:
    """The folder given as a flag; else Elasticsearch where it is configured; else the configured folder."""
    chosen = settings.get(StoreSettings)
    on_server = "data" not in settings.flags and chosen.elasticsearch
    store = open_elasticsearch(chosen) if on_server else SqliteStore(chosen.data)
    give_knowledge(store, settings)
    if create:
        store.prepare()
    store.check()
    return store


def give_knowledge(store: Store, settings: Settings) -> None:
    store.knowledge = KnowledgeInForce(settings.get(RankingSettings), store.notes)
