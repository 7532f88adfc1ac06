"""The interface of a store."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from pipeline.identity import Knowledge, Resolution, default_knowledge, resolve
from pipeline.identity.spelling import bare, key_of
from schemas.ranked import ENTITY_TYPES
from schemas.stored import Deletion, StoredArticle
from streamer.stores.alerts import ALWAYS, AlertLog
from streamer.stores.counts import Counts, Period
from streamer.stores.digests import Digests
from streamer.stores.notes import Notes
from streamer.stores.relinking import Relinking
from streamer.stores.search import MOST_WORDS, Hits, Matches, Search, describe_hit
from streamer.stores.words import split_words

_ARTICLES_AT_ONCE = 200
_NAMESAKES_READ = 20


@dataclass(frozen=True)
class Update:
    """What an article becomes, and what the store held of it before."""

    new: StoredArticle | Deletion
    old: StoredArticle | None = None
    sketch: bytes = b""  # What the story window needs to remember of the article.

    @property
    def needs_erasure(self) -> bool:
        """An article that merely expires is deleted at its own revision, and left to be written over."""
        return (
            isinstance(self.new, Deletion) and self.old is not None and self.new.revision > self.old.revision
        )


@dataclass(frozen=True)
class Refusal:
    """The store won't take this article, and keeps what it had."""

    id: str
    reason: str


class Store(ABC):
    """Keeps results and answers questions on them. One thread writes at a time, and any number read.

    Any call may raise `StoreUnavailableError`, and is then safe to make again.
    """

    alerts: AlertLog
    digests: Digests
    counts: Counts
    notes: Notes
    relinking: Relinking
    # What people's typing is resolved with. Whoever opens the store sets it, where the user has their own.
    knowledge: Callable[[], Knowledge] = staticmethod(default_knowledge)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def prepare(self) -> None:
        """Creates what is missing, and brings what is there to the present format."""

    @abstractmethod
    def check(self) -> None:
        """Raises `StoreError` unless there is a store here that this version can read."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def write(self, updates: Iterable[Update]) -> list[Refusal]:
        """Applies the updates, at most one an article. They are durable when this returns.

        A deletion takes the article's alerts with it.
        """

    @abstractmethod
    def refresh(self, *, entities: bool = True) -> None:
        """Lets searches see all that has been written. `get` and `deletions` always do.

        For the `entities`, that takes a time which grows with the store.
        """

    @abstractmethod
    def get(self, ids: Collection[str]) -> dict[str, StoredArticle]:
        """Those of the articles that are stored."""

    @abstractmethod
    def get_by_keys(self, keys: Collection[str]) -> list[StoredArticle]:
        """Likewise, by `key_of` their ids."""

    @abstractmethod
    def deletions(self, ids: Collection[str]) -> dict[str, int]:
        """The revision that last deleted each of the articles, if any did."""

    @abstractmethod
    def forget_deletions(self, *, before: datetime) -> None:
        """Drops the records of those that old, so that they don't pile up."""

    @abstractmethod
    def is_erasure_due(self) -> bool:
        """Whether a deleted article's words may still be in the store's files."""

    @abstractmethod
    def erase(self) -> bool:
        """Rewrites the files without what was deleted, which is slow. Says whether nothing held it up."""

    @abstractmethod
    def count(self) -> int:
        """How many articles are stored."""

    @abstractmethod
    def export(self, period: Period = ALWAYS) -> Iterator[StoredArticle]:
        """Every article of the period, in the order of their revisions."""

    @abstractmethod
    def sketches(self, limit: int) -> Iterator[tuple[str, bytes]]:
        """The ids and sketches of the articles that aren't copies, highest revision first."""

    def current_id(self, entity_id: str) -> str:
        """The id under which an entity is stored, given that or one that it had before `relink`."""
        ids = [entity_id, *resolve(entity_id, None, self.knowledge()).ids]
        stored = self.counts.names(ids[:1]) or self.counts.names(ids[1:])
        return next((each for each in ids if each in stored), None) or self._called(entity_id) or entity_id

    def _called(self, entity_id: str) -> str | None:
        """The entity that a short name's id went into: one with a mention of just that name."""
        kind, _, key = entity_id.partition(":")
        if kind not in ENTITY_TYPES or not 0 < len(split_words(key)) <= MOST_WORDS:
            return None
        page = dict(self._match(Search(text=key, by="entity", limit=_NAMESAKES_READ)).page)
        entities = (e for id, article in self.get(page).items() for e in article.entities if e.id == page[id])
        called = Counter(e.id for e in entities if any(key_of(bare(m.text)) == key for m in e.mentions))
        return max(sorted(called), key=called.__getitem__, default=None)

    def _resolved(self, search: Search) -> Search:
        def meaning(text: str) -> Resolution:
            # An entity's own page and its searches must count the same articles.
            if ":" in text and " " not in text and self.counts.names([id := self.current_id(text)]):
                return Resolution(id, (id,), is_known=True)
            return resolve(text, search.type, self.knowledge())

        return replace(search, meant=search.query.resolved(meaning))

    def find_ids(self, search: Search) -> list[str]:
        """The ids of the articles that `search` would give."""
        return [article_id for article_id, _ in self._match(self._resolved(search)).page]

    def search(self, search: Search) -> Hits:
        search = self._resolved(search)
        matches = self._match(search)
        hits = []
        for start in range(0, len(matches.page), _ARTICLES_AT_ONCE):
            part = matches.page[start : start + _ARTICLES_AT_ONCE]
            articles = self.get([found for found, _ in part])
            hits += [
                describe_hit(articles[found], entity, search) for found, entity in part if found in articles
            ]
        return Hits(total=matches.total, hits=hits)

    @abstractmethod
    def _match(self, search: Search) -> Matches:
        """Ties go to the newer article, and then to the lower key."""
