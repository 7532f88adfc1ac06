import pytest

from schemas.mappings import MAPPINGS
from streamer.indexing.indexer import Indexer
from streamer.settings.index import IndexSettings
from streamer.stores.alerts import AlertFilter
from streamer.stores.elastic.connection import Connection, ServerError
from streamer.stores.errors import StoreError
from streamer.stores.opening import open_elasticsearch
from streamer.stores.search import Search
from tests.results import deletion, in_order, ranked, version

TEXT = "Acme recalled nine thousand kettles after their handles melted."
FIRST, COPY, GONE = (ranked(id, TEXT, {"organization:Acme": 0.9}) for id in ("first", "copy", "gone"))


@pytest.fixture
def store(elasticsearch_store):
    return elasticsearch_store


@pytest.fixture
def indices(search_server, prefix):
    return lambda: set(search_server.request("GET", f"/{prefix}-*/_alias"))


def test_a_rebuild_keeps_stories_and_deletions_and_search_answers_throughout(store, index, indices):
    index(in_order([FIRST, COPY, GONE]))
    index([deletion("gone", 4)])
    before, old_indices = list(store.export()), indices()

    with store.rebuilding() as fresh:
        indexer = Indexer(fresh, IndexSettings(), earlier=store)
        for change in reversed(in_order([FIRST, COPY, GONE])):
            indexer.index([change])
            assert store.search(Search(text="Acme")).total == 2

    assert list(store.export()) == before
    assert store.search(Search(text="Acme", by="entity")).total == 2
    assert (len(indices()), len(indices() - old_indices)) == (5, 2)


def test_a_rebuild_keeps_the_alert_of_an_article_that_expired_and_came_back(store, start_indexer, tmp_path):
    (tmp_path / "firms.txt").write_text("Acme")
    index = start_indexer(store, watchlist=tmp_path / "firms.txt")
    changes = [version(FIRST), deletion("first", 1), version(FIRST, 9)]
    for change in changes:
        index([change])

    with store.rebuilding() as fresh:
        indexer = Indexer(fresh, IndexSettings(), earlier=store, alerting=False)
        for change in changes:
            indexer.index([change])

    assert [alert.revision for alert in store.alerts.every(AlertFilter())] == [9]


def test_a_failed_rebuild_leaves_the_old_indices_alone(store, index, indices):
    index([version(FIRST)])
    before = indices()

    with pytest.raises(KeyboardInterrupt), store.rebuilding():
        raise KeyboardInterrupt

    assert (indices(), store.count()) == (before, 1)


def test_a_rebuild_clears_away_one_that_was_killed(store, indices):
    killed = store.rebuilding()
    killed.__enter__()

    with store.rebuilding():
        pass

    assert len(indices()) == 5


def test_an_index_of_this_format_gains_a_field_that_was_added_since(
    store_settings, search_server, start_indexer, monkeypatch
):
    with open_elasticsearch(store_settings) as store:
        with monkeypatch.context() as patch:
            patch.delitem(MAPPINGS["articles"]["properties"], "sentences")
            store.prepare()
            start_indexer(store)([version(FIRST)])

        store.prepare()

        assert start_indexer(store)([version(COPY, 2)]).stored == 1
        assert [article.sentences for article in store.export()] == [[(0, len(TEXT))]] * 2


def test_an_index_of_a_newer_format_is_refused(store, search_server, prefix):
    search_server.request("PUT", f"/{prefix}-entities/_mapping", {"_meta": {"format": 3}})

    for use in (store.prepare, store.check):
        with pytest.raises(StoreError, match="has format 3"):
            use()


def test_another_program_s_index_is_not_written_to(store_settings, search_server, prefix):
    search_server.request("PUT", f"/{prefix}-articles")

    with open_elasticsearch(store_settings) as store, pytest.raises(StoreError, match="not newsrank's"):
        store.prepare()


def test_a_reader_creates_nothing(store_settings, indices):
    with open_elasticsearch(store_settings) as store, pytest.raises(StoreError, match="NEWSRANK_PREFIX"):
        store.check()

    assert not indices()


def test_a_serverless_project_chooses_its_own_shards(store_settings, search_server, monkeypatch):
    request = Connection.request

    def as_serverless(connection, method, path, body=None, **options):
        if isinstance(body, dict) and "settings" in body:
            reason = "Settings [index.number_of_shards] are not available when running in serverless mode"
            raise ServerError("cloud", 400, {"type": "illegal_argument_exception", "reason": reason})
        return request(connection, method, path, body, **options)

    monkeypatch.setattr(Connection, "request", as_serverless)
    with open_elasticsearch(store_settings) as store:
        store.prepare()
        store.check()
        assert store.count() == 0
