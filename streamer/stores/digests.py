"""What a store counts for groups of entities, such as the ids that one watched name stands for."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from schemas.ranked import ToneLabel
from streamer.stores.counts import Period

Group = Collection[str]

CLEAR_TONES: tuple[ToneLabel, ...] = ("bad", "good")


class Digest(NamedTuple):
    """An article counts once, however many of the group it has."""

    articles: int = 0
    stories: int = 0
    salience: float | None = None  # The mean.
    tone: float | None = None  # The mean over the articles that give one.
    tones: Mapping[str, int] = {}
    events: Mapping[str, int] = {}  # The commonest first.


class Headline(NamedTuple):
    article_id: str
    entity_id: str
    title: str
    time: datetime
    is_main: bool


class Report(NamedTuple):
    """An entity in an article: enough to choose among articles without reading them."""

    article_id: str
    entity_id: str
    story: str
    time: datetime
    is_main: bool
    is_development: bool
    is_prominent: bool
    tone: ToneLabel | None
    events: Sequence[str]


class Known(NamedTuple):
    """A stored entity."""

    id: str
    name: str
    type: str


class Digests(ABC):
    @abstractmethod
    def of(self, groups: Sequence[Group], periods: Sequence[Period]) -> list[list[Digest]]:
        """For each group, its digest in each of the periods, which are in order of time."""

    @abstractmethod
    def count(self, groups: Sequence[Group], period: Period) -> list[int]:
        """Each group's articles, for less work than a digest takes."""

    @abstractmethod
    def reports(self, groups: Sequence[Group], period: Period, *, limit: int) -> list[list[Report]]:
        """For each group, up to `limit` of each kind: the latest about it, the most salient bad news for it,
        and the most salient good news. One that is of two kinds is there twice."""

    @abstractmethod
    def headlines(self, groups: Sequence[Group], period: Period) -> list[Headline | None]:
        """Each group's latest article: by preference one about it, and of those a development."""

    @abstractmethod
    def named(self, words: Sequence[str], *, limit: int, is_finished: bool = False) -> list[Known]:
        """Entities with these words in their names, the commonest first. The last need only start so,
        unless it `is_finished`."""
