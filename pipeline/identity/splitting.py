"""Parts the mentions that a model joined, where the knowledge shows them to be of two entities."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pipeline.analysis import FoundEntity
from pipeline.identity.builtin import built_in
from pipeline.identity.context import Context
from pipeline.identity.entries import root_key
from pipeline.identity.linker import HOUSEHOLD_FAME, link
from pipeline.identity.matching import Find
from pipeline.identity.names import Name, ReadName, holds
from pipeline.identity.places import pin
from pipeline.identity.spelling import abbreviates, bare, initials_of, key_of, without_title
from schemas.ranked import Mention

_SURE_PRIOR = 1.5
_MOST_PINNED = 30
_GENERATION = re.compile(r",? (?:[JS]r\.?|I{2,3})$")


def find_stranger_forms(read: ReadName, chosen: str, forms: tuple[str, ...], type: str) -> frozenset[str]:
    """Of the forms of an entity's name, those that are surely one other entity's."""
    name = read(chosen, type)
    longer = (form for form in forms if not holds(chosen, without_title(form)))
    others = {form: id for form in longer if (id := _other_entity(read(form, type), name))}
    first = next(iter(others.values()), None)
    return frozenset(form for form, id in others.items() if id == first)


def _other_entity(form: Name, name: Name) -> str | None:
    theirs, own = form.shortlist.candidates, {each.entry.id for each in name.shortlist.candidates}
    if any(each.entry.id in own for each in theirs):
        return None
    # A known name's letters would be known too, but for its plain initials: UPS is not the US Postal Service.
    if form.is_abbreviation and (
        form.key in initials_of(name.text) if own else abbreviates(form.key, name.key)
    ):
        return None
    shares_a_word = not set(form.key.split("-")).isdisjoint(name.key.split("-"))
    if not theirs:
        # A name of one word may be a nickname, and what follows from one may be the name in full.
        is_apart = own and not shares_a_word and "-" in form.key and "-" in name.key
        return form.key if is_apart else None
    if theirs[0].how == "surname":
        is_apart = form.shortlist.has_household_name and not built_in().is_given_name(form.key)
        return theirs[0].entry.id if is_apart else None
    # Letters that are another's, and don't shorten this known name.
    if (
        own
        and form.is_abbreviation
        and len(form.key) > 2
        and not shares_a_word
        and not _is_ticker(form, name)
    ):
        return theirs[0].entry.id
    # An unknown name that shares a word with a known one may be another way to write it.
    if form.shortlist.priors[0] < _SURE_PRIOR or (shares_a_word and not own and not form.parts):
        return None
    return theirs[0].entry.id


def _is_ticker(form: Name, name: Name) -> bool:
    tickers = (ticker for each in name.shortlist.candidates for ticker in each.entry.tickers)
    return root_key(form.text) in map(root_key, tickers)


def famous_relative(entity: FoundEntity, name: Name, context: Context, read: ReadName) -> list[Mention]:
    """The bare surnames among a person's mentions that mean someone far better known."""
    last = _GENERATION.sub("", name.text).rpartition(" ")[2]
    if (
        not name.parts
        or name.shortlist.has_household_name
        or not read(last, "person").shortlist.has_household_name
    ):
        return []
    named = [(m, without_title(bare(m.text))) for m in entity.mentions if m.kind == "name"]
    surname = [mention for mention, text in named if key_of(text) == key_of(last)]
    full = [mention for mention, text in named if " " in text]
    return of_someone_famous(surname, full, name, context, read) if surname and full else []


def of_someone_famous(
    surname: list[Mention], full: Sequence[Mention], name: Name, context: Context, read: ReadName
) -> list[Mention]:
    """Those of the bare surnames that aren't of the person whom the article names in `full`."""
    shortlist = read(without_title(bare(surname[0].text)), "person").shortlist
    if not shortlist.has_household_name or name.shortlist.has_household_name:
        return []
    is_aside = all(mention.field != "title" for mention in full)
    titles = ("office", "mister") if is_aside and name.shortlist.candidates else ("office",)
    titled = [mention for mention in surname if context.title_before(mention) in titles]
    # News introduces a person before it uses the surname alone, unless everybody knows who is meant.
    comes_first = _first_in_text(surname) < _first_in_text(full)
    is_subject = surname[0].field == "title" and (titled or name.shortlist.candidates)
    meant = surname if (comes_first or is_subject) and is_aside else titled
    famous = link(shortlist, surname, context) if meant else None
    return meant if famous and famous.fame >= HOUSEHOLD_FAME else []


def _first_in_text(mentions: Sequence[Mention]) -> float:
    return next((mention.start for mention in mentions if mention.field == "text"), float("inf"))


def other_place(entity: FoundEntity, name: Name, context: Context, find: Find) -> list[Mention]:
    """The mentions of a second place of the same name, such as the other Georgia."""
    named = [mention for mention in entity.mentions if mention.kind == "name"][:_MOST_PINNED]
    pinned = [pin(mention, name.shortlist, context, find) for mention in named]
    ids = [place.id for place in pinned if place]
    if len(set(ids)) < 2:
        return []
    _, (second, _) = Counter(ids).most_common(2)
    return [mention for mention, place in zip(named, pinned, strict=True) if place and place.id == second]


def split(entity: FoundEntity, index: int, strangers: list[Mention]) -> tuple[FoundEntity, FoundEntity]:
    """The part with more names keeps the entity's place, its descriptions and its pronouns."""
    leaving = set(map(id, strangers))
    others = [m for m in entity.mentions if m.kind == "name" and id(m) not in leaving]
    if len(strangers) > len(others):
        strangers, leaving = others, set(map(id, others))
    salience = entity.salience * len(strangers) / len(entity.mentions)
    kept = replace(entity, mentions=[mention for mention in entity.mentions if id(mention) not in leaving])
    return kept, FoundEntity(strangers, entity.type, salience, main=False, parent=index)
