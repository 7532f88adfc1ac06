"""How long whole pages take on a large store.

    python benchmarks/queries.py --data DIR            # or --elasticsearch URL

The first run fills the store, which takes minutes, and later ones reuse it. On Elasticsearch the indices are
named bench-queries-*, and are left there. A server that has just started is slow, so run it twice.
An article is written before each page, as in a live store, so no page comes from a cache.
"""

import argparse
import statistics
import time
from pathlib import Path

from fastapi.testclient import TestClient
from synthetic_news import name_of
from synthetic_store import DAYS, WATCHED, WATCHLIST, fill

from streamer.garbage import collect_seldom
from streamer.monitoring.health import Health
from streamer.settings.store import StoreSettings
from streamer.stores.base import Update
from streamer.stores.opening import open_elasticsearch
from streamer.stores.search import Search
from streamer.stores.sqlite.store import SqliteStore
from streamer.web.app import create_site

REPEATS = 7


def pages(store):
    """Each page's path and parameters, by what it shows."""
    commonest, middling = (store.search(Search(text=name_of(n), limit=1)).hits[0] for n in (0, 100))
    searches = {
        "no text": {},
        "the commonest entity": {"q": commonest.name},
        "its bad news, without rehashes": {"q": commonest.name, "tone": "bad", "new": True},
        "a middling entity": {"q": middling.name},
        "two entities, without a word": {"q": f"{middling.name} OR {name_of(30)} -market"},
        "two words": {"q": "government market"},
        "a phrase": {"q": '"government market"'},
        "a word in every article": {"q": "the"},
        "a mistyped name": {"q": WATCHED[-1]},
        "the watchlist": {"watchlist": WATCHLIST},
        "a word in the watchlist": {"q": "market", "watchlist": WATCHLIST},
    }
    return {
        "Now": ("/", {}),
        "Now, over a week": ("/", {"window": "7d"}),
        f"the portfolio of {len(WATCHED)} names": ("/portfolio", {}),
        "their brief": ("/brief", {}),
        "their six commonest compared": ("/compare", {"name": WATCHED[:6]}),
        **{f"search: {what}": ("/search", parameters) for what, parameters in searches.items()},
        "suggestions": ("/api/names", {"q": commonest.name[:2]}),
        "the commonest entity": ("/entity", {"id": commonest.entity_id}),
        "a middling entity": ("/entity", {"id": middling.entity_id}),
        "an article": ("/article", {"id": commonest.id}),
        "a story": ("/search", {"story": commonest.story}),
        "alerts": ("/alerts", {}),
        "watchlists": ("/watchlists", {}),
        "status": ("/status", {}),
    }


def write_again(store, article):
    store.write([Update(article, article)])
    store.refresh()


def milliseconds(call, *arguments, **options):
    began = time.perf_counter()
    call(*arguments, **options)
    return 1000 * (time.perf_counter() - began)


def report(name, times):
    print(f"{statistics.median(times):7.0f} {max(times):7.0f}  {name}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--data", type=Path, metavar="DIR")
    where.add_argument("--elasticsearch", metavar="URL")
    parser.add_argument("--articles", type=int, default=100_000)
    parser.add_argument("--only", default="", metavar="TEXT", help="Only the pages with this in their names.")
    given = parser.parse_args()
    settings = StoreSettings(elasticsearch=given.elasticsearch, prefix="bench-queries")
    with SqliteStore(given.data) if given.data else open_elasticsearch(settings) as store:
        store.prepare()
        if store.count() < given.articles:
            fill(store, given.articles)
        print(f"{store.count():,} articles over {DAYS} days. Milliseconds, median and worst of {REPEATS}:")
        collect_seldom()  # As `serve` does.
        (article,) = store.get(store.find_ids(Search(limit=1))).values()
        writes = []
        with TestClient(create_site(store, Health(stall_timeout=60))) as client:
            client.event_hooks["response"] = [lambda response: response.raise_for_status()]
            for name, (path, parameters) in pages(store).items():
                if given.only not in name:
                    continue
                times = []
                for _ in range(1 + REPEATS):
                    writes.append(milliseconds(write_again, store, article))
                    times.append(milliseconds(client.get, path, params=parameters))
                report(name, times[1:])
        report("(the write, until searches see it)", writes)


if __name__ == "__main__":
    main()
