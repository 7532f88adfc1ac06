"""Tells a revision from another article that has the same id, by hashes that give none of its words away."""

import re
import zlib
from array import array
from datetime import timedelta
from functools import cache
from itertools import islice
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from wordfreq import top_n_list

from schemas.article import Article
from streamer.stores.words import split_as_written, split_words

_CHARACTERS_READ, _MOST_WORDS, _COMMON_WORDS = 4000, 160, 300
_UNTITLED_LENGTH = 100
_DAY, _FAR_APART = timedelta(days=1).total_seconds(), timedelta(days=3).total_seconds()
# A UUID, a long hash or a URN: nobody gives one twice by chance.
_GLOBAL_ID = re.compile(r"[0-9a-f]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}|^(urn|tag):", re.IGNORECASE)


class Signature(NamedTuple):
    """A hash of 0 stands for what the article lacks."""

    url: int
    source: int
    title: int
    text: int
    published: int | None
    heading: list[int]  # The title's words, but for the commonest.
    names: list[tuple[int, int]]  # Those of them that are names, each with its first letters.
    words: list[int]  # The first words of the title and the text, but for the commonest.

    @classmethod
    def of(cls, article: Article) -> Self:
        text = article.text[:_CHARACTERS_READ]
        heading = article.title or text[:_UNTITLED_LENGTH]
        in_text = set(split_as_written(text or heading))
        names = [word for word in split_as_written(heading) if word in in_text and word[0].isupper()]
        return cls(
            url=_hash(_page(article.url or "")),
            source=_hash(" ".join(split_words(article.source or ""))),
            title=_hash(" ".join(split_words(article.title))),
            text=_hash(" ".join(article.text.split())),
            published=int(article.published.timestamp()) if article.published else None,
            heading=[_short_hash(word) for word in _telling(heading)],
            names=[(_short_hash(word), _short_hash(_stub(word))) for word in _telling(" ".join(names))],
            words=[_short_hash(word) for word in _telling(f"{article.title}\n{text}")],
        )

    def pack(self) -> bytes:
        lists = [self.heading, [part for name in self.names for part in name], self.words]
        head = array("q", [*self[:4], self.published or 0, *map(len, lists[:2])])
        return head.tobytes() + array("H", [number for each in lists for number in each]).tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        url, source, title, text, published, n_heading, n_names = array("q", packed[:56])
        hashes = iter(array("H", packed[56:]))
        heading, names = list(islice(hashes, n_heading)), list(islice(hashes, n_names))
        pairs = list(zip(names[::2], names[1::2], strict=True))
        return cls(url, source, title, text, published or None, heading, pairs, list(hashes))


def shared_words(one: Signature, other: Signature) -> float:
    """As a share of the shorter one's."""
    return _overlap(one.words, other.words)


def is_revision(id: str, one: Signature, other: Signature) -> bool:
    """In doubt it is none: an article that is stored twice costs less than one that is lost."""
    shared = shared_words(one, other)
    gap = abs(one.published - other.published) if one.published and other.published else 0
    is_elsewhere, is_by_another = _differ(one.url, other.url), _differ(one.source, other.source)
    has_same_title = bool(one.title) and one.title == other.title
    if one.url and one.url == other.url:
        return gap <= _DAY or has_same_title or shared >= 0.3  # Or else the address holds other news now.
    if _GLOBAL_ID.search(id):
        return not is_elsewhere or has_same_title or shared >= 0.3
    if is_elsewhere and is_by_another:
        return False
    if gap > _FAR_APART:  # Only a date that was put right explains that.
        return one.title == other.title and one.text == other.text
    if _have_other_subjects(one, other):
        return False
    if is_elsewhere or is_by_another or gap > _DAY:
        return shared >= 0.6
    in_both, in_either = set(one.heading) & set(other.heading), {*one.heading, *other.heading}
    if has_same_title or len(in_both) > 0.55 * len(in_either):
        return True
    # Two reports on one affair share up to half of their words, but seldom their time as well.
    is_at_same_time = one.published is not None and one.published == other.published
    return shared >= (0.35 if is_at_same_time else 0.6)


def _have_other_subjects(one: Signature, other: Signature) -> bool:
    """Each title has a name that the other article lacks, as with two reports from one template."""
    own, others = (
        {stub for name, stub in a.names if name not in b.words} for a, b in ((one, other), (other, one))
    )
    return bool(own - others and others - own)


def _differ(one: int, other: int) -> bool:
    return bool(one and other and one != other)


def _overlap(one: list[int], other: list[int]) -> float:
    first, second = set(one), set(other)
    return len(first & second) / max(1, min(len(first), len(second)))


def _page(url: str) -> str:
    """What two spellings of an address share. A site's front page says nothing of an article."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    query = "&".join(each for each in parts.query.split("&") if not each.startswith("utm_"))
    rest = parts.path.rstrip("/") + query
    return rest and parts.netloc.lower().removeprefix("www.") + rest


def _stub(name: str) -> str:
    """What a name still has in common with itself once its spelling is put right."""
    return name[:2] + "".join(filter(str.isdigit, name))


def _telling(text: str) -> list[str]:
    distinct = (word for word in dict.fromkeys(split_words(text)) if word not in _common_words())
    return list(islice(distinct, _MOST_WORDS))


@cache
def _common_words() -> frozenset[str]:
    return frozenset(word for word in top_n_list("en", _COMMON_WORDS, "small") if word.isalpha())


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


def _short_hash(word: str) -> int:
    return _hash(word) & 0xFFFF
