"""The evidence that an article is of an earlier story, and that it is new to it."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from streamer.indexing.stories.layout import (
    CAST,
    LEAD,
    NAME,
    NO_TONE,
    NUMBER,
    PLAIN,
    SKETCH,
    TERM_BITS,
    TITLE,
    UNDATED,
    kinds_of,
    marks_of,
    terms_of,
    weights_of,
)

# The parts of an article's words that are weighed apart. A lead tells the event. The rest may be background.
_KINDS, _ZONES = np.divmod(np.arange(16), 4)
_PARTS = {
    "cast": _KINDS == CAST,
    "names": _KINDS == NAME,
    "numbers": _KINDS == NUMBER,
    "plain": _KINDS == PLAIN,
    "title": (_KINDS != CAST) & (_ZONES == TITLE),
    "lead_names": (_KINDS == NAME) & (_ZONES <= LEAD),
    "lead_numbers": (_KINDS == NUMBER) & (_ZONES <= LEAD),
    "lead_plain": (_KINDS == PLAIN) & (_ZONES <= LEAD),
}
_PART_OF_MARK = np.array(list(_PARTS.values()), float).T
_IS_LEAD_MARK = (_KINDS != CAST) & (_ZONES <= LEAD)

# Of the article and one other. A story has the best and the mean of each over its articles.
_PAIRWISE = (
    *(f"shared_{part}" for part in _PARTS),
    *("shared_leads", "their_lead_here", "their_names_missing", "entities", "same_subject"),
    *("meaning", "events", "tone_gap", "weekdays", "months", "year"),
)
EVIDENCE = (
    *(f"best_{name}" for name in _PAIRWISE),
    *(f"mean_{name}" for name in _PAIRWISE),
    *(f"new_{part}" for part in _PARTS),
    *("new_event", "new_main", "least_tone_gap", "length", "size", "has_meaning", "has_events"),
)

_LEAST_COSINE = 0.05
_MOST_COMPARED = 24
# What two reports of one day agree on by chance. Less speaks against a story.
_NEUTRAL_DATES, _NEUTRAL_MEANING, _NEUTRAL_EVENTS = 0.4, 0.25, 0.4
# A bare headline gets no more benefit of the doubt than the shortest articles that the weights have seen.
FEWEST_WORDS_FITTED = 24
_LEVELS = np.array([-1.51, -0.45, 0.45, 1.51], np.float32)
_LEVELS_OF_BYTE = _LEVELS[np.arange(256)[:, None] >> np.array([6, 4, 2, 0]) & 3]
# The dot product of any two bytes of a meaning.
_AGREEMENTS = (_LEVELS_OF_BYTE @ _LEVELS_OF_BYTE.T).ravel()
_WEEKDAYS_AND_MONTHS = np.eye(2, dtype=np.float32).repeat([7, 12], axis=0)


class StoryCandidates(NamedTuple):
    """The stories of an article's neighbours, with a row for each."""

    stories: list[str]
    evidence: np.ndarray  # The columns are `EVIDENCE`.
    minutes_apart: np.ndarray  # The mean over its articles.


class Neighbours(NamedTuple):
    """An article beside its neighbours."""

    article: np.void
    others: np.ndarray
    places: np.ndarray  # Of each of their words among its own, from 1 on, or 0.
    word_cosines: np.ndarray
    close: list[int]  # The numbers of those with enough words in common to be weighed, best first.


class Comparer:
    """Lines up sketches' terms through one dense table, which saves sorting them."""

    def __init__(self) -> None:
        self._places = np.zeros(2**TERM_BITS, np.uint8)
        self._numbers = np.arange(1, SKETCH["words"].shape[0] + 1, dtype=np.uint8)
        self._weights = np.zeros(len(self._numbers) + 1, np.float32)

    def compare(self, article: np.void, others: np.ndarray) -> Neighbours:
        own, theirs = article["words"], others["words"]
        terms = terms_of(own).astype(np.intp)
        self._places[terms] = self._numbers
        self._places[0] = 0
        places = self._places.take(terms_of(theirs))
        self._places[terms] = 0
        self._weights[1:] = weights_of(own)
        cosines = np.vecdot(self._weights.take(places), weights_of(theirs))
        listed = cosines.tolist()
        close = [number for number, cosine in enumerate(listed) if cosine >= _LEAST_COSINE]
        close.sort(key=listed.__getitem__, reverse=True)
        return Neighbours(article, others, places, cosines, close)


class _Pairs(NamedTuple):
    """Several articles, each paired with its closest neighbours. The pairs of one story stand together."""

    articles: np.ndarray
    others: np.ndarray  # By pair, as are the next two.
    places: np.ndarray
    owners: np.ndarray  # The number of its article.
    starts: np.ndarray  # By story: its first pair, and how many it has.
    sizes: np.ndarray


def find_candidates(groups: Sequence[Neighbours]) -> list[StoryCandidates]:
    """For each, which must have some that are `close`. Many take hardly longer than one."""
    stories = [_by_story(each) for each in groups]
    pairs = _pair(groups, stories)
    ours, others, starts, sizes = pairs.articles.take(pairs.owners), pairs.others, pairs.starts, pairs.sizes

    of_words, new_words = _compare_words(pairs)
    of_entities, new_main = _compare_entities(ours["entities"], others["entities"], starts)
    of_results, has = _compare_results(ours, others)
    of_pairs = np.column_stack([*of_words, *of_entities, *of_results, *_compare_dates(ours, others)])
    own_events, known_events = ours["events"][starts], np.bitwise_or.reduceat(others["events"], starts)
    new_events = np.bitwise_count(own_events & ~known_events) / np.maximum(1, np.bitwise_count(own_events))
    lengths = np.maximum(FEWEST_WORDS_FITTED, np.count_nonzero(pairs.articles["words"], axis=1))
    evidence = np.column_stack(
        [
            np.maximum.reduceat(of_pairs, starts),
            np.add.reduceat(of_pairs, starts) / sizes[:, None],
            new_words,
            new_events * (known_events > 0),
            new_main,
            np.minimum.reduceat(of_results[-1], starts),
            np.log(lengths)[pairs.owners[starts]],
            np.log(sizes),
            *(np.maximum.reduceat(each, starts) for each in has),
        ]
    )
    is_dated = (ours["time"] != UNDATED) & (others["time"] != UNDATED)
    apart = np.add.reduceat(abs(others["time"].astype(np.int64) - ours["time"]) * is_dated, starts) / sizes
    rows = pairwise(accumulate(map(len, stories), initial=0))
    return [
        StoryCandidates([story.hex() for story in own], evidence[first:last], apart[first:last])
        for own, (first, last) in zip(stories, rows, strict=True)
    ]


def _by_story(neighbours: Neighbours) -> dict[bytes, list[int]]:
    stories, members = neighbours.others["story"].tolist(), dict[bytes, list[int]]()
    for number in neighbours.close[:_MOST_COMPARED]:
        members.setdefault(stories[number], []).append(number)
    return members


def _pair(groups: Sequence[Neighbours], stories: Sequence[dict[bytes, list[int]]]) -> _Pairs:
    firsts = accumulate((len(each.others) for each in groups), initial=0)
    chosen = np.array(
        [
            first + number
            for own, first in zip(stories, firsts, strict=False)
            for members in own.values()
            for number in members
        ]
    )
    sizes = np.array([len(members) for own in stories for members in own.values()])
    # NumPy joins records field by field, which is far slower than joining their bytes.
    return _Pairs(
        articles=np.frombuffer(b"".join(each.article.tobytes() for each in groups), SKETCH),
        others=np.frombuffer(b"".join(each.others.tobytes() for each in groups), SKETCH).take(chosen),
        places=np.concatenate([each.places for each in groups]).take(chosen, axis=0),
        owners=np.arange(len(groups)).repeat([sum(map(len, own.values())) for own in stories]),
        starts=sizes.cumsum() - sizes,
        sizes=sizes,
    )


def _compare_words(pairs: _Pairs) -> tuple[list[np.ndarray], np.ndarray]:
    """Also gives the share of each part of its article's words that each story lacks."""
    own, words, n_pairs = pairs.articles["words"], pairs.others["words"], len(pairs.owners)
    # The few words that a pair shares, as each side has them.
    pair, column = np.nonzero(pairs.places)
    place = pairs.places[pair, column] - 1
    ours, theirs = own[pairs.owners[pair], place], words[pair, column]
    products = weights_of(ours) * weights_of(theirs)
    is_in_leads = _IS_LEAD_MARK[marks_of(ours)] & _IS_LEAD_MARK[marks_of(theirs)]
    their_masses, shared_masses = _masses(words), _by_mark(theirs, weights_of(theirs) ** 2, pair, n_pairs)
    columns = [
        np.sqrt(_by_mark(ours, products, pair, n_pairs) @ _PART_OF_MARK),
        np.sqrt(np.bincount(pair, products * is_in_leads, n_pairs)),
        shared_masses @ _IS_LEAD_MARK / (their_masses @ _IS_LEAD_MARK + 0.02),
        (their_masses - shared_masses) @ (_KINDS == NAME),
    ]
    owners = pairs.owners[pairs.starts]
    lacking, story = own[owners], np.arange(len(owners)).repeat(pairs.sizes)[pair]
    is_known = weights_of(theirs) > 0
    lacking[story[is_known], place[is_known]] = 0
    return columns, _masses(lacking) @ _PART_OF_MARK / (_masses(own) @ _PART_OF_MARK + 0.02)[owners]


def _masses(words: np.ndarray) -> np.ndarray:
    """For each row of words, the sum of the squared weights of those with each mark."""
    return _by_mark(words, weights_of(words) ** 2, np.arange(len(words))[:, None], len(words))


def _by_mark(words: np.ndarray, values: np.ndarray, rows: np.ndarray, n_rows: int) -> np.ndarray:
    """Adds each word's value to its row, in the column of its mark."""
    cells = rows * len(_KINDS) + marks_of(words)
    return np.bincount(cells.ravel(), values.ravel(), n_rows * len(_KINDS)).reshape(n_rows, -1)


def _compare_entities(
    ours: np.ndarray, theirs: np.ndarray, starts: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Also says whether the article has a main entity that each story lacks."""
    same = (terms_of(ours)[:, :, None] == terms_of(theirs)[:, None]) & (ours > 0)[:, :, None]
    pair, our_place, their_place = np.nonzero(same)
    products = weights_of(ours[pair, our_place]) * weights_of(theirs[pair, their_place])
    is_shared = np.zeros(ours.shape, bool)
    is_shared[pair, our_place] = True
    is_new = ~np.logical_or.reduceat(is_shared, starts) & (kinds_of(ours[starts]) > 0)
    return [np.bincount(pair, products, len(ours)), same[:, 0, 0]], np.max(is_new, axis=1)


def _compare_results(ours: np.ndarray, theirs: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Meaning, events and the gap in tone, each 0 unless both have it. Also says whether they do."""
    has_meaning = (ours["meaning"].max(axis=1) > 0) & (theirs["meaning"].max(axis=1) > 0)
    rows = ours["meaning"].astype(np.intp) << 8
    shared, own = (_AGREEMENTS.take(rows | each["meaning"]).sum(axis=1) for each in (theirs, ours))
    events, own_events = theirs["events"], ours["events"]
    overlap = np.bitwise_count(events & own_events) / np.maximum(1, np.bitwise_count(events | own_events))
    has_tone = (theirs["tone"] != NO_TONE) & (ours["tone"] != NO_TONE)
    columns = [
        (shared / own - _NEUTRAL_MEANING) * has_meaning,
        (overlap - _NEUTRAL_EVENTS) * ((events > 0) & (own_events > 0)),
        abs(theirs["tone"] / 100 - ours["tone"] / 100) * has_tone,
    ]
    return columns, [has_meaning, has_tone]


def _compare_dates(ours: np.ndarray, theirs: np.ndarray) -> list[np.ndarray]:
    """Above 0 for the same weekdays, months or year, below for others, and 0 if either side names none."""
    own, others = ours["dates"] / np.float32(255), theirs["dates"] / np.float32(255)
    both = (others @ _WEEKDAYS_AND_MONTHS > 0) & (own @ _WEEKDAYS_AND_MONTHS > 0)
    own_years, years = ours["year"], theirs["year"]
    return [
        ((others * own) @ _WEEKDAYS_AND_MONTHS - _NEUTRAL_DATES) * both,
        ((years == own_years) - _NEUTRAL_DATES) * ((years > 0) & (own_years > 0)),
    ]
