"""Scores stories and alerts on labelled articles, through the real index step.

    newsrank rank labelled.jsonl > ranked.jsonl
    python benchmarks/stories.py labelled.jsonl ranked.jsonl [--shuffles N] [--errors]

Each labelled article has a `story`. It may also have the name that is `watched` in it, its `kind`, and
whether an `alert` is due, as in recipe/labels/story-sequences.jsonl.
"""

import argparse
import gzip
import json
import random
import tempfile
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from pipeline.scoring.measures import MicroAverage
from schemas.ranked import RankedArticle
from streamer.indexing.indexer import Change, Indexer
from streamer.settings.index import IndexSettings
from streamer.stores.sqlite.store import SqliteStore


def read_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def index(articles, watched):
    """The stored articles, and the alerts."""
    now = datetime.now(UTC)
    with tempfile.TemporaryDirectory() as folder, SqliteStore(Path(folder)) as store:
        store.prepare()
        watchlist = Path(folder) / "watched.txt"
        watchlist.write_text("\n".join(sorted(watched)))
        with closing(Indexer(store, IndexSettings(watchlist=watchlist if watched else None))) as indexer:
            changes = [Change(id=a.id, revision=n, received=now, article=a) for n, a in enumerate(articles)]
            alerts = indexer.index(changes).alerts
        return list(store.export()), alerts


def describe(average):
    return f"{average.f1:.3f} (precision {average.precision:.3f}, recall {average.recall:.3f})"


def score_stories(stored, labels):
    average = MicroAverage()
    average.add_clusters({a.id: a.story for a in stored}, {a.id: labels[a.id]["story"] for a in stored})
    return average


def score_alerts(stored, alerts, labels, *, show_errors):
    raised = {(alert.article_id, alert.watched) for alert in alerts}
    average = MicroAverage()
    average.add_sets(raised, {(id, label["watched"]) for id, label in labels.items() if label["alert"]})
    print(f"alerts {describe(average)}")
    alerted = Counter(labels[id]["kind"] for id in {id for id, _ in raised})
    for kind, count in sorted(Counter(label["kind"] for label in labels.values()).items()):
        print(f"  {kind}: {alerted[kind]} of {count}")
    for article in stored if show_errors else ():
        label = labels[article.id]
        if ((article.id, label["watched"]) in raised) != label["alert"]:
            print(f"  wrong: {article.id}, {label['kind']}, novelty {article.novelty}: {article.title}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("ranked", type=Path)
    parser.add_argument("--shuffles", type=int, default=0, help="also score the stories in other orders")
    parser.add_argument("--errors", action="store_true", help="list the wrong and the missing alerts")
    given = parser.parse_args()
    labels = {record["id"]: record for record in read_lines(given.labelled)}
    articles = [RankedArticle(**each) for each in read_lines(given.ranked) if each["id"] in labels]
    watched = {label["watched"] for label in labels.values() if "watched" in label}

    stored, alerts = index(articles, watched)
    print(f"story_b3 {describe(score_stories(stored, labels))}")
    if watched:
        score_alerts(stored, alerts, labels, show_errors=given.errors)
    orders = (random.Random(seed).sample(articles, len(articles)) for seed in range(given.shuffles))
    if scores := [score_stories(index(order, ())[0], labels).f1 for order in orders]:
        print(f"shuffled: {min(scores):.3f} to {max(scores):.3f}, mean {sum(scores) / len(scores):.3f}")


if __name__ == "__main__":
    main()
