import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from schemas.errors import NewsrankError
from schemas.ranked import RankedArticle
from streamer.indexing.indexer import Indexer
from streamer.indexing.watchlists.editing import add_rows, delete_watchlist, get_watchlist, remove_rows
from streamer.settings.index import IndexSettings
from streamer.stores.alerts import AlertFilter
from streamer.stores.counts import Period
from streamer.stores.sqlite.database import FILE_NAME
from streamer.stores.sqlite.store import SqliteStore
from streamer.stores.troubles import broken_watchlists
from streamer.stores.watchlists import StoredWatchlists, Watched
from tests.results import NOON, deletion, in_order, ranked, version
from tests.scripted_server import scripted_server
from tests.waiting import wait_until

SENTENCE = "Acme recalled nine thousand kettles after their handles melted."
RECALL = ranked("recall", f"A bad week. {SENTENCE}", {"organization:Acme": 0.9}, source="Wire")
COPY = RECALL.model_copy(update={"id": "copy"})
MERGER = ranked(
    "merger",
    "Acme will buy a shipyard from Tarn.",
    {"organization:Acme": 0.8, "organization:Tarn": 0.6},
    hours=1,
)
REPORT = (
    f"{SENTENCE} Owners should unplug them and ask any shop for a refund. The plastic came from a supplier "
    "in Leeds, which has been dropped. Retailers took the model off their shelves over the weekend."
)
FACT = "Prosecutors later charged two directors with hiding complaints about burns."
ASIDE = ranked("aside", "It rained on the Acme car park.", {"organization:Acme": 0.1})


@pytest.fixture
def watchlist(tmp_path):
    path = tmp_path / "watchlist.txt"
    path.write_text("Acme Inc.\n")
    return path


def raised(outcome):
    return [(alert.name, alert.article_id) for alert in outcome.alerts]


def test_an_alert_fires_once_for_each_story_in_which_the_entity_is_main(store, start_indexer, watchlist):
    first = start_indexer(store, watchlist=watchlist)(in_order([RECALL, COPY, ASIDE]))
    later = start_indexer(store, watchlist=watchlist)(in_order([RECALL, COPY, MERGER], 4))

    assert (raised(first), raised(later)) == ([("Acme", "recall")], [("Acme", "merger")])
    (alert,) = first.alerts
    assert (alert.watched, alert.sentence, alert.source, alert.time) == ("Acme Inc.", SENTENCE, "Wire", NOON)
    assert store.alerts.latest(Period(), limit=9) == later.alerts + first.alerts
    assert store.alerts.latest(Period(until=later.alerts[0].time), limit=9) == first.alerts
    assert store.alerts.latest(Period(), entity_id="organization:tarn", limit=9) == []


def test_a_replay_gives_the_same_alert_again_until_its_article_is_deleted(store, start_indexer, watchlist):
    alerts = start_indexer(store, watchlist=watchlist)([version(RECALL)]).alerts
    index = start_indexer(store, watchlist=watchlist)

    assert index([version(RECALL)]).alerts == alerts
    assert index([version(RECALL), deletion("recall", 2)]).alerts == []
    assert store.alerts.latest(Period(), limit=9) == []


def test_an_edit_takes_effect_and_a_broken_one_keeps_the_old_list(
    sqlite_store, start_indexer, watchlist, caplog
):
    index = start_indexer(sqlite_store, watchlist=watchlist)
    watchlist.write_text("Tarn\n")
    assert raised(index([version(MERGER)])) == [("Tarn", "merger")]

    breakages = {
        "watchlist.txt:2: 'firmm' is not a type": lambda: watchlist.write_text("name,type\nAcme,firmm\n"),
        "is empty": lambda: watchlist.write_text(""),
        "No such file": watchlist.unlink,
    }
    for cause, edit in breakages.items():
        edit()
        assert raised(index([version(MERGER), version(RECALL)])) == [("Tarn", "merger")]
        assert any(cause in message and "Keeping the old" in message for message in caplog.messages)

    watchlist.write_text("Acme\n")
    strike = ranked("strike", "Dockers at Acme walked out over pay.", {"organization:Acme": 0.9})
    assert raised(index([version(strike, 3)])) == [("Acme", "strike")]


def told(outcome):
    return [(alert.reason, alert.sentence) for alert in outcome.alerts]


def acme(id, text, title="Acme recalls kettles", **fields):
    return ranked(id, text, {"organization:Acme": 0.9}, title=title, **fields)


def test_alerts_are_listed_by_when_they_were_raised(store, start_indexer, watchlist):
    index = start_indexer(store, watchlist=watchlist)
    index([version(RECALL.model_copy(update={"published": NOON.replace(year=2099)}))])
    index([version(MERGER.model_copy(update={"published": NOON.replace(day=1)}), 2)])

    newest, oldest = store.alerts.latest(Period(), limit=9)

    assert (newest.article_id, oldest.article_id) == ("merger", "recall")
    assert store.alerts.find(AlertFilter(), limit=9, after=newest) == [oldest]
    assert store.alerts.find(AlertFilter(raised=Period(until=NOON)), limit=9) == []


@pytest.mark.parametrize("id", ["report", "update"])
def test_an_update_that_adds_a_fact_alerts_once_with_that_fact(store, start_indexer, watchlist, id):
    index = start_indexer(store, watchlist=watchlist)
    index([version(acme("report", REPORT))])
    update = acme(id, f"{REPORT} {FACT}", title="UPDATE 1-Acme recalls kettles")

    alerts = index([version(update, 2)]).alerts

    assert [(alert.reason, alert.sentence) for alert in alerts] == [("development", FACT)]
    assert start_indexer(store, watchlist=watchlist)([version(update, 2)]).alerts == alerts
    assert told(index([version(update, 3), version(update.model_copy(update={"id": "copy"}), 4)])) == []


@pytest.mark.parametrize(
    ("title", "text", "is_correction"),
    [
        ("Acme recalls toasters", REPORT.replace("kettles", "toasters"), True),
        ("Acme denies that it recalls kettles", REPORT, True),
        ("Acme recalls kettles", REPORT.replace("recalled", "has not recalled"), True),
        ("Acme recalls kettles", REPORT.replace("nine thousand", "nine hundred"), True),
        ("Story withdrawn", "The report of this morning was wrong.", True),
        ("Acme recalls its kettles after melting scare", REPORT, False),
        ("UPDATE 2-ACME RECALLS KETTLES", REPORT.replace("handles", "handels"), False),
        ("Acme recalls kettles", REPORT.replace("Leeds", "York"), False),
    ],
)
def test_a_revision_that_changes_what_an_alert_said_corrects_it(
    sqlite_store, start_indexer, watchlist, title, text, is_correction
):
    index = start_indexer(sqlite_store, watchlist=watchlist)
    index([version(acme("report", REPORT))])
    revised = acme("report", text, title) if "Acme" in text else ranked("report", text, title=title)

    alerts = index([version(revised, 2)]).alerts

    assert [(alert.reason, alert.title) for alert in alerts] == [("correction", title)] * is_correction
    first = sqlite_store.alerts.latest(Period(), limit=9)[-1]
    assert first.corrected_by == (alerts[0].id if alerts else None)
    assert all(alert.sentence in text for alert in alerts)


def test_a_correction_is_given_again_by_a_replay_and_not_by_a_new_ranking(store, start_indexer, watchlist):
    index = start_indexer(store, watchlist=watchlist)
    index([version(acme("report", REPORT))])
    revised = acme("report", REPORT.replace("kettles", "toasters"), "Acme recalls toasters")

    (correction,) = index([version(revised, 2)]).alerts

    assert start_indexer(store, watchlist=watchlist)([version(revised, 2)]).alerts == [correction]
    assert index([version(revised, 3)]).alerts == []


def test_a_change_of_an_entity_s_id_raises_no_alert_again(sqlite_store, start_indexer, watchlist):
    index = start_indexer(sqlite_store, watchlist=watchlist)
    index([version(RECALL)])
    renamed = [RECALL.entities[0].model_copy(update={"id": "organization:acme-appliances"})]

    assert index([version(RECALL.model_copy(update={"entities": renamed}), 2)]).alerts == []


@pytest.mark.parametrize(
    ("model", "hours_later", "more", "delivery"),
    [
        ("newer", 25, "", "past"),
        ("newer", 1, "", None),
        ("newer", 25, FACT, None),
        (RECALL.model, 25, "", None),
    ],
)
def test_what_only_a_new_model_finds_in_old_news_is_listed_and_not_sent(
    sqlite_store, start_indexer, watchlist, model, hours_later, more, delivery
):
    index = start_indexer(sqlite_store, watchlist=watchlist)
    first = version(RECALL.model_copy(update={"entities": []}))
    index([first])
    again = version(RECALL.model_copy(update={"model": model, "text": RECALL.text + more}), 2)

    sent = index([replace(again, received=first.received + timedelta(hours=hours_later))]).alerts

    (listed,) = sqlite_store.alerts.latest(Period(), limit=9)
    assert (listed.delivery, sent) == (delivery, [] if delivery else [listed])


def test_a_new_model_raises_an_alert_that_a_crash_kept_the_old_one_from(
    sqlite_store, start_indexer, watchlist
):
    index = start_indexer(sqlite_store, watchlist=watchlist)
    index([])
    with closing(Indexer(sqlite_store, IndexSettings(), alerting=False)) as crashing:
        crashing.index([first := version(RECALL)])
    again = version(RECALL.model_copy(update={"model": "newer"}), 2)

    assert raised(index([replace(again, received=first.received + timedelta(days=2))])) == [
        ("Acme", "recall")
    ]


def test_a_list_whose_file_is_no_longer_given_is_flagged_until_it_is_deleted(
    store, start_indexer, watchlist, caplog
):
    with closing(Indexer(store, IndexSettings(watchlist=watchlist))) as indexer:
        indexer.index([])
    index = start_indexer(store)

    assert index([version(RECALL)]).alerts == index([version(MERGER, 2)]).alerts == []

    assert f"without `--watchlist {watchlist}`" in broken_watchlists(store.notes)["watchlist"]
    assert sum("raises no alerts" in message for message in caplog.messages) == 1
    delete_watchlist(store, "watchlist")
    assert broken_watchlists(store.notes) == {}


def test_each_list_has_its_own_alerts_and_a_row_may_ask_for_every_article(store, start_indexer, tmp_path):
    (tmp_path / "desk.txt").write_text("Acme")
    (tmp_path / "press.csv").write_text("name,every_article\nAcme,yes")

    index = start_indexer(store, watchlist=[tmp_path / "desk.txt", tmp_path / "press.csv"])

    assert [(a.watchlist, a.article_id, a.reason) for a in index(in_order([RECALL, COPY, ASIDE])).alerts] == [
        ("desk", "recall", "new_story"),
        ("press", "recall", "new_story"),
        ("press", "copy", "article"),
    ]


def test_two_files_of_one_name_are_refused(sqlite_store, start_indexer, watchlist):
    watchlist.with_suffix(".csv").write_text("Tarn")

    with pytest.raises(NewsrankError, match="would both be the watchlist 'watchlist'"):
        start_indexer(sqlite_store, watchlist=[watchlist, watchlist.with_suffix(".csv")])


def test_a_list_in_the_store_shows_its_past_at_once_and_a_running_indexer_follows_it(store, index):
    index([version(RECALL)])

    past = add_rows(store, "desk", [Watched(name="Acme")])

    assert [(alert.article_id, alert.delivery) for alert in past] == [("recall", "past")]
    assert store.alerts.latest(Period(), limit=9) == past
    assert raised(index(in_order([RECALL, COPY, MERGER]))) == [("Acme", "merger")]
    remove_rows(store, "desk", ["ACME"])
    assert raised(index([version(acme("strike", "Dockers at Acme walked out.", "Strike"), 9)])) == []


def test_a_file_s_new_row_shows_its_past_without_another_article(sqlite_store, start_indexer, watchlist):
    start_indexer(sqlite_store, watchlist=watchlist)([version(MERGER)])

    watchlist.write_text("Acme Inc.\nTarn\n")

    wait_until(lambda: sqlite_store.alerts.count(AlertFilter(deliveries=["past"])) == 1, "the past match")
    with pytest.raises(NewsrankError, match="edit that file"):
        add_rows(sqlite_store, "watchlist", [Watched(name="Harlow")])


def test_edits_of_one_list_at_the_same_time_all_count(store):
    names = [f"Firm{number}" for number in range(6)]

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: add_rows(store, "desk", [Watched(name=name)]), names))

    assert sorted(row.name for row in get_watchlist(store, "desk").rows) == names
    delete_watchlist(store, "desk")
    assert StoredWatchlists(store.notes).all() == []


def test_an_upgrade_raises_no_alert_again_and_sends_those_that_waited(old_folder, release):
    with closing(sqlite3.connect(old_folder / FILE_NAME)) as connection, connection:
        (count,) = connection.execute("SELECT count(*) FROM alerts").fetchone()
        connection.execute("UPDATE alerts SET unsent = TRUE WHERE rowid = 1")
    posted = []
    with (
        SqliteStore(old_folder) as store,
        scripted_server(lambda body: (posted.append(body) or 200, {}, b"")) as url,
    ):
        store.prepare()
        settings = IndexSettings(watchlist=release.folder / "samples/watchlist.csv", webhook=url)
        articles = list(store.export())
        with closing(Indexer(store, settings)) as indexer:
            assert indexer.watch(articles) == []
            assert (
                indexer.index(in_order([RankedArticle(**dict(each)) for each in articles], 100)).alerts == []
            )
            assert indexer.finish_posting()

        assert (store.alerts.count(AlertFilter()), len(posted)) == (count, 1)


def test_an_update_s_fact_does_not_take_the_tone_of_its_old_text(sqlite_store, start_indexer, tmp_path):
    def cheerful(article):
        entities = [article.entities[0].model_copy(update={"tone": 0.9, "events": ["earnings"]})]
        return article.model_copy(update={"entities": entities})

    (tmp_path / "all.txt").write_text("Acme")
    (tmp_path / "risks.csv").write_text("name,tone\nAcme,bad")
    index = start_indexer(sqlite_store, watchlist=[tmp_path / "all.txt", tmp_path / "risks.csv"])
    update = acme("update", f"{REPORT} {FACT}", title="UPDATE 1-Acme recalls kettles")

    alerts = index(in_order([cheerful(acme("report", REPORT)), cheerful(update)])).alerts

    assert [(alert.watchlist, alert.reason, alert.tone, alert.sentence) for alert in alerts] == [
        ("all", "new_story", 0.9, SENTENCE),
        ("all", "development", None, FACT),
        ("risks", "development", None, FACT),
    ]


def test_an_alert_that_0_1_0_left_waiting_in_elasticsearch_is_sent_and_not_raised_again(
    elasticsearch_store, search_server, prefix, start_indexer, watchlist
):
    store = elasticsearch_store
    start_indexer(store)([version(RECALL)])
    old = {
        **RECALL.model_dump(include={"title", "url", "source"}),
        **{"schema_version": 1, "id": "old", "watched": "Acme Inc.", "name": "Acme", "type": "organization"},
        **{"entity_id": "organization:acme-inc", "salience": 0.9, "sentence": SENTENCE, "revision": 1},
        **{"article_id": "recall", "story": store.get(["recall"])["recall"].story, "unsent": True},
        **dict.fromkeys(("time", "raised"), NOON.isoformat()),
    }
    search_server.request("PUT", f"/{prefix}-alerts/_doc/old?version=1&version_type=external_gte", old)

    with scripted_server(lambda _: (200, {}, b"")) as url:
        assert start_indexer(store, watchlist=watchlist, webhook=url)([version(COPY, 2)]).alerts == []
        wait_until(lambda: store.alerts.get(["old"])["old"].delivery == "sent", "the old alert to be sent")

    assert store.alerts.count(AlertFilter()) == 1
