"""Stored entities whose names complete, or are near, what was typed."""

from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import cache

from streamer.stores.base import Store
from streamer.stores.digests import Known
from streamer.stores.words import search_words, split_words
from streamer.views.stories import EntityLabel

_SHORTEST_START = 2
# In a large store a short start has too many names, and a rare one is found only by a longer start.
_STARTS = (5, 3)
_WORDS_TRIED = 3
_CANDIDATES = 100
_LEAST_LIKENESS = 0.75
_CLOSE = 0.9
_MOST_NEAR = 3


def completions(store: Store, typed: str, *, limit: int = 8) -> list[EntityLabel]:
    words = split_words(typed)[:8]
    if len("".join(words)) < _SHORTEST_START:
        return []
    return [EntityLabel(**known._asdict()) for known in store.digests.named(words, limit=limit)]


def near_names(store: Store, typed: str) -> list[EntityLabel]:
    return near_each(store, [typed])[typed]


def near_each(store: Store, typed: Iterable[str]) -> dict[str, list[EntityLabel]]:
    """A mistyped name is found if its first or its longest word starts right, or if another is right."""

    @cache
    def named(word: str, is_finished: bool) -> list[Known]:
        return store.digests.named([word], limit=_CANDIDATES, is_finished=is_finished)

    return {name: _near(search_words(name), named) for name in typed}


def _near(words: list[str], named: Callable[[str, bool], list[Known]]) -> list[EntityLabel]:
    tried = [word for word in words[:_WORDS_TRIED] if len(word) >= min(_STARTS)]
    doubted = [tried[0], max(tried, key=len)] if tried else []
    clues = [(word[:length], False) for word in doubted for length in _STARTS]
    likeness: dict[Known, float] = {}
    for clue in clues + [(word, True) for word in tried if word not in doubted]:
        likeness |= {k: _likeness(words, search_words(k.name)) for k in named(*clue) if k not in likeness}
        if max(likeness.values(), default=0) > _CLOSE:
            break
    best = {k.id: k for k in sorted(likeness, key=lambda k: -likeness[k]) if likeness[k] >= _LEAST_LIKENESS}
    return [EntityLabel(**known._asdict()) for known in best.values()][:_MOST_NEAR]


def _likeness(typed: list[str], name: list[str]) -> float:
    """Of the whole names or, a little less, of the shorter one and a part of the other."""
    short, long = sorted((typed, name), key=len)
    parts = (long[start : start + len(short)] for start in range(len(long) - len(short) + 1))
    return max([_ratio(typed, name), *(0.9 * _ratio(short, part) for part in parts if part != long)])


def _ratio(one: list[str], other: list[str]) -> float:
    matcher = SequenceMatcher(None, " ".join(one), " ".join(other))
    return matcher.ratio() if matcher.quick_ratio() >= _LEAST_LIKENESS else 0
