import itertools

import pytest

from schemas.stored import StoredArticle
from streamer.stores.base import Update
from streamer.stores.elastic.connection import Connection
from streamer.stores.errors import StoreUnavailableError
from tests.results import NOON, deletion, in_order, ranked, version

HUGE = "x" * 40_000


@pytest.fixture
def store(elasticsearch_store):
    return elasticsearch_store


@pytest.fixture
def entities(search_server, prefix):
    def names():
        answer = search_server.search(f"{prefix}-entities", {"size": 100})
        return sorted(hit["_source"]["name"][:10] for hit in answer["hits"]["hits"])

    return names


def about(id, *names, **fields):
    return ranked(id, " met ".join(names), {f"person:{name}": 0.9 for name in names}, **fields)


@pytest.mark.parametrize(("kind", "field"), [("articles", "url"), ("entities", "name")])
def test_a_refused_article_leaves_what_was_there_and_the_rest_of_its_batch_goes_on(
    store, index, search_server, prefix, entities, kind, field
):
    unbounded = {"properties": {field: {"type": "keyword", "ignore_above": 100_000}}}
    search_server.request("PUT", f"/{prefix}-{kind}/_mapping", unbounded)
    index([version(about("revised", "Ada"))])
    batch = [
        about("revised", "Ben", HUGE, url=HUGE),
        about("new", "Cleo", HUGE, url=HUGE),
        about("good", "Dev"),
    ]

    outcome = index(in_order(batch, 2))

    assert (outcome.stored, sorted(refusal.id for refusal in outcome.refused)) == (1, ["new", "revised"])
    assert field in outcome.refused[0].reason
    assert [article.text for article in store.export()] == ["Ada", "Dev"]
    assert entities() == ["Ada", "Dev"]


@pytest.mark.parametrize("kind", ["articles", "entities"])
@pytest.mark.parametrize("block", ["write", "read_only_allow_delete"])
def test_a_read_only_index_refuses_no_article_and_the_same_batch_succeeds_later(
    store, index, search_server, prefix, entities, kind, block
):
    batch = in_order([about("a", "Ada Okafor", "Ben Ito"), about("copy", "Ada Okafor", "Ben Ito")])
    search_server.request("PUT", f"/{prefix}-{kind}/_settings", {f"index.blocks.{block}": True})
    with pytest.raises(StoreUnavailableError, match="is read-only") as failure:
        index(batch)
    assert failure.value.code == "read_only"

    search_server.request("PUT", f"/{prefix}-{kind}/_settings", {f"index.blocks.{block}": None})

    assert index(batch).stored == 2
    assert [article.duplicate_of for article in store.export()] == [None, "a"]
    assert len(entities()) == 4


@pytest.mark.parametrize("bulks_before_crash", [1, 2, 3])
def test_a_crash_within_a_revision_leaves_no_stale_entity_after_the_next(
    store, index, start_indexer, entities, monkeypatch, bulks_before_crash
):
    index([version(about("a", "Ada"), 1)])
    request, bulks = Connection.request, itertools.count(1)

    def crash(self, method, path, body=None):
        answer = request(self, method, path, body)
        if path.startswith("/_bulk") and next(bulks) == bulks_before_crash:
            raise KeyboardInterrupt
        return answer

    monkeypatch.setattr(Connection, "request", crash)
    with pytest.raises(KeyboardInterrupt):
        index([version(about("a", "Ben"), 2)])

    start_indexer(store)([version(about("a", "Ben"), 2), version(about("a", "Cleo"), 3)])

    assert entities() == ["Cleo"]


def test_an_indexer_that_wakes_up_late_overwrites_nothing(store, index, entities):
    index([version(about("a", "Ben"), 2), version(about("b", "Cleo"), 3)])
    index([deletion("b", 4)])
    late = [
        StoredArticle(**dict(about(id, "Ada")), story="s", duplicate_of=None, revision=1, received=NOON)
        for id in "ab"
    ]

    assert store.write([Update(article) for article in late]) == []

    store.refresh()
    assert [article.text for article in store.export()] == entities() == ["Ben"]


def test_a_deleted_index_is_not_made_again_with_guessed_mappings(store, index, search_server, prefix):
    search_server.request("DELETE", f"/{prefix}-entities-000001")

    with pytest.raises(StoreUnavailableError, match="newsrank reindex"):
        index([version(about("a", "Ada"))])

    assert search_server.request("GET", f"/{prefix}-entities*") == {}


def test_the_entities_of_a_version_that_a_second_writer_never_saw_are_cleared_away(store, index, entities):
    index(in_order([about("revised", "Ada"), about("other", "Dev")]))
    [first] = store.get(["revised"]).values()
    index(in_order([about("revised", "Ben")], 5))
    third = StoredArticle(**dict(first) | dict(about("revised", "Cleo")) | {"revision": 9})
    store.write([Update(third, first)])
    store.refresh()
    assert entities() == ["Ben", "Cleo", "Dev"]

    store.remove_stale_entities(["revised", "other"])

    store.refresh()
    assert entities() == ["Cleo", "Dev"]
