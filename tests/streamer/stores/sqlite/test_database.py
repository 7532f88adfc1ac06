import sqlite3
from contextlib import closing

import pytest

from streamer.stores.errors import StoreError, StoreUnavailableError
from streamer.stores.search import Search
from streamer.stores.sqlite.database import FILE_NAME
from streamer.stores.sqlite.store import SqliteStore
from tests.results import in_order, ranked


def test_a_full_disk_keeps_nothing_of_a_batch_and_the_same_batch_succeeds_later(sqlite_store, start_indexer):
    def limit_pages(count):
        with sqlite_store._database.writing() as connection:
            connection.execute(f"PRAGMA max_page_count = {count}")

    index = start_indexer(sqlite_store)
    batch = in_order([ranked(id, "Acme melts kettles. " * size) for id, size in (("a", 1), ("b", 9000))])
    limit_pages(1)
    with pytest.raises(StoreUnavailableError, match="disk is full") as failure:
        index(batch)
    assert (failure.value.code, sqlite_store.count()) == ("disk_full", 0)

    limit_pages(10**6)

    assert index(batch).stored == sqlite_store.search(Search(text="kettles")).total == 2


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE t (c); PRAGMA user_version = 3", "has format 3"),
        ("CREATE TABLE t (c)", "not a newsrank database"),
    ],
)
def test_a_newer_or_foreign_database_is_refused(tmp_path, script, cause):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.executescript(script)

    with pytest.raises(StoreError, match=cause):
        SqliteStore(tmp_path).prepare()


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("Not a database. " * 100)

    with pytest.raises(StoreError, match=f"{FILE_NAME}: file is not a database"):
        SqliteStore(tmp_path).check()


def test_a_folder_may_have_any_name(tmp_path):
    with SqliteStore(tmp_path / "news?mode=ro #1 100%é") as store:
        store.prepare()
        assert store.count() == 0
