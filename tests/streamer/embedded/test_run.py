"""`newsrank run` as a process. The tests of faults use a model that starts at once and halts on cue."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from streamer.cli.main import app
from streamer.stores.alerts import AlertFilter
from streamer.stores.sqlite.store import SqliteStore
from streamer.stores.troubles import rejected_articles
from tests.rig.alerting import EXPECTED, PEOPLE, REASONS, KillingWebhook, articles_due
from tests.rig.process import Worker
from tests.rig.scripted import HOLD, RAISE

SAMPLES = Path(__file__).parents[3] / "samples"


def report(number, extra=""):
    text = f"The council has made Ada Okafor the head of the project with the number {number}. {extra}"
    return json.dumps({"id": f"{number}", "text": text})


@pytest.fixture
def stored(tmp_path):
    return SqliteStore(tmp_path / "data")


@pytest.fixture
def start(tmp_path):
    """Starts `run` on some lines of input."""
    started = []

    def start(lines, *flags, **settings):
        (tmp_path / "news.jsonl").write_text("\n".join(lines))
        settings = {"batch_size": 1, "processes": 2} | settings
        variables = {f"NEWSRANK_{name.upper()}": str(value) for name, value in settings.items()}
        command = [sys.executable, "-m", "tests.rig.scripted", "run", tmp_path / "news.jsonl", *flags]
        started.append(
            Worker(
                [*command, "--data", tmp_path / "data", "--port", "0"],
                environment={**os.environ, "SCRIPT": str(tmp_path), **variables},
                log_file=tmp_path / f"{len(started)}.log",
            )
        )
        return started[-1]

    yield start
    (tmp_path / "release").touch()
    for service in started:
        service.kill()


def once(start, lines, *flags):
    service = start(lines, "--once", *flags)
    return service.process.wait(timeout=180), service.log


def wait_until_held(service, folder, *, n_before):
    service.wait_for((folder / f"held-{service.pid}").exists, "the model to reach its cue")
    service.wait_for_metric("newsrank_articles_total", n_before, outcome="indexed")


def test_the_samples_are_ranked_by_the_real_model_and_can_be_read_back(tmp_path):
    def read(*command):
        result = CliRunner().invoke(app, [*command, "--data", str(tmp_path)])
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    inputs = [SAMPLES / "articles.jsonl", "--watchlist", SAMPLES / "watchlist.csv"]
    subprocess.run(
        [sys.executable, "-m", "streamer", "run", *inputs, "--once", "--data", tmp_path], check=True
    )

    given = [json.loads(line) for line in (SAMPLES / "articles.jsonl").read_text().splitlines()]
    exported = read("export")
    assert [(a["id"], a["text"]) for a in exported] == [(a["id"], a["text"]) for a in given]
    assert all(article["entities"] and article["story"] for article in exported)
    assert exported[1]["duplicate_of"] == exported[0]["id"]
    saliences = [hit["salience"] for hit in read("search", "Skarvholm")]
    assert len(saliences) > 2
    assert saliences == sorted(saliences, reverse=True)
    assert "Pennywort Foods" in {alert["watched"] for alert in read("alerts")}
    assert "Pennywort" in read("trending")[0]["name"]


def test_bad_records_are_reported_while_the_others_are_stored(start, stored):
    status, log = once(start, [report(1), "{broken", report(2, RAISE), report(3)])

    assert status == 1
    assert "news.jsonl:2: not valid JSON" in log
    assert "news.jsonl:3: " in log
    assert [each.reason in log for each in rejected_articles(stored.notes)] == [True, True]
    assert [article.id for article in stored.export()] == ["1", "3"]


def test_kills_lose_no_alert_of_any_kind_and_raise_none_twice(start, stored, tmp_path):
    watchlist, webhook = tmp_path / "people.txt", KillingWebhook()
    watchlist.write_text("\n".join(PEOPLE))
    with webhook.serving() as url:
        for reason in REASONS:
            lines = [json.dumps(article) for article in articles_due(reason)]
            webhook.victim = killed = start(lines, "--watchlist", watchlist, webhook=url)
            assert killed.process.wait(timeout=180) < 0
            assert (
                start(lines, "--once", "--watchlist", watchlist, webhook=url).process.wait(timeout=180) == 0
            )

    assert sorted(webhook.taken.values()) == EXPECTED
    assert webhook.taken.keys() == {alert.id for alert in stored.alerts.every(AlertFilter())}


def test_after_a_kill_nothing_is_lost_doubled_or_ranked_again(start, stored, tmp_path):
    lines = [report(1), report(2), report(3, HOLD), report(4)]
    first = start(lines)
    wait_until_held(first, tmp_path, n_before=2)
    assert "Another `newsrank run` is using" in once(start, lines)[1]
    first.kill()
    (tmp_path / "release").touch()

    second = start(lines)
    second.wait_for_metric("newsrank_articles_total", 2, outcome="indexed")

    assert second.metric("newsrank_articles_total", outcome="ranked") == 2
    assert second.metric("newsrank_articles_total", outcome="unchanged") == 2
    assert second.get("/readyz")[0] == 200
    assert second.stop() == 0
    assert [article.id for article in stored.export()] == ["1", "2", "3", "4"]


def test_a_new_watchlist_lists_its_past_matches_and_new_options_rank_them_again(start, stored, tmp_path):
    (tmp_path / "watch.txt").write_text("Ada Okafor")
    once(start, [report(1)])

    _, log = once(start, [report(1)], "--watchlist", tmp_path / "watch.txt")

    assert "0 stored, 1 there already." in log
    assert [alert.delivery for alert in stored.alerts.find(AlertFilter(), limit=9)] == ["past"]
    assert "1 stored." in once(start, [report(1)], "--top", "1")[1]


def test_a_disk_that_takes_no_more_is_waited_for(start, stored, tmp_path):
    def limit_files_to(size):
        resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    service = start([report(1), report(2, HOLD), report(3)])
    wait_until_held(service, tmp_path, n_before=1)
    limit_files_to(40_000)
    (tmp_path / "release").touch()

    service.wait_for_metric("newsrank_store_errors_total", 2)
    assert (service.get("/readyz")[0], service.get("/healthz")[0], stored.count()) == (503, 200, 1)
    assert "Waiting for the store" in service.log
    limit_files_to(resource.RLIM_INFINITY)

    service.wait_for_metric("newsrank_articles_total", 3, outcome="indexed")
    assert service.metric("newsrank_articles_total", outcome="ranked") == stored.count() == 3


def test_sigterm_gives_up_a_batch_that_hangs(start, stored, tmp_path):
    service = start([report(1), report(2, HOLD)], "--once", shutdown_timeout=0.5)
    wait_until_held(service, tmp_path, n_before=1)

    assert service.stop() == 2
    assert "Stopped before the end" in service.log
    assert stored.count() == 1


def words_in(folder, *words):
    return [
        word
        for word in words
        for path in folder.rglob("*")
        if path.is_file() and word.encode() in path.read_bytes().lower()
    ]


def delete(folder, *arguments):
    return CliRunner().invoke(app, ["delete", *arguments, "--data", str(folder)])


def test_an_article_that_is_deleted_while_it_runs_leaves_no_word_and_stays_out(start, stored, tmp_path):
    (tmp_path / "watch.txt").write_text("Ben Ito")
    licensed = {
        "id": "licensed",
        "source": "Wire",
        "text": "The owner, Ben Ito, has made Zqxjv Kwbrt the head of its qwfpgk.",
    }
    lines = [json.dumps(licensed), report(2, HOLD), json.dumps({**licensed, "title": "Revised"}), report(4)]
    service = start(lines, "--watchlist", tmp_path / "watch.txt")
    wait_until_held(service, tmp_path, n_before=1)
    assert len(stored.alerts.find(AlertFilter(), limit=9)) == 1
    assert words_in(tmp_path / "data", "zqxjv")

    assert delete(tmp_path / "data", "--source", "wire").exit_code == 0

    assert words_in(tmp_path / "data", "zqxjv", "kwbrt", "qwfpgk") == []
    (tmp_path / "release").touch()
    service.wait_for_metric("newsrank_articles_total", 2, outcome="indexed")
    service.wait_for(lambda: "4" in stored.get(["4"]), "the last article")
    assert service.stop() == 0
    assert "1 left out as deleted or too old" in service.log
    assert [article.id for article in stored.export()] == ["2", "4"]

    assert delete(tmp_path / "data", "--allow-again").exit_code == 0
    once(start, lines)
    assert stored.get(["licensed"])["licensed"].title == "Revised"


def test_files_that_each_number_their_rows_from_one_replace_nothing_but_their_revisions(start, stored):
    january, february = report(1), json.dumps({"id": "1", "text": "Ben Ito won the regatta in a gale."})
    once(start, [january])

    status, log = once(start, [february, report(1, "It starts in May.")])

    assert (status, "2 stored, 1 under a longer id" in log) == (0, True)
    assert {article.id[:2]: article.text[-12:] for article in stored.export()} == {
        "1": "arts in May.",
        "1~": "a in a gale.",
    }
