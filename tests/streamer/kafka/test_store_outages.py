"""The search server fails in each of its ways."""

import json


def test_the_worker_waits_out_each_outage_says_why_and_goes_on_ranking(deployment, traffic, proxy):
    def set_fault(fault):
        proxy.fault = None if fault == "read_only" else fault
        block = {"index.blocks.read_only_allow_delete": fault == "read_only" or None}
        deployment.server.request("PUT", f"/{deployment.prefix}-entities/_settings", block)

    worker = deployment.start_worker(elasticsearch=proxy.url, log_format="json").wait_until_ready()
    for fault in ("unreachable", "overloaded", "read_only"):
        set_fault(fault)
        traffic.articles(20)
        traffic.flush()
        worker.wait_for_metric("newsrank_store_errors_total", 2, code=fault)
        deployment.wait_until_drained("rank")
        worker.wait_for_metric("newsrank_consumer_lag", 20, step="index")
        status, why = worker.get("/readyz")
        assert (status, fault in why, worker.get("/healthz")[0]) == (503, True, 200)
        assert any(json.loads(line).get("code") == fault for line in worker.log.splitlines())
        set_fault(None)
        traffic.reconcile()
        worker.wait_until_ready()


def test_a_waiting_indexer_does_not_read_the_backlog_into_memory(deployment, proxy):
    # The story window claims its memory at the take-over, which may come after the worker is ready.
    settings = {"elasticsearch": proxy.url, "index_batch_size": 5, "story_capacity": 100}
    worker = deployment.start_worker("index", **settings).wait_until_ready()
    proxy.fault = "unreachable"
    before = worker.metric("process_resident_memory_bytes")
    producer = deployment.new_producer(compression_type="gzip")  # 100 MB in memory, and little on the way.
    for _ in range(1000):
        producer.send(deployment.topics.ranked, None, b"deleted".ljust(100_000), partition=0)
    producer.flush()
    worker.wait_for_metric("newsrank_consumer_lag", 1000, step="index")
    failures = worker.metric("newsrank_store_errors_total")
    worker.wait_for_metric("newsrank_store_errors_total", failures + 1)
    assert worker.metric("process_resident_memory_bytes") - before < 40_000_000


def test_a_document_that_the_server_refuses_is_rejected_alone(deployment, traffic):
    deployment.store.prepare()
    numeric = {"properties": {"source": {"type": "keyword", "fields": {"number": {"type": "integer"}}}}}
    deployment.server.request("PUT", f"/{deployment.prefix}-entities/_mapping", numeric)
    traffic.articles(5)
    traffic.article("refused", source="no number")
    traffic.articles(5)
    traffic.flush()
    deployment.start_worker()
    deployment.wait_until_drained()

    (rejection,) = deployment.lines("rejected")
    assert (rejection["id"], rejection["step"], rejection["code"]) == ("refused", "index", "store_refused")
    assert "source.number" in rejection["reason"]
    title = traffic.titles.pop("refused")
    traffic.check_indices()

    assert deployment.run("reindex").returncode == 0  # The new indices have newsrank's own mapping.
    assert deployment.run("rejected", "--resend").returncode == 0
    traffic.titles["refused"] = title
    traffic.reconcile()


def test_a_hung_store_fails_the_health_check_and_does_not_hold_up_sigterm(deployment, traffic, proxy):
    worker = deployment.start_worker(
        elasticsearch=proxy.url, elasticsearch_timeout=900, shutdown_timeout=1, stall_timeout=2
    ).wait_until_ready()
    proxy.fault = "hang"
    traffic.articles(5)
    worker.wait_for(lambda: proxy.n_failed and '"index":"no progress' in worker.get("/healthz")[1], "a stall")
    assert worker.get("/healthz")[0] == 503
    assert worker.stop() == 0
    assert "Gave up" in worker.log
    deployment.start_worker()
    traffic.reconcile()
