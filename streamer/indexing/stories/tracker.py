"""Decides each article's story, and how new it is to it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np

from schemas.ranked import Passage, RankedArticle
from schemas.stored import StoredArticle
from streamer.indexing.stories.copies import LEAST_JACCARD, added_fact, likely_originals
from streamer.indexing.stories.judge import Verdict, shipped_judge
from streamer.indexing.stories.layout import SKETCH, believable_minutes, key_bytes, read_sketches, to_minutes
from streamer.indexing.stories.likeness import Candidates, Comparer
from streamer.indexing.stories.sketch import sketch
from streamer.indexing.stories.window import Window
from streamer.stores.keys import key_of

_READ_AT_ONCE = 5000
# Below this, a revision is of other news.
_LEAST_COSINE = 0.15
_NOVELTY_OF_A_FACT = 0.9


@dataclass(frozen=True)
class Arrival:
    article: RankedArticle
    received: datetime  # That of its first version.
    before: StoredArticle | None = None  # An earlier version.
    is_revision: bool = False  # And not a replay of what the window may have seen.


@dataclass(frozen=True)
class Placement:
    story: str
    novelty: float | None
    new_fact: Passage | None = None
    duplicate_of: str | None = None
    sketch: bytes = b""  # For `Tracker` to start from again. A copy needs none.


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
        judge: Callable[[Candidates, float], Verdict | None] | None = None,
    ) -> None:
        self._fetch = fetch
        self._judge = judge or shipped_judge()
        self._span = span / timedelta(minutes=1)
        self._comparer = Comparer()
        self.window = Window(capacity, self._span, _in_parts(remembered))

    def place(self, arrivals: Sequence[Arrival]) -> Iterator[Placement]:
        """One for each. Placing the same articles again gives the same answers."""
        sketches = [_timed_sketch(arrival) for arrival in arrivals]
        # After a failed write or a crash, the window may have later articles of this batch.
        for arrival, own in zip(arrivals, sketches, strict=True):
            if not arrival.is_revision:
                self.window.hide(own["article"].tobytes())
        texts: dict[str, RankedArticle | None] = {}
        # One request to the store serves most of the batch's copies.
        self._read(
            {key.hex() for key in self.window.worded_alike(np.array(sketches, SKETCH), LEAST_JACCARD)}, texts
        )
        for arrival, own in zip(arrivals, sketches, strict=True):
            texts[own["article"].tobytes().hex()] = arrival.article
            yield self._keep(own, self._place(arrival, own, texts))

    def forget(self, article_id: str) -> None:
        self.window.hide(key_bytes(article_id))

    def _place(self, arrival: Arrival, own: np.void, texts: dict[str, RankedArticle | None]) -> Placement:
        article, before = arrival.article, arrival.before
        if before and (before.title, before.text) == (article.title, article.text):
            return Placement(before.story, before.novelty, before.new_fact, before.duplicate_of)
        is_continued = before is not None and self._is_same_news(own, before)
        if before and is_continued and not before.duplicate_of:
            return _revised(article, before)

        neighbours = self.window.near(own)
        cosines = self._comparer.word_cosines(own, neighbours)
        if repeated := self._as_repeat(article, likely_originals(own, neighbours, cosines), texts):
            return repeated
        if before and is_continued:
            return _revised(article, before)
        if verdict := self._judge(self._comparer.candidates(own, neighbours, cosines), self._span):
            return Placement(*verdict)
        return Placement(key_of(article.id, before.story) if before else key_of(article.id), 1)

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
        return self._comparer.word_cosines(own, np.array([sketch(before)], SKETCH))[0] >= _LEAST_COSINE

    def _keep(self, own: np.void, placement: Placement) -> Placement:
        if placement.duplicate_of:
            self.window.hide(own["article"].tobytes())
            return placement
        own["story"] = bytes.fromhex(placement.story)
        self.window.add(own)
        return replace(placement, sketch=own.tobytes())


def _revised(article: RankedArticle, before: StoredArticle) -> Placement:
    fact = added_fact(article, [before])
    # Release 0.1.0 stored none, but a story has the key of its first article.
    novelty = float(before.story == key_of(before.id)) if before.novelty is None else before.novelty
    return Placement(before.story, max(novelty, _NOVELTY_OF_A_FACT) if fact else novelty, fact)


def _timed_sketch(arrival: Arrival) -> np.void:
    own, received = sketch(arrival.article), min(arrival.received, datetime.now(UTC))
    own["time"] = believable_minutes(arrival.article.published or received, received)
    own["arrival"] = to_minutes(received)
    return own


def _in_parts(remembered: Iterable[tuple[str, bytes]]) -> Iterator[np.ndarray]:
    saved = (each for each in remembered if each[1])
    while part := list(islice(saved, _READ_AT_ONCE)):
        yield read_sketches(part)
