"""All that is known of names at one moment: the built-in tables, and the user's imports and aliases."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial

from pipeline.identity.aliases import Alias, Aliases
from pipeline.identity.builtin import built_in
from pipeline.identity.entries import Entry, Identity, Match, Source, id_key, name_key
from pipeline.identity.matching import Find, find_matches
from pipeline.identity.names import Name, known_form, read_name
from pipeline.identity.spelling import CACHE_SIZE, bare, is_abbreviation, key_of
from pipeline.identity.splitting import find_stranger_forms

# Raise it when a change to the code gives other ids, so that `relink` sees that there is work to do.
_RULES = 2
_FULL_NAMES = frozenset({"name", "alias", "abbreviation", "people", "national", "variant", "respelled"})


class Knowledge:
    """It never changes: an edit of the user's files makes a new one. Any number of threads may use it."""

    def __init__(self, aliases: Aliases | None = None, imported: Source | None = None) -> None:
        self.aliases = aliases or Aliases()
        self._imported = imported
        self.name = lru_cache(CACHE_SIZE)(self._name)
        self.known_form = lru_cache(CACHE_SIZE // 4)(partial(known_form, self.name))
        self.strangers = lru_cache(CACHE_SIZE // 4)(partial(find_stranger_forms, self.name))
        self.alias_of = lru_cache(CACHE_SIZE // 4)(self._alias_of)
        self.identity_of = lru_cache(CACHE_SIZE)(self._identity_of)

    @cached_property
    def version(self) -> str:
        """The same wherever the content is: `1.5d41402a+imported.7d793037+aliases.9a0364b9`."""
        imported = f"+imported.{self._imported.version}" if self._imported else ""
        aliases = f"+aliases.{self.aliases.version}" if self.aliases else ""
        return f"{_RULES}.{built_in().version}{imported}{aliases}"

    @cached_property
    def find(self) -> Find:
        """The entries that are filed under a key."""
        if not self._imported:
            return built_in().find
        return lru_cache(CACHE_SIZE // 4)(partial(_find_with, self._imported))

    def entry(self, id: str) -> Entry | None:
        """Towns are found by name alone."""
        return next((entry for entry, _ in self.find(id_key(id))), None)

    def country(self, code: str) -> Entry | None:
        return built_in().countries.get(code)

    def sole_entry(self, name: str, type: str | None) -> Entry | None:
        """The known entity that a full name plainly stands for, with no article around it."""
        matches = find_matches(self.find, bare(name), type)
        fitting = [
            entry
            for entry, how in matches.items()
            if how in _FULL_NAMES
            and type in (None, entry.type)
            and (how != "abbreviation" or not name.islower())
            and entry.is_meant_by(bare(name))
        ]
        fitting.sort(key=lambda entry: -entry.fame)
        if not fitting or (fitting[0].kind == "city" and fitting[0].fame < 2 and type != "place"):
            return None
        return fitting[0] if len(fitting) == 1 or fitting[0].fame - fitting[1].fame >= 1 else None

    def _name(self, text: str, type: str) -> Name:
        return read_name(self.find, text, type)

    def _alias_of(self, entry: Entry) -> Alias | None:
        """An alias for one of a known entity's names is for the entity, under all its names."""
        for name in (entry.name, *entry.aliases):
            for alias in self.aliases.named(name, entry.type, is_written=name is entry.name):
                meant = self.sole_entry(name, alias.entity_type)
                if meant and meant.id == entry.id:
                    return alias
        return None

    def _identity_of(self, alias: Alias, found_type: str) -> Identity | None:
        """An alias has the links of the known entity that its name, or else one of its others, stands for."""
        if alias.is_ignored:
            return None
        names = (alias.name, *(other for other in alias.others if not is_abbreviation(other)))
        entry = self.sole_entry(alias.name, alias.type)
        type = alias.type or (entry.type if entry else "organization" if alias.has_ticker else found_type)
        is_same_name = entry and (
            entry.kind == "country" or is_abbreviation(alias.name) or entry.name == alias.name
        )
        derived = (
            entry.id
            if entry and is_same_name
            else f"{type}:{name_key(bare(alias.name), type) or key_of(alias.name)}"
        )
        if not entry:
            others = {found.id: found for name in names[1:] if (found := self.sole_entry(name, type))}
            entry = next(iter(others.values())) if len(others) == 1 else None
        return Identity(alias.id or derived, alias.name, type, entry, alias.ticker or "")


def _find_with(imported: Source, key: str) -> Sequence[Match]:
    found = {entry.id: Match(_extended(entry, imported), how) for entry, how in built_in().find(key)}
    for entry, how in imported.find(key):
        ours = built_in().entries.get(entry.id)
        found.setdefault(entry.id, Match(_extended(ours, imported) if ours else entry, how))
    return list(found.values())


def _extended(ours: Entry, imported: Source) -> Entry:
    """An import adds names and links to a built-in entity. Only an alias overrules what it has."""
    joined = replace(ours)
    for theirs, _ in imported.find(id_key(ours.id)):
        joined.absorb(theirs)
    return joined


@cache
def default_knowledge() -> Knowledge:
    """The built-in tables alone."""
    return Knowledge()
