"""A database's changes, through `rank`, `run`, `publish` and a worker."""

import json
import os
import sys

import pytest

from schemas.errors import NewsrankError
from streamer.settings.sources import SourceSettings
from streamer.sources import Inputs
from streamer.stores.sqlite.store import SqliteStore
from tests.programs import output_of
from tests.rig.deployment import Deployment

FLAGS = ("--field", "id=story_no", "--field", "text=copy.plain")


def created(number):
    row = {"story_no": number, "title": f"Report {number}", "copy": {"plain": "The port shut on Monday."}}
    return {"op": "c", "before": None, "after": row}


def deleted(number):
    return {"op": "d", "before": {"story_no": number}, "after": None}


@pytest.fixture
def changes(tmp_path):
    records = [created(1), created(2), deleted(1), None, created(3), deleted(3), created(3)]
    (tmp_path / "changes.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "changes.jsonl"


def test_run_carries_out_a_files_deletions_in_their_order(changes, tmp_path):
    command = [sys.executable, "-m", "tests.rig.scripted", "run", "--once", changes, *FLAGS]
    for _ in range(2):
        output_of(*command, "--data", tmp_path / "data", env={**os.environ, "SCRIPT": str(tmp_path)})
        with SqliteStore(tmp_path / "data") as store:
            assert sorted(store.get(["1", "2", "3"])) == ["2", "3"]


def test_a_command_that_keeps_nothing_says_that_it_passes_over_deletions(changes, caplog):
    records = Inputs([str(changes)], SourceSettings(field=FLAGS[1::2]))
    assert [record.article.id for record in records] == ["1", "2", "3", "3"]
    assert "Passed over 2 deletion(s)" in caplog.text


def test_deletes_reach_the_ranked_topic_from_files_and_from_debezium(
    changes, kafka_address, elasticsearch_url, prefix, tmp_path
):
    with Deployment(kafka_address, elasticsearch_url, prefix, tmp_path) as deployment:
        assert deployment.run("publish", changes, *FLAGS).returncode == 0
        key = json.dumps({"schema": {}, "payload": {"story_no": 4}})
        for value in (json.dumps(created(4)).encode(), json.dumps(deleted(4)).encode(), None):
            deployment.producer.send(deployment.topics.articles, value, key.encode()).get(timeout=60)
        deployment.start_worker("rank", field="id=story_no,text=copy.plain")
        deployment.wait_until_drained("rank")
        ranked = deployment.read(deployment.topics.ranked)
    kept = {id: [bool(message.value) for message in ranked if message.key == id] for id in (b"1", b"3", b"4")}
    assert kept == {b"1": [True, False], b"3": [True, False, True], b"4": [True, False, False]}


@pytest.mark.parametrize(
    "given",
    [
        "body = a.b, source=Paper, name",
        ["text=a.b", "source=Paper, name"],
        {"Text": "a.b", "outlet": "Paper, name"},
    ],
)
def test_the_paths_may_come_from_a_variable_flags_or_a_table(given):
    assert SourceSettings(field=given).field == {"text": "a.b", "source": "Paper, name"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [("text", "FIELD=PATH"), ("colour=a", "use one of id, title"), ("text=a,body=b", "twice")],
)
def test_a_wrong_path_setting_is_refused(given, cause):
    with pytest.raises(NewsrankError, match=cause):
        SourceSettings.load(field=given)
