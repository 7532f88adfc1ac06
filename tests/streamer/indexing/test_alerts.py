import pytest

from streamer.stores.figures import Period
from tests.results import NOON, deletion, in_order, ranked, version

SENTENCE = "Acme recalled nine thousand kettles after their handles melted."
RECALL = ranked("recall", f"A bad week. {SENTENCE}", {"organization:Acme": 0.9}, source="Wire")
COPY = RECALL.model_copy(update={"id": "copy"})
MERGER = ranked(
    "merger",
    "Acme will buy a shipyard from Tarn.",
    {"organization:Acme": 0.8, "organization:Tarn": 0.6},
    hours=1,
)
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


def test_a_replay_gives_the_same_alert_again_even_if_its_article_has_gone(store, start_indexer, watchlist):
    alerts = start_indexer(store, watchlist=watchlist)([version(RECALL)]).alerts
    index = start_indexer(store, watchlist=watchlist)

    assert index([version(RECALL)]).alerts == alerts
    assert index([version(RECALL), deletion("recall", 2)]).alerts == alerts
    assert store.alerts.latest(Period(), limit=9) == alerts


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
