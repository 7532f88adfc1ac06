"""Articles that harm the model, and models that are broken themselves."""

import base64
import json
import random

from streamer.kafka.rejection_watch import RejectionWatch
from tests.rig.scripted import CRASH, RAISE


def test_an_article_that_makes_the_model_raise_or_die_is_rejected_alone(deployment, traffic):
    traffic.articles(10)
    traffic.article(cue=RAISE, rejected="model_error")
    traffic.article(cue=CRASH, rejected="model_crash")
    traffic.articles(10)
    worker = deployment.start_worker()
    assert traffic.reconcile() == 0
    assert worker.metric("newsrank_rejections_total", code="model_crash") == 1
    assert worker.get("/healthz")[0] == 200
    watch = RejectionWatch(deployment.settings)
    watch.read()
    assert {each.code for each in watch.latest()} == {"model_error", "model_crash"}


def test_a_broken_device_fails_the_worker_and_rejects_nothing(deployment, traffic):
    worker = deployment.start_worker().wait_until_ready()
    deployment.cue("device-error")
    traffic.articles(10)
    assert worker.process.wait(120) == 2
    assert "fell off the bus" in worker.log and "Traceback" not in worker.log
    assert deployment.read(deployment.topics.rejected) == []
    (deployment.folder / "device-error").unlink()
    deployment.start_worker()
    traffic.reconcile()


def test_a_result_or_a_rejection_too_large_for_its_topic_does_not_stop_the_others(deployment, traffic):
    deployment.create_topic(deployment.topics.ranked, max_message_bytes=20_000)
    deployment.create_topic(deployment.topics.rejected, max_message_bytes=20_000)
    chance = random.Random(1)
    text = " ".join(f"The mayor said that {chance.getrandbits(128)} people had come." for _ in range(3000))
    large = json.dumps({"id": "large", "text": text}).encode()
    traffic.articles(30)
    traffic.message(large)
    traffic.articles(30)
    traffic.flush()
    deployment.start_worker()
    deployment.wait_until_drained()

    traffic.check_indices()
    (rejection,) = deployment.lines("rejected")
    assert (rejection["id"], rejection["code"], rejection["truncated"]) == ("large", "too_large", True)
    assert base64.b64decode(rejection["value_base64"]) == large[:5000]
    assert deployment.run("rejected", "--resend").returncode == 1
    assert len(deployment.lines("rejected")) == 1
