"""The evidence that an article is of an earlier story, and that it is new to it."""

from typing import NamedTuple

import numpy as np

from streamer.indexing.stories.layout import (
    CAST,
    LEAD,
    NAME,
    NO_TONE,
    NUMBER,
    PLAIN,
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
_PART_OF_MARK = np.array(list(_PARTS.values()), np.float32).T
_IS_LEAD_MARK = ((_KINDS != CAST) & (_ZONES <= LEAD)).astype(np.float32)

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
_FEWEST_WORDS_FITTED = 24
_LEVELS = np.array([-1.51, -0.45, 0.45, 1.51], np.float32)
_LEVELS_OF_BYTE = _LEVELS[np.arange(256)[:, None] >> np.array([6, 4, 2, 0]) & 3]
_WEEKDAYS_AND_MONTHS = np.eye(2, dtype=np.float32).repeat([7, 12], axis=0)


class Candidates(NamedTuple):
    """The stories of an article's neighbours, with a row for each."""

    stories: list[str]
    evidence: np.ndarray  # The columns are `EVIDENCE`.
    minutes_apart: np.ndarray  # The mean over its articles.


class Comparer:
    """Lines up sketches' terms through one dense table, which saves sorting them."""

    def __init__(self) -> None:
        self._places = np.zeros(2**TERM_BITS, np.uint8)

    def word_cosines(self, article: np.void, others: np.ndarray) -> np.ndarray:
        own, theirs = article["words"], others["words"]
        return np.einsum("ij,ij->i", _padded(weights_of(own))[self._line_up(own, theirs)], weights_of(theirs))

    def candidates(self, article: np.void, others: np.ndarray, word_cosines: np.ndarray) -> Candidates:
        closest = np.argsort(-word_cosines, kind="stable")[:_MOST_COMPARED]
        others = others.take(closest[word_cosines[closest] >= _LEAST_COSINE])
        members: dict[bytes, list[int]] = {}
        for number, story in enumerate(others["story"].tolist()):
            members.setdefault(story, []).append(number)
        if not members:
            return Candidates([], np.zeros((0, len(EVIDENCE))), np.zeros(0))
        others = others.take([number for numbers in members.values() for number in numbers])
        sizes = np.array([len(numbers) for numbers in members.values()])
        starts = sizes.cumsum() - sizes

        of_words, new_words = self._compare_words(article, others, starts)
        of_entities, new_main = self._compare_entities(article, others, starts)
        of_results, has = _compare_results(article, others)
        pairwise = np.column_stack([*of_words, *of_entities, *of_results, *_compare_dates(article, others)])
        known_events = np.bitwise_or.reduceat(others["events"], starts)
        evidence = np.column_stack(
            [
                np.maximum.reduceat(pairwise, starts),
                np.add.reduceat(pairwise, starts) / sizes[:, None],
                new_words,
                np.bitwise_count(article["events"] & ~known_events)
                / max(1, int(article["events"]).bit_count())
                * (known_events > 0),
                new_main,
                np.minimum.reduceat(of_results[-1], starts),
                np.full(
                    len(sizes), np.log(max(_FEWEST_WORDS_FITTED, int(np.count_nonzero(article["words"]))))
                ),
                np.log(sizes),
                *(np.maximum.reduceat(each, starts) for each in has),
            ]
        )
        times = others["time"].astype(np.int64)
        apart = abs(times - int(article["time"])) * ((times != UNDATED) & (article["time"] != UNDATED))
        return Candidates(
            [story.hex() for story in members], evidence, np.add.reduceat(apart, starts) / sizes
        )

    def _compare_words(
        self, article: np.void, others: np.ndarray, starts: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Also gives the share of each part of its words that each story lacks."""
        own, words = article["words"], others["words"]
        places, theirs, marks = self._line_up(own, words), weights_of(words), marks_of(words)
        weights, parts = weights_of(own), _PART_OF_MARK[marks_of(own)]
        # Their weight for each of its words. Column 0 takes those that it lacks.
        aligned = np.zeros((len(others), len(own) + 1), np.float32)
        aligned[np.arange(len(others))[:, None], places] = theirs
        aligned = aligned[:, 1:]
        in_lead, is_shared = theirs * _IS_LEAD_MARK[marks], places > 0
        own_lead = _padded(weights * _IS_LEAD_MARK[marks_of(own)])
        columns = [
            np.sqrt(aligned @ (parts * weights[:, None])),
            np.sqrt(np.einsum("ij,ij->i", in_lead, own_lead[places])),
            np.einsum("ij,ij->i", in_lead, in_lead * is_shared)
            / (np.einsum("ij,ij->i", in_lead, in_lead) + 0.02),
            np.einsum("ij,ij->i", theirs, theirs * (~is_shared & (marks >> 2 == NAME))),
        ]
        masses = parts * (weights * weights)[:, None]
        return columns, (np.add.reduceat(aligned, starts) == 0) @ masses / (masses.sum(axis=0) + 0.02)

    def _compare_entities(
        self, article: np.void, others: np.ndarray, starts: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Also says whether it has a main entity that each story lacks."""
        own, theirs = article["entities"], others["entities"]
        same = (terms_of(own)[:, None] == terms_of(theirs)[:, None]) & (own > 0)[:, None]
        cosines = np.einsum("nij,i,nj->n", same, weights_of(own), weights_of(theirs))
        is_known = np.logical_or.reduceat(same.any(axis=2), starts)
        return [cosines, same[:, 0, 0]], np.minimum(1, (~is_known & (kinds_of(own) > 0)).sum(axis=1))

    def _line_up(self, own: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """The place of each of their terms among its own, from 1 on, or 0."""
        terms = terms_of(own)
        self._places[terms] = np.arange(1, len(own) + 1)
        self._places[0] = 0
        places = self._places.take(terms_of(theirs))
        self._places[terms] = 0
        return places


def _padded(weights: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.float32), weights])


def _compare_results(article: np.void, others: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Meaning, events and the gap in tone, each 0 unless both have it. Also says whether they do."""
    has_meaning = others["meaning"].any(axis=1) & article["meaning"].any()
    own = _LEVELS_OF_BYTE.take(article["meaning"], axis=0).ravel()
    theirs = _LEVELS_OF_BYTE.take(others["meaning"], axis=0).reshape(len(others), -1)
    meaning = theirs @ own / (own @ own)
    events, own_events = others["events"], article["events"]
    overlap = np.bitwise_count(events & own_events) / np.maximum(1, np.bitwise_count(events | own_events))
    has_tone = (others["tone"] != NO_TONE) & (article["tone"] != NO_TONE)
    columns = [
        (meaning - _NEUTRAL_MEANING) * has_meaning,
        (overlap - _NEUTRAL_EVENTS) * ((events > 0) & (own_events > 0)),
        abs(others["tone"] / 100 - article["tone"] / 100) * has_tone,
    ]
    return columns, [has_meaning, has_tone]


def _compare_dates(article: np.void, others: np.ndarray) -> list[np.ndarray]:
    """Above 0 for the same weekdays, months or year, below for others, and 0 if either side names none."""
    own, theirs = article["dates"] / np.float32(255), others["dates"] / np.float32(255)
    both = (theirs @ _WEEKDAYS_AND_MONTHS > 0) & (own @ _WEEKDAYS_AND_MONTHS > 0)
    years = others["year"]
    return [
        ((theirs * own) @ _WEEKDAYS_AND_MONTHS - _NEUTRAL_DATES) * both,
        ((years == article["year"]) - _NEUTRAL_DATES) * ((years > 0) & (article["year"] > 0)),
    ]
