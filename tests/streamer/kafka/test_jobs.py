"""Faults in newsrank's own code that a single article sets off."""

from contextlib import closing

import pytest

from schemas.rejection import Origin
from streamer.indexing.indexer import Indexer
from streamer.kafka import jobs
from streamer.kafka.messages import Incoming
from streamer.kafka.topics import Topics
from streamer.settings.index import IndexSettings
from streamer.settings.kafka import KafkaSettings
from tests.results import ranked

TOPICS = Topics(KafkaSettings())


def messages(*ids):
    values = (ranked(id, f"Article {id}.").model_dump_json().encode() for id in ids)
    return [
        Incoming(Origin(topic="t", partition=0, offset=at), None, value, at)
        for at, value in enumerate(values)
    ]


@pytest.fixture
def index_job(sqlite_store):
    with closing(Indexer(sqlite_store, IndexSettings())) as indexer:
        yield jobs.IndexJob(indexer, TOPICS, health=None, batch_size=10)


def test_an_article_that_makes_the_index_step_raise_is_rejected_alone(index_job, sqlite_store, monkeypatch):
    write = sqlite_store.write
    monkeypatch.setattr(
        sqlite_store,
        "write",
        lambda updates: write(1 / 0 if each.new.id == "c" else each for each in updates),
    )
    outputs = index_job.begin(messages("a", "b", "c", "d", "e")).finish()
    (rejection,) = outputs.rejections
    assert (rejection.id, "ZeroDivisionError" in rejection.reason) == ("c", True)
    assert outputs.counts["indexed"] == sqlite_store.count() == 4


def test_an_index_step_that_raises_on_everything_blames_no_article(index_job, sqlite_store, monkeypatch):
    monkeypatch.setattr(sqlite_store, "write", lambda updates: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        index_job.begin(messages("a", "b")).finish()
