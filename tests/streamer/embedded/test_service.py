from collections import Counter
from types import SimpleNamespace

import pytest

from schemas.article import Article
from streamer.embedded.service import EmbeddedService
from streamer.indexing.indexer import Indexer
from streamer.monitoring.health import Health
from streamer.ranking.calls import Result
from streamer.settings.index import IndexSettings
from streamer.sources import GoodRecord
from tests.results import ranked


@pytest.fixture
def run(sqlite_store):
    """Runs over versions of one article, each a line. Gives those that were ranked, and the one stored."""

    def run(*texts, recipe="a"):
        seen = []

        def rank(articles):
            seen.extend(article.text for article in articles)
            return [Result(each.id, ranked(**dict(each)).model_dump_json().encode()) for each in articles]

        service = EmbeddedService(
            sqlite_store,
            SimpleNamespace(rank=rank),
            Indexer(sqlite_store, IndexSettings(story_capacity=9)),
            recipe=recipe,
            health=Health(stall_timeout=60).add_step("run"),
            tally=Counter(),
            patient=False,
        )
        for line, text in enumerate(texts):
            service.process([GoodRecord(f"news.jsonl:{line}", Article(id="a", text=text))])
        return seen, sqlite_store.get(["a"])["a"].text

    return run


def test_a_replay_ranks_nothing_and_undoes_no_revision(run):
    assert run("old", "new") == (["old", "new"], "new")
    assert run("old") == run("old", "new") == ([], "new")


def test_an_edit_that_is_taken_back_is_a_revision(run):
    run("old")
    run("new")

    assert run("old") == (["old"], "old")


def test_the_last_version_still_wins_after_an_earlier_one_is_edited(run):
    run("old", "new")

    assert run("edited", "new")[1] == "new"


def test_another_recipe_ranks_each_version_again(run):
    run("old", "new")

    assert run("old", recipe="b") == (["old"], "old")
    assert run("old", "new", recipe="b") == (["new"], "new")
