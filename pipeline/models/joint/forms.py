"""What the words of a mention say about which others it may corefer with."""

from dataclasses import dataclass

import numpy as np

from pipeline.models.joint.arrays import expand_runs
from pipeline.models.joint.mentions import NAME, PRONOUN, Mentions
from pipeline.models.joint.spellings import HASH_BASE, LETTER_BITS, OPENING_LETTERS
from pipeline.models.joint.words import Words

# Added to a hash, so that the pronoun "us" and the name "US" differ, and so do a prefix and a whole word.
_PRONOUN_MARK = 0x51ED270B7F4A7C15
_PREFIX_MARK = 0x3C6EF372FE94F82B


@dataclass(frozen=True)
class Forms:
    """Hashes of each mention's content words, which leave out function words and punctuation. 0 is none.

    Attributes:
        initials: A name's, hashed as the word that they spell.
        prefix: A name's first four letters, which "Iran" shares with "Iranian".
        keys, stems, words: A row for each content word: its hash, its stem's, and its index in the batch.
            The letters of "U.S." are one.
        bounds: Each mention's first such row, and last the number of rows.
    """

    whole: np.ndarray
    head: np.ndarray
    first: np.ndarray
    initials: np.ndarray
    prefix: np.ndarray
    keys: np.ndarray
    stems: np.ndarray
    words: np.ndarray
    bounds: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """For each mention, over a value for each content word."""
        return np.add.reduceat(values, self.bounds[:-1])

    def last(self, values: np.ndarray) -> np.ndarray:
        return values[self.bounds[1:] - 1]


def read_forms(words: Words, mentions: Mentions) -> Forms:
    """There must be a mention."""
    is_name, is_pronoun = mentions.kinds == NAME, mentions.kinds == PRONOUN
    owners, rows, is_lettered = _content_words(words, mentions)
    spellings = words.spellings[rows]
    opens = np.searchsorted(owners, np.arange(len(mentions)))
    places = np.arange(len(rows)) - opens[owners]
    counts = np.diff(opens, append=len(rows))

    # The content words are joined by spaces, and lone letters by nothing.
    lengths = spellings["length"].astype(np.int64)
    is_spaced = ~is_lettered[owners] & (places < counts[owners] - 1)
    offsets = np.cumsum(lengths + is_spaced) - lengths - is_spaced
    offsets -= offsets[opens][owners]
    powers = np.cumprod(np.append(1, np.full((offsets + lengths).max() + places.max(), HASH_BASE)))
    whole = np.add.reduceat(
        (spellings["key"] + is_spaced * ord(" ") * powers[lengths]) * powers[offsets], opens
    )
    initials = np.add.reduceat(spellings["opening"] % 2**LETTER_BITS * powers[places], opens)
    opening = spellings["opening"] + _shift_letters(is_spaced * ord(" "), lengths)
    prefix = np.add.reduceat(_shift_letters(opening, offsets), opens) + _PREFIX_MARK

    keys = np.where(is_pronoun[owners], spellings["person"], spellings["key"])
    keys = np.where(is_lettered[owners], whole[owners], keys)
    stems = np.where((is_lettered | is_pronoun)[owners], keys, spellings["stem"])
    kept = ~is_lettered[owners] | (places == 0)
    return Forms(
        whole=whole + is_pronoun * _PRONOUN_MARK,
        head=keys[opens + counts - 1] + is_pronoun * _PRONOUN_MARK,
        first=keys[opens] * ~is_pronoun,
        initials=initials * (is_name & ~is_lettered & (counts > 1)),
        prefix=prefix * is_name,
        keys=keys[kept],
        stems=stems[kept],
        words=rows[kept],
        bounds=np.searchsorted(owners[kept], np.arange(len(mentions) + 1)),
    )


def _content_words(words: Words, mentions: Mentions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each one's mention and word, and which mentions are names of lone letters."""
    firsts = np.where(mentions.kinds == PRONOUN, mentions.lasts, mentions.firsts)
    owners, rows = expand_runs(firsts, mentions.lasts - firsts + 1)
    spellings = words.spellings[rows]
    is_spelled = spellings["is_alphanumeric"]
    is_lettered = (mentions.kinds == NAME) & (
        np.bincount(owners, is_spelled & (spellings["length"] > 1)) == 0
    )
    is_content = is_spelled & (is_lettered[owners] | ~spellings["is_function_word"])
    is_content |= (np.bincount(owners, is_content) == 0)[owners]
    return owners[is_content], rows[is_content], is_lettered


def _shift_letters(packed: np.ndarray, n_letters: np.ndarray) -> np.ndarray:
    """Letters that are moved past the opening's end are lost."""
    return (packed << LETTER_BITS * n_letters.clip(max=OPENING_LETTERS - 1)) * (n_letters < OPENING_LETTERS)
