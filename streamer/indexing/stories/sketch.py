"""The little that is remembered of an article in order to compare it with later ones."""

import math
import re
import struct
import zlib
from base64 import b64decode
from collections.abc import Iterator

import numpy as np

from schemas.ranked import EVENT_TYPES, Entity, RankedArticle
from streamer.indexing.stories.layout import (
    CAST,
    NAME,
    NO_TONE,
    NUMBER,
    PLAIN,
    SKETCH,
    TERM_BITS,
    key_bytes,
    pack,
)
from streamer.indexing.stories.vocabulary import as_figure, rarity, read_words, stem

_WEEKDAYS = {
    f"{day}day": n for n, day in enumerate(("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"))
}
_MONTH_NAMES = (
    *("january jan", "february feb", "march mar", "april apr", "may", "june jun", "july jul", "august aug"),
    *("september sept sep", "october oct", "november nov", "december dec"),
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES) for name in names.split()}
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_EVENT_BITS = {event: 1 << n for n, event in enumerate(EVENT_TYPES)}

# News tells its event first, and the bound keeps the cost of an article even.
_CHARACTERS_READ, _MOST_WORDS = 6000, 3000
_LEAD_EMPHASIS, _LEAD_WORDS = 4, 50
_EMPHASES = 1 + _LEAD_EMPHASIS * np.exp(-np.arange(_MOST_WORDS) / _LEAD_WORDS)
_KIND_EMPHASIS = np.array([1.8, 2.1, 1.0, 1.2])  # By kind.
# The words after the title at which the lead and the opening end.
_ZONE_ENDS = np.array([0, 35, 70])
# A wire's place, date and agency, and what follows a name: its legal form, its ticker, a description.
_DATELINE = re.compile(r"[^\n.]{0,50}(?:\.[^\n.]{0,30})?\([\w ]{2,30}\) ?[-–—]+ ")
_APPOSITION = re.compile(r"(?: \([^)]{1,20}\))?(?:, ((?:the|an?|which|[A-Z]\w+['’]s) [^,.]{3,80}),)?")
_MIXERS = np.array([zlib.crc32(b"mixer %d" % n) | 1 for n in range(SKETCH["minhashes"].shape[0])], np.uint32)
_RARE = 2.0
_KIND_PLACES = 2**16
_MOST_RECORDS = 150_000
# `place` is for a table of kinds, and `term` is that of the word's stem. For any other word, `weekday` and
# `month` are -1 and `year` is 0.
_WORD = np.dtype(
    [
        *(
            ("hash", "<u4"),
            ("term", "<u4"),
            ("rarity", "<f4"),
            ("place", "<u2"),
            ("is_lower", "?"),
            ("kind", "u1"),
        ),
        *(("weekday", "i1"), ("month", "i1"), ("year", "<u2")),
    ]
)


def sketch(article: RankedArticle) -> np.void:
    """Its story and times are left for the caller to fill in."""
    dateline = _DATELINE.match(article.text)
    start = dateline.end() if dateline else 0
    title = read_words(article.title[:_CHARACTERS_READ])
    words = _look_up(
        title + read_words(article.text[start : max(start, _CHARACTERS_READ - len(article.title))])
    )[:_MOST_WORDS]
    named = [e for e in article.entities if any(mention.kind == "name" for mention in e.mentions)]
    main = [entity for entity in named if entity.main] or named[:1]
    kinds = _kinds(article, words, len(title), main[:1])

    result = np.zeros(1, SKETCH)[0]
    result["article"] = key_bytes(article.id)
    _describe_words(result, words, kinds, len(title))
    _describe_dates(result, words, kinds)
    _describe_wording(result, words["hash"])
    _describe_entities(result, named, main)
    meaning = b64decode(article.meaning or "")
    if len(meaning) == len(result["meaning"]):
        result["meaning"] = np.frombuffer(meaning, np.uint8)
    return result


def _kinds(
    article: RankedArticle, words: np.ndarray, n_title_words: int, subjects: list[Entity]
) -> np.ndarray:
    """Capitals tell stories apart better than the model's names do: they also mark months, films and laws.
    A title may have them on every word, so there the model decides."""
    firsts = (entity.mentions[0] for entity in article.entities)
    in_title = " ".join(first.text for first in firsts if first.field == "title" and first.kind == "name")
    cast = " ".join(text for subject in subjects for text in _cast(article, subject))
    body = words[n_title_words:]
    kind_of = np.full(_KIND_PLACES, PLAIN, np.uint8)
    kind_of[body["place"]] = NAME
    kind_of[body["place"][body["is_lower"]]] = PLAIN
    kind_of[_look_up(read_words(in_title))["place"]] = NAME
    kind_of[_look_up(read_words(cast))["place"]] = CAST
    return np.where(words["kind"] == PLAIN, kind_of[words["place"]], words["kind"])


def _cast(article: RankedArticle, subject: Entity) -> Iterator[str]:
    """What is said of the subject in any article about it."""
    for mention in subject.mentions:
        if mention.start >= _CHARACTERS_READ:
            break
        yield mention.text
        if mention.kind == "name" and (
            after := _APPOSITION.match(getattr(article, mention.field), mention.end)
        ):
            yield after[0]
    bosses = {link.head for link in article.relations if link.tail == subject.rank and link.type == "leads"}
    yield from (entity.name for entity in article.entities if entity.rank in bosses)


def _describe_words(result: np.void, words: np.ndarray, kinds: np.ndarray, n_title_words: int) -> None:
    """TF-IDF, with more weight on the first words."""
    rarities, terms = words["rarity"] * _KIND_EMPHASIS[kinds], words["term"]
    firsts, weights = _most_telling(terms, rarities, len(result["words"]))
    zones = np.searchsorted(_ZONE_ENDS + n_title_words, firsts, "right")
    result["words"][: len(firsts)] = pack(terms[firsts], weights, kinds[firsts] * 4 + zones)


def _most_telling(terms: np.ndarray, rarities: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The position of each term's first occurrence, and the weight of them all."""
    places = np.flatnonzero(rarities)
    if not len(places):
        return places, rarities[places]
    ordered = np.sort(terms[places].astype(np.int64) << 32 | places)
    places, distinct = ordered & 0xFFFFFFFF, ordered >> 32
    starts = np.flatnonzero(np.concatenate([[True], distinct[1:] != distinct[:-1]]))
    firsts = places[starts]
    weights = np.sqrt(np.add.reduceat(_EMPHASES[places], starts)) * rarities[firsts]
    heaviest = np.argsort(-weights, kind="stable")[:most]
    return firsts[heaviest], weights[heaviest]


def _describe_dates(result: np.void, words: np.ndarray, kinds: np.ndarray) -> None:
    emphases, dates = _EMPHASES[: len(words)], result["dates"]
    # Without its capital, "may" or "march" is no month.
    months = np.where(kinds == NAME, words["month"], -1)
    for part, numbers in ((dates[: len(_WEEKDAYS)], words["weekday"]), (dates[len(_WEEKDAYS) :], months)):
        weights = np.bincount(numbers + 1, emphases, minlength=len(part) + 1)[1:]
        part[:] = weights * (255 / (math.hypot(*weights.tolist()) or 1))
    result["year"] = words["year"].max(initial=0)


def _describe_wording(result: np.void, hashes: np.ndarray) -> None:
    """MinHash of the runs of three words."""
    padded = np.concatenate([_MIXERS[:1], hashes, _MIXERS[:1]])
    shingles = padded[:-2] * _MIXERS[0] + padded[1:-1] * _MIXERS[1] + padded[2:]
    if len(shingles):
        shingles.sort()
        result["n_shingles"] = 1 + np.count_nonzero(shingles[1:] != shingles[:-1])
        result["minhashes"] = shingles[np.multiply.outer(_MIXERS, shingles).argmin(axis=1)] >> 16 & 0xFF


def _describe_entities(result: np.void, named: list[Entity], main: list[Entity]) -> None:
    kept = named[: len(result["entities"])]
    terms, marks = np.array([(_entity_term(e), 4 * e.main) for e in kept], np.int64).reshape(-1, 2).T
    result["entities"][: len(kept)] = pack(terms, np.array([entity.salience for entity in kept]), marks)
    result["events"] = sum({_EVENT_BITS.get(event, 0) for entity in main for event in entity.events})
    result["tone"] = NO_TONE if not main or main[0].tone is None else round(100 * main[0].tone)


def _entity_term(entity: Entity) -> int:
    """An unknown firm has another id where it goes by its first word, or is taken for a place. So it counts
    as that word, and an unknown person as the surname."""
    words = [] if entity.links else read_words(entity.name.casefold())
    rare = (word for word in (words[::-1] if entity.type == "person" else words) if rarity(word) >= _RARE)
    return _term(next(map(stem, rare), entity.id))


class _Records(dict[str, bytes]):
    """A record of `_WORD` for each word as it is written. A plain look-up is faster than `lru_cache`."""

    def __missing__(self, written: str) -> bytes:
        if len(self) >= _MOST_RECORDS:
            self.clear()
        word = written.casefold()
        figure, hashed = as_figure(word), zlib.crc32(word.encode())
        weight = 0 if word in _WEEKDAYS else rarity(figure or word)
        term, kind = (_term(figure), NUMBER) if figure else (_term(stem(word)), PLAIN)
        date = _WEEKDAYS.get(word, -1), _MONTHS.get(word, -1), int(word) if _YEAR.fullmatch(word) else 0
        record = struct.pack(
            "<IIfH?BbbH", hashed, term, weight, hashed % _KIND_PLACES, written.islower(), kind, *date
        )
        self[written] = record
        return record


_records = _Records()


def _look_up(words: list[str]) -> np.ndarray:
    return np.frombuffer(b"".join(map(_records.__getitem__, words)), _WORD)


def _term(text: str) -> int:
    return zlib.crc32(text.encode()) % 2**TERM_BITS or 1
