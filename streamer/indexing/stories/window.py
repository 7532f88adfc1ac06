"""The latest articles' sketches, and the tables that find those like a new one."""

from collections.abc import Iterable
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from streamer.indexing.stories.layout import SKETCH, UNDATED, terms_of

# So many are kept however old they are, which lets an archive be loaded in any order and at any pace.
_ALWAYS_KEPT = 50_000
_FIRST_ROOM = 2**14
_BUCKETS_AN_ARTICLE, _SLOTS_A_BUCKET = 6, 8
_NEIGHBOURS = 40
_AT_ONCE = 20_000

# A key is made of two of these columns. An article of a hot topic is soon pushed out of a single word's
# bucket, but not out of that for a pair of words, or for an entity with a word.
_N_WORDS, _N_ENTITIES, _N_RUNS = 24, 4, 5
_WORDS = range(_N_WORDS)
_ENTITIES = range(_N_WORDS, _N_WORDS + _N_ENTITIES)
_RUNS = range(_ENTITIES.stop, _ENTITIES.stop + _N_RUNS)


def _key_columns(*, words: int, entities: int, paired: int, anchors: int, anchored: int) -> np.ndarray:
    singles = [(column, column) for column in (*_WORDS[:words], *_ENTITIES[:entities])]
    with_entity = product(_ENTITIES[:anchors], (*_WORDS[:anchored], *_RUNS))
    return np.array([*singles, *combinations(_WORDS[:paired], 2), *with_entity]).T


_FILED_UNDER = _key_columns(words=8, entities=2, paired=5, anchors=1, anchored=12)
_SOUGHT_UNDER = _key_columns(words=20, entities=4, paired=10, anchors=2, anchored=24)
_WORDING = _key_columns(words=0, entities=0, paired=3, anchors=1, anchored=0)
_RUN_TAGS = np.arange(1, _N_RUNS + 1, dtype=np.uint32) << 24


class Keyed(NamedTuple):
    """A sketch, with the keys to file it under and those to seek its like under. A key of 0 is none."""

    sketch: np.void
    filed: np.ndarray
    sought: np.ndarray


def with_keys(sketches: np.ndarray) -> list[Keyed]:
    return list(map(Keyed, sketches, _keys(sketches, _FILED_UNDER), _keys(sketches, _SOUGHT_UNDER)))


class Window:
    """Holds all that arrived within `span` minutes, as far as `capacity` allows. It takes memory as it
    fills, and no look-up reads more than a fixed number of slots.

    Args:
        remembered: Arrays of sketches, newest first. Only as many are taken as are needed.
    """

    def __init__(self, capacity: int, span: float, remembered: Iterable[np.ndarray] = ()) -> None:
        self._sketches = np.zeros(capacity, SKETCH)
        self._is_shown = np.zeros(capacity, bool)
        # A ring of the slots in use, oldest first.
        self._queue = np.zeros(capacity, np.int32)
        self._capacity, self._span = capacity, span
        self._first = self._size = self._now = 0
        for part in remembered:
            self._now = max(self._now, int(part["arrival"].max()))
            if self._size >= _ALWAYS_KEPT and self._now - part["arrival"].max() > span:
                break
            self._sketches[self._size : self._size + len(part)] = part
            self._size += len(part)
        self._is_shown[: self._size] = True
        self._queue[: self._size] = np.arange(self._size)[::-1]
        self._file_all()

    @property
    def minutes_held(self) -> int:
        return self._now - int(self._sketches["arrival"][self._queue[self._first]]) if self._size else 0

    @property
    def is_short(self) -> bool:
        """Whether it has to forget articles before their time."""
        return self._size == self._capacity and self.minutes_held < self._span

    def add(self, keyed: Keyed) -> None:
        """It takes the place of the same article's earlier one."""
        sketch, article = keyed.sketch, keyed.sketch["article"].tobytes()
        self._now = max(self._now, int(sketch["arrival"]))
        slot = self._slot_of(article)
        is_filed = slot is not None and np.array_equal(self._sketches["words"][slot], sketch["words"])
        if slot is None:
            slot = self._take_slot()
            self._by_article.add_one(_article_key(article), slot)
        self._sketches[slot], self._is_shown[slot] = sketch, True
        if self._size > self._room:
            self._file_all()
        elif not is_filed:
            self._by_key.add(keyed.filed[keyed.filed > 0], slot)

    def move(self, article: bytes, story: bytes) -> None:
        if (slot := self._slot_of(article)) is not None:
            self._sketches["story"][slot] = story

    def hide(self, article: bytes) -> None:
        """Until it is added again."""
        if (slot := self._slot_of(article)) is not None:
            self._is_shown[slot] = False

    def near(self, keyed: Keyed) -> np.ndarray:
        """The other articles within the span that share most keys with it. A date that can't be true is
        near to any that is still held."""
        rows, found = self._by_key.find(keyed.sought[keyed.sought > 0])
        is_near = self._is_near(found, keyed.sketch["time"])
        slots = np.array(sorted(set((found := found[is_near]).tolist())), np.intp)
        if len(slots) > _NEIGHBOURS:
            # A key that few articles have says more.
            worths = np.bincount(slots.searchsorted(found), 1 / np.bincount(rows)[rows[is_near]])
            slots = slots[np.lexsort([self._sketches["arrival"][slots], worths])[-_NEIGHBOURS:]]
        return self._sketches.take(slots[self._sketches["article"][slots] != keyed.sketch["article"]])

    def worded_alike(self, sketches: np.ndarray, least_jaccard: float) -> list[bytes]:
        """Most of the articles that any of these repeat, at a fraction of the cost of `near`."""
        owners, slots = self._by_key.find(_keys(sketches, _WORDING))
        jaccards = (self._sketches["minhashes"][slots] == sketches["minhashes"][owners]).mean(axis=1)
        is_alike = (jaccards >= least_jaccard) & self._is_near(slots, sketches["time"][owners])
        return self._sketches["article"][slots[is_alike]].tolist()

    def _is_near(self, slots: np.ndarray, to: np.ndarray) -> np.ndarray:
        times = self._sketches["time"][slots].astype(np.int64)
        return self._is_shown[slots] & ((abs(times - to) <= self._span) | (np.minimum(times, to) == UNDATED))

    def _slot_of(self, article: bytes) -> int | None:
        slots = self._by_article.find_one(_article_key(article))
        return next((slot for slot in slots if self._sketches["article"][slot].tobytes() == article), None)

    def _take_slot(self) -> int:
        if self._size == self._capacity or (self._size >= _ALWAYS_KEPT and self.minutes_held > self._span):
            slot = int(self._queue[self._first])
            self._first = (self._first + 1) % self._capacity
        else:
            slot = self._size
            self._size += 1
        self._queue[(self._first + self._size - 1) % self._capacity] = slot
        return slot

    def _file_all(self) -> None:
        """Makes the tables anew, with room to grow."""
        self._room = min(self._capacity, max(_FIRST_ROOM, 4 * self._size))
        self._by_key = _Postings(_BUCKETS_AN_ARTICLE * self._room)
        self._by_article = _Postings(self._room // 2)
        for start in range(0, self._size, _AT_ONCE):
            places = self._first + np.arange(start, min(start + _AT_ONCE, self._size))
            slots = self._queue[places % self._capacity]
            sketches = self._sketches.take(slots)
            keys = _keys(sketches, _FILED_UNDER)
            self._by_key.add_many(keys[keys > 0], slots[np.nonzero(keys)[0]])
            self._by_article.add_many(_article_keys(sketches["article"].tobytes()), slots)


class _Postings:
    """For each key, the last few slots that had it. An entry holds a slot and a byte of its key. Keys may
    still collide and slots be reused, so callers check."""

    def __init__(self, n_buckets: int) -> None:
        self._n_buckets = max(_FIRST_ROOM, n_buckets) | 1
        self._entries = np.zeros((self._n_buckets, _SLOTS_A_BUCKET), np.uint32)
        self._counts = np.zeros(self._n_buckets, np.uint8)

    def add(self, keys: np.ndarray, slot: int) -> None:
        rows = (keys % self._n_buckets).astype(np.intp)
        counts = self._counts[rows]
        self._entries[rows, counts % _SLOTS_A_BUCKET] = (slot + 1) << 8 | keys >> 24
        self._counts[rows] = counts + 1

    def add_one(self, key: int, slot: int) -> None:
        count = self._counts.item(row := key % self._n_buckets)
        self._entries[row, count % _SLOTS_A_BUCKET] = (slot + 1) << 8 | key >> 24
        self._counts[row] = (count + 1) & 0xFF

    def add_many(self, keys: np.ndarray, slots: np.ndarray) -> None:
        """As if they were added one by one."""
        order = np.argsort(keys % self._n_buckets, kind="stable")
        rows, entries = (
            (keys % self._n_buckets)[order],
            ((slots + 1).astype(np.uint32) << 8 | keys >> 24)[order],
        )
        distinct, starts, sizes = np.unique(rows, return_index=True, return_counts=True)
        turns = np.arange(len(rows)) - starts.repeat(sizes)
        last = turns >= sizes.repeat(sizes) - _SLOTS_A_BUCKET
        self._entries[rows[last], (self._counts[rows] + turns)[last] % _SLOTS_A_BUCKET] = entries[last]
        self._counts[distinct] += sizes.astype(np.uint8)

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each entry that is found, its place along the keys' first axis, and its slot."""
        entries = self._entries.take(keys % self._n_buckets, axis=0)
        is_found = ((entries & 0xFF) == (keys >> 24)[..., None]) & (entries > 0)
        return np.nonzero(is_found)[0], (entries[is_found] >> 8).astype(np.int64) - 1

    def find_one(self, key: int) -> list[int]:
        entries = self._entries[key % self._n_buckets].tolist()
        return [(entry >> 8) - 1 for entry in entries if entry and entry & 0xFF == key >> 24]


def _keys(sketches: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """0 where the sketch lacks the word."""
    terms = terms_of(
        np.concatenate([sketches["words"][..., :_N_WORDS], sketches["entities"][..., :_N_ENTITIES]], -1)
    )
    bands = sketches["minhashes"][..., : 2 * _N_RUNS].astype(np.uint32)
    runs = bands[..., ::2] << 8 | bands[..., 1::2] | _RUN_TAGS
    parts = np.concatenate([terms, runs], -1) * np.uint32(0x9E3779B1)
    parts = (parts ^ parts >> 15) * np.uint32(0x85EBCA6B)
    first, second = parts[..., columns[0]], parts[..., columns[1]]
    return np.ascontiguousarray((first + second) * (second > 0))


def _article_key(article: bytes) -> int:
    return int.from_bytes(article[:4], "little")


def _article_keys(articles: bytes) -> np.ndarray:
    return np.frombuffer(articles, "<u4")[:: SKETCH["article"].itemsize // 4]
