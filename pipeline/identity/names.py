"""An entity's name: which of its mentions gives it, and all that follows from it with no article."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from pipeline.identity.candidates import find_candidates
from pipeline.identity.entries import Identity, name_key
from pipeline.identity.linker import Shortlist, make_shortlist
from pipeline.identity.matching import Find, place_name
from pipeline.identity.spelling import (
    CACHE_SIZE,
    bare,
    initials_of,
    is_abbreviation,
    is_plainly_an_organization,
    key_of,
    spells,
    without_title,
)
from schemas.ranked import Mention

# Up to here, counting each item in turn is quicker than a table.
_FEW = 12
# A model sometimes cuts one off a firm's name.
_BARE_LEGAL_FORMS = frozenset({"inc", "corp", "ltd", "llc", "plc"})
_LEAST_LIKENESS = 0.93
_PARTICLES = frozenset({"abu", "al", "bin", "da", "de", "del", "di", "el", "la", "le", "st.", "van", "von"})
_FEWEST_LETTERS = 3


@dataclass(slots=True, eq=False)
class Name:
    """A name with the model's type. It is worked out once, since news repeats its names.

    Args:
        key: Of the name without a person's title.
        sure: Its identity, if no article could change that but by giving it as a short form.
        parts: Of a person's full name, the keys of the first name and of each way in which it may end.
    """

    text: str
    key: str
    is_abbreviation: bool
    shortlist: Shortlist
    sure: Identity | None
    parts: tuple[str, ...]


ReadName = Callable[[str, str], Name]


def read_name(find: Find, text: str, type: str) -> Name:
    shortlist = make_shortlist(text, find_candidates(find, text, type))
    untitled = without_title(text) if type == "person" else text
    key = key_of(untitled)
    sure = None
    # A famous town has small namesakes that only the words after it tell of.
    if shortlist.settled and not (type == "place" and shortlist.settled.kind == "city"):
        sure = Identity.of(shortlist.settled)
    elif not shortlist.candidates and ", " not in text:
        sure = unlinked(text, type)
    parts = _parts_of(key) if type == "person" and " " in untitled else ()
    return Name(text, key, is_abbreviation(text), shortlist, sure, parts)


def _parts_of(key: str) -> tuple[str, ...]:
    first, _, rest = key.partition("-")
    parts = [first]
    while rest:
        parts.append(rest)
        rest = rest.partition("-")[2]
    return tuple(parts)


def forms_of(mentions: Sequence[Mention], kind: str) -> list[str]:
    """Their `bare` texts. The headline's come last, since it shortens names and changes their case."""
    in_text: list[str] = []
    in_title: list[str] = []
    for mention in mentions:
        if mention.kind == kind:
            (in_title if mention.field == "title" else in_text).append(bare(mention.text))
    return in_text + in_title


def choose_description(mentions: Sequence[Mention]) -> str:
    forms = forms_of(mentions, "nominal")
    return _commonest(forms) if len(forms) > 1 else forms[0] if forms else ""


def choose_name(forms: Sequence[str], type: str) -> str:
    """The fullest ordinary name among several that are `bare`."""
    if type == "person":
        return _personal_name(list(map(without_title, forms)))
    return _fullest(tuple(dict.fromkeys(forms)), _commonest(forms))


def _commonest(forms: Sequence[str]) -> str:
    keys = list(map(key_of, forms))
    return forms[keys.index(_most_frequent(keys))]


def _most_frequent(items: Sequence[str]) -> str:
    if len(items) <= _FEW:
        return max(items, key=items.count)
    counts = dict.fromkeys(items, 0)
    for item in items:
        counts[item] += 1
    return max(counts, key=counts.__getitem__)


@lru_cache(CACHE_SIZE // 4)
def _fullest(forms: tuple[str, ...], commonest: str) -> str:
    """An article gives a name in full once and then shortens it, unless it began with the short one."""
    first = next(form for form in forms if holds(form, commonest) or spells(commonest, form))
    return next((form for form in forms if _is_short_for(first, form)), first)


def _is_short_for(short: str, name: str) -> bool:
    """Also "Ipsa" for its initials, and "UKHSA" or "ITC" for a name that has more letters or words."""
    if " " in short or " " not in name:
        return False
    key = key_of(short)
    if not is_abbreviation(short):
        return (len(key) > _FEWEST_LETTERS or short[-1].isupper()) and key in initials_of(name)
    is_in_capitals = len(key) >= _FEWEST_LETTERS and key.upper() in "".join(filter(str.isupper, name))
    return key in initials_of(name) or (is_in_capitals and not holds(name, short))


def known_form(read: ReadName, chosen: str, forms: tuple[str, ...], type: str) -> Name:
    """In place of a chosen name that is unknown or unsure, a known form that is fuller or spelled right."""
    name = read(chosen, type)
    if not all(each.needs_backing for each in name.shortlist.candidates):
        return name
    for other in (read(form, type) for form in forms if form != chosen):
        entry = next((each.entry for each in other.shortlist.candidates if each.how != "surname"), None)
        if entry and " " not in chosen and holds(other.text, chosen):
            return other
        if entry and type != "person" and _is_misspelled(name.key, (entry.name, *entry.aliases)):
            return read(entry.name, type) if other.is_abbreviation else other
    return name


def _is_misspelled(key: str, names: Sequence[str]) -> bool:
    return key.count("-") > 1 and bool(get_close_matches(key, list(map(key_of, names)), 1, _LEAST_LIKENESS))


def _personal_name(names: list[str]) -> str:
    commonest = _most_frequent(names)
    if " " in commonest:
        # "De Haan" is a surname.
        longer = (name for name in names if name.endswith(f" {commonest}"))
        return next(longer, commonest) if commonest.split()[0].lower() in _PARTICLES else commonest
    # Some sites' text runs a name into the card that it links to: "Okafor Ada OkaforMayor opens a bridge".
    full = [name for name in names if " " in name and name.count(commonest) < 2]
    words = set(key_of(commonest).split("-"))
    related = [name for name in full if not words.isdisjoint(key_of(name).split("-"))]
    # Of names that are as frequent, the shortest has no middle name.
    return _most_frequent(sorted(related, key=lambda name: name.count(" "))) if related else commonest


def holds(longer: str, shorter: str) -> bool:
    return f"-{key_of(shorter)}-" in f"-{key_of(longer)}-"


def unlinked(name: str, type: str) -> Identity | None:
    """The identity of a name that is not known, and that the model gave this type."""
    if is_plainly_an_organization(name):
        type = "organization"
    shown = without_title(name) if type == "person" else place_name(name) if type == "place" else name
    key = name_key(shown, type)
    return Identity(f"{type}:{key}", shown, type) if key and key not in _BARE_LEGAL_FORMS else None


def described(description: str, type: str) -> Identity | None:
    key = key_of(description)
    return Identity(f"{type}:{key}", description, type) if key else None
