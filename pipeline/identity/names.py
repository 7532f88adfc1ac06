"""Chooses an entity's name from its mentions, and gives an unknown name its id."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from pipeline.identity.candidates import place_name
from pipeline.identity.entries import Identity, name_key
from pipeline.identity.spelling import (
    CACHE_SIZE,
    bare,
    is_plainly_an_organization,
    key_of,
    spells,
    without_title,
)
from schemas.ranked import Mention


def texts_of(mentions: Sequence[Mention], kind: str) -> list[str]:
    """The text's come first: headlines shorten names and change their case."""
    texts = [mention.text for mention in mentions if mention.kind == kind and mention.field != "title"]
    if mentions[0].field == "title":
        texts += [mention.text for mention in mentions if mention.kind == kind and mention.field == "title"]
    return texts


def choose_description(texts: Sequence[str]) -> str:
    return _commonest([bare(text) for text in texts]) if len(texts) > 1 else bare(texts[0]) if texts else ""


def choose_name(texts: Sequence[str], type: str) -> str:
    """The fullest ordinary name."""
    forms = list(map(bare, texts))
    distinct = dict.fromkeys(forms)
    if len(distinct) == 1:
        return forms[0]
    if type == "person":
        return _personal_name(forms)
    # An article gives a name in full once and then shortens it, unless it began with the short one.
    commonest = _commonest(forms)
    first = next(form for form in distinct if holds(form, commonest) or spells(commonest, form))
    return next((form for form in distinct if spells(first, form)), first)


def _commonest(forms: list[str]) -> str:
    keys = list(map(key_of, forms))
    counts = Counter(keys)
    return forms[keys.index(max(counts, key=counts.__getitem__))]


def _personal_name(forms: list[str]) -> str:
    counts = Counter(map(without_title, forms))
    commonest = set(key_of(max(counts, key=counts.__getitem__)).split("-"))
    related = [name for name in counts if commonest.intersection(key_of(name).split("-"))] or list(counts)
    return max(related, key=lambda name: (" " in name, counts[name], -name.count(" ")))


def holds(longer: str, shorter: str) -> bool:
    return f"-{key_of(shorter)}-" in f"-{key_of(longer)}-"


@lru_cache(CACHE_SIZE)
def unlinked(name: str, type: str) -> Identity | None:
    """The identity of a name that is not known, and that the model gave this type."""
    if is_plainly_an_organization(name):
        type = "organization"
    shown = without_title(name) if type == "person" else place_name(name) if type == "place" else name
    key = name_key(shown, type)
    return Identity(f"{type}:{key}", shown, type) if key else None


def described(description: str, type: str) -> Identity | None:
    key = key_of(description)
    return Identity(f"{type}:{key}", description, type) if key else None
