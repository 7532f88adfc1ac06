"""The workarounds, by their numbers in streamer/kafka/faust_fixes/.

Those not here are tested with the faults that they are for:
1 (a batch that raises) and 2 in test_poison.py and test_end_to_end.py; 6 and 10 in test_crashes.py;
7 in test_store_outages.py; 11 in test_topics.py. `benchmarks.worker overhead` measures 12 and 13.
"""

import json
import signal

import psutil
from kafka.admin import ConfigResource

from tests.waiting import wait_until

# As aiokafka does by itself when a request to its coordinator fails.
REJOIN_ON_SIGNAL = """
import gc, signal

def rejoin(*_):
    for found in gc.get_objects():
        if type(found).__name__ == "GroupCoordinator":
            found._closing.get_loop().call_soon_threadsafe(found.request_rejoin)

signal.signal(signal.SIGUSR1, rejoin)
"""


def test_1_commits_advance_over_the_gaps_in_a_compacted_topic(deployment, traffic):
    topic = deployment.topics.articles
    deployment.create_topic(topic, cleanup_policy="compact", segment_ms=100, min_cleanable_dirty_ratio=0)
    for number in range(120):
        traffic.article(None if number % 3 == 0 else "revised")

    def is_compacted():
        traffic.article("latest")  # Only a write closes a segment.
        traffic.flush()
        return sum(message.key == b"revised" for message in deployment.read(topic)) == 1

    wait_until(is_compacted, "compaction", pause=0.5)
    worker = deployment.start_worker()
    traffic.reconcile()
    assert "LogAppendTime" in worker.log


def test_3_aborted_records_are_skipped_and_commits_reach_the_end(deployment, traffic):
    producer = deployment.new_producer(transactional_id=deployment.prefix)
    producer.init_transactions()
    for commits in (False, True, False, True, False):
        producer.begin_transaction()
        for number in range(8):
            if commits:
                traffic.article(producer=producer)
            else:
                aborted = {"id": f"aborted-{number}", "text": "This was never meant to be sent."}
                traffic.message(json.dumps(aborted).encode(), producer=producer, partition=number % 4)
        traffic.flush()
        producer.commit_transaction() if commits else producer.abort_transaction()
    worker = deployment.start_worker()
    traffic.reconcile()
    worker.wait_for(lambda: worker.metric("newsrank_consumer_lag") == 0, "no lag")


def test_4_a_result_that_the_broker_refuses_is_not_committed(deployment, traffic):
    worker = deployment.start_worker("rank").wait_until_ready()
    topics = deployment.topics
    deployment.admin.alter_configs([ConfigResource("topic", topics.ranked, {"max.message.bytes": "50"})])
    wait_until(lambda: topics.prepare(topics.ranked) or topics.limits[topics.ranked] == 50, "the lower limit")
    traffic.articles(3)
    assert worker.process.wait(120) == 2
    assert "MessageSizeTooLarge" in worker.log
    assert deployment.lag("rank") == 3


def test_5_a_member_that_rejoins_in_the_same_generation_goes_on(deployment, traffic):
    (deployment.folder / "sitecustomize.py").write_text(REJOIN_ON_SIGNAL)
    deployment.start_worker().wait_until_ready()
    follower = deployment.start_worker("rank", seconds_each=0.02).wait_until_ready()
    traffic.articles(100)
    follower.wait_for_metric("newsrank_articles_total", 1, outcome="ranked")
    follower.send(signal.SIGUSR1)
    follower.wait_for(lambda: follower.log.count("holds") > 1, "it to rejoin")
    traffic.articles(20)
    traffic.reconcile()


def test_8_a_fetch_that_fails_for_good_ends_the_worker(deployment, traffic):
    missing_codecs = deployment.folder / "cramjam.py"
    missing_codecs.write_text("raise ImportError")
    traffic.article(producer=deployment.new_producer(compression_type="lz4"), cue="la " * 100)
    traffic.flush()
    worker = deployment.start_worker("rank")
    assert worker.process.wait(120) == 2
    assert "lz4" in worker.log
    missing_codecs.unlink()
    deployment.start_worker()
    traffic.reconcile()


def test_9_the_worker_listens_only_on_its_loopback_port(deployment):
    worker = deployment.start_worker().wait_until_ready()
    sockets = psutil.Process(worker.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
