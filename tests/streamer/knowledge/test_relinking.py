import json
import logging
from collections import Counter
from contextlib import closing

import pytest
from typer.testing import CliRunner

from pipeline.identity import Alias, Aliases, Knowledge, default_knowledge
from schemas.errors import NewsrankError
from streamer.cli.main import app
from streamer.indexing.indexer import Indexer
from streamer.knowledge.in_force import KnowledgeInForce
from streamer.knowledge.relinking import Relinker, relink_store
from streamer.monitoring import metrics
from streamer.settings.index import IndexSettings
from streamer.settings.ranking import RankingSettings
from streamer.stores.alerts import AlertFilter
from streamer.stores.elastic import relinking, writing
from streamer.stores.search import Search
from streamer.stores.sqlite.store import SqliteStore
from tests.marks import ranked
from tests.results import deletion, in_order, version
from tests.waiting import wait_until

ALIASED = Knowledge(Aliases([Alias("Sumi Mills", ("Sumico",), "organization")]))
OLD = ranked("[Sumico|O] has shut its weaving plant in [Lagos|L] after a fire.", id="old")
NEW = ranked("[Sumi Mills|O] will pay a dividend to its holders next spring.", id="new")
OTHER = ranked("[Varga Steel|O] hired two hundred welders for a shipyard.", id="other")
SUMI = "organization:sumi-mills"


@pytest.fixture(autouse=True)
def no_settling(monkeypatch):
    monkeypatch.setattr(relinking, "_SETTLING_SECONDS", 0)


@pytest.fixture
def watching(store, start_indexer, tmp_path):
    (tmp_path / "firms.txt").write_text("Sumico\nSumi Mills\n")
    index = start_indexer(store, watchlist=tmp_path / "firms.txt")
    index(in_order([OLD, NEW, OTHER]))
    return index


def relink(store, knowledge=ALIASED, **options):
    return sum(relink_store(store, knowledge, **options), Counter())


def found(store, text):
    return sorted(hit.id for hit in store.search(Search(text=text, by="entity")).hits)


def alerts(store):
    return {alert.id: alert.entity_id for alert in store.alerts.every(AlertFilter())}


def test_an_alias_unites_old_articles_and_alerts_and_nothing_else_changes(store, watching):
    before, sketches, raised = store.get(["old"])["old"], list(store.sketches(9)), alerts(store)

    assert relink(store) == Counter(checked=3, changed=1, alerts=1)

    store.knowledge = KnowledgeInForce(RankingSettings(), store.notes)
    assert (
        found(store, SUMI) == found(store, "Sumico") == found(store, "organization:sumico") == ["new", "old"]
    )
    assert store.current_id("organization:sumico") == SUMI
    assert alerts(store) == dict.fromkeys(raised, SUMI) and len(raised) == 2
    after = store.get(["old"])["old"]
    assert (after.story, after.revision, after.knowledge) == (before.story, before.revision, ALIASED.version)
    assert list(store.sketches(9)) == sketches
    assert relink(store) == Counter()


def test_a_replay_neither_undoes_it_nor_raises_an_alert_twice(store, watching):
    relink(store)
    raised = alerts(store)
    watching(in_order([OLD, NEW, OTHER]))
    assert (found(store, SUMI), alerts(store)) == (["new", "old"], raised)


def test_a_rebuild_does_not_undo_it(elasticsearch_store, start_indexer):
    store = elasticsearch_store
    start_indexer(store)(in_order([OLD, NEW]))
    relink(store)
    with store.rebuilding() as fresh:
        Indexer(fresh, IndexSettings(), earlier=store, relinking=True, alerting=False).index(
            in_order([OLD, NEW])
        )
    assert found(store, SUMI) == ["new", "old"]


def test_an_article_that_is_revised_or_deleted_meanwhile_stays_so(store, watching, monkeypatch):
    rewrite, revised = store.relinking.rewrite, ranked("[Loomly|O] bought the plant.", id="old")

    def after_the_indexer(updates):
        watching([version(revised, 7), deletion("new", 8)])
        return rewrite(updates)

    monkeypatch.setattr(store.relinking, "rewrite", after_the_indexer)
    relink(store)
    assert (found(store, SUMI), found(store, "Loomly"), store.count()) == ([], ["old"], 2)


def test_a_kill_between_an_article_and_its_entities_is_mended_by_the_next_run(
    elasticsearch_store, start_indexer, monkeypatch
):
    store, send = elasticsearch_store, writing.send
    start_indexer(store)(in_order([OLD, NEW]))

    def die_before_the_entities(connection, actions):
        if not isinstance(actions, list):
            raise KeyboardInterrupt
        return send(connection, actions)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writing, "send", die_before_the_entities)
        relink(store)
    store.refresh()
    assert found(store, SUMI) == ["new"]
    relink(store)
    assert found(store, SUMI) == ["new", "old"]


def test_it_does_not_drop_the_users_knowledge_unless_forced(sqlite_store, start_indexer):
    start_indexer(sqlite_store)([version(ranked("[Sumico|O] shut a plant.", ALIASED))])
    with pytest.raises(NewsrankError, match="made with an alias file"):
        relink(sqlite_store, default_knowledge())
    relink(sqlite_store, default_knowledge(), force=True)
    assert found(sqlite_store, "organization:sumico") == ["a"]


def test_the_indexer_reports_a_worker_with_other_knowledge_once(sqlite_store, start_indexer, caplog):
    counted = metrics.OTHER_KNOWLEDGE._value.get()
    with caplog.at_level(logging.WARNING):
        start_indexer(sqlite_store)(
            in_order([OLD, *(ranked("[Sumico|O] grew.", ALIASED, id=id) for id in "ab")])
        )
    assert caplog.text.count(ALIASED.version) == 1
    assert metrics.OTHER_KNOWLEDGE._value.get() == counted + 2


def test_the_service_follows_an_edit_of_the_alias_file_and_outlasts_a_wrong_one(
    sqlite_store, tmp_path, caplog
):
    store, path = sqlite_store, tmp_path / "aliases.csv"
    path.write_text("name,alias\n")
    store.knowledge = KnowledgeInForce(RankingSettings(aliases=path), store.notes)
    with closing(Indexer(store, IndexSettings(), relinking=True)) as indexer, Relinker(store):
        indexer.index(in_order([OLD, NEW]))
        path.write_text("name,alias,type\nSumi Mills,Sumico,company\n")
        wait_until(lambda: found(store, SUMI) == ["new", "old"], "the old article's new id")
        path.write_text("name,alias,type\nSumi Mills,Sumico,bank\n")
        # This one was ranked before the edit, and stored after it.
        indexer.index([version(ranked("[Sumico|O] named a new chief.", id="late"), 3)])
    assert found(store, SUMI) == ["late", "new", "old"]
    assert "Keeping the knowledge from before the edit" in caplog.text


def test_a_folder_of_the_last_release_gets_links_and_its_old_ids_still_answer(old_folder):
    def newsrank(*arguments):
        done = CliRunner().invoke(app, [*arguments, "--data", str(old_folder)])
        assert done.exit_code == 0, done.exception
        return [json.loads(line) for line in done.stdout.splitlines()]

    before, raised = newsrank("export"), newsrank("alerts")
    newsrank("relink")
    after = newsrank("export")

    assert [(each["id"], each["story"]) for each in after] == [(each["id"], each["story"]) for each in before]
    assert {each["knowledge"] for each in after} == {default_knowledge().version}
    assert any(entity["links"] for each in after for entity in each["entities"])
    assert [alert["id"] for alert in newsrank("alerts")] == [alert["id"] for alert in raised]
    with SqliteStore(old_folder) as store:
        main = {entity["id"] for each in before for entity in each["entities"] if entity["main"]}
        assert [id for id in main if not store.counts.names([store.current_id(id)])] == []
