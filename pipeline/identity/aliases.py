"""A user's own merges, tickers and ids, and names to ignore."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pipeline.identity.spelling import bare, is_abbreviation, key_of, organization_key, person_key

IGNORE = "ignore"


@dataclass(frozen=True, slots=True)
class Alias:
    """One entity of the user's. With the type `ignore`, it is left out of every result.

    Args:
        name: What results call it.
        others: Its other names. One in capitals, such as a ticker, matches only in capitals.
        type: By default the known entity's, or else what the model finds in each article.
        id: By default, derived from the type and the name.
        ticker: One more name, which results also give in `links`.
    """

    name: str
    others: tuple[str, ...] = ()
    type: str | None = None
    id: str | None = None
    ticker: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "others", tuple(self.others))

    @property
    def is_ignored(self) -> bool:
        return self.type == IGNORE

    @property
    def entity_type(self) -> str | None:
        return None if self.is_ignored else self.type

    @property
    def has_ticker(self) -> bool:
        return bool(self.ticker) or any(map(is_abbreviation, self.others))


class Aliases:
    """Finds the aliases that a name falls under, in a time that doesn't depend on how many there are."""

    def __init__(self, aliases: Iterable[Alias] = ()) -> None:
        self._by_key: defaultdict[str, list[Alias]] = defaultdict(list)
        self._tickers: defaultdict[str, list[Alias]] = defaultdict(list)
        self._descriptions: defaultdict[str, list[Alias]] = defaultdict(list)
        self._by_id: dict[str, Alias] = {}
        self._listed = list(aliases)
        for alias in self._listed:
            self._add(alias)
        self.version = hashlib.sha256(repr(sorted(map(repr, self._listed))).encode()).hexdigest()[:8]

    def _add(self, alias: Alias) -> None:
        if alias.id:
            self._by_id.setdefault(alias.id, alias)
        if alias.ticker and alias.ticker not in alias.others:
            self._tickers[key_of(alias.ticker)].append(alias)
        for position, form in enumerate(map(bare, (alias.name, *alias.others))):
            if is_abbreviation(form) and (position or alias.is_ignored):
                self._tickers[key_of(form)].append(alias)
                continue
            for key in _keys(form, alias.entity_type):
                self._by_key[key].append(alias)
            if form[:1].islower():
                self._descriptions[key_of(form)].append(alias)

    def __iter__(self) -> Iterator[Alias]:
        return iter(self._listed)

    def __bool__(self) -> bool:
        return bool(self._by_key or self._tickers)

    @property
    def has_descriptions(self) -> bool:
        return bool(self._descriptions)

    def named(self, name: str, type: str | None, *, is_written: bool = True) -> Sequence[Alias]:
        """Those of this type first. A ticker matches only a name that is written so, and in capitals."""
        name = bare(name)
        found = self._tickers.get(key_of(name)) if is_written and name.isupper() else None
        found = found or next((self._by_key[key] for key in _keys(name, type) if key in self._by_key), [])
        return sorted(found, key=lambda alias: alias.type != type) if len(found) > 1 else found

    def described(self, description: str) -> Sequence[Alias]:
        """An unnamed entity matches only an alias in lower case: an apple is not Apple."""
        return self._descriptions.get(key_of(description), ())

    def with_id(self, id: str) -> Alias | None:
        return self._by_id.get(id)


def _keys(name: str, type: str | None) -> Iterable[str]:
    keys = [key_of(name)]
    if type in (None, "person"):
        keys.append(person_key(name))
    if type not in ("person", "place"):
        keys.append(organization_key(name))
    return dict.fromkeys(keys)
