"""`publish`, `rejected` and `reindex`, and the mistakes that a user can make with them and `worker`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from schemas.mappings import MAPPINGS
from streamer.views.status import Surroundings, troubles
from tests.results import ranked, version
from tests.rig.scripted import RAISE
from tests.servers.base import free_port


def test_publish_reports_a_bad_record_and_sends_the_rest(deployment):
    file = deployment.folder / "news.jsonl"
    file.write_text(
        '{"id": "a", "title": "Rain is on the way"}\n{"id": \n{"id": "b", "title": "The sun is out"}\n'
    )
    done = deployment.run("publish", file)
    assert (done.returncode, "news.jsonl:2" in done.stderr) == (1, True)
    sent = {
        message.key: json.loads(message.value)["title"]
        for message in deployment.read(deployment.topics.articles)
    }
    assert sent == {b"a": "Rain is on the way", b"b": "The sun is out"}


def test_a_page_on_another_machine_learns_of_the_feeds_that_publish_polls(deployment, elasticsearch_store):
    addresses = [f"http://127.0.0.1:{free_port()}/{name}.xml?key=secret" for name in ("post", "wire")]
    for address in addresses:
        deployment.run("publish", "--once", address)

    found = troubles(elasticsearch_store, Surroundings())

    assert sorted(feed.name.partition(".xml")[0][-4:] for feed in found.feeds) == ["post", "wire"]
    assert found.attention == ["Failing feeds: 2"]
    assert "secret" not in found.model_dump_json()


def test_rejections_are_listed_and_sent_again_unless_a_newer_version_came(deployment, traffic):
    traffic.article("retried", cue=RAISE)
    traffic.article("replaced", cue=RAISE)
    traffic.message(b"\x1b[31m{", key=b"broken")
    traffic.article("replaced")
    traffic.flush()
    deployment.start_worker()
    deployment.wait_until_drained()
    assert {each["id"] for each in deployment.lines("rejected", "--code", "model_error")} == {
        "retried",
        "replaced",
    }
    table = deployment.run("rejected", "--id", "broken", "--format", "table").stdout
    assert "JSON" in table and "retried" not in table and "\x1b" not in table

    deployment.cue("mended")
    assert "Sent 2 again, and closed 1" in deployment.run("rejected", "--resend").stderr
    deployment.wait_until_drained()
    traffic.check_indices()
    assert [each["code"] for each in deployment.lines("rejected")] == ["invalid_json"]


def test_reindex_rebuilds_with_no_gap_in_search_while_articles_arrive(deployment, traffic):
    ids = traffic.articles(40)
    traffic.article(ids[0])
    traffic.tombstone(ids[1])
    deployment.start_worker()
    traffic.reconcile()
    stray = {"id": "person:stray"}
    deployment.server.request("POST", f"/{deployment.prefix}-entities/_doc", stray)
    old_indices = deployment.server.request("GET", f"/{deployment.prefix}-articles/_alias")

    with ThreadPoolExecutor() as pool:
        rebuilding = pool.submit(deployment.run, "reindex")
        while not rebuilding.done():
            assert deployment.count("articles") >= 39
            traffic.article()
            deployment.wait_until_drained("rank")
    assert rebuilding.result().returncode == 0, rebuilding.result().stderr
    traffic.reconcile()
    assert old_indices.keys().isdisjoint(deployment.server.request("GET", f"/{deployment.prefix}-*/_alias"))


def test_reindex_refuses_to_lose_what_the_topic_no_longer_has(deployment, start_indexer):
    deployment.store.prepare()
    start_indexer(deployment.store)([version(ranked("kept", "Only the indices have this."))])
    deployment.topics.prepare(deployment.topics.ranked)
    # Neither a deletion nor a new article makes up for it.
    for key, value in {
        b"gone": None,
        b"new": ranked("new", "Rain is due.").model_dump_json().encode(),
    }.items():
        deployment.producer.send(deployment.topics.ranked, value, key).get()
    refused = deployment.run("reindex")
    assert (refused.returncode, "'kept'" in refused.stderr, "--force" in refused.stderr) == (2, True, True)
    assert deployment.store.get(["kept", "new"]).keys() == {"kept"}
    assert deployment.run("reindex", "--force").returncode == 0
    assert deployment.store.get(["kept", "new"]).keys() == {"new"}


def test_reindex_replaces_a_red_index_when_it_is_forced(deployment):
    server, alias, topics = deployment.server, f"{deployment.prefix}-articles", deployment.topics
    nowhere = {"index.routing.allocation.require._name": "no such node"}
    red = {"settings": nowhere, "mappings": MAPPINGS["articles"], "aliases": {alias: {}}}
    server.request("PUT", f"/{alias}-red?wait_for_active_shards=0", red)
    topics.prepare(topics.ranked)
    deployment.producer.send(
        topics.ranked, ranked("a", "Rain is due.").model_dump_json().encode(), b"a"
    ).get()

    refused = deployment.run("reindex")
    assert (refused.returncode, "--force" in refused.stderr) == (2, True), refused.stderr
    forced = deployment.run("reindex", "--force")
    assert (forced.returncode, deployment.count("articles")) == (0, 1), forced.stderr


@pytest.mark.parametrize(
    ("command", "settings", "expected"),
    [
        (
            ["worker", "--role", "rank"],
            {"kafka": f"127.0.0.1:{free_port()}", "kafka_timeout": 1},
            "Can't use Kafka",
        ),
        (["worker"], {"elasticsearch": f"http://127.0.0.1:{free_port()}"}, "no answer from Elasticsearch"),
        (["worker"], {"elasticsearch": ""}, "NEWSRANK_ELASTICSEARCH"),
        (["worker", "--model", "nonesuch"], {}, "nonesuch"),
        (["rejected"], {"kafka": "http://127.0.0.1:9092/x"}, "host:port"),
        (["rejected"], {}, "has no topic"),
    ],
    ids=["no broker", "no search server", "no url", "no model", "bad address", "no topic"],
)
def test_a_mistake_is_explained_without_a_traceback(deployment, command, settings, expected):
    done = deployment.run(*command, **settings)
    assert (done.returncode, expected in done.stderr, "Traceback" in done.stderr) == (2, True, False), (
        done.stderr
    )


def test_publish_keeps_unrelated_articles_apart_from_those_it_sent_and_those_indexed(
    deployment, start_indexer
):
    def publish(name, *rows):
        (deployment.folder / name).write_text("\n".join(["id,title", *rows]))
        assert deployment.run("publish", deployment.folder / name).returncode == 0

    publish("jan.csv", "1,Acme recalls nine thousand kettles")
    deployment.store.prepare()
    start_indexer(deployment.store)([version(ranked("2", "Someone else has sent this report."))])
    publish("feb.csv", "1,Ben Ito wins the harbour regatta", "2,Tarn Dairy opens a creamery")
    publish("renamed.csv", "1,Ben Ito wins the harbour regatta again")

    latest = {
        each.key: json.loads(each.value)["title"] for each in deployment.read(deployment.topics.articles)
    }
    assert {key[:2]: title for key, title in latest.items()} == {
        b"1": "Acme recalls nine thousand kettles",
        b"1~": "Ben Ito wins the harbour regatta again",
        b"2~": "Tarn Dairy opens a creamery",
    }
    assert len(latest) == 3
