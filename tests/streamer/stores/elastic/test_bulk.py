"""Whose fault a failed write is: the document's, which is refused, or the server's, which is waited for."""

import json
from contextlib import closing

import pytest

from streamer.settings.store import StoreSettings
from streamer.stores.elastic.bulk import action_on, send
from streamer.stores.elastic.connection import Connection
from streamer.stores.errors import StoreUnavailableError
from tests.rig.proxy import FaultyProxy
from tests.scripted_server import scripted_server


@pytest.fixture
def alias(search_server, prefix):
    mappings = {"properties": {"word": {"type": "keyword"}}}
    search_server.request("PUT", f"/{prefix}-1", {"aliases": {f"{prefix}-words": {}}, "mappings": mappings})
    return f"{prefix}-words"


def write(connection, alias, **words):
    return send(connection, [action_on(key, alias, key, 1, {"word": word}) for key, word in words.items()])


def count(connection, alias):
    connection.request("POST", f"/{alias}/_refresh")
    return connection.request("GET", f"/{alias}/_count")["count"]


def test_a_term_that_is_too_long_is_the_documents_fault(search_server, alias):
    assert write(search_server, alias, short="a", long="a" * 40_000).refused.keys() == {"long"}
    assert count(search_server, alias) == 1


def test_a_missing_pipeline_is_the_servers_fault(search_server, alias):
    search_server.request("PUT", f"/{alias}/_settings", {"index.default_pipeline": "gone"})
    with pytest.raises(StoreUnavailableError, match="pipeline"):
        write(search_server, alias, short="a")


def test_two_indices_behind_an_alias_are_the_servers_fault(search_server, alias, prefix):
    search_server.request("PUT", f"/{prefix}-2", {"aliases": {alias: {}}})
    with pytest.raises(StoreUnavailableError, match="write index"):
        write(search_server, alias, short="a")


def test_a_full_shard_is_the_servers_fault():
    reason = "Number of documents in the shard cannot exceed [2147483519]"
    full = {"status": 400, "error": {"type": "illegal_argument_exception", "reason": reason}}

    def answer(body):
        item = {"status": 409} if b"if_seq_no" in body else full
        content = json.dumps({"errors": True, "items": [{"index": item}]}).encode()
        return 200, {"content-type": "application/json"}, content

    with (
        scripted_server(answer) as url,
        closing(Connection(StoreSettings(elasticsearch=url))) as connection,
        pytest.raises(StoreUnavailableError, match="cannot exceed"),
    ):
        write(connection, "words", short="a")


def test_a_proxys_size_limit_refuses_only_the_document_that_is_over_it(elasticsearch_url, alias):
    with (
        FaultyProxy(elasticsearch_url) as proxy,
        closing(Connection(StoreSettings(elasticsearch=proxy.url))) as connection,
    ):
        proxy.limit = 5_000
        words = {f"small{number}": "a" * 1_000 for number in range(12)}
        refused = write(connection, alias, large="a" * 6_000, **words).refused
        assert (list(refused), "413" in refused["large"], count(connection, alias)) == (["large"], True, 12)
        proxy.limit = 10
        with pytest.raises(StoreUnavailableError, match="413"):
            write(connection, alias, short="a")
