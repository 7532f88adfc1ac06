"""The words that a search matches. Both stores index these, so that they find the same."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii
from Stemmer import Stemmer

from schemas.article import Article
from schemas.ranked import Entity

_ACCENT = re.compile(r"[\u0300-\u036f]")
_DOT_IN_ACRONYM = re.compile(r"\.(?<=\b[a-z]\.)(?=[a-z]\b)")
_POSSESSIVE = re.compile(r"'s\b")
_OTHER_PUNCTUATION = re.compile(r"[^\x00-\x7f](?<!\w)")
_ASCII_PUNCTUATION = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))
_LONGEST_WORD = 64
_LETTERS_AS_X = bytes(code if code == ord(" ") else ord("x") for code in range(256))
_TOO_LONG = b"x" * (_LONGEST_WORD + 1)
# Most names need no more than lower case.
_PLAIN_NAME = re.compile(rf"[A-Za-z0-9]{{1,{_LONGEST_WORD}}}(?: [A-Za-z0-9]{{1,{_LONGEST_WORD}}})*")
_AMPERSAND = re.compile(r"(?<=[^\W_])&(?=[^\W_])")
_WITH_AMPERSAND = re.compile(r"(?<![^\W_])[^\W_]+(?:&[^\W_]+)+")
# Latin letters, such as ł and ø, which are no plainer letter with an accent.
_ODD_LETTER = re.compile("[\u00c0-\u024f]")
_ENDINGS = ("", "s", "es", "ed", "ing", "e", "y", "ies", "ied", "ying")
_SHORTEST_INFLECTED = 3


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
    spaced = text.encode().translate(_ASCII_PUNCTUATION)
    words = spaced.decode().split()
    is_too_long = _TOO_LONG in spaced.translate(_LETTERS_AS_X)
    return [word[:_LONGEST_WORD] for word in words] if is_too_long else words


def search_words(text: str) -> list[str]:
    """As `split_words`, but AT&T is one word, and Wałęsa is `walesa`."""
    return split_words(_plain(_AMPERSAND.sub("and", text) if "&" in text else text))


def spellings(words: str) -> list[str]:
    """As they are, and as a keyboard without their odd letters would have them."""
    return list(dict.fromkeys([words, _plain(words)]))


def _plain(text: str) -> str:
    return text if text.isascii() else _ODD_LETTER.sub(lambda letter: anyascii(letter[0]), text)


def inflections(word: str) -> list[str]:
    """Its regular plurals and tenses. The search has these and not the index, so quotes can ask for one."""
    if len(word) < _SHORTEST_INFLECTED or not (word.isascii() and word.isalpha()):
        return [word]
    stem = Stemmer("english").stemWord  # One of its own, since a stemmer is not thread-safe.
    roots = {word.removesuffix(ending) for ending in _ENDINGS if len(word) - len(ending) >= 2}
    roots |= {root[:-1] if root[-1] == root[-2] else root + root[-1] for root in roots}
    forms = {root + ending for root in roots for ending in _ENDINGS}
    return sorted(form for form in forms if len(form) >= _SHORTEST_INFLECTED and stem(form) == stem(word))


def has_phrase(text: str, phrase: str) -> bool:
    return f" {' '.join(search_words(phrase))} " in f" {' '.join(search_words(text))} "


def body_words(article: Article) -> str:
    """Each word of the article, once. AT&T also gives its parts, and Wałęsa both spellings."""
    text = f"{article.title}\n{article.text}"
    words = dict.fromkeys(split_words(text))
    others = [] if (joined := " ".join(words)).isascii() else [word for word in words if not word.isascii()]
    others += _WITH_AMPERSAND.findall(text) if "&" in text else []
    return " ".join(words | dict.fromkeys(search_words(" ".join(others)))) if others else joined


def name_words(entity: Entity) -> list[str]:
    """The words of each name that the entity goes by in its article."""
    names = {mention.text for mention in entity.mentions if mention.kind == "name"}
    names.add(entity.name)
    if len(entity.links) == 1 and "ticker" in entity.links:
        names.add(entity.links["ticker"])  # Only the article gave it, so only this finds the firm by it.
    return sorted({spelling for name in names for spelling in _name_spellings(name)})


@lru_cache(maxsize=4096)
def _name_spellings(name: str) -> list[str]:
    if _PLAIN_NAME.fullmatch(name):
        return [name.lower()]
    return spellings(" ".join(split_words(name)))
