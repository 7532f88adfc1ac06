"""The known entities that a name may stand for, each with what speaks for it before the article is read."""

from typing import NamedTuple

from pipeline.identity.builtin import built_in
from pipeline.identity.entries import (
    NATIONAL_KINDS,
    Entry,
)
from pipeline.identity.matching import FAMOUS, Find, find_matches
from pipeline.identity.spelling import (
    is_abbreviation,
    is_plainly_an_organization,
    key_of,
    person_key,
)
from schemas.ranked import ENTITY_TYPES

Features = list[tuple[str, float]]

SURE_TYPES = frozenset({"person", "organization", "place"})

_NEAR_IN_FAME = 1
_NAMED_BY_LETTERS = frozenset({"company", "brand", "league", "concept"})
_KNOWN_FIRM = 2


class Candidate(NamedTuple):
    """
    Args:
        how: How the name fits: a `How`, or `variant`, `respelled`, `trimmed` or `national`.
        reliance: Which of the linker's weights for the article's country apply.
        needs_backing: Whether the name is too common to mean it unless the article gives another sign.
    """

    entry: Entry
    how: str
    reliance: str
    needs_backing: bool
    features: Features


def find_candidates(find: Find, name: str, type: str) -> list[Candidate]:
    """`type` is the model's guess. A model with types of its own, such as `Method`, is of another field."""
    if type not in ENTITY_TYPES:
        return []
    if type != "organization" and is_plainly_an_organization(name):
        type = "organization"
    if not (matches := find_matches(find, name, type)):
        return []
    found = [
        _describe(entry, how, name, type, is_shared=len(matches) > 1)
        for entry, how in matches.items()
        if not _is_ruled_out(entry, how, name, type)
    ]
    for each in found if len(found) > 1 else ():
        lag = (
            max(other.entry.fame for other in found if other.entry.type == each.entry.type) - each.entry.fame
        )
        each.features.append(("behind a namesake", lag))
        if each.entry.kind == "city" and lag > _NEAR_IN_FAME:
            each.features.append(("outshone by a namesake", lag - _NEAR_IN_FAME))
    return found


def _is_ruled_out(entry: Entry, how: str, name: str, type: str) -> bool:
    if type != "person":
        return entry.type == "person" and " " not in name and entry.is_unsure(key_of(name))
    # A person may be called Chad or Paris, but not Germans or New Zealand.
    return entry.type == "place" and how != "people" and name.istitle() and " " not in name


def _describe(entry: Entry, how: str, name: str, type: str, *, is_shared: bool) -> Candidate:
    key = key_of(name)
    is_one_word = "-" not in (person_key(name) if how == "surname" else key)
    is_town = entry.kind == "city" and entry.fame < FAMOUS
    features: Features = [
        (f"how {how}", 1),
        ("fame of a surname" if how == "surname" else "fame", entry.fame - 2),
    ]
    if is_one_word and how not in ("surname", "abbreviation", "people"):
        features.append((f"one word for {entry.type}", 1))
    if is_town or entry.kind == "country":
        features.append(("town" if is_town else "country", 1))
    if type == "person" and entry.type != "person" and built_in().is_given_name(key):
        features.append(("a given name", 1))
    if type != entry.type and how != "people":
        is_sure = type in SURE_TYPES and entry.type in SURE_TYPES
        features.append((f"{type} as {entry.type}" if is_sure else f"vague as {entry.type}", 1))
        if type == "place" and entry.kind == "team":
            features.append(("place as team", 1))
        if is_sure and not is_one_word:
            features.append(("other type, long name", 1))
    if how == "abbreviation" and name == entry.name and len(key) > 2 and entry.kind in _NAMED_BY_LETTERS:
        features.append(("letters that are its name", 1))
    elif how == "abbreviation" and not (name.isupper() or name[-1].isupper()):
        features.append(
            ("short abbreviation in lower case" if len(key) < 4 else "abbreviation in lower case", 1)
        )
    elif how != "abbreviation" and len(key) < 4 and is_abbreviation(name):
        features.append(("word in capitals", 1))
    if name.islower() and not entry.name.islower():
        features.append(("lower case", 1))
    needs_backing = (
        entry.is_unsure(key)
        # Teams go by the names of towns and of common things: "Leeds", "Palace", "the Heat".
        or (entry.kind == "team" and how == "alias" and is_one_word)
        # "Lincoln" is seldom Lincoln Financial.
        or (how == "short" and is_shared and entry.kind == "company" and entry.fame < _KNOWN_FIRM)
    )
    return Candidate(entry, how, _reliance(entry, how, key), needs_backing, features)


def _reliance(entry: Entry, how: str, key: str) -> str:
    if not entry.country or entry.kind == "country" or how == "national":
        return "none"
    if entry.kind in NATIONAL_KINDS and _is_generic(entry, how, key):
        return "national"
    # News agencies are cited wherever the news is, and a firm such as BMW has no other name abroad.
    is_global = entry.kind == "outlet" or (entry.kind in _NAMED_BY_LETTERS and key == key_of(entry.name))
    if how == "surname" or (how == "abbreviation" and not is_global):
        return how
    return "town" if entry.kind == "city" and entry.fame <= FAMOUS else "name"


def _is_generic(entry: Entry, how: str, key: str) -> bool:
    """Whether another country's body may well go by this name: "Senate" may, and "Bundestag" won't."""
    if how == "people" or any(
        other.country != entry.country for other, _ in built_in().find(key) if other.kind in NATIONAL_KINDS
    ):
        return not _names_a_country(key)
    if entry.fame >= 4 and entry.kind == "agency" and (how == "name" or "-" not in key):
        return False
    return (
        how != "abbreviation"
        and built_in().generic_words.issuperset(key.split("-"))
        and not _names_a_country(key)
    )


def _names_a_country(key: str) -> bool:
    words = key.split("-")
    parts = {"-".join(part) for length in (1, 2) for part in (words[:length], words[-length:])}
    return not parts.isdisjoint(built_in().country_codes)
