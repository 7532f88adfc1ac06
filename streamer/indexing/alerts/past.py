"""The alerts that new rows of a watchlist would have raised on what is stored."""

from pipeline.identity.knowledge import Knowledge
from schemas.alert import Alert
from schemas.errors import NewsrankError
from streamer.indexing.alerts.rules import History, find_matches
from streamer.indexing.watchlists.matching import Matcher, resolve_row
from streamer.stores.base import Store
from streamer.stores.search import Search
from streamer.stores.watchlists import Watched, Watchlist

_ARTICLES_A_ROW = 100
# Where many rows come at once, each gets fewer. With more rows still, the newest articles are read instead.
_MOST_ARTICLES = 5000
_MOST_ROWS_SEARCHED = 500
_ARTICLES_AT_ONCE = 200


def record_past_matches(store: Store, watchlist: Watchlist, knowledge: Knowledge | None) -> list[Alert]:
    """Stores and gives those that aren't there yet. They are listed, and never sent."""
    if not (ids := _candidates(store, watchlist, knowledge) if watchlist.rows else []):
        return []
    matcher = Matcher(watchlist, knowledge)
    found = []
    for start in range(0, len(ids), _ARTICLES_AT_ONCE):
        articles = store.get(ids[start : start + _ARTICLES_AT_ONCE]).values()
        found += [(article, match) for article in articles for match in find_matches(article, [matcher])]
    stories, article_ids = {article.story for article, _ in found}, {article.id for article, _ in found}
    history = History(store.alerts, stories=stories, article_ids=article_ids)
    past = [
        alert
        for article, match in sorted(found, key=lambda each: (each[0].received, each[0].revision))
        if (alert := history.news(article, match, is_past=True))
    ]
    store.alerts.add(past)
    return past


def _candidates(store: Store, watchlist: Watchlist, knowledge: Knowledge | None) -> list[str]:
    store.refresh()
    if not store.count():
        return []
    if len(watchlist.rows) > _MOST_ROWS_SEARCHED:
        return store.find_ids(Search(limit=_MOST_ARTICLES))
    limit = min(_ARTICLES_A_ROW, _MOST_ARTICLES // len(watchlist.rows))
    return list({id for row in watchlist.rows for id in _articles_naming(store, row, limit, knowledge)})


def _articles_naming(store: Store, row: Watched, limit: int, knowledge: Knowledge | None) -> list[str]:
    """The newest about it, and the newest that name it at all."""
    meant = resolve_row(row, knowledge)
    try:
        searches = [
            Search(text=text, by="entity", order="time", main_only=main_only, limit=limit)
            for text in {row.name, meant.ids[0] if meant.is_known and meant.ids else row.name}
            for main_only in (True, False)
        ]
    except NewsrankError:  # A name that a search doesn't take, such as a very long one.
        return []
    return [id for search in searches for id in store.find_ids(search)]
