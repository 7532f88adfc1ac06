"""How long search, trending and the other views take on a large store, alone and as whole pages.

    python benchmarks/queries.py --data DIR            # or --elasticsearch URL

The first run fills the store, which takes minutes, and later ones reuse it. On Elasticsearch the indices are
named bench-queries-*, and are left there.
"""

import argparse
import statistics
import time
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path

from fastapi.testclient import TestClient
from synthetic_news import START, generate, name_of

from schemas.stored import StoredArticle
from streamer.monitoring.health import Health
from streamer.settings.store import StoreSettings
from streamer.stores.base import Update
from streamer.stores.figures import Period
from streamer.stores.keys import key_of
from streamer.stores.opening import open_elasticsearch
from streamer.stores.search import Search
from streamer.stores.sqlite.store import SqliteStore
from streamer.stores.watchlists import StoredWatchlists, Watched, Watchlist
from streamer.views.entity import profile
from streamer.views.stories import find_stories
from streamer.views.trends import trending
from streamer.web.app import create_site

DAYS = 30
REPEATS = 7
WATCHED = 200


def fill(store, count):
    updates = (
        Update(
            StoredArticle(
                **dict(article), story=key_of(str(story)), duplicate_of=copied, revision=n, received=START
            )
        )
        for n, (article, story, copied) in enumerate(generate(count, days=DAYS))
    )
    remaining = islice(updates, store.count(), None)
    while batch := list(islice(remaining, 1000)):
        store.write(batch)
    store.refresh()


def questions(store):
    """Each takes a moment near the end. It moves from one call to the next, so that no cache can answer."""
    commonest, middling = name_of(0), name_of(100)
    searches = {
        "the commonest entity": {"text": commonest},
        "the commonest entity, main only": {"text": commonest, "main_only": True},
        "a middling entity": {"text": middling},
        "a rare entity": {"text": name_of(20_000)},
        "two words": {"text": "government market"},
        "a word in every article": {"text": "the"},
        "no text": {},
    }
    for name, search in searches.items():
        total = store.search(Search(**search)).total
        yield (
            f"search: {name} ({total:,} hits)",
            lambda at, search=search: store.search(Search(**search, until=at)),
        )
    yield "trending", lambda at: trending(store, at=at)
    yield "trending over a week", lambda at: trending(store, at=at, window=timedelta(days=7))
    yield "stories of a day", lambda at: find_stories(store, Period(at - timedelta(days=1), at))
    for name, text in (("the commonest", commonest), ("a middling", middling)):
        entity = store.search(Search(text=text, limit=1)).hits[0].entity_id
        yield f"profile: {name} entity", lambda at, entity=entity: profile(store, entity, Period(until=at))


def pages(store):
    """Through the web application. The watched names range from the commonest to rare ones."""
    names = [name_of(number * number // 4) for number in range(2, WATCHED + 2)]
    watchlist = Watchlist(name="bench", rows=tuple(Watched(name=name) for name in names))
    StoredWatchlists(store.notes).edit("bench", lambda _: watchlist)
    client = TestClient(create_site(store, Health(stall_timeout=60)))
    (hit,) = store.search(Search(text=name_of(0), limit=1)).hits
    views = {
        "Now": ("/", {}),
        f"the portfolio of {WATCHED} names": ("/portfolio", {}),
        "their brief": ("/brief", {}),
        "six compared": ("/compare", {"name": names[:6]}),
        "a search for the commonest entity": ("/search", {"q": name_of(0)}),
        "a search for a phrase": ("/search", {"q": '"government market"'}),
        "a search in the watchlist": ("/search", {"q": "market", "watchlist": "bench"}),
        "the commonest entity": ("/entity", {"id": hit.entity_id}),
        "an article": ("/article", {"id": hit.id}),
    }
    for name, (path, given) in views.items():

        def ask(at, path=path, given=given):
            client.get(path, params={**given, "at": at.isoformat(), "to": at.isoformat()}).raise_for_status()

        yield f"page: {name}", ask


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--data", type=Path, metavar="DIR")
    where.add_argument("--elasticsearch", metavar="URL")
    parser.add_argument("--articles", type=int, default=100_000)
    given = parser.parse_args()
    settings = StoreSettings(elasticsearch=given.elasticsearch, prefix="bench-queries")
    with SqliteStore(given.data) if given.data else open_elasticsearch(settings) as store:
        store.prepare()
        if store.count() < given.articles:
            fill(store, given.articles)
        print(f"{store.count():,} articles over {DAYS} days. Milliseconds, median and worst of {REPEATS}:")
        for name, ask in chain(questions(store), pages(store)):
            times = []
            for repeat in range(REPEATS + 1):
                began = time.perf_counter()
                ask(START + timedelta(days=DAYS, seconds=-repeat))
                times.append(1000 * (time.perf_counter() - began))
            print(f"{statistics.median(times[1:]):7.0f} {max(times[1:]):7.0f}  {name}")


if __name__ == "__main__":
    main()
