import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from streamer.settings.base import Settings
from streamer.sources.feeds.memory import FILE_NAME, FORMAT_VERSION, feed_statuses
from streamer.wiring.inputs import open_inputs
from tests.programs import ROOT
from tests.sites import item, rss

LIVE = "https://gazette.example/live"
READ_AND_CONFIRM = """
import sys, pathlib
from streamer.sources import Inputs
for record in Inputs(sys.argv[2:], state=pathlib.Path(sys.argv[1])):
    record.confirm()
    print(record.article.id)
"""
DIE_IN_MIGRATION = """
import os, pathlib, sqlite3, sys
from streamer.sources.feeds.memory import FeedMemory
connect = sqlite3.connect
def watched(*arguments, **options):
    database = connect(*arguments, **options)
    database.set_trace_callback(lambda sql: sql.startswith(sys.argv[2]) and os.kill(os.getpid(), 9))
    return database
sqlite3.connect = watched
FeedMemory(pathlib.Path(sys.argv[1]))
"""


def post(guid, title, link=LIVE, text="The port shut."):
    return (
        f'<item><guid isPermaLink="false">{guid}</guid><title>{title}</title><link>{link}</link>'
        f"<description>{title}: {text}</description></item>"
    )


def items(text="The port shut."):
    return [
        post(f"{LIVE}#post-2", "Second post", text=text),
        post(f"{LIVE}#post-1", "First post", text=text),
        post(17, "Numbered", "https://gazette.example/17", text),
        post("https://gazette.example/a#3", "Placed", "https://gazette.example/a", text),
        post("", "Linked", "https://gazette.example/b", text),
    ]


def new_ids(site, folder):
    records = list(open_inputs([f"{site.url}/feed"], Settings(), state=folder))
    for record in records:
        record.confirm()
    return {record.article.title: record.article.id for record in records}


def version(folder):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def released_ids(release, site, tmp_path, monkeypatch):
    """Has 0.1.0 read the feed into a memory in `tmp_path`."""
    monkeypatch.setenv("NEWSRANK_FETCH_PAGES", "false")
    site.pages["/feed"] = (200, {"ETag": '"1"'}, rss(*items()))
    command = [sys.executable, "-P", "-c", READ_AND_CONFIRM, tmp_path, f"{site.url}/feed"]
    done = subprocess.run(command, env=release.environment(os.environ), capture_output=True, check=True)
    assert version(tmp_path) == 1
    return set(done.stdout.decode().split())


def test_a_memory_of_the_first_release_opens_whole_and_nothing_comes_twice(released_ids, site, tmp_path):
    assert feed_statuses(tmp_path) == []
    lost = new_ids(site, tmp_path)
    assert (version(tmp_path), site.requests[-1].headers["If-None-Match"]) == (FORMAT_VERSION, '"1"')
    assert lost == {"First post": f"{LIVE}#post-1"}

    site.pages["/feed"] = rss(*items("It has opened."))
    assert set(new_ids(site, tmp_path).values()) == {*released_ids, *lost.values()}


def test_a_kill_at_any_step_of_the_migration_leaves_the_memory_whole(released_ids, site, tmp_path):
    for step in ("CREATE INDEX", "PRAGMA user_version =", "COMMIT"):
        killed = subprocess.run([sys.executable, "-c", DIE_IN_MIGRATION, tmp_path, step], cwd=ROOT)
        assert (killed.returncode, version(tmp_path)) == (-signal.SIGKILL, 1)
    assert list(new_ids(site, tmp_path)) == ["First post"]


def test_each_feeds_last_success_and_present_fault_are_kept(site, tmp_path):
    def status_after(answer):
        site.pages["/feed?token=hunter2"] = answer
        list(open_inputs([f"{site.url}/feed?token=hunter2"], Settings(), state=tmp_path))
        [status] = feed_statuses(tmp_path)
        return status

    assert feed_statuses(tmp_path) == []
    good = status_after(rss(item("a")))
    assert (good.name, good.fault, good.last_success) == (f"{site.url}/feed?…", None, good.last_poll)
    first, second = status_after((503, {}, "")), status_after("<html></html>")
    assert (first.fault, first.last_success) == ("the server answered 503", good.last_poll)
    assert (second.fault, second.failing_since) == ("it is not an RSS, Atom or JSON feed", first.last_poll)
    again = status_after((304, {}, ""))
    assert (again.fault, again.failing_since, again.last_success) == (None, None, again.last_poll)
