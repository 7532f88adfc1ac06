"""What a headline and lead say happened, as a small vector that the index step compares."""

import re
from base64 import b64encode
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer

from schemas.ranked import FieldName, RankedArticle

# Training leaves its word pieces as they are. Taking them whichever model ranks keeps all vectors comparable.
_TABLE = Path(__file__).parent / "models" / "joint" / "shipped"
_WORD = re.compile(r"[^\W\d_]{2,30}")
_CHARACTERS_READ = 450
_WORDS_TO_FADE = 27
_FADING = np.exp(-np.arange(_CHARACTERS_READ) / _WORDS_TO_FADE).astype(np.float32)
# The vocabulary has its words by frequency from here on, so a piece's number tells how rare it is.
_FIRST_WORD, _COMMON_WORDS = 1990, 30
# In standard deviations: the best cuts of a normal distribution into four levels.
_CUTS = np.array([-0.98, 0, 0.98])
_TWO_BITS_EACH = np.array([64, 16, 4, 1], np.uint8)


def with_meaning(article: RankedArticle) -> RankedArticle:
    return article.model_copy(update={"meaning": _meaning_of(article)})


def _meaning_of(article: RankedArticle) -> str | None:
    """The weighted mean of its words' embeddings. Names are left out, as the same cast is in many events."""
    title, lead = (_WORD.findall(_without_names(article, field).lower()) for field in ("title", "text"))
    if not (title or lead):
        return None
    rows = np.frombuffer(b"".join(map(_embed, title + lead)), np.float32).reshape(len(title + lead), -1)
    vector = rows[: len(title)].sum(axis=0) + _FADING[: len(lead)] @ rows[len(title) :]
    if not (spread := np.sqrt(vector @ vector / len(vector))):
        return None
    levels = np.searchsorted(_CUTS * spread, vector).astype(np.uint8)
    return b64encode((levels.reshape(-1, 4) @ _TWO_BITS_EACH).tobytes()).decode()


def _without_names(article: RankedArticle, field: FieldName) -> str:
    text = getattr(article, field)[:_CHARACTERS_READ]
    for entity in article.entities:
        for mention in entity.mentions:
            if mention.field == field and mention.start >= len(text):
                break
            if mention.field == field and mention.kind == "name":
                text = text[: mention.start].ljust(min(mention.end, len(text))) + text[mention.end :]
    return text


@lru_cache(maxsize=12_000)
def _embed(word: str) -> bytes:
    tokenizer, integers, scales = _load_table()
    pieces = np.array(tokenizer.encode(word, add_special_tokens=False).ids, int)
    rarities = np.log(np.maximum((pieces - _FIRST_WORD) / _COMMON_WORDS, 1))
    return ((rarities * scales[pieces]) @ integers[pieces]).astype(np.float32).tobytes()


@cache
def _load_table() -> tuple[BertWordPieceTokenizer, np.ndarray, np.ndarray]:
    with safe_open(_TABLE / "model.safetensors", framework="numpy") as weights:
        integers, scales = (weights.get_tensor(f"encoder.pieces.{part}") for part in ("weight", "scales"))
    return BertWordPieceTokenizer(str(_TABLE / "vocabulary.txt")), integers, scales
