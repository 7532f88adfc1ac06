"""The knowledge that ships with newsrank."""

import gzip
import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from pipeline.identity.entries import NATIONAL_KINDS, Entry, Match, keys_of
from pipeline.identity.spelling import CACHE_SIZE, key_of
from pipeline.identity.tables import read_row, read_table

DATA = Path(__file__).with_name("data")
TOWNS = DATA / "compiled" / "towns.tsv.gz"
_NICKNAMES = DATA / "compiled" / "nicknames.tsv"
WEIGHTS = DATA / "weights.json"


def table_files() -> list[Path]:
    """Where two rows have one id, the earlier one's facts win."""
    return [path for folder in ("written", "compiled") for path in sorted((DATA / folder).glob("*.txt"))]


def read_entries(paths: Iterable[Path]) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for path in paths:
        for entry in read_table(path.read_text(encoding="utf-8").splitlines()):
            if (first := entries.setdefault(entry.id, entry)) is not entry:
                first.absorb(entry)
    return entries


class BuiltIn:
    """The tables are indexed at the start. The towns are many, so each is read when it is first asked for."""

    def __init__(self) -> None:
        tables = table_files()
        self.entries = read_entries(tables)
        self.countries = {entry.country: entry for entry in self.entries.values() if entry.kind == "country"}
        self._matches: dict[str, list[Match]] = {}
        for entry in self.entries.values():
            for key, how in keys_of(entry).items():
                self._matches.setdefault(key, []).append(Match(entry, how))
        self._towns = _read_pairs(gzip.decompress(TOWNS.read_bytes()))
        self._with_towns = lru_cache(CACHE_SIZE // 4)(self._read_towns)
        self._nicknames = _read_pairs(_NICKNAMES.read_bytes())
        content = b"".join(path.read_bytes() for path in (*tables, TOWNS, _NICKNAMES, WEIGHTS))
        self.version = hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:8]

    def find(self, key: str) -> Sequence[Match]:
        return self._with_towns(key) if key in self._towns else self._matches.get(key, ())

    def _read_towns(self, key: str) -> Sequence[Match]:
        rows = (town.split(" ", 2) for town in self._towns[key].split("\t"))
        towns = (read_row(row, kind, country) for kind, country, row in rows)
        return [
            *self._matches.get(key, ()),
            *(Match(town, "name" if town.id.endswith(f":{key}") else "alias") for town in towns),
        ]

    @cached_property
    def country_codes(self) -> dict[str, str]:
        """By the key of each name of a country or its people. The better known keeps what two share."""
        countries = sorted(self.countries.values(), key=lambda country: country.fame)
        return {key: country.country for country in countries for key in keys_of(country)}

    @cached_property
    def generic_words(self) -> frozenset[str]:
        """The words in the names of more than one country's parties and public bodies."""
        bodies = [entry for entry in self.entries.values() if entry.kind in NATIONAL_KINDS]
        names = (
            (entry.country, name)
            for entry in bodies
            for name in (entry.name, *entry.aliases, entry.links.get("wikipedia", ""))
        )
        countries = Counter(
            word
            for _, word in {(country, word) for country, name in names for word in key_of(name).split("-")}
        )
        return frozenset(word for word, count in countries.items() if count > 1)

    def is_given_name(self, key: str) -> bool:
        return key in self._nicknames

    def other_forms(self, given_name: str) -> list[str]:
        """Its nicknames, and the names that it is a nickname for."""
        return self._nicknames.get(given_name, "").split()


def _read_pairs(content: bytes) -> dict[str, str]:
    return dict(line.split("\t", 1) for line in content.decode().splitlines())


@cache
def built_in() -> BuiltIn:
    return BuiltIn()
