"""Chooses the store that the settings name."""

from streamer.knowledge.in_force import KnowledgeInForce
from streamer.settings.base import Settings
from streamer.settings.ranking import RankingSettings
from streamer.settings.store import StoreSettings
from streamer.stores.base import Store
from streamer.stores.elastic.connection import Connection
from streamer.stores.elastic.indices import Indices
from streamer.stores.elastic.store import ElasticsearchStore
from streamer.stores.sqlite.store import SqliteStore


def open_elasticsearch(settings: StoreSettings) -> ElasticsearchStore:
    """The store on the search server. Nothing is sent to it yet."""
    connection = Connection(settings)
    return ElasticsearchStore(connection, Indices(connection, settings))


def open_store(settings: Settings, *, create: bool = False) -> Store:
    """The folder given as a flag; else Elasticsearch where it is configured; else the configured folder."""
    chosen = settings.get(StoreSettings)
    on_server = "data" not in settings.flags and chosen.elasticsearch
    store = open_elasticsearch(chosen) if on_server else SqliteStore(chosen.data)
    store.knowledge = KnowledgeInForce(settings.get(RankingSettings), store.notes)
    if create:
        store.prepare()
    store.check()
    return store
