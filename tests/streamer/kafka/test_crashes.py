"""Workers that die, stop, freeze, come and go."""

import random
import signal
import time

from tests.rig.scripted import HOLD
from tests.rig.traffic import Traffic


def test_kills_at_random_moments_lose_nothing(deployment, traffic):
    chance = random.Random(5)
    for _ in range(3):
        ids = traffic.articles(60)
        for id in chance.sample(ids, 10):
            traffic.article(id)
        traffic.tombstone(chance.choice(ids))
        traffic.message(b"{", rejected="invalid_json")
        traffic.flush()
        worker = deployment.start_worker(seconds_each=0.02, batch_size=8, kafka_session_timeout=2)
        worker.wait_for_metric("newsrank_articles_total", 1, outcome="ranked")
        time.sleep(chance.uniform(0, 0.5))
        worker.kill()
    deployment.start_worker()
    traffic.reconcile()


def test_sigterm_finishes_the_batch_in_hand_and_begins_no_other(deployment, traffic):
    traffic.article(cue=HOLD, partition=0)
    traffic.articles(11, partition=0)
    traffic.flush()
    worker = deployment.start_worker("rank", batch_size=2, shutdown_timeout=600)
    deployment.wait_until_held(worker)
    worker.send(signal.SIGTERM)
    worker.wait_for(lambda: "stopping" in worker.get("/readyz")[1], "it to stop being ready")
    deployment.cue("release")
    assert worker.process.wait(120) == 0
    assert (len(deployment.read(deployment.topics.ranked)), deployment.lag("rank")) == (4, 8)


def test_workers_join_and_leave_in_mid_batch(deployment, traffic):
    for partition in range(4):
        traffic.article(cue=HOLD, partition=partition)
        traffic.articles(10, partition=partition)
    traffic.flush()
    first = deployment.start_worker(shutdown_timeout=1)
    deployment.wait_until_held(first)
    second = deployment.start_worker(shutdown_timeout=1)
    deployment.wait_until_held(second)
    assert second.stop() == 0
    assert "Gave up a rank batch" in first.log and "Gave up a rank batch" in second.log
    deployment.cue("release")
    assert traffic.reconcile() == 0


def test_a_standby_takes_over_from_a_dead_indexer(deployment, traffic, proxy):
    deployment.create_topic(deployment.topics.ranked, partitions=3)
    active = deployment.start_worker("index", elasticsearch=proxy.url).wait_until_ready()
    standby = deployment.start_worker().wait_until_ready()
    traffic.articles(20)
    traffic.reconcile()
    assert active.metric("newsrank_assigned_partitions", step="index") == 3
    assert standby.metric("newsrank_articles_total", outcome="indexed") == 0

    proxy.fault = "hang"
    traffic.articles(20)
    active.wait_for(lambda: proxy.n_failed, "it to be in mid-batch")
    active.kill()
    traffic.reconcile()
    assert standby.metric("newsrank_articles_total", outcome="indexed") == 20


def test_a_batch_slower_than_the_session_timeout_is_done_once(deployment, traffic):
    workers = [deployment.start_worker(seconds_each=5, kafka_session_timeout=3) for _ in range(2)]
    for worker in workers:
        worker.wait_for(
            lambda worker=worker: worker.metric("newsrank_assigned_partitions", step="rank") == 2, "its share"
        )
    traffic.article(partition=0)
    traffic.article(partition=1)
    assert traffic.reconcile() == 0
    assert sum(worker.metric("newsrank_batch_size_sum", step="rank") for worker in workers) == 2


def test_a_frozen_worker_that_wakes_does_not_send_its_old_version_after_the_new(deployment, traffic):
    id = traffic.article(cue=HOLD)
    traffic.flush()
    frozen = deployment.start_worker("rank", kafka_session_timeout=2)
    deployment.wait_until_held(frozen)
    frozen.send(signal.SIGSTOP)
    deployment.cue("release")
    traffic.article(id)
    successor = deployment.start_worker()
    traffic.reconcile()

    frozen.send(signal.SIGCONT)
    successor.wait_for(
        lambda: successor.metric("newsrank_assigned_partitions", step="rank") == 2, "a rebalance"
    )
    assert traffic.reconcile() == 0


def test_the_worker_resumes_after_the_broker_is_killed_in_mid_batch(own_deployment, kafka_server):
    traffic = Traffic(own_deployment)
    worker = own_deployment.start_worker().wait_until_ready()
    traffic.article(cue=HOLD)
    traffic.articles(40)
    traffic.flush()
    own_deployment.wait_until_held(worker)
    kafka_server.stop()
    try:
        own_deployment.cue("release")
        worker.wait_for_metric("newsrank_broker_errors_total", 1)
        assert "waiting for Kafka" in worker.get("/readyz")[1]
    finally:
        kafka_server.start()
    worker.wait_until_ready()
    traffic.articles(10)
    traffic.reconcile()
    assert "Waiting for Kafka" in worker.log and "Kafka answers again" in worker.log
