from datetime import timedelta

from schemas.stored import StoredArticle
from streamer.stores.base import Update
from streamer.stores.counts import Period
from streamer.stores.watchlists import Watched, Watchlist
from streamer.views.brief import brief
from streamer.views.comparison import compare, daily
from streamer.views.holdings import chosen_lists, holdings, list_of
from streamer.views.portfolio import portfolio
from streamer.views.timeline import ClosedPeriod, closed
from streamer.web.documents import to_markdown
from tests.results import NOON, in_order, ranked, with_news


def week(store):
    return closed(store, Period())


def test_a_portfolio_has_bad_news_first_and_marks_a_name_that_never_matched(desk_store):
    positions = portfolio(desk_store, chosen_lists(desk_store, None), week(desk_store)).positions

    assert [(p.name, p.news.articles, p.articles_before) for p in positions] == [
        ("Brindle Works", 3, 0),
        ("Ada Okafor", 3, 0),
        ("Lagos", 2, 0),
        ("Tarn Rail", 2, 1),
        ("Quiet Mills", 0, 1),
        ("Brindel Wroks", 0, 0),
    ]
    brindle, ada, lagos, _, quiet, mistyped = positions
    assert (brindle.news.tone, brindle.news.tones, brindle.news.stories) == (-0.733, {"bad": 3}, 2)
    assert list(brindle.news.events.items()) == [("incident", 2), ("controversy", 1), ("legal", 1)]
    # Neither a later copy nor a later passing mention is the latest development.
    assert [each.latest.article_id for each in (brindle, ada, lagos)] == ["suit", "fire", "fire"]
    assert (ada.latest.is_main, lagos.latest.is_main, quiet.latest) == (True, False, None)
    assert (mistyped.id, mistyped.near[0].name, quiet.near) == (None, "Brindle Works", [])


def test_a_name_counts_an_article_once_for_all_the_entities_that_it_alerted_on(
    store, start_indexer, tmp_path
):
    (tmp_path / "people.txt").write_text("Vantongeren")
    cast = {"person:Ada Vantongeren|Vantongeren": 0.9, "person:Ben Vantongeren|Vantongeren": 0.8}
    ada, ben = ({name: 0.9} for name in cast)
    articles = [
        ranked("ada", "Ada Vantongeren won the chess final. Vantongeren was glad.", ada, hours=-2400),
        ranked("ben", "Ben Vantongeren opened a bakery. Vantongeren likes rye.", ben, hours=-1200),
        ranked("both", "Ada Vantongeren met Ben Vantongeren.", cast),
    ]
    start_indexer(store, watchlist=tmp_path / "people.txt")(in_order(articles))

    (position,) = portfolio(store, chosen_lists(store, "people"), week(store)).positions

    assert (len(position.ids), position.news.articles) == (2, 1)
    assert store.digests.count([position.ids, position.ids[:1], []], Period()) == [3, 2, 0]
    assert store.alerts.matched("other") == {}


def test_a_long_list_gives_the_same_as_a_short_one(store, index, monkeypatch):
    monkeypatch.setattr("streamer.stores.elastic.counts._SAMPLED", 7)
    names = [f"Firm{number} Works" for number in range(30)]
    cast = {f"organization:{name}": 0.9 for name in names}
    index(
        in_order([ranked("all", ", ".join(names), cast), ranked("old", ", ".join(names), cast, hours=-200)])
    )

    short, long = (portfolio(store, [list_of(each)], week(store)).positions for each in (names[:1], names))

    assert long[:1] == short
    assert {(p.news.articles, p.articles_before, p.latest.article_id) for p in long} == {(1, 1, "all")}


def test_a_name_on_two_lists_is_one_holding(desk_store):
    other = Watchlist(name="other", rows=(Watched(name="organization:tarn-rail"),))
    assert len(holdings(desk_store, [list_of(["Tarn Rail"]), other])) == 1


def test_a_brief_tells_each_development_once_and_says_who_was_quiet(desk_store):
    lists = chosen_lists(desk_store, "holdings")
    found = brief(desk_store, lists, week(desk_store))

    assert {s.name: [(item.article_id, item.kind) for item in s.items] for s in found.sections} == {
        "Brindle Works": [("fire", "new"), ("suit", "new")],
        "Ada Okafor": [("fire", "new")],
        "Tarn Rail": [("profit", "new"), ("order", "new")],
    }
    assert found.sections[0].items[1].sentence == "Neighbours are suing Brindle Works over noise."
    others = [[each.name for each in part] for part in (found.mentioned, found.quiet, found.unmatched)]
    assert others == [["Lagos"], ["Quiet Mills"], ["Brindel Wroks"]]

    first, last = (brief(desk_store, lists, week(desk_store), part=slice(at, at + 2)) for at in (0, 2))
    assert first.sections + last.sections == found.sections
    assert (first.with_news, first.quiet, last.quiet) == (3, [], found.quiet)

    last_day = brief(desk_store, lists, ClosedPeriod(NOON - timedelta(days=1), NOON))
    assert [(item.article_id, item.kind) for item in last_day.sections[0].items] == [("fire-copy", "rehash")]


def test_a_comparison_shares_out_each_step_and_a_table_has_every_day(desk_store):
    span = week(desk_store)
    brindle, tarn = compare(desk_store, ["Brindle Works", "Tarn Rail"], span).entities

    assert (brindle.total.share, tarn.total.share, tarn.total.tone) == (0.6, 0.4, 0.8)
    assert sum(step.articles for step in brindle.timeline) == 3
    assert {step.share for step in tarn.timeline} == {None, 0, 1}

    rows = list(daily(desk_store, holdings(desk_store, [list_of(["Tarn Rail", "Nobody Here"])]), span))
    assert [row["articles"] for row in rows[::2]] == [0, 0, 0, 0, 0, 1, 1]
    assert (str(rows[-2]["date"]), rows[-2]["tone"], rows[-2]["events"]) == ("2026-03-10", 0.7, ["earnings"])
    assert (rows[-1]["id"], rows[-1]["articles"], rows[-1]["tone"]) == (None, 0, None)


def test_a_second_report_on_a_name_comes_before_a_passing_mention_of_it(sqlite_store):
    def report(revision, id, story, salience):
        article = ranked(id, "Tarn Rail fell.", {"organization:Tarn Rail": salience}, hours=revision)
        placed = {"story": story, "duplicate_of": None, "novelty": 1, "revision": revision, "received": NOON}
        return Update(StoredArticle(**dict(with_news(article, {"Tarn Rail": {"tone": -0.9}})), **placed))

    sqlite_store.write(
        [report(1, "crash", "a", 0.9), report(2, "toll", "a", 0.9), report(3, "wrap", "b", 0.1)]
    )

    (section,) = brief(sqlite_store, [list_of(["Tarn Rail"])], week(sqlite_store)).sections
    assert [item.article_id for item in section.items] == ["toll", "crash", "wrap"]


def test_a_busy_name_has_five_items_and_bad_news_does_not_crowd_out_the_good(sqlite_store, start_indexer):
    def report(number, tone):
        article = ranked(f"{number}", f"Tarn Rail w{number}.", {"organization:Tarn Rail": 0.9}, hours=number)
        return with_news(article, {"Tarn Rail": {"tone": tone}})

    index = start_indexer(sqlite_store, story_days=0.01)
    index(in_order([report(0, 0.9), *(report(number, -0.9) for number in range(1, 7))]))

    (section,) = brief(sqlite_store, [list_of(["Tarn Rail"])], week(sqlite_store)).sections

    assert ([item.article_id for item in section.items], section.has_more) == (list("65430"), True)


def test_bad_news_in_passing_has_one_line_after_the_articles_about_a_name(sqlite_store, start_indexer):
    def report(number, salience, tone):
        cast = {"organization:Tarn Rail": salience}
        return with_news(
            ranked(f"{number}", f"Tarn Rail w{number}.", cast, hours=number), {"Tarn Rail": {"tone": tone}}
        )

    index = start_indexer(sqlite_store, story_days=0.01)
    index(in_order([*(report(n, 0.9, 0) for n in range(5)), *(report(n, 0.1, -0.9) for n in range(5, 9))]))

    found = brief(sqlite_store, [list_of(["Tarn Rail"])], week(sqlite_store))

    assert [item.article_id for item in found.sections[0].items] == list("43218")
    assert to_markdown(found).count("in passing, bad news") == 1
