"""What a store counts, for the views to put together."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Period:
    """From `since` up to, but without, `until`. `None` leaves an end open."""

    since: datetime | None = None
    until: datetime | None = None


class Coverage(NamedTuple):
    """How much was written about an entity."""

    articles: int = 0
    stories: int = 0
    salience: float = 0  # The mean.
    tone: float | None = None  # The mean over the articles that give it one.


class RelationCounts(NamedTuple):
    articles: int
    latest_article: str


class StoryCounts(NamedTuple):
    id: str
    first_article: str
    latest_development: str  # An article's id. The first, if there has been none.
    articles: int
    duplicates: int
    sources: list[str]  # Those with the most articles first.
    first_seen: datetime
    last_seen: datetime


MOST_SOURCES = 100
# An entity's usual name is the commonest in this many of its articles.
NAMES_COMPARED = 25

StoryOrder = Literal["size", "time"]


def by_count(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def merge_outlets(counts: Mapping[str, int]) -> dict[str, int]:
    """Outlets that a search takes for one, since only the case of their ASCII letters differs."""
    usual: dict[bytes, str] = {}
    merged: Counter[str] = Counter()
    for outlet, count in by_count(counts).items():
        merged[usual.setdefault(outlet.encode().lower(), outlet)] += count
    return by_count(merged)


class Counts(ABC):
    """Counts that come as a dict have the highest first, and then go by key."""

    @abstractmethod
    def time_span(self, period: Period, *, entity_id: str | None = None) -> tuple[datetime, datetime] | None:
        """The times of the first and the last article, if there are any."""

    @abstractmethod
    def count_stories(self, period: Period) -> int: ...

    @abstractmethod
    def count_articles(self, periods: Sequence[Period]) -> list[int]: ...

    @abstractmethod
    def sources(self, *, limit: int) -> dict[str, int]:
        """How many articles each outlet has."""

    @abstractmethod
    def names(self, entity_ids: Collection[str]) -> dict[str, tuple[str, str]]:
        """The usual name and the type of each entity that is known."""

    @abstractmethod
    def most_prominent(self, period: Period, *, type: str | None, limit: int) -> list[str]:
        """The entities with the highest sum of salience over their prominent appearances."""

    @abstractmethod
    def coverage(
        self, entity_ids: Collection[str], periods: Sequence[Period], *, prominent_only: bool
    ) -> dict[str, list[Coverage]]:
        """For each entity, its coverage in each of the periods, which are in order of time."""

    @abstractmethod
    def companions(self, entity_id: str, period: Period, *, limit: int) -> dict[str, int]:
        """Of those that its articles are most often about, how many articles have both."""

    @abstractmethod
    def relations(self, entity_id: str, period: Period, *, limit: int) -> dict[str, RelationCounts]:
        """The articles that give each of the entity's relations, spelled as `rows.project` does."""

    @abstractmethod
    def tones(self, entity_id: str, period: Period) -> dict[str, int]:
        """How many articles are `bad`, `neutral` and `good` news for the entity."""

    @abstractmethod
    def events(self, entity_id: str, period: Period) -> dict[str, int]:
        """How many articles report each type of event of the entity."""

    @abstractmethod
    def times(self, period: Period, *, limit: int, oldest_first: bool = False) -> list[datetime]:
        """Those of the newest articles, or of the oldest."""

    @abstractmethod
    def story_ids(
        self, period: Period, *, entity_id: str | None, order: StoryOrder, limit: int
    ) -> dict[str, int]:
        """How many of each story's articles match: by that, or by the time of the latest that does."""

    @abstractmethod
    def story_sizes(self, story_ids: Collection[str]) -> dict[str, int]:
        """How many articles each of the stories has."""

    @abstractmethod
    def stories(self, story_ids: Collection[str]) -> dict[str, StoryCounts]: ...
