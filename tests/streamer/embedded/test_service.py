from collections import Counter
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from schemas.article import Article
from streamer.embedded.service import EmbeddedService
from streamer.indexing.indexer import Indexer
from streamer.monitoring.health import Health
from streamer.ranking.calls import Result
from streamer.settings.index import IndexSettings
from streamer.sources import DeletionRecord, GoodRecord
from tests.results import ranked

DELETE = object()


@pytest.fixture
def start(sqlite_store):
    """Starts a service. Its `ranked` lists the texts that the model was given."""

    def start(*, recipe="a", **options):
        def rank(articles):
            service.ranked.extend(article.text for article in articles)
            return [Result(each.id, ranked(**dict(each)).model_dump_json().encode()) for each in articles]

        service = EmbeddedService(
            sqlite_store,
            SimpleNamespace(rank=rank),
            Indexer(sqlite_store, IndexSettings(story_capacity=9)),
            recipe=recipe,
            health=Health(stall_timeout=60).add_step("run"),
            tally=Counter(),
            patient=False,
            **options,
        )
        service.ranked = []
        return service

    return start


@pytest.fixture
def run(start, sqlite_store):
    """Runs over versions of one article, each a line. Gives those that were ranked, and the one stored."""

    def run(*texts, **options):
        service = start(**options)
        for line, text in enumerate(texts):
            origin = f"news.jsonl:{line}"
            is_deletion = text is DELETE
            service.process(
                [
                    DeletionRecord(origin, "a")
                    if is_deletion
                    else GoodRecord(origin, Article(id="a", text=text))
                ]
            )
        return service.ranked, next((article.text for article in sqlite_store.export()), None)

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


def test_a_replay_neither_brings_back_what_a_change_stream_deleted_nor_deletes_what_it_restored(run):
    assert run("old", DELETE) == (["old"], None)
    assert run("old", DELETE) == run("old") == ([], None)
    assert run("old", DELETE, "new") == (["new"], "new")
    assert run("old", DELETE, "new") == ([], "new")


def test_an_article_is_no_copy_of_one_that_was_deleted_meanwhile(start, sqlite_store):
    service, text = start(), "Acme recalled nine thousand kettles after their handles melted."
    service.process([GoodRecord("1", Article(id="first", text=text))])

    sqlite_store.delete_for_good(["first"])
    service.process([GoodRecord("2", Article(id="second", text=text))])

    assert sqlite_store.get(["second"])["second"].duplicate_of is None


def dated(id, *, days):
    text = " ".join(f"{id}x{n}" for n in range(200))
    return GoodRecord(id, Article(id=id, text=text, published=datetime.now(UTC) - timedelta(days=days)))


def test_old_articles_expire_and_are_not_ranked_again_until_they_may_be_kept(start, sqlite_store):
    records = [dated("old", days=40), dated("young", days=20)]
    start().process(records)

    service = start(keep_days=30)
    service.expire()
    service.process(records)

    assert (service.ranked, [article.id for article in sqlite_store.export()]) == ([], ["young"])
    start(keep_days=50).process(records)
    assert sqlite_store.count() == 2


def test_disk_use_levels_off_as_articles_expire(start, sqlite_store, tmp_path):
    sizes = []
    for turn in range(16):
        start().process([dated(f"t{turn}n{n}", days=40) for n in range(30)])
        start(keep_days=30).expire()
        sqlite_store.empty_log()
        sizes.append(sum(path.stat().st_size for path in (tmp_path / "data").iterdir()))

    assert max(sizes[8:]) < 1.2 * max(sizes[:8])
