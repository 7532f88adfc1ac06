"""Looks a name up as it stands, and then in the ways in which news varies it."""

import re
from collections.abc import Callable, Iterator, Sequence

from pipeline.identity.builtin import built_in
from pipeline.identity.entries import (
    GENERATIONS,
    NATIONAL_KINDS,
    UNTYPED,
    Entry,
    Match,
    sound_key,
    without_description,
)
from pipeline.identity.spelling import (
    key_of,
    organization_key,
    person_key,
    sound_of,
    without_title,
)
from schemas.ranked import ENTITY_TYPES

Find = Callable[[str], Sequence[Match]]

AREA_KINDS = frozenset({"country", "state", "region"})
FAMOUS = 3

_KIND_OF_PLACE = re.compile(
    r"^(?:[\w.-]+ (?=[a-z]|(?:State|Province) of))?(?:[Ss]tate|[Pp]rovince|[Cc]ity|town) of (?=[A-Z])"
)
_KIND_AFTER_PLACE = re.compile(r"-(?:province|state|region|city|governorate|prefecture|oblast)$")
_REGIONAL_ARM = re.compile(r"(?:-of)?-(?:(?:north-)?america|usa?|uk|europe)$")
_KIND_OF_CLUB = re.compile(r"^(?:a?fc)-|-(?:a?fc|football-club)$")
_KIND_OF_OUTLET = re.compile(r"-(?:newspaper|magazine|news-agency|television|tv|news|online)$")
_OTHER_SCRIPTS = frozenset(
    "AE AF AM BD BG BH BY DZ EG ER ET GE GR IL IQ IR JO KG KW KZ LB LY MA MR OM PK PS QA RU SA SD SO SY TJ "  # noqa: SIM905
    "TM TN UA UZ YE".split()
)
_LONGEST_COUNTRY = 3


def find_matches(find: Find, name: str, type: str | None) -> dict[Entry, str]:
    """The name as it stands. Failing that, as a person's, an organization's or a place's may be varied."""
    key = key_of(name)
    matches: list[tuple[Entry, str]] = [*find(key)]
    if type != "person" and (firms_key := organization_key(name)) != key:
        matches += [match for match in find(firms_key) if match.entry.type == "organization"]
    if not matches and type in ("person", None):
        matches += _people(find, name)
    if not matches and type in ("place", None):
        matches += _places(find, name)
    if not matches and type != "person" and "-" in key:
        matches += _organizations(find, name)
    if not matches and type not in ("person", "place", None) and without_title(name) != name:
        matches += _people(find, name)
    if not matches and type == "product":
        matches += _products(find, name)
    found: dict[str, tuple[Entry, str]] = {}
    for entry, how in matches:
        for each in map(entry.typed, [type] if type else ENTITY_TYPES) if entry.kind == UNTYPED else [entry]:
            found.setdefault(each.id, (each, how))
    return dict(found.values())


def place_name(name: str) -> str:
    """`northern state of Ohio` is `Ohio`, and `Lyon, France` is `Lyon`."""
    return (_KIND_OF_PLACE.sub("", name) if " of " in name else name).partition(", ")[0]


def find_areas(find: Find, name: str) -> list[Entry]:
    """The countries and regions that may stand after a town and a comma."""
    key = key_of(name)
    return [
        entry for entry, how in (*find(key), *find(f",{key}")) if entry.kind in AREA_KINDS and how != "people"
    ]


def is_in(place: Entry, area: Entry) -> bool:
    if area.kind == "country":
        return place.country == area.country and place.id != area.id
    return place.region == area.name


def _places(find: Find, name: str) -> Iterator[tuple[Entry, str]]:
    key = key_of(place_name(name))
    places = [match for match in find(key) if match.entry.type == "place"]
    if name.endswith(".") or name.isupper():
        places += find(f",{key}")
    if not places and (shorter := _KIND_AFTER_PLACE.sub("", key)) != key:
        kinds = ("city",) if key.endswith("city") else ("state", "region")
        places = [match for match in find(shorter) if match.entry.kind in kinds]
    areas = find_areas(find, name.partition(", ")[2]) if ", " in name else []
    for entry, how in places:
        if not areas:
            yield entry, how
        elif any(is_in(entry, area) or entry.country == area.country != "" == entry.region for area in areas):
            yield entry, "national"


def _organizations(find: Find, name: str) -> Iterator[tuple[Entry, str]]:
    key = organization_key(name)
    for shorter, kinds in (
        (without_description(key), ("company", "organization", "brand")),
        (_REGIONAL_ARM.sub("", key), ("company", "brand")),
        (key.replace("-and-", "-"), ("company", "organization", "brand")),
        (_KIND_OF_CLUB.sub("", key), ("team",)),
        (_KIND_OF_OUTLET.sub("", key), ("outlet",)),
        (key.removesuffix("-party"), ("party",)),
    ):
        if shorter != key:
            yield from (
                (entry, "trimmed") for entry, how in find(shorter) if entry.kind in kinds and how != "short"
            )
    yield from _national_bodies(find, key, is_possessive="'s " in name or "’s " in name)


def _products(find: Find, name: str) -> Iterator[tuple[Entry, str]]:
    """In the plural, or after its maker's name: "iPhones", "Tesla Cybertruck"."""
    key = key_of(name)
    for singular in (key[:-1], key.removesuffix("es")) if key.endswith("s") else ():
        yield from ((entry, "trimmed") for entry, _ in find(singular) if entry.type == "product")
    maker, _, rest = key.partition("-")
    for entry, _ in find(rest):
        if entry.type == "product" and key_of(entry.owner) == maker:
            yield entry, "trimmed"


def _national_bodies(find: Find, key: str, *, is_possessive: bool) -> Iterator[tuple[Entry, str]]:
    """The names that say whose a body is: "Australia's Senate", "Indian Supreme Court", "Senate of Italy"."""
    words, code_of = key.split("-"), built_in().country_codes.get
    body, _, whose = key.replace("-of-the-", "-of-").rpartition("-of-")
    readings = [(whose, body)] if body else []
    readings += [
        ("-".join(words[:n]), "-".join(words[n:])) for n in range(1, min(_LONGEST_COUNTRY + 1, len(words)))
    ]
    for whose, body in readings:
        if not (country := code_of(whose)):
            continue
        for entry, how in find(body):
            is_a_body = entry.kind in NATIONAL_KINDS or (is_possessive and entry.type == "organization")
            if is_a_body and entry.country == country and how != "short":
                yield entry, "national"


def _people(find: Find, name: str) -> Iterator[tuple[Entry, str]]:
    key = person_key(name)
    if key != key_of(name):
        untitled = (*find(key_of(without_title(name))), *find(key))
        if people := [match for match in untitled if match.entry.type == "person"]:
            yield from people
            return
    words = key.split("-")
    is_double = "-" in name.rpartition(" ")[2]
    for entry, _ in find(sound_key(key)) if key else ():
        if (how := _variant(words, entry)) and not (is_double and how == "variant"):
            yield entry, how
    # "Republican Ada Okafor", but not "Mary Ada Okafor".
    if len(words) > 2 and not built_in().is_given_name(words[0]):
        for start in range(1, len(words) - 1):
            rest = find("-".join(words[start:]))
            yield from (
                (entry, "trimmed") for entry, how in rest if entry.type == "person" and how != "surname"
            )


def _variant(words: list[str], entry: Entry) -> str | None:
    """How a name differs from a known person's whose last name sounds the same."""
    is_transliterated = entry.country in _OTHER_SCRIPTS
    if len(words) == 1:
        return "surname" if is_transliterated and len(words[0]) > 5 else None
    is_famous, sound = entry.fame >= FAMOUS, _run_together(words)
    for known in (person_key(name).split("-") for name in (entry.name, *entry.aliases) if " " in name):
        if (is_transliterated or (is_famous and words[-1] == known[-1])) and sound == _run_together(known):
            return "respelled"
        # Two middle initials or a "Jr." are there to tell a person from a relative.
        if (
            words[-1] != known[-1]
            or f"-{words[-1]}" in GENERATIONS
            or len(words) > 2 + is_famous
            or len(known) != 2
        ):
            continue
        if words[0] == known[0] or known[0] in built_in().other_forms(words[0]):
            return "variant"
    return None


def _run_together(words: list[str]) -> str:
    return sound_of("-".join(words)).replace("-", "")
