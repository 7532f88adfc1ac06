import csv
import io
import json

import pytest
from typer.testing import CliRunner

from streamer.cli.main import app
from streamer.stores.errors import StoreError
from streamer.stores.sqlite.store import SqliteStore
from tests.results import in_order, ranked
from tests.scripted_server import scripted_server
from tests.smtp_server import smtp_server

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


def table(result):
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_the_brief_the_days_and_the_export_cover_a_period(newsrank, tmp_path):
    (tmp_path / "other.txt").write_text("Acme\nAkme\nAda Okafor")
    given = f"--watchlist {tmp_path}/other.txt --since 2026-03-10"

    markdown = newsrank(f"brief {given}").stdout
    assert markdown.startswith("# Brief, 10 to 12 Mar 2026\n")
    assert "- **New story:** \\[red\\]Acme\ufffd\\[2J (Wire, 10 Mar 2026)\n  > “Acme was fined.”" in markdown
    assert markdown.endswith("## Only in passing\n\nAda Okafor\n\n## Never matched\n\nAkme\n")
    newsrank(f"brief {given} --output {tmp_path}/brief.html")
    page = (tmp_path / "brief.html").read_text(encoding="utf-8")
    assert "Acme was fined." in page
    assert not any(mark in page for mark in ("<link", "<script", "<img", 'href="/', "url("))
    assert "The store has: watch" in str(newsrank("brief --watchlist other").exception)

    days = table(newsrank("daily --watchlist watch --since 2026-03-10"))
    assert ",".join(days[0]) == "date,id,name,ticker,articles,stories,salience,tone,events"
    assert [(day["articles"], day["salience"]) for day in days] == [("1", "0.6"), ("0", ""), ("1", "0.9")]
    assert "No article has ever had: Akme" in newsrank(f"daily {given}").stderr

    assert column(newsrank("export --until 2026-03-11"), "id") == ["fine"]
    rows = table(newsrank("export --since 2026-03-11 --format csv"))
    assert [(row["id"], row["name"]) for row in rows] == [("hire", "Acme"), ("hire", "Ada Okafor")]
    assert column(newsrank("search hiring --watchlist watch"), "id") == ["hire"]


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_the_brief_is_sent_to_its_lists_destination(newsrank, monkeypatch):
    assert "has no destination" in str(newsrank("brief --send").exception)
    posts = []
    with scripted_server(lambda body: (posts.append(json.loads(body)) or 200, {}, b"ok")) as url:
        monkeypatch.setenv("NEWSRANK_WEBHOOK", url)
        assert newsrank("brief --send").exit_code == 0
    assert "“Acme was fined.”" in posts[0]["text"]
    with smtp_server() as (port, mails):
        address = f"mailto://127.0.0.1:{port}?from=news@firm.example&to=desk@firm.example"
        monkeypatch.setenv("NEWSRANK_DESTINATIONS", f"watch={address}")
        assert newsrank("brief --send").exit_code == 0
    assert mails[0]["Subject"] == "Brief, 6 to 12 Mar 2026: watch"
    assert "<blockquote>Acme was fined." in mails[0].get_body(["html"]).get_content()


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_a_destination_that_fails_keeps_no_other_list_from_its_brief(newsrank, monkeypatch):
    newsrank("watchlist add another Acme")
    posts = []
    with (
        scripted_server(lambda _: (503, {}, b"")) as failing,
        scripted_server(lambda body: (posts.append(json.loads(body)) or 200, {}, b"ok")) as working,
    ):
        monkeypatch.setenv("NEWSRANK_DESTINATIONS", f"another={failing}")
        monkeypatch.setenv("NEWSRANK_WEBHOOK", working)
        fault = newsrank("brief --send").exception

    assert "another was not delivered: it answers HTTP 503" in str(fault)
    assert [post["brief"] for post in posts] == ["Brief, 6 to 12 Mar 2026: watch"]
