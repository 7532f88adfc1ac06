"""Stored entities whose names complete, or are near, what was typed."""

from difflib import SequenceMatcher

from streamer.stores.base import Store
from streamer.stores.words import search_words, split_words
from streamer.views.stories import Named

_SHORTEST_START = 2
_START = 3
_WORDS_TRIED = 3
_CANDIDATES = 100
_LEAST_LIKENESS = 0.75


def completions(store: Store, typed: str, *, limit: int = 8) -> list[Named]:
    words = split_words(typed)[:8]
    if len("".join(words)) < _SHORTEST_START:
        return []
    return [Named(**known._asdict()) for known in store.digests.named(words, limit=limit)]


def near_names(store: Store, typed: str, *, limit: int = 3) -> list[Named]:
    """A mistyped name is found if one of its words starts right."""
    words = search_words(typed)
    starts = dict.fromkeys(word[:_START] for word in words[:_WORDS_TRIED] if len(word) >= _START)
    candidates = {k.id: k for start in starts for k in store.digests.named([start], limit=_CANDIDATES)}
    likeness = {id: _likeness(words, search_words(known.name)) for id, known in candidates.items()}
    best = sorted((id for id in likeness if likeness[id] >= _LEAST_LIKENESS), key=lambda id: -likeness[id])
    return [Named(**candidates[id]._asdict()) for id in best[:limit]]


def _likeness(typed: list[str], name: list[str]) -> float:
    """Of the whole names or, a little less, of the shorter one and a part of the other."""
    short, long = sorted((typed, name), key=len)
    parts = (long[start : start + len(short)] for start in range(len(long) - len(short) + 1))
    return max([_ratio(typed, name), *(0.9 * _ratio(short, part) for part in parts if part != long)])


def _ratio(one: list[str], other: list[str]) -> float:
    matcher = SequenceMatcher(None, " ".join(one), " ".join(other))
    return matcher.ratio() if matcher.quick_ratio() >= _LEAST_LIKENESS else 0
