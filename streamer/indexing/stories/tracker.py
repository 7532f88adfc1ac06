"""Decides each article's story, and how new it is to it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple

import numpy as np

from schemas.ranked import Passage, RankedArticle
from schemas.stored import StoredArticle
from streamer.indexing.stories.copies import LEAST_JACCARD, added_fact, likely_originals
from streamer.indexing.stories.judge import Verdict, shipped_judge
from streamer.indexing.stories.layout import believable_minutes, key_bytes, read_sketches, to_minutes
from streamer.indexing.stories.likeness import Comparer, Neighbours, StoryCandidates, find_candidates
from streamer.indexing.stories.sketch import sketch_all
from streamer.indexing.stories.window import Keyed, Window, with_keys
from streamer.stores.keys import key_of

_READ_AT_ONCE = 5000
_PLACED_AT_ONCE = 50
# Below this, a revision is of other news.
_LEAST_COSINE = 0.15
_NOVELTY_OF_A_FACT = 0.9


@dataclass(frozen=True)
class Arrival:
    article: RankedArticle
    received: datetime  # That of its first version.
    before: StoredArticle | None = None  # An earlier version.
    is_revision: bool = False  # And not a replay of what the window may have seen.


class Placement(NamedTuple):
    story: str
    novelty: float | None
    new_fact: Passage | None = None
    duplicate_of: str | None = None
    sketch: bytes = b""  # For `Tracker` to start from again. A copy needs none.


@dataclass
class _Group:
    """Articles that are placed together. Each dictionary is by the key of an article's id."""

    texts: dict[str, RankedArticle | None]
    placements: dict[bytes, Placement]
    # Each of these has a story of its own until it is judged.
    unjudged: dict[bytes, Neighbours]


class Tracker:
    """Compares an article with the others that lie within `span` of its time, as far as `capacity` allows.

    Args:
        remembered: Ids and `Placement.sketch` of earlier articles, newest first.
        fetch: Gives stored articles by the keys of their ids. Only a copy needs its original's id and text.
        judge: Fitting the weights needs one of its own.
    """

    def __init__(
        self,
        remembered: Iterable[tuple[str, bytes]],
        fetch: Callable[[Collection[str]], Iterable[RankedArticle]],
        *,
        capacity: int,
        span: timedelta,
        judge: Callable[[StoryCandidates, float], Verdict | None] | None = None,
    ) -> None:
        self._fetch = fetch
        self._judge = judge or shipped_judge()
        self._span = span / timedelta(minutes=1)
        self._comparer = Comparer()
        self.window = Window(capacity, self._span, _in_parts(remembered))

    def place(self, arrivals: Sequence[Arrival]) -> Iterator[Placement]:
        """One for each of these different articles. Placing them again gives the same answers."""
        sketches = _timed_sketches(arrivals)
        # After a failed write or a crash, the window may have later articles of this batch.
        for arrival, key in zip(arrivals, sketches["article"].tolist(), strict=True):
            if not arrival.is_revision:
                self.window.hide(key)
        texts: dict[str, RankedArticle | None] = {}
        # One request to the store serves most of the batch's copies.
        self._read({key.hex() for key in self.window.worded_alike(sketches, LEAST_JACCARD)}, texts)
        remaining = zip(arrivals, with_keys(sketches), strict=True)
        while part := list(islice(remaining, _PLACED_AT_ONCE)):
            group = _Group(texts, {}, {})
            for arrival, own in part:
                key = own.sketch["article"].tobytes()
                texts[key.hex()] = arrival.article
                group.placements[key] = self._keep(own, self._place(arrival, own, group))
            self._judge_all(group)
            yield from group.placements.values()

    def forget(self, article_id: str) -> None:
        self.window.hide(key_bytes(article_id))

    def _place(self, arrival: Arrival, own: Keyed, group: _Group) -> Placement:
        article, before, key = arrival.article, arrival.before, own.sketch["article"].tobytes()
        if before and (before.title, before.text) == (article.title, article.text):
            return Placement(before.story, before.novelty, before.new_fact, before.duplicate_of)
        is_continued = before is not None and self._is_same_news(own.sketch, before)
        if before and is_continued and not before.duplicate_of:
            return _revised(article, before)

        neighbours = self._compare(own, group)
        if repeated := self._as_repeat(article, likely_originals(neighbours), group.texts):
            return repeated
        if before and is_continued:
            return _revised(article, before)
        if neighbours.close:
            group.unjudged[key] = neighbours
        return Placement(key_of(article.id, before.story) if before else key.hex(), 1)

    def _compare(self, own: Keyed, group: _Group) -> Neighbours:
        """Judging many at once is cheaper, so each waits until a later one needs to know its story."""
        neighbours = self._comparer.compare(own.sketch, self.window.near(own))
        keys = neighbours.others["article"].tolist()
        if any(keys[number] in group.unjudged for number in neighbours.close):
            self._judge_all(group)
            return neighbours._replace(others=self.window.near(own))
        return neighbours

    def _judge_all(self, group: _Group) -> None:
        if not group.unjudged:
            return
        found = find_candidates(list(group.unjudged.values()))
        for (key, neighbours), candidates in zip(group.unjudged.items(), found, strict=True):
            if verdict := self._judge(candidates, self._span):
                neighbours.article["story"] = story = bytes.fromhex(verdict.story)
                self.window.move(key, story)
                group.placements[key] = Placement(*verdict, sketch=neighbours.article.tobytes())
        group.unjudged.clear()

    def _as_repeat(
        self, article: RankedArticle, likely: list[np.void], texts: dict[str, RankedArticle | None]
    ) -> Placement | None:
        """As a copy or an update, if the store still has what it repeats."""
        keys = [each["article"].tobytes().hex() for each in likely]
        self._read(set(keys), texts)
        originals = [(each, text) for each, key in zip(likely, keys, strict=True) if (text := texts[key])]
        if not originals:
            return None
        story = originals[0][0]["story"].tobytes().hex()
        if fact := added_fact(article, [text for _, text in originals]):
            return Placement(story, _NOVELTY_OF_A_FACT, fact)
        return Placement(story, 0, duplicate_of=originals[0][1].id)

    def _read(self, keys: set[str], texts: dict[str, RankedArticle | None]) -> None:
        if missing := keys - texts.keys():
            texts |= dict.fromkeys(missing) | {key_of(each.id): each for each in self._fetch(missing)}

    def _is_same_news(self, own: np.void, before: StoredArticle) -> bool:
        """A revision stays in its story, unless its address now holds other news."""
        return self._comparer.compare(own, sketch_all([before])).word_cosines[0] >= _LEAST_COSINE

    def _keep(self, own: Keyed, placement: Placement) -> Placement:
        if placement.duplicate_of:
            self.window.hide(own.sketch["article"].tobytes())
            return placement
        own.sketch["story"] = bytes.fromhex(placement.story)
        self.window.add(own)
        return placement._replace(sketch=own.sketch.tobytes())


def _revised(article: RankedArticle, before: StoredArticle) -> Placement:
    fact = added_fact(article, [before])
    # Release 0.1.0 stored none, but a story has the key of its first article.
    novelty = float(before.story == key_of(before.id)) if before.novelty is None else before.novelty
    return Placement(before.story, max(novelty, _NOVELTY_OF_A_FACT) if fact else novelty, fact)


def _timed_sketches(arrivals: Sequence[Arrival]) -> np.ndarray:
    articles, now = [arrival.article for arrival in arrivals], datetime.now(UTC)
    sketches, received = sketch_all(articles), [min(arrival.received, now) for arrival in arrivals]
    sketches["time"] = [
        believable_minutes(article.published or at, at)
        for article, at in zip(articles, received, strict=True)
    ]
    sketches["arrival"] = list(map(to_minutes, received))
    return sketches


def _in_parts(remembered: Iterable[tuple[str, bytes]]) -> Iterator[np.ndarray]:
    saved = (each for each in remembered if each[1])
    while part := list(islice(saved, _READ_AT_ONCE)):
        yield read_sketches(part)
