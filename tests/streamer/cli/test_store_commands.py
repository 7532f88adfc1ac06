import json

import pytest
from typer.testing import CliRunner

from streamer.cli.main import app
from streamer.stores.errors import StoreError
from streamer.stores.sqlite.store import SqliteStore
from tests.results import in_order, ranked

MARKUP = "[red]Acme\x1b[2J"
NEWS = [
    ranked("fine", "Acme was fined.", {"organization:Acme": 0.6}, title=MARKUP, source="Wire"),
    ranked("hire", "Acme hires Ada Okafor.", {"organization:Acme": 0.9, "person:Ada Okafor": 0.3}, hours=48),
]


@pytest.fixture
def newsrank(store, start_indexer, tmp_path, monkeypatch, request):
    (tmp_path / "watch.txt").write_text("Acme")
    start_indexer(store, watchlist=tmp_path / "watch.txt")(in_order(NEWS))
    if isinstance(store, SqliteStore):
        monkeypatch.setenv("NEWSRANK_DATA", str(tmp_path / "data"))
    else:
        monkeypatch.setenv("NEWSRANK_ELASTICSEARCH", request.getfixturevalue("elasticsearch_url"))
        monkeypatch.setenv("NEWSRANK_PREFIX", request.getfixturevalue("prefix"))
    return lambda line: CliRunner().invoke(app, line.split(), env={"COLUMNS": "200"})


def column(result, name):
    assert result.exit_code == 0, result.output
    return [json.loads(line)[name] for line in result.stdout.splitlines()]


def test_each_command_prints_json_lines_from_either_store(newsrank):
    assert column(newsrank("export"), "id") == ["fine", "hire"]
    assert column(newsrank("search acme"), "salience") == [0.9, 0.6]
    assert column(newsrank("search Acme --until 2026-03-11 --source wire --type Organization"), "id") == [
        "fine"
    ]
    assert column(newsrank("search ada okafor --main"), "id") == []
    assert column(newsrank("alerts"), "article_id") == ["hire", "fine"]
    assert column(newsrank("alerts --since 2026-03-11"), "article_id") == ["hire"]
    assert column(newsrank("trending --at 2026-03-10 --window 1d"), "name") == ["Acme"]
    assert "1 of 2 articles" in newsrank("search acme -n 1").stderr
    assert "none of the built-in types" in newsrank("search acme --type firm").stderr


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
@pytest.mark.parametrize("command", ["search acme", "alerts", "export"])
def test_a_table_shows_a_title_as_text(newsrank, command):
    assert "[red]Acme\ufffd[2J" in newsrank(f"{command} --format table").stdout


@pytest.mark.parametrize("line", ["search --since soon", "trending --window 0d", "trending --at 01/02/2026"])
def test_a_time_that_cannot_be_read_is_named(line):
    result = CliRunner().invoke(app, line.split())

    assert result.exit_code == 2
    assert line.split()[-1] in result.stderr


def test_a_folder_with_no_results_is_not_created(tmp_path):
    with pytest.raises(StoreError, match="there are no results in"):
        CliRunner().invoke(app, ["search", "acme", "--data", str(tmp_path / "typo")], catch_exceptions=False)

    assert not (tmp_path / "typo").exists()


def test_a_list_is_edited_in_the_store_and_has_alerts_of_its_own(newsrank):
    added = newsrank("watchlist add people person:ada-okafor Tarn --least-salience 0.2")
    assert "Past matches: 1" in added.stderr
    assert newsrank("watchlist remove people tarn").exit_code == 0

    assert column(newsrank("watchlist show"), "name") == ["person:ada-okafor", "Acme"]
    assert column(newsrank("alerts --watchlist people"), "delivery") == ["past"]
    assert column(newsrank("alerts --watchlist watch.txt --raised-since 1h"), "article_id") == [
        "hire",
        "fine",
    ]
    assert column(newsrank("alerts --undelivered"), "id") == []
    assert "The store has: people, watch" in str(newsrank("alerts --watchlist peeple").exception)
