"""Articles a second through the index step alone, with stories and a watchlist on.

python benchmarks/index_step.py [--elasticsearch URL] [--articles N] [--watched N]
"""

import argparse
import secrets
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from synthetic_news import START, generate, name_of

from schemas.ranked import RankedArticle
from streamer.garbage import collect_seldom
from streamer.indexing.indexer import Change, Indexer
from streamer.settings.index import IndexSettings
from streamer.settings.kafka import KafkaSettings
from streamer.settings.store import StoreSettings
from streamer.stores.elastic.connection import Connection
from streamer.stores.opening import open_elasticsearch
from streamer.stores.sqlite.store import SqliteStore

BATCH = KafkaSettings().index_batch_size
PARTS = 5


def delete_indices(settings):
    with closing(Connection(settings)) as connection:
        if indices := connection.request("GET", f"/{settings.prefix}-*/_alias"):
            connection.request("DELETE", f"/{','.join(indices)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--elasticsearch", metavar="URL", help="default: SQLite")
    parser.add_argument("--articles", type=int, default=15_000)
    parser.add_argument("--watched", type=int, default=10_000, help="names on the watchlist")
    given = parser.parse_args()
    # As JSON, since parsing is part of the step's work.
    messages = [article.model_dump_json() for article, _, _ in generate(given.articles, days=3)]

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = SqliteStore(folder)
        if given.elasticsearch:
            settings = StoreSettings(
                elasticsearch=given.elasticsearch, prefix=f"bench-{secrets.token_hex(4)}"
            )
            stack.callback(delete_indices, settings)
            store = open_elasticsearch(settings)
        stack.enter_context(store).prepare()
        # One in 200 of all names, so that a longer list doesn't just mean more alerts.
        (folder / "watchlist").write_text("\n".join(name_of(200 * n) for n in range(1, given.watched + 1)))
        indexer = Indexer(store, IndexSettings(watchlist=folder / "watchlist"))
        stack.enter_context(closing(indexer)).index([])

        collect_seldom()
        size, alerts, rates = given.articles // PARTS, 0, []
        began, began_computing = time.perf_counter(), time.process_time()
        for part in range(0, size * PARTS, size):
            part_began = time.perf_counter()
            for first in range(part, part + size, BATCH):
                articles = map(
                    RankedArticle.model_validate_json, messages[first : min(first + BATCH, part + size)]
                )
                changes = [
                    Change(id=a.id, revision=n, received=START, article=a)
                    for n, a in enumerate(articles, first)
                ]
                alerts += len(indexer.index(changes).alerts)
            rates.append(size / (time.perf_counter() - part_began))
        store.refresh()
        seconds, computing = time.perf_counter() - began, time.process_time() - began_computing

        count = store.count()
        print(f"{count / seconds:.0f} articles a second over {count:,} articles, with {alerts:,} alerts")
        print("In each fifth:", ", ".join(f"{rate:.0f}" for rate in rates))
        print(f"{count / computing:.0f} for a CPU second of this process's own")
        began = time.perf_counter()
        indexer.forget()
        indexer.index([])
        print(f"{time.perf_counter() - began:.1f} s to load the story window again")


if __name__ == "__main__":
    main()
