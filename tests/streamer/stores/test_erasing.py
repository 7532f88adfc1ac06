"""What a deletion leaves in each store's files."""

import sqlite3
from contextlib import closing
from pathlib import Path

from streamer.stores.alerts import AlertFilter
from streamer.stores.search import Search
from streamer.stores.sqlite.database import FILE_NAME
from tests.results import deletion, in_order, ranked, version

# In no alphabetical or compressed order do they share a start with another word.
WORDS = ["Zqxjv", "qwfpgk", "xkcdvb"]
OTHERS = [ranked(f"{n}", f"Acme made kettle {n}.", {"organization:Acme": 0.9}) for n in range(60)]


def licensed(text):
    return ranked(
        "licensed", text, {"organization:Zqxjv": 0.9, "organization:Borel": 0.8}, title="Zqxjv and Borel"
    )


def words_in(folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    return {word for path in files for word in WORDS if word.lower().encode() in path.read_bytes().lower()}


def folders_of(store, request):
    if hasattr(store, "history"):
        return [request.getfixturevalue("tmp_path") / "data"]
    server, prefix = map(request.getfixturevalue, ("search_server", "prefix"))
    (node,) = server.request("GET", "/_nodes/stats/fs")["nodes"].values()
    indices = server.request("GET", f"/{prefix}-*/_settings").values()
    return [
        Path(node["fs"]["data"][0]["path"], "indices", each["settings"]["index"]["uuid"]) for each in indices
    ]


def test_no_word_of_any_version_stays_in_the_files_or_the_alerts(store, start_indexer, tmp_path, request):
    (tmp_path / "watchlist.txt").write_text("Borel\nAcme")
    index = start_indexer(store, watchlist=tmp_path / "watchlist.txt")
    index(in_order([*OTHERS[:30], licensed("Zqxjv sold qwfpgk."), *OTHERS[30:]]))
    index([version(licensed("Zqxjv sold xkcdvb."), 100)])
    assert "Borel" in {alert.name for alert in store.alerts.find(AlertFilter(), limit=99)}
    folders = folders_of(store, request)
    assert (words_in(folders), store.is_erasure_due()) == (set(WORDS), False)

    index([deletion("licensed", 101)])

    assert {alert.name for alert in store.alerts.find(AlertFilter(), limit=99)} == {"Acme"}
    assert store.is_erasure_due()
    assert store.erase()
    assert (words_in(folders), store.is_erasure_due()) == (set(), False)
    assert (
        store.search(Search(text="kettle")).total
        == store.search(Search(text="Acme", by="entity")).total
        == 60
    )


def test_the_log_shrinks_once_a_slow_reader_has_left(sqlite_store, start_indexer, tmp_path):
    index, log = start_indexer(sqlite_store), tmp_path / "data" / f"{FILE_NAME}-wal"
    with closing(sqlite3.connect(tmp_path / "data" / FILE_NAME)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM articles")
        index(in_order(OTHERS))
        assert not sqlite_store.empty_log()
        assert log.stat().st_size

    assert sqlite_store.empty_log()
    assert log.stat().st_size == 0
