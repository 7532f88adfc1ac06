"""Which articles `newsrank delete` was asked to remove."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from schemas.errors import NewsrankError
from streamer.stores.base import Store
from streamer.stores.search import Search

_IDS_AT_ONCE = 500


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Some ids, or all that pass both filters."""

    ids: list[str] = field(default_factory=list)
    source: str | None = None
    before: datetime | None = None

    def __post_init__(self) -> None:
        # An unset variable in a script must not widen a deletion.
        if any(not given.strip() for given in (*self.ids, self.source) if given is not None):
            raise NewsrankError("An id or a source can't be empty.")
        if bool(self.ids) == bool(self.source or self.before):
            raise NewsrankError("Give either the articles' ids, or --source and --before (one or both).")
        try:
            "".join(self.ids).encode()
        except UnicodeEncodeError:
            raise NewsrankError("An id is not valid UTF-8.") from None

    def count(self, store: Store) -> int:
        if self.ids:
            return sum(len(store.get(ids)) for ids in self.batches(store))
        return store.search(Search(source=self.source, until=self.before, limit=0)).total

    def batches(self, store: Store) -> Iterator[list[str]]:
        """Each must be deleted before the next is asked for."""
        if self.ids:
            distinct = list(dict.fromkeys(self.ids))
            yield from (distinct[at : at + _IDS_AT_ONCE] for at in range(0, len(distinct), _IDS_AT_ONCE))
            return
        while True:
            store.refresh(entities=False)
            if not (ids := store.find_ids(Search(source=self.source, until=self.before, limit=_IDS_AT_ONCE))):
                return
            yield ids

    def takes(self, *, source: str | None, time: datetime) -> bool:
        """Whether the filters take an article that is not in the store."""
        is_of_source = not self.source or self.source.lower() == (source or "").lower()
        return not self.ids and is_of_source and (not self.before or time < self.before)
