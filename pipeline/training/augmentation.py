"""Varies an article as real copy varies, so that the model leans on no single cue."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from pipeline.models.joint.arrays import expand_runs, places_in_groups, within
from pipeline.models.joint.mentions import NAME
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.spellings import Case
from pipeline.models.joint.words import Words
from pipeline.training.examples import Example

_TITLE_CASE_RATE = 0.35
_TITLE_CAPITALS_RATE = 0.08
_SENTENCE_RATE = 0.015
# Hiding some pieces makes the model tell a name by its context, as it must with a name it has never seen.
_MASK_RATE = 0.04
# Otherwise it would learn that news of some firm is always bad, and not what makes news bad.
_RENAMING_RATE = 0.15
_RENAMED_TYPES = ("person", "organization", "product")
_SMALL_WORDS = "a an the and or of to in on at for by as s t"


class Augmenter:
    """The encoder is uncased and sees only pieces, so each change is one to `Words.pieces`."""

    def __init__(self, network: JointNetwork, examples: Sequence[Example]) -> None:
        self._mask_id = network.vocabulary.index("[MASK]")
        self._small_ids = [n for n, piece in enumerate(network.vocabulary) if piece in _SMALL_WORDS.split()]
        self._types = [n for n, name in enumerate(network.config.name_types) if name in _RENAMED_TYPES]
        lower = [e.words.spellings["key"][e.words.spellings["case"] == Case.LOWER] for e in examples]
        keys, counts = np.unique(np.concatenate(lower), return_counts=True)
        # "Bank" and "Inc" say what a name is, so they stay.
        self._common = frozenset(keys[counts > 1].tolist())
        donors: dict[tuple[int, ...], dict[int, np.ndarray]] = defaultdict(dict)
        for example in examples:
            for key, (kind, word) in self._name_words(example).items():
                donors[kind][key] = example.words.spellings["pieces"][word]
        self._donors = {kind: np.array(list(pieces.values())) for kind, pieces in donors.items()}

    def vary(self, batch: Sequence[Example], words: Words, random: np.random.Generator) -> Words:
        """`words` are those of the batch, joined."""
        pieces = words.pieces.copy()
        ids, cases, _ = pieces
        piece_words, columns = expand_runs(words.first_pieces, words.spellings["n_pieces"].astype(np.int64))
        spelled = words.spellings["pieces"].copy()
        renamed = within(words.articles, words.spellings["key"])
        for key, donor in self._draw_names(batch, random):
            spelled[renamed == key] = donor
        ids[columns] = spelled[piece_words, places_in_groups(piece_words)]

        title_draws = random.random(len(batch))[words.articles]
        sentence_draws = random.random(words.sentences[-1] + 1)[words.sentences]
        title_case = np.where(words.in_title, title_draws < _TITLE_CASE_RATE, sentence_draws < _SENTENCE_RATE)
        capitals = np.where(
            words.in_title, 1 - title_draws < _TITLE_CAPITALS_RATE, 1 - sentence_draws < _SENTENCE_RATE
        )
        case = words.spellings["case"].copy()
        case[title_case & (case == Case.LOWER) & ~np.isin(ids[words.first_pieces], self._small_ids)] = (
            Case.CAPITALISED
        )
        case[capitals & (case != Case.NONE)] = Case.UPPER
        cases[columns] = case[piece_words]

        is_masked = (random.random(len(words)) < _MASK_RATE) & (case > Case.LOWER)
        ids[columns[is_masked[piece_words]]] = self._mask_id
        return replace(words, pieces=pieces)

    def _draw_names(
        self, batch: Sequence[Example], random: np.random.Generator
    ) -> Iterable[tuple[int, np.ndarray]]:
        """Words to replace throughout their article, each with another name's word of as many pieces."""
        for article, example in enumerate(batch):
            if random.random() < _RENAMING_RATE:
                for key, (kind, _) in self._name_words(example).items():
                    donors = self._donors[kind]
                    yield (
                        within(np.array([article]), np.array([key]))[0],
                        donors[random.integers(len(donors))],
                    )

    def _name_words(self, example: Example) -> dict[int, tuple[tuple[int, ...], int]]:
        """By key, each word that only names: what another must share to stand in for it, and where it is."""
        mentions, spellings = example.mentions, example.words.spellings
        names = np.flatnonzero((mentions.kinds == NAME) & np.isin(mentions.types, self._types))
        runs, rows = expand_runs(mentions.firsts[names], (mentions.lasts - mentions.firsts + 1)[names])
        is_last, chosen = rows == mentions.lasts[names][runs], spellings[rows]
        columns = [
            chosen["key"],
            rows,
            mentions.types[names][runs],
            is_last,
            chosen["n_pieces"],
            chosen["case"],
        ]
        # Beyond its first word, a firm's name often holds its legal form.
        is_own = (rows == mentions.firsts[names][runs]) | (chosen["length"] > 4)
        table = np.column_stack(columns)[is_own & (chosen["case"] > Case.LOWER) & (chosen["length"] > 2)]
        return {key: (tuple(kind), row) for key, row, *kind in table.tolist() if key not in self._common}
