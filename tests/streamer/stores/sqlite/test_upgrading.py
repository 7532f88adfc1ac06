"""A folder that release 0.1.0 made."""

import json
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from filelock import FileLock

from schemas.ranked import RankedArticle
from streamer.stores.counts import Period
from streamer.stores.errors import StoreError
from streamer.stores.search import Search
from streamer.stores.sqlite.database import FILE_NAME
from streamer.stores.sqlite.store import SqliteStore
from streamer.views.entity import profile
from tests.results import version

KILLED_BEFORE_THE_COMMIT = """
import os, signal, sqlite3, sys
from pathlib import Path
from streamer.stores.sqlite.upgrading import upgrade

connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("PRAGMA cache_size = 1")  # So that the changes so far are in the log.
connection.set_trace_callback(lambda sql: sql == "COMMIT" and os.kill(os.getpid(), signal.SIGKILL))
upgrade(connection, Path(sys.argv[1]))
"""


def rows(folder, query):
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        return connection.execute(query).fetchall()


def test_every_article_alert_and_relation_is_there_after_the_upgrade(old_folder):
    articles = [json.loads(each) for (each,) in rows(old_folder, "SELECT json FROM documents")]
    alerts = {json.loads(each)["sentence"] for (each,) in rows(old_folder, "SELECT json FROM alerts")}
    (related,), *_ = rows(old_folder, "SELECT id FROM appearances WHERE links IS NOT NULL")

    with SqliteStore(old_folder) as store:
        store.check()
        exported = [article.model_dump(mode="json") for article in store.export()]
        assert {alert.sentence for alert in store.alerts.latest(Period(), limit=99)} == alerts != set()
        assert store.search(Search(text="Pennywort", by="entity")).total > 2
        assert profile(store, related, Period()).relations

    assert len(exported) == 31
    for old, new in zip(articles, exported, strict=True):
        entities = [{**entity, "tone": None, "events": [], "links": {}} for entity in old["entities"]]
        relations = [{**relation, "evidence": None} for relation in old["relations"]]
        expected = {**old, "schema_version": 2, "entities": entities, "relations": relations}
        assert {name: new[name] for name in old} == expected


def test_a_copy_of_an_article_from_before_the_upgrade_joins_its_story(old_folder, start_indexer):
    with SqliteStore(old_folder) as store:
        store.prepare()
        original = next(store.export())
        start_indexer(store)([version(RankedArticle(**{**dict(original), "id": "copy"}), 99)])
        copy = store.get(["copy"])["copy"]

    assert (copy.duplicate_of, copy.story) == (original.id, original.story)


def test_a_kill_leaves_the_old_format_whole_and_the_next_start_upgrades_it(old_folder):
    before = rows(old_folder, "SELECT * FROM sqlite_master")

    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_COMMIT, old_folder / FILE_NAME])

    assert killed.returncode == -signal.SIGKILL
    assert rows(old_folder, "SELECT * FROM sqlite_master") == before
    assert rows(old_folder, "PRAGMA user_version") == [(1,)]
    SqliteStore(old_folder).check()
    assert rows(old_folder, "PRAGMA integrity_check") == [("ok",)]
    assert SqliteStore(old_folder).count() == 31


@pytest.mark.parametrize("is_new", [False, True])
def test_many_may_start_at_once(old_folder, tmp_path, is_new):
    def start(_):
        with SqliteStore(tmp_path / "new" if is_new else old_folder) as store:
            store.prepare()
            return store.count()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(start, range(8))) == {0 if is_new else 31}


def test_a_folder_is_not_upgraded_under_an_older_run(old_folder):
    with FileLock(old_folder / "run.lock"), pytest.raises(StoreError, match="an older `newsrank run`"):
        SqliteStore(old_folder).check()

    assert rows(old_folder, "PRAGMA user_version") == [(1,)]


def test_what_was_stored_before_the_upgrade_can_be_erased(old_folder):
    with SqliteStore(old_folder) as store:
        store.check()
        store.delete_for_good(store.find_ids(Search(text="Skarvholm")))
        assert store.erase()
        assert store.count() > 20

    assert [path for path in old_folder.iterdir() if b"skarvholm" in path.read_bytes().lower()] == []
