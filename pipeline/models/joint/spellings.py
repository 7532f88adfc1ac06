"""What the spelling of a word says, as numbers, so that later stages compare words in arrays."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from operator import mul

import numpy as np
from tokenizers import BertWordPieceTokenizer

MOST_PIECES = 8
# A text's hash is the sum of its code points times the powers of this, so hashes join as texts do.
HASH_BASE = 0x100000001B3
OPENING_LETTERS = 4
LETTER_BITS = 16

_LONGEST_WORD = 40
_LONGEST_KEY = 255
_POWERS = [pow(HASH_BASE, place, 2**64) for place in range(_LONGEST_KEY)]
_CACHED_WORDS = 65_536
_PLAIN_PUNCTUATION = str.maketrans("‘’‛´`“”„‐‑", "'''''\"\"\"--")

_PRONOUN_FORMS = (
    "i me my mine myself",
    "we us our ours ourselves",
    "you your yours yourself yourselves",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves",
)
PRONOUNS = {form: forms.split()[0] for forms in _PRONOUN_FORMS for form in forms.split()}
_WORD_CLASSES = {
    "is_pronoun": " ".join(PRONOUNS),
    "is_first_person": " ".join(_PRONOUN_FORMS[:2]),
    "is_function_word": "the a an this that these those my our your his her its their of and for on in s",
    "is_indefinite": "a an",
    "is_definite": "the",
    "is_stray": "\" ' , . : ; ( ) - – — s and or of in on at to for with by from",
    "is_reporting": "said says told reported",
    "is_quotation_mark": '"',
}
_CLASSES_OF = {
    word: tuple(word in words.split() for words in _WORD_CLASSES.values())
    for word in " ".join(_WORD_CLASSES.values()).split()
}
_NO_CLASS = (False,) * len(_WORD_CLASSES)

# `key` hashes the word in lower case and without accents, `stem` its stem, and `person` a pronoun's plain
# form. `opening` packs its first letters.
SPELLING = np.dtype(
    [(name, "<i8") for name in ("key", "stem", "person", "opening")]
    + [("pieces", "<i4", MOST_PIECES)]
    + [(name, "u1") for name in ("n_pieces", "length", "case")]
    + [(name, "?") for name in ("is_alphanumeric", "has_letter", *_WORD_CLASSES)]
)
_RECORD = struct.Struct(f"<4Q{MOST_PIECES}i3B{2 + len(_WORD_CLASSES)}?")


class Case(IntEnum):
    """What the uncased encoder can't see for itself."""

    NONE = 0
    LOWER = 1
    CAPITALISED = 2
    UPPER = 3
    MIXED = 4


class Speller(dict[str, bytes]):
    """Remembers the records of the words that it has met."""

    def __init__(self, ids: dict[str, int]) -> None:
        self._ids = ids
        self._tokenizer = BertWordPieceTokenizer(ids, lowercase=True)
        self._tokenize = self._tokenizer.model.tokenize

    def spell(self, words: Sequence[str]) -> np.ndarray:
        """A `SPELLING` for each word."""
        if len(self) > _CACHED_WORDS:
            self.clear()
        return np.frombuffer(b"".join(map(self.__getitem__, words)), SPELLING)

    def __missing__(self, word: str) -> bytes:
        if len(word) > _LONGEST_WORD:
            return self[word[:_LONGEST_WORD]]
        key, pieces = self._cut(word)
        pieces = pieces[:MOST_PIECES] or [self._ids["[UNK]"]]
        hashed, root = _hash(key), _stem(key)
        record = self[word] = _RECORD.pack(
            hashed,
            hashed if root == key else _hash(root),
            _hash(PRONOUNS[key]) if key in PRONOUNS else hashed,
            int.from_bytes(key.encode("utf-16-le")[: 2 * OPENING_LETTERS], "little"),
            *pieces,
            *[0] * (MOST_PIECES - len(pieces)),
            len(pieces),
            min(len(key), _LONGEST_KEY),
            _case(word),
            key.isalnum(),
            any(map(str.isalpha, key)),
            *_CLASSES_OF.get(key, _NO_CLASS),
        )
        return record

    def _cut(self, word: str) -> tuple[str, list[int]]:
        """Its key and its pieces. A plain word, as most are, needs only the tokenizer's last step."""
        if word.isascii() and word.isalnum():
            key = word.lower()
            return key, [piece.id for piece in self._tokenize(key)]
        key = self._tokenizer.normalize(word.translate(_PLAIN_PUNCTUATION)).strip()
        return key, self._tokenizer.encode(key, add_special_tokens=False).ids


def _hash(text: str) -> int:
    return sum(map(mul, map(ord, text), _POWERS)) % 2**64


def _stem(key: str) -> str:
    """Crude, and enough to see "collapse" in "collapses" and "Germany" in "German"."""
    return (key.removesuffix("s") if len(key) > 3 else key)[:6]


def _case(word: str) -> Case:
    if word.islower():
        return Case.LOWER
    if word.istitle():
        return Case.CAPITALISED
    if word.isupper():
        return Case.UPPER
    return Case.NONE if word.lower() == word else Case.MIXED
