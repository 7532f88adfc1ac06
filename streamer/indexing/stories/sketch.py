"""The little that is remembered of an article in order to compare it with later ones."""

import re
import struct
import zlib
from base64 import b64decode
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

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
_POSITION_BITS = _MOST_WORDS.bit_length()
# Enough to spread the cost of each call to NumPy, and few enough to stay in the processor's cache.
_ARTICLES_AT_ONCE = 25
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


class _Text(NamedTuple):
    """An article's words, as records of `_WORD`."""

    words: bytes  # Of its title, and then of its text.
    n_title_words: int
    title_names: bytes
    cast: bytes


class _Words(NamedTuple):
    """Those of several articles, end to end."""

    records: np.ndarray
    owners: np.ndarray  # The number of each one's article.
    positions: np.ndarray  # Its place in that article.
    starts: np.ndarray  # Where each article's words begin.


def sketch_all(articles: Sequence[RankedArticle]) -> np.ndarray:
    """Their stories and times are left for the caller to fill in."""
    sketches = np.zeros(len(articles), SKETCH)
    for start in range(0, len(articles), _ARTICLES_AT_ONCE):
        part = slice(start, start + _ARTICLES_AT_ONCE)
        _describe(sketches[part], articles[part])
    return sketches


def _describe(sketches: np.ndarray, articles: Sequence[RankedArticle]) -> None:
    most = SKETCH["entities"].shape[0]
    named = [list(islice(filter(_is_named, article.entities), most)) for article in articles]
    main = [
        [entity for entity in article.entities if entity.main and _is_named(entity)] or first[:1]
        for article, first in zip(articles, named, strict=True)
    ]
    texts = [_read(article, subjects[:1]) for article, subjects in zip(articles, main, strict=True)]
    words = _end_to_end([text.words for text in texts])
    past_title = words.positions - np.array([text.n_title_words for text in texts])[words.owners]
    kinds = _kinds(texts, words, past_title >= 0)

    sketches["article"] = [key_bytes(article.id) for article in articles]
    _describe_words(sketches, words, kinds, past_title)
    _describe_dates(sketches, words, kinds)
    _describe_wording(sketches, words)
    _describe_entities(sketches, named, main)
    meanings = sketches["meaning"]
    for number, article in enumerate(articles):
        if len(meaning := b64decode(article.meaning or "")) == meanings.shape[1]:
            meanings[number] = np.frombuffer(meaning, np.uint8)


def _is_named(entity: Entity) -> bool:
    return "name" in [mention.kind for mention in entity.mentions]


def _read(article: RankedArticle, subjects: list[Entity]) -> _Text:
    dateline = _DATELINE.match(article.text)
    start = dateline.end() if dateline else 0
    title = _look_up(article.title[:_CHARACTERS_READ])
    body = _look_up(article.text[start : max(start, _CHARACTERS_READ - len(article.title))])
    firsts = [entity.mentions[0] for entity in article.entities]
    names = [first.text for first in firsts if first.field == "title" and first.kind == "name"]
    return _Text(
        words=(title + body)[: _MOST_WORDS * _WORD.itemsize],
        n_title_words=len(title) // _WORD.itemsize,
        title_names=_look_up(" ".join(names)),
        cast=_look_up(" ".join(text for subject in subjects for text in _cast(article, subject))),
    )


def _end_to_end(records: Sequence[bytes]) -> _Words:
    counts = np.array(list(map(len, records))) // _WORD.itemsize
    owners, starts = np.arange(len(records)).repeat(counts), counts.cumsum() - counts
    positions = np.arange(len(owners)) - starts.repeat(counts)
    return _Words(np.frombuffer(b"".join(records), _WORD), owners, positions, starts)


def _kinds(texts: Sequence[_Text], words: _Words, is_in_body: np.ndarray) -> np.ndarray:
    """Capitals tell stories apart better than the model's names do: they also mark months, films and laws.
    A title may have them on every word, so there the model decides."""

    def places_of(some: _Words) -> np.ndarray:
        return some.owners * _KIND_PLACES + some.records["place"]

    places, kind_of = places_of(words), np.full(len(texts) * _KIND_PLACES, PLAIN, np.uint8)
    kind_of[places[is_in_body]] = NAME
    kind_of[places[is_in_body & words.records["is_lower"]]] = PLAIN
    kind_of[places_of(_end_to_end([text.title_names for text in texts]))] = NAME
    kind_of[places_of(_end_to_end([text.cast for text in texts]))] = CAST
    return np.where(words.records["kind"] == PLAIN, kind_of[places], words.records["kind"])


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


def _describe_words(sketches: np.ndarray, words: _Words, kinds: np.ndarray, past_title: np.ndarray) -> None:
    """TF-IDF, with more weight on the first words."""
    rarities = words.records["rarity"] * _KIND_EMPHASIS.take(kinds)
    if rarities.any():
        firsts, weights = _most_telling(words, rarities, SKETCH["words"].shape[0])
        marks = kinds[firsts] * 4 + np.searchsorted(_ZONE_ENDS, past_title[firsts], "right")
        sketches["words"] = pack(words.records["term"][firsts], weights, marks) * (weights > 0)


def _most_telling(words: _Words, rarities: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """A row for each article: where each term first occurs, and its weight, which is 0 for padding."""
    own_terms = words.owners << TERM_BITS | words.records["term"]
    ordered = np.sort((own_terms << _POSITION_BITS | words.positions)[rarities > 0])
    positions, distinct = ordered & 2**_POSITION_BITS - 1, ordered >> _POSITION_BITS
    starts = np.flatnonzero(np.diff(distinct, prepend=-1))
    owners = distinct[starts] >> TERM_BITS
    firsts = words.starts[owners] + positions[starts]
    counts = np.bincount(owners, minlength=len(words.starts))
    is_term = np.arange(max(most, counts.max())) < counts[:, None]
    weights, first_places = np.zeros(is_term.shape), np.zeros(is_term.shape, np.int64)
    weights[is_term] = np.sqrt(np.add.reduceat(_EMPHASES[positions], starts)) * rarities[firsts]
    first_places[is_term] = firsts
    heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :most]
    return np.take_along_axis(first_places, heaviest, 1), np.take_along_axis(weights, heaviest, 1)


def _describe_dates(sketches: np.ndarray, words: _Words, kinds: np.ndarray) -> None:
    records, dates = words.records, sketches["dates"]
    # Without its capital, "may" or "march" is no month.
    months = np.where(kinds == NAME, records["month"], -1)
    for part, numbers in zip(np.hsplit(dates, [len(_WEEKDAYS)]), (records["weekday"], months), strict=True):
        found, weights = np.flatnonzero(numbers >= 0), np.zeros(part.shape)
        np.add.at(weights, (words.owners[found], numbers[found]), _EMPHASES[words.positions[found]])
        lengths = np.sqrt((weights * weights).sum(axis=1, keepdims=True))
        part[:] = weights * (255 / np.maximum(lengths, 1))
    found = np.flatnonzero(records["year"])
    np.maximum.at(sketches["year"], words.owners[found], records["year"][found])


def _describe_wording(sketches: np.ndarray, words: _Words) -> None:
    """MinHash of the runs of three words."""
    hashes, is_first = words.records["hash"], words.positions == 0
    before = np.where(is_first, _MIXERS[0], np.roll(hashes, 1))
    after = np.where(np.roll(is_first, -1), _MIXERS[0], np.roll(hashes, -1))
    every = before * _MIXERS[0] + hashes * _MIXERS[1] + after
    counts, least, mixers = (
        sketches["n_shingles"],
        np.zeros(sketches["minhashes"].shape, np.uint32),
        _MIXERS[:, None],
    )
    for number, shingles in enumerate(np.split(every, words.starts[1:])):
        if len(shingles):
            shingles.sort()
            counts[number] = 1 + np.count_nonzero(shingles[1:] != shingles[:-1])
            least[number] = shingles[(mixers * shingles).argmin(axis=1)]
    sketches["minhashes"] = least >> 16 & 0xFF


def _describe_entities(sketches: np.ndarray, named: list[list[Entity]], main: list[list[Entity]]) -> None:
    padding = [(0, 0, 0)] * SKETCH["entities"].shape[0]
    rows = [[(_entity_term(e), e.salience, 4 * e.main) for e in own] + padding[len(own) :] for own in named]
    terms, saliences, marks = np.moveaxis(np.array(rows, float), -1, 0)
    sketches["entities"] = pack(terms, saliences, marks.astype(np.int64))
    sketches["events"] = [sum({_EVENT_BITS.get(event, 0) for e in own for event in e.events}) for own in main]
    sketches["tone"] = [
        round(100 * own[0].tone) if own and own[0].tone is not None else NO_TONE for own in main
    ]


def _entity_term(entity: Entity) -> int:
    """An unknown firm has another id where it goes by its first word, or is taken for a place. So it counts
    as that word, and an unknown person as the surname."""
    if entity.links:
        return _term(entity.id)
    words = read_words(entity.name.casefold())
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


def _look_up(text: str) -> bytes:
    return b"".join(map(_records.__getitem__, read_words(text)))


def _term(text: str) -> int:
    return zlib.crc32(text.encode()) % 2**TERM_BITS or 1
