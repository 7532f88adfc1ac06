"""`relink` and `reindex` beside a running indexer. The results go straight to the ranked topic."""

from streamer.kafka.reindexing import Reindex
from streamer.knowledge.in_force import KnowledgeInForce
from streamer.knowledge.relinking import relink_store
from streamer.settings.index import IndexSettings
from streamer.settings.ranking import RankingSettings
from streamer.stores.alerts import AlertFilter
from streamer.stores.elastic import relinking
from tests.marks import ranked

SUMI = "organization:sumi-mills"
FIRE = "[Sumico|O] has shut its weaving plant in [Lagos|L] after a fire."


def test_an_alias_reaches_what_is_stored_or_on_its_way_and_a_rebuild_keeps_it(deployment, monkeypatch):
    monkeypatch.setattr(relinking, "_SETTLING_SECONDS", 0)
    store, topics = deployment.store, deployment.topics
    aliases, watchlist = deployment.folder / "aliases.csv", deployment.folder / "firms.txt"
    aliases.write_text("name,alias,type\n")
    watchlist.write_text("Sumico")

    def send(text, id):
        deployment.producer.send(
            topics.ranked, ranked(text, id=id).model_dump_json().encode(), id.encode()
        ).get()
        deployment.wait_until_drained("index")

    def subjects():
        store.refresh()
        return {article.id: article.entities[0].id for article in store.export()}

    def relink_once(_):
        if subjects()["old"] != SUMI:
            aliases.write_text("name,alias,type\nSumi Mills,Sumico,company\n")
            list(relink_store(store, store.knowledge()))

    deployment.start_worker("index", aliases=aliases, watchlist=watchlist).wait_until_ready()
    send(FIRE, "old")
    store.knowledge = KnowledgeInForce(RankingSettings(aliases=aliases), store.notes)

    # The rebuild has copied the article by the time that it is relinked.
    Reindex(deployment.settings, IndexSettings(), on_progress=relink_once).run(store)
    assert subjects() == {"old": SUMI}
    send(FIRE, "copy")
    send("[Sumico|O] will pay a dividend to its holders next spring.", "late")

    assert subjects() == dict.fromkeys(["old", "copy", "late"], SUMI)
    assert deployment.count("entities") == 5
    alerts = list(store.alerts.every(AlertFilter()))
    assert sorted((alert.article_id, alert.entity_id) for alert in alerts) == [("late", SUMI), ("old", SUMI)]
    assert len(deployment.read(topics.alerts)) == 2
