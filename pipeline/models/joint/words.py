"""Cuts a batch of documents into words, word pieces and windows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from pipeline.models.joint.arrays import join_shifted, origins
from pipeline.models.joint.spellings import MOST_PIECES, Speller
from pipeline.text.document import Document
from pipeline.text.windows import cut_windows

# Combining accents and soft hyphens stay inside their word.
_WORD = re.compile(r"(\w[\w\u0300-\u036f\u00ad]*|[^\w\s])")


class Gap(IntEnum):
    """What stands before a piece."""

    NOTHING = 0
    SPACE = 1
    SENTENCE = 2
    PARAGRAPH = 3
    TITLE = 4


@dataclass(frozen=True)
class Words:
    """Documents as the network reads them, end to end. Each has at least one word.

    Attributes:
        articles: Each word's document.
        starts, ends: Each word's offsets in its document.
        sentences: Each word's sentence, counted through the batch. One that outgrows a window is several.
        pieces: The windows end to end, each within its two special pieces. Rows: id, case, gap.
        first_pieces: Each word's first column in `pieces`.
    """

    documents: Sequence[Document]
    articles: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    spellings: np.ndarray
    in_title: np.ndarray
    quoted: np.ndarray
    sentences: np.ndarray
    paragraphs: np.ndarray
    pieces: np.ndarray
    window_lengths: np.ndarray
    first_pieces: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(part, name) for part in parts], axis=-1)

        def numbered(name: str) -> np.ndarray:
            numbers = [getattr(part, name) for part in parts]
            return join_shifted(numbers, (each[-1] + 1 for each in numbers))

        plain = ("starts", "ends", "spellings", "in_title", "quoted", "pieces", "window_lengths")
        return cls(
            documents=[document for part in parts for document in part.documents],
            first_pieces=join_shifted([p.first_pieces for p in parts], (p.pieces.shape[1] for p in parts)),
            **{name: joined(name) for name in plain},
            **{name: numbered(name) for name in ("articles", "sentences", "paragraphs")},
        )

    @cached_property
    def bounds(self) -> np.ndarray:
        """Each document's first word, and last the number of words."""
        return np.searchsorted(self.articles, np.arange(len(self.documents) + 1))

    @cached_property
    def body_starts(self) -> np.ndarray:
        """Each document's first word after its title."""
        return self.bounds[:-1] + np.bincount(self.articles[self.in_title], minlength=len(self.documents))

    @cached_property
    def sentence_lengths(self) -> np.ndarray:
        return np.bincount(self.sentences)

    def find_boilerplate(self) -> np.ndarray:
        """Whether each word belongs to a dateline, byline, credit or the like."""
        masks = [document.boilerplate for document in self.documents]
        return np.frombuffer(b"".join(masks), dtype=bool)[self.starts + origins(masks)[self.articles]]

    def written(self, word: int) -> str:
        return self.documents[self.articles[word]].text[self.starts[word] : self.ends[word]]


def has_words(document: Document) -> bool:
    return bool(_WORD.search(document.text))


class WordCutter:
    def __init__(self, vocabulary: Sequence[str], *, window_pieces: int) -> None:
        ids = {piece: number for number, piece in enumerate(vocabulary)}
        self._speller = Speller(ids)
        self._opening, self._closing = ids["[CLS]"], ids["[SEP]"]
        self._window_width = window_pieces - 2

    def cut(self, documents: Sequence[Document]) -> Words:
        text = "\n".join(document.text for document in documents)
        shifts = np.cumsum([0, *(len(document.text) + 1 for document in documents)])
        # What lies between words, and the words, in turn.
        parts = _WORD.split(text)
        edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
        starts, ends = edges[:-1:2], edges[1::2]
        spellings = self._speller.spell(parts[1::2])
        articles = np.searchsorted(shifts, starts, "right") - 1
        in_title = starts < (shifts[:-1] + [document.body_start for document in documents])[articles]

        gaps = _gaps(documents, text, shifts, starts, ends)
        opens_article = np.diff(articles, prepend=-1) > 0
        gaps[opens_article & in_title] = Gap.TITLE
        gaps[~in_title & (opens_article | np.roll(in_title, 1))] = Gap.PARAGRAPH

        n_pieces = spellings["n_pieces"].astype(np.int64)
        first_pieces = n_pieces.cumsum() - n_pieces
        pieces = np.zeros((3, n_pieces.sum()), dtype=np.int64)
        pieces[0] = spellings["pieces"][np.arange(MOST_PIECES) < n_pieces[:, None]]
        pieces[1] = spellings["case"].repeat(n_pieces)
        pieces[2, first_pieces] = gaps

        windows = self._windows(np.append(first_pieces, pieces.shape[1]), gaps, opens_article)
        word_windows = np.searchsorted(windows[:, 0], first_pieces, "right") - 1
        paragraphs = np.cumsum(gaps >= Gap.PARAGRAPH) - 1
        return Words(
            documents=documents,
            articles=articles,
            starts=starts - shifts[articles],
            ends=ends - shifts[articles],
            spellings=spellings,
            in_title=in_title,
            quoted=_quoted(spellings["is_quotation_mark"], paragraphs),
            sentences=np.cumsum((gaps >= Gap.SENTENCE) | (first_pieces == windows[word_windows, 0])) - 1,
            paragraphs=paragraphs,
            pieces=self._frame(pieces, windows),
            window_lengths=windows[:, 1] - windows[:, 0] + 2,
            first_pieces=first_pieces + 2 * word_windows + 1,
        )

    def _windows(self, piece_bounds: np.ndarray, gaps: np.ndarray, opens_article: np.ndarray) -> np.ndarray:
        """A row of start and end for each window."""
        windows = []
        for first, after in pairwise([*np.flatnonzero(opens_article).tolist(), len(gaps)]):
            origin = int(piece_bounds[first])
            places = piece_bounds[first:after] - origin
            breaks = [places[gaps[first:after] >= Gap.SENTENCE].tolist(), places.tolist()]
            cuts = cut_windows(int(piece_bounds[after]) - origin, breaks=breaks, width=self._window_width)
            windows += [(origin + start, origin + end) for start, end in cuts]
        return np.array(windows, dtype=np.int64)

    def _frame(self, pieces: np.ndarray, windows: np.ndarray) -> np.ndarray:
        special = np.zeros((3, windows.size), dtype=np.int64)
        special[0] = [self._opening, self._closing] * len(windows)
        return np.insert(pieces, windows.ravel(), special, axis=1)


def _gaps(
    documents: Sequence[Document], text: str, shifts: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    gaps = np.zeros(len(starts), dtype=np.int64)
    gaps[1:] = starts[1:] > ends[:-1]
    openings = [
        shift + start
        for document, shift in zip(documents, shifts.tolist(), strict=False)
        for start, _ in document.sentences
    ]
    opens_line = np.array(["\n" in text[max(0, start - 3) : start] for start in openings])
    gaps[np.searchsorted(starts, openings)] = np.where(opens_line, Gap.PARAGRAPH, Gap.SENTENCE)
    return gaps


def _quoted(marks: np.ndarray, paragraphs: np.ndarray) -> np.ndarray:
    """Whether each word follows an odd number of quotation marks in its paragraph."""
    before = np.cumsum(marks) - marks
    return (before - before[np.diff(paragraphs, prepend=-1) > 0][paragraphs]) % 2
