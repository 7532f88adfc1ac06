"""What an article says that tells namesakes apart: its countries, its topic and the words beside a name.

All of it is read from the text, and none from a model's entities. So it is the same for a stored result,
which may list only some of them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from pipeline.identity.builtin import built_in
from pipeline.identity.entries import Entry, Match
from pipeline.identity.matching import AREA_KINDS
from pipeline.identity.spelling import CACHE_SIZE, key_of
from schemas.article import Article
from schemas.ranked import Mention

# The opening says where an article is set and what it is about.
_OPENING = 2_000
_SEARCHED = 20_000
_CAPITALIZED = re.compile(r"[A-Z£][\w-]*(?:\.[A-Z]\b)*(?: [A-Z][\w-]*(?:\.[A-Z]\b)*){0,5}")
_LONGEST_LANDMARK = 3
_MOST_VOTES = 3
_NEARBY = 40
_BEFORE = re.compile(rf"({_CAPITALIZED.pattern})\.?(?:['’]s?(?: [a-z-]+){{0,3}})? $")
_AFTER = re.compile(rf" (?:in|of) (?:the )?({_CAPITALIZED.pattern})")
_TITLE = re.compile(
    r"\b(?:(?P<office>President(?:-elect)?|Prime Minister|Chancellor)|(?P<mister>Mr\.?)) \S+$"
)

_TOPIC_WORDS = {
    "sport": "match matches game games season league coach manager cup goal goals striker players player "
    "team club championship tournament win victory defeat scored football soccer cricket tennis rugby",
    "business": "company companies firm shares stock profit profits revenue sales investors market earnings "
    "billion executive business customers analysts deal quarter bank",
    "politics": "government minister president election party vote voters parliament campaign policy law "
    "officials administration political opposition bill leader talks",
    "culture": "film movie album song music actor actress singer star band show series festival award book",
}
_TOPIC_OF_WORD = {word: topic for topic, words in _TOPIC_WORDS.items() for word in words.split()}
_TOPIC_KINDS = {
    "sport": "athlete team league",
    "business": "executive company brand exchange product",
    "politics": "politician party legislature",
    "culture": "artist band",
}
TOPIC_OF_KIND = {kind: topic for topic, kinds in _TOPIC_KINDS.items() for kind in kinds.split()}


class Votes(NamedTuple):
    """How often each country (by its code) and region is pointed to, and the two leading countries."""

    by_area: dict[str, int]
    leaders: list[tuple[int, str]]


class Context:
    """Each part is worked out when it is first needed."""

    def __init__(self, article: Article) -> None:
        self._article = article
        self._beside: dict[tuple[str, int], list[str]] = {}
        self._opening = f"{article.title[:_OPENING]}\n{article.text[:_OPENING]}"

    @cached_property
    def text(self) -> str:
        return f"{self._article.title[:_SEARCHED]}\n{self._article.text[:_SEARCHED]}"

    def field(self, mention: Mention) -> str:
        return self._article.title if mention.field == "title" else self._article.text

    def place_of(self, offset: int) -> tuple[str, int]:
        """The field and offset of a place in `text`."""
        title = min(_SEARCHED, len(self._article.title)) + 1
        return ("title", offset) if offset < title else ("text", offset - title)

    def votes(self, without: str) -> Votes:
        """Those of all the names in the opening but the one with this key."""
        landmarks, votes = self._landmarks
        if without not in landmarks:
            return votes
        entry, count = landmarks[without]
        return _count(votes.by_area | {area: votes.by_area[area] - count for area in areas_of(entry)})

    @cached_property
    def _landmarks(self) -> tuple[dict[str, tuple[Entry, int]], Votes]:
        landmarks: dict[str, tuple[Entry, int]] = {}
        for found in filter(None, map(landmarks_in, _CAPITALIZED.findall(self._opening))):
            for key, entry in found:
                landmarks[key] = entry, min(_MOST_VOTES, landmarks[key][1] + 1) if key in landmarks else 1
        votes: dict[str, int] = {}
        for entry, count in landmarks.values():
            for area in areas_of(entry):
                votes[area] = votes.get(area, 0) + count
        return landmarks, _count(votes)

    @cached_property
    def topics(self) -> dict[str, float]:
        """Each topic's share of the telling words."""
        counts = Counter(map(_TOPIC_OF_WORD.__getitem__, _TOPIC_OF_WORD.keys() & self._opening.split()))
        total = counts.total() + 1
        return {topic: count / total for topic, count in counts.items()}

    def countries_beside(self, mention: Mention) -> list[str]:
        """The codes of the countries of "India's ruling …" and "… in London"."""
        if (position := (mention.field, mention.start)) not in self._beside:
            self._beside[position] = [place.country for place in self._places_beside(mention)]
        return self._beside[position]

    def _places_beside(self, mention: Mention) -> Iterator[Entry]:
        text = self.field(mention)
        before = _BEFORE.search(text, max(0, mention.start - _NEARBY), mention.start)
        for found in (before, _AFTER.match(text, mention.end)):
            for _, entry in landmarks_in(found[1]) if found else ():
                if entry.type == "place":
                    yield entry

    def title_before(self, mention: Mention) -> str | None:
        """`office` for "President Okafor", and `mister` for "Mr Okafor", in the mention or before it."""
        found = _TITLE.search(self.field(mention), max(0, mention.start - _NEARBY), mention.end)
        return found.lastgroup if found else None

    def landmarks_between(self, mention: Mention, start: int, end: int) -> Iterator[tuple[int, Entry]]:
        """Each with its distance from the mention."""
        for run in _CAPITALIZED.finditer(self.field(mention), start, end):
            for _, entry in landmarks_in(run[0]):
                yield max(run.start() - mention.end, mention.start - run.end()), entry


def _count(by_area: dict[str, int]) -> Votes:
    countries = [(count, area) for area, count in by_area.items() if len(area) == 2 and count]
    return Votes(by_area, sorted(countries, reverse=True)[:2])


def areas_of(entry: Entry) -> tuple[str, ...]:
    region = entry.name if entry.kind in ("state", "region") else entry.region
    return (entry.country, region) if region else (entry.country,)


@lru_cache(2 * CACHE_SIZE)
def landmarks_in(run: str) -> tuple[tuple[str, Entry], ...]:
    """The names among some capitalized words that point to one country with no context, longest first."""
    words, found, start = key_of("UK" if run[0] == "£" else run).split("-"), [], 0
    find, n_words = built_in().find, len(words)
    while start < n_words:
        for end in range(min(n_words, start + _LONGEST_LANDMARK), start, -1):
            key = "-".join(words[start:end])
            if find(key) and (entry := _landmark(key, key.upper() in run.replace(".", ""))):
                found.append((key, entry))
                start = end - 1
                break
        start += 1
    return tuple(found)


@lru_cache(CACHE_SIZE)
def _landmark(key: str, is_in_capitals: bool) -> Entry | None:
    matches = [match for match in built_in().find(key) if match.how != "abbreviation" or is_in_capitals]
    if not matches:
        return None
    entry, how = max(matches, key=_fame_by_this_name)
    if not (country := entry.country) or entry.is_unsure(key):
        return None
    for match in matches:
        if match.entry.country != country and _fame_by_this_name(match) > entry.fame - 1:
            return None
    if entry.kind == "city":
        return entry if entry.fame >= 1.5 and "wikipedia" in entry.links else None
    if how == "surname":
        return entry if entry.fame >= 4 else None
    # One word may be any word at the start of a sentence, and a firm or an outlet is named anywhere.
    is_plain = entry.kind in AREA_KINDS or how in ("people", "abbreviation") or "-" in key
    return entry if is_plain and how != "short" and entry.kind not in ("outlet", "brand", "product") else None


def _fame_by_this_name(match: Match) -> float:
    return match.entry.fame - (match.how in ("surname", "short"))
