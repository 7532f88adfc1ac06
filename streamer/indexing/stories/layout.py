"""The bytes of a sketch. The stores keep them, so a change here is a change of their formats."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import compress

import numpy as np

from streamer.stores.keys import key_of

TERM_BITS = 20
# A word's kind. The cast is the leading entity with its stock description and its boss.
NAME, NUMBER, PLAIN, CAST = range(4)
# Where a word first stands.
TITLE, LEAD, OPENING, REST = range(4)
UNDATED = np.iinfo(np.int32).min
NO_TONE = -128

# A term is packed into 32 bits: its hash (0 for padding), its kind, its zone and its weight. Terms come
# heaviest first, and each list of weights has length 1. An entity's kind is 1 if it is main.
SKETCH = np.dtype(
    [
        ("article", "V12"),  # The bytes of its id's key.
        ("story", "V12"),
        ("time", "<i4"),  # In minutes since 1970.
        ("arrival", "<i4"),
        ("words", "<u4", 64),
        ("entities", "<u4", 6),
        ("events", "<u4"),  # A bit for each type that is reported of a main entity.
        ("year", "<u2"),  # The latest that it names, or 0.
        ("n_shingles", "<u2"),
        ("tone", "i1"),  # Of the leading entity, in hundredths.
        ("dates", "u1", 7 + 12),  # The weights of the weekdays, and of the months.
        ("minhashes", "u1", 64),
        ("meaning", "u1", 96),  # All 0 if the result has none.
    ]
)

# What release 0.1.0 stored.
_SKETCH_1 = np.dtype(
    [
        *(("story", "S24"), ("time", "<f8")),
        *(("words", "<u4", 80), ("word_weights", "<f2", 80), ("word_kinds", "u1", 80)),
        *(("pairs", "<u4", 48), ("pair_weights", "<f2", 48)),
        *(("entities", "<u4", 12), ("entity_weights", "<f2", 12)),
        *(("dates", "<f2", 7 + 12), ("year", "<u2"), ("n_shingles", "<u2"), ("minhashes", "<u2", 96)),
    ]
)
# It didn't say where words stood, but gave the early ones more weight.
_ZONES_1 = np.repeat([TITLE, LEAD, OPENING, REST], [4, 12, 16, 32])

_HEAVIEST = 255
_MINUTE = timedelta(minutes=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A missing date is often written as the first day of 1970, 1900 or the year 1.
_PLACEHOLDER_YEARS = (1969, 1970)
_EARLIEST_YEAR = 1901
_CLOCKS_DIFFER_BY = timedelta(days=1)


def pack(terms: np.ndarray, weights: np.ndarray, marks: np.ndarray | int = 0) -> np.ndarray:
    """`marks` is four times the kind, plus the zone."""
    lengths = np.sqrt((weights * weights).sum(axis=-1, keepdims=True)) + 1e-9
    return (
        terms.astype(np.int64) << 12 | marks << 8 | (weights * (_HEAVIEST / lengths) + 0.5).astype(np.int64)
    )


def terms_of(packed: np.ndarray) -> np.ndarray:
    return packed >> 12


def kinds_of(packed: np.ndarray) -> np.ndarray:
    return packed >> 10 & 3


def marks_of(packed: np.ndarray) -> np.ndarray:
    return packed >> 8 & 15


def weights_of(packed: np.ndarray) -> np.ndarray:
    return packed.astype(np.uint8) * np.float32(1 / _HEAVIEST)


def key_bytes(article_id: str) -> bytes:
    return bytes.fromhex(key_of(article_id))


def to_minutes(time: datetime) -> int:
    return (time - _EPOCH) // _MINUTE


def believable_minutes(time: datetime, received: datetime) -> int:
    """`UNDATED` for a date that can't be true."""
    is_wrong = (
        time.year in _PLACEHOLDER_YEARS or time.year < _EARLIEST_YEAR or time - received > _CLOCKS_DIFFER_BY
    )
    return UNDATED if is_wrong else to_minutes(time)


def read_sketches(saved: Sequence[tuple[str, bytes]]) -> np.ndarray:
    """From ids and stored bytes of either format, in their order."""
    sketches = np.zeros(len(saved), SKETCH)
    is_old = np.array([len(content) != SKETCH.itemsize for _, content in saved], bool)
    sketches[~is_old] = np.frombuffer(b"".join(content for _, content in compress(saved, ~is_old)), SKETCH)
    if is_old.any():
        sketches[is_old] = _upgrade(list(compress(saved, is_old)))
    return sketches


def _upgrade(saved: Sequence[tuple[str, bytes]]) -> np.ndarray:
    old, new = (
        np.frombuffer(b"".join(content for _, content in saved), _SKETCH_1),
        np.zeros(len(saved), SKETCH),
    )
    new["article"] = [key_bytes(article_id) for article_id, _ in saved]
    new["story"] = [bytes.fromhex(story.decode()) for story in old["story"]]
    now = datetime.now(UTC)
    new["time"] = [believable_minutes(_EPOCH + timedelta(seconds=time), now) for time in old["time"].tolist()]
    new["arrival"] = np.clip(new["time"], 0, to_minutes(now))
    marks = old["word_kinds"][:, : len(_ZONES_1)].astype(np.int64) * 4 + _ZONES_1
    new["words"] = _repack(old["words"], old["word_weights"], len(_ZONES_1), marks)
    new["entities"] = _repack(old["entities"], old["entity_weights"], new["entities"].shape[1])
    new["tone"], new["dates"] = NO_TONE, old["dates"].astype(np.float32) * _HEAVIEST
    new["year"], new["n_shingles"] = old["year"], old["n_shingles"]
    new["minhashes"] = old["minhashes"][:, : new["minhashes"].shape[1]] & 0xFF
    return new


def _repack(terms: np.ndarray, weights: np.ndarray, kept: int, marks: np.ndarray | int = 0) -> np.ndarray:
    return pack(terms[:, :kept], weights[:, :kept].astype(np.float32), marks) * (terms[:, :kept] > 0)
