"""The words that a search matches. Both stores index these, so that they find the same."""

import re
import unicodedata
from functools import lru_cache

from schemas.article import Article
from schemas.ranked import Entity

_ACCENT = re.compile(r"[\u0300-\u036f]")
_DOT_IN_ACRONYM = re.compile(r"\.(?<=\b[a-z]\.)(?=[a-z]\b)")
_POSSESSIVE = re.compile(r"'s\b")
_OTHER_PUNCTUATION = re.compile(r"[^\x00-\x7f](?<!\w)")
_ASCII_PUNCTUATION = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))
_LONGEST_WORD = 64


def split_words(text: str) -> list[str]:
    """`The U.S.'s Café-Bar` gives `the`, `us`, `cafe` and `bar`."""
    folded = (
        text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    )
    return split_as_written(_DOT_IN_ACRONYM.sub("", _POSSESSIVE.sub("", folded.casefold())))


def split_as_written(text: str) -> list[str]:
    """The runs of letters and digits. Splitting at spaces is several times faster than a pattern for them."""
    if not text.isascii():
        text = _OTHER_PUNCTUATION.sub(" ", text)
    words = text.encode().translate(_ASCII_PUNCTUATION).decode().split()
    return (
        [word[:_LONGEST_WORD] for word in words] if max(map(len, words), default=0) > _LONGEST_WORD else words
    )


def body_words(article: Article) -> str:
    """Each word of the article, once."""
    return " ".join(dict.fromkeys(split_words(f"{article.title}\n{article.text}")))


def name_words(entity: Entity) -> list[str]:
    """The words of each name that the entity goes by in its article."""
    names = {entity.name, *(mention.text for mention in entity.mentions if mention.kind == "name")}
    if entity.links.keys() == {"ticker"}:  # Only the article gave it, so only this finds the firm by it.
        names.add(entity.links["ticker"])
    return sorted(set(map(_fold_name, names)))


@lru_cache(maxsize=4096)
def _fold_name(name: str) -> str:
    return " ".join(split_words(name))
