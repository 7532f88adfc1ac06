from streamer.sources.feeds.memory import FeedMemory
from streamer.views.feeds import known_feeds, sharing_statuses


def test_of_two_publishers_the_last_to_poll_a_feed_tells_how_it_fares(sqlite_store, tmp_path):
    def publish(machine, **faults):
        with sharing_statuses(tmp_path / machine, sqlite_store.notes):
            for name, fault in faults.items():
                FeedMemory(tmp_path / machine).note_poll(name, name, fault)

    publish("old", post="it answers HTTP 404", wire="it answers HTTP 500")
    publish("new", wire=None)
    publish("old", post="it answers HTTP 410")

    for folder in (None, tmp_path / "old"):
        found = known_feeds(sqlite_store.notes, folder)
        assert [(feed.name, feed.fault) for feed in found] == [
            ("post", "it answers HTTP 410"),
            ("wire", None),
        ]
