"""Opens the store on a search server."""

from streamer.settings.store import StoreSettings
from streamer.stores.elastic.connection import Connection
from streamer.stores.elastic.indices import Indices
from streamer.stores.elastic.store import ElasticsearchStore


def open_elasticsearch(settings: StoreSettings) -> ElasticsearchStore:
    """The store on the search server. Nothing is sent to it yet."""
    connection = Connection(settings)
    return ElasticsearchStore(connection, Indices(connection, settings))
