"""The memory of a full story window, and whether it still finds its oldest articles.

    python benchmarks/story_window.py ranked.jsonl [--articles N] [--days N]

The ranked articles go in first. Sketches made up of their words and entities then fill the window, as at a
restart. Last, each article comes again, cut by a fifth, and again with only its opening, reordered.
"""

import argparse
import random
import resource
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from schemas.ranked import RankedArticle
from schemas.sentences import split_sentences
from streamer.indexing.stories.layout import SKETCH, to_minutes
from streamer.indexing.stories.tracker import Arrival, Tracker
from streamer.settings.index import IndexSettings
from streamer.stores.keys import key_of

AT_ONCE = 5000


def filling(real, count, start, days):
    """Newest first. Each has the entities of one real article, and each of its words from another."""
    chance = np.random.default_rng(0)
    for done in range(0, count, AT_ONCE):
        size = min(AT_ONCE, count - done)
        part = real[chance.integers(len(real), size=size)]
        leading = real["words"][:, :24]
        part["words"] = chance.choice(leading[leading > 0], part["words"].shape)
        part["minhashes"] = chance.integers(256, size=part["minhashes"].shape)
        part["article"] = part["story"] = np.frombuffer(chance.bytes(12 * size), "V12")
        part["time"] = part["arrival"] = to_minutes(start + days * (1 - done / count))
        yield from (("", each.tobytes()) for each in part)


def follow_up(article):
    """Its headline and names with its first words in another order, so that it is no copy."""
    words = article.text.split()[:150]
    return with_text(article, " ".join(random.Random(0).sample(words, len(words))))


def with_text(article, text):
    return article.model_copy(update={"id": "next", "text": text, "sentences": split_sentences(text)})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ranked", type=Path)
    parser.add_argument("--articles", type=int, default=IndexSettings().story_capacity)
    parser.add_argument("--days", type=float, default=6.9)
    given = parser.parse_args()
    days, now = timedelta(days=given.days), datetime.now(UTC)
    with given.ranked.open() as lines:
        articles = [
            RankedArticle.model_validate_json(line).model_copy(update={"published": None}) for line in lines
        ]
    texts = {key_of(article.id): article for article in articles}

    def start(remembered):
        def fetch(keys):
            return [texts[key] for key in keys if key in texts]

        return Tracker(remembered, fetch, capacity=given.articles, span=timedelta(days=7))

    placements = start([]).place([Arrival(article, now - days) for article in articles])
    first = [(article, placed) for article, placed in zip(articles, placements, strict=True) if placed.sketch]
    saved = [(article.id, placed.sketch) for article, placed in reversed(first)]
    real = np.frombuffer(b"".join(sketch for _, sketch in saved), SKETCH)

    for count in (0, given.articles - 2 * len(saved)):
        began = time.process_time()
        tracker = start(each for part in (filling(real, count, now - days, days), saved) for each in part)
        loaded, copies, follow_ups = time.process_time(), 0, 0
        for article, placed in first:
            copy = with_text(article, article.text[: len(article.text) * 4 // 5])
            copies += next(tracker.place([Arrival(copy, now)])).duplicate_of is not None
            follow_ups += next(tracker.place([Arrival(follow_up(article), now)])).story == placed.story
        each, peak = (time.process_time() - loaded) / 2 / len(first), resource.getrusage(resource.RUSAGE_SELF)
        print(f"Behind {count:,} others: {copies:,} copies and {follow_ups:,} follow-ups of {len(first):,}")
        print(f"  {loaded - began:.0f} s of CPU to load, and {1000 * each:.1f} ms an article")
        print(f"  {peak.ru_maxrss * 1024 / 1e9:.2f} GB at the peak")


if __name__ == "__main__":
    main()
