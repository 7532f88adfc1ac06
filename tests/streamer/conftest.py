"""A test that asks for `store` runs on both."""

from contextlib import ExitStack, closing

import pytest

from streamer.indexing.alerts.past import record_past_matches
from streamer.indexing.indexer import Indexer
from streamer.settings.index import IndexSettings
from streamer.settings.store import StoreSettings
from streamer.stores.elastic.connection import Connection
from streamer.stores.opening import open_elasticsearch
from streamer.stores.sqlite.store import SqliteStore
from streamer.stores.watchlists import StoredWatchlists
from tests.streamer import desk


@pytest.fixture
def store_settings(elasticsearch_url, prefix):
    return StoreSettings(elasticsearch=elasticsearch_url, prefix=prefix)


@pytest.fixture
def search_server(store_settings, prefix):
    """A connection for a test's own requests. The test's indices are deleted after it."""
    with closing(Connection(store_settings)) as connection:
        yield connection
        if indices := connection.request("GET", f"/{prefix}-*/_alias"):
            connection.request("DELETE", f"/{','.join(indices)}")


@pytest.fixture
def elasticsearch_store(store_settings, search_server):
    with open_elasticsearch(store_settings) as store:
        store.prepare()
        yield store


@pytest.fixture
def sqlite_store(tmp_path):
    with SqliteStore(tmp_path / "data") as store:
        store.prepare()
        yield store


@pytest.fixture(params=["sqlite", "elasticsearch"])
def store(request):
    return request.getfixturevalue(f"{request.param}_store")


@pytest.fixture
def start_indexer():
    """Starts an indexer, and gives a function that indexes changes and makes them searchable."""
    with ExitStack() as stack:

        def start(store, **settings):
            indexer = stack.enter_context(closing(Indexer(store, IndexSettings(**settings))))

            def index(changes):
                outcome = indexer.index(changes)
                store.refresh()
                return outcome

            return index

        yield start


@pytest.fixture
def index(store, start_indexer):
    return start_indexer(store)


@pytest.fixture
def desk_store(store, start_indexer, tmp_path):
    """With the news of `desk.py`, and its names in the file `holdings.txt`."""
    (tmp_path / "holdings.txt").write_text("\n".join(desk.WATCHED))
    index = start_indexer(store, watchlist=tmp_path / "holdings.txt")
    index([])  # It loads its story window first, since these articles have no sketches.
    desk.fill(store)
    store.refresh()
    record_past_matches(store, StoredWatchlists(store.notes).get("holdings"), None)
    return store
