"""A known entity, and the keys under which a source of knowledge files it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Protocol

from pipeline.identity.spelling import (
    bare,
    initials_of,
    is_abbreviation,
    key_of,
    organization_key,
    person_key,
    sound_of,
    without_title,
)

_KINDS = {
    "person": "politician royal executive athlete artist figure",
    "organization": "company brand party legislature court agency military armed international nonprofit "
    "university outlet exchange team league band",
    "place": "country state region water landmark city",
    "product": "product",
    "event": "event",
    "concept": "concept",
}
TYPE_OF_KIND = {kind: type for type, kinds in _KINDS.items() for kind in kinds.split()}
# The kind of an imported row with no type. It takes the type that the model finds.
UNTYPED = "untyped"
# Each country has its own of these, and many go by the same names.
NATIONAL_KINDS = frozenset({"party", "legislature", "court", "agency", "military"})

# What news leaves off the end of a firm's name.
_DESCRIPTIONS = frozenset(
    "and group holding holdings companies international worldwide global technologies technology systems "  # noqa: SIM905
    "motor motors industries pharmaceutical pharmaceuticals therapeutics communications entertainment "
    "platforms brands enterprises financial services resources laboratories networks software solutions "
    "stores bancorp".split()
)
_MEMBERS = ("crats", "ists", "als", "ives", "ans", "Greens", "Dems")
GENERATIONS = ("-jr", "-sr", "-ii", "-iii", "-iv")
_REUTERS_SUFFIX = re.compile(r"\.(?:N|O|OQ|K|A|P)$")
_SHARE_CLASS = re.compile(r"(?<=[A-Z])[./ ]([AB])$")

# How a name stands for its entity. `people` is a word for its inhabitants or members, and `postal` is a
# state's short form after a town.
How = Literal["name", "alias", "abbreviation", "people", "postal", "short", "surname", "sound", "code"]


@dataclass(slots=True, eq=False)
class Entry:
    """
    Args:
        kind: Finer than the type: `company`, `team`. Where that is not known, it is the type.
        fame: From about 1, for one that few readers know, to 4.
        region: The name of the state or province that a place is in.
        owner: The name of the firm that owns it.
        related: Names that its articles tend to hold.
        unsure: Those of its names that as often mean something else, such as "Commission" or "CCTV".
    """

    id: str
    name: str
    type: str
    kind: str
    fame: float
    links: dict[str, str] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    postal: tuple[str, ...] = ()
    tickers: tuple[str, ...] = ()
    region: str = ""
    owner: str = ""
    related: tuple[str, ...] = ()
    unsure: tuple[str, ...] = ()

    @property
    def country(self) -> str:
        return self.links.get("country", "")

    def is_unsure(self, key: str) -> bool:
        return any(key_of(bare(name)) == key for name in self.unsure) if self.unsure else False

    def is_meant_by(self, typed: str) -> bool:
        """With no article to go by, an unsure name means only a firm, and only with its capital."""
        return not self.is_unsure(key_of(typed)) or (
            self.kind in ("company", "brand") and not typed.islower()
        )

    def resembles(self, name: str) -> bool:
        """Whether the name starts as one of its own does, or one of the two gives the other's initials."""
        first, initials = key_of(bare(name)).partition("-")[0], initials_of(name)
        for own in (self.name, *self.aliases):
            own_first = key_of(bare(own)).partition("-")[0]
            if first[:5] == own_first[:5] or own_first in initials or first in initials_of(own):
                return True
        return False

    def typed(self, type: str) -> "Entry":
        return replace(self, id=f"{type}:{self.id.partition(':')[2]}", type=type, kind=type)

    def absorb(self, other: "Entry") -> None:
        """Takes from another account of the same entity what this one lacks."""
        self.links = other.links | self.links
        names = (*self.aliases, other.name, *other.aliases)
        self.aliases = tuple(name for name in dict.fromkeys(names) if name != self.name)
        self.people = tuple(dict.fromkeys(self.people + other.people))
        self.tickers = tuple(dict.fromkeys(self.tickers + other.tickers))
        self.related = tuple(dict.fromkeys(self.related + other.related))
        self.unsure = tuple(dict.fromkeys(self.unsure + other.unsure))
        self.postal = self.postal or other.postal
        self.region = self.region or other.region
        self.owner = self.owner or other.owner


class Identity(NamedTuple):
    """What a result says of who or what an entity is. `entry` is the known entity that it was linked to."""

    id: str
    name: str
    type: str
    entry: Entry | None = None
    ticker: str = ""

    @classmethod
    def of(cls, entry: Entry) -> "Identity":
        return cls(entry.id, entry.name, entry.type, entry)

    @property
    def links(self) -> dict[str, str]:
        known = self.entry.links if self.entry else {}
        return known | {"ticker": self.ticker} if self.ticker else known


class Match(NamedTuple):
    entry: Entry
    how: How


class Source(Protocol):
    """A table of entries, each filed under its `keys_of`. `version` changes with its content."""

    version: str

    def find(self, key: str) -> Sequence[Match]: ...


def name_key(name: str, type: str) -> str:
    """The part of an id that comes from a name."""
    if type == "person":
        return person_key(name)
    return organization_key(name) if type == "organization" else key_of(name)


def id_key(id: str) -> str:
    return f"={id}"


def owner_key(name: str) -> str:
    return f"<{organization_key(bare(name))}"


def code_key(code: str) -> str:
    """Of a ticker or an ISIN. `TSLA.O` is `TSLA`, and `BRK.B` is `BRK-B`."""
    return "$" + _REUTERS_SUFFIX.sub("", _SHARE_CLASS.sub(r"-\1", code.upper()))


def root_key(ticker: str) -> str:
    """Of a ticker on any exchange."""
    return "$" + code_key(ticker).partition(".")[0]


def sound_key(key: str) -> str:
    """Of a person's last name, however it is transliterated."""
    name = key.rpartition("-")[0] if key.endswith(GENERATIONS) else key
    return "~" + sound_of(name.rpartition("-")[2])


def without_description(key: str) -> str:
    """`sumi-motor-group` is `sumi`."""
    rest, _, last = key.rpartition("-")
    return without_description(rest) if rest and last in _DESCRIPTIONS else key


def keys_of(entry: Entry) -> dict[str, How]:
    """Where two forms share a key, the earlier says how it matches."""
    keys: dict[str, How] = {}
    for key, how in _keys(entry):
        keys.setdefault(key, how)
    keys.pop("", None)
    return keys


def _keys(entry: Entry) -> Iterator[tuple[str, How]]:
    yield id_key(entry.id), "code"
    for people in entry.people:
        yield key_of(people), "people"
        yield key_of(people + "s"), "people"
    for name in (entry.name, *entry.aliases):
        how: How = "abbreviation" if is_abbreviation(name) else "name" if name is entry.name else "alias"
        if entry.kind == "party" and how == "alias" and name.endswith(_MEMBERS):
            how = "people"
        yield from ((key, how) for key in _spellings(name, entry))
    yield from _short_forms(entry)
    yield from ((f",{key_of(form)}", "postal") for form in entry.postal)
    for ticker in entry.tickers:
        yield code_key(ticker), "code"
        yield root_key(ticker), "code"
    if isin := entry.links.get("isin"):
        yield code_key(isin), "code"
    if entry.owner:
        yield owner_key(entry.owner), "code"


def _spellings(name: str, entry: Entry) -> Iterator[str]:
    plain = bare(name)
    yield key_of(plain)
    if entry.type == "organization":
        yield organization_key(plain)
    if name.endswith(("'s", "’s")):
        yield key_of(plain + "s")
    if not name.isascii():
        yield key_of(plain.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue"))


def _short_forms(entry: Entry) -> Iterator[tuple[str, How]]:
    if entry.type == "person":
        for name in (entry.name, *entry.aliases):
            if " " in name:
                yield sound_key(key_of(name)), "sound"
        words = key_of(without_title(entry.name)).split("-")
        last = len(words) - entry.id.endswith(GENERATIONS)
        if entry.kind != "royal":
            yield from (("-".join(words[start:]), "surname") for start in range(1, last))
    elif entry.kind == "party":
        for name in (entry.name, *entry.aliases):
            if name.endswith(" Party"):
                yield key_of(name.removesuffix(" Party")), "short"
            elif name.endswith("s") and not name.isupper():
                yield key_of(name[:-1]), "people" if " " in name else "short"
    elif entry.kind in ("company", "organization"):
        for name in (entry.name, *entry.aliases):
            if len(short := without_description(organization_key(bare(name)))) > 2:
                yield short, "short"
