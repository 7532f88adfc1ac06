"""Parts the mentions that a model joined, where the knowledge shows them to be of two entities."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from pipeline.analysis import FoundEntity
from pipeline.identity.context import Context
from pipeline.identity.knowledge import Knowledge
from pipeline.identity.linker import link
from pipeline.identity.names import holds
from pipeline.identity.places import pin
from pipeline.identity.spelling import abbreviates, bare, is_abbreviation, key_of, without_title
from schemas.ranked import Mention

_HOUSEHOLD_FAME = 4
_SURE_PRIOR = 1.5
_MOST_PINNED = 30


def find_strangers(
    entity: FoundEntity, name: str, texts: Sequence[str], context: Context, knowledge: Knowledge
) -> list[Mention]:
    """The mentions of one other entity that are among this one's. `texts` are those of its name mentions."""
    forms = dict.fromkeys(map(bare, texts))
    shortlist = knowledge.shortlist(name, entity.type)
    if len(forms) > 1:
        own = {candidate.entry.id for candidate in shortlist.candidates}
        for form in forms:
            if form != name and (other := _other_entity(form, name, own, entity.type, knowledge)):
                return [
                    mention
                    for mention in entity.mentions
                    if mention.kind == "name"
                    and _other_entity(bare(mention.text), name, own, entity.type, knowledge) == other
                ]
        if entity.type == "person":
            return _famous_relative(entity, name, context, knowledge)
    if entity.type == "place" and len(shortlist.candidates) > 1 and shortlist.candidates[0].entry.fame < 4.5:
        named = [mention for mention in entity.mentions if mention.kind == "name"][:_MOST_PINNED]
        pinned = [pin(mention, shortlist, context, knowledge) for mention in named]
        return _minority(named, [place and place.id for place in pinned])
    return []


def _other_entity(form: str, name: str, own: set[str], type: str, knowledge: Knowledge) -> str | None:
    """The id that a form surely has, if it is no way of writing the name."""
    shortlist = knowledge.shortlist(form, type)
    if not shortlist.candidates or any(candidate.entry.id in own for candidate in shortlist.candidates):
        return None
    if shortlist.priors[0] < _SURE_PRIOR or shortlist.candidates[0].how == "surname":
        return None
    if holds(name, without_title(form)) or (
        is_abbreviation(form) and abbreviates(key_of(form), key_of(name))
    ):
        return None
    # An unknown name that shares a word with a known one may be another way to write it.
    if not own and type != "person" and set(key_of(form).split("-")) & set(key_of(name).split("-")):
        return None
    return shortlist.candidates[0].entry.id


def _famous_relative(entity: FoundEntity, name: str, context: Context, knowledge: Knowledge) -> list[Mention]:
    short = [m for m in entity.mentions if m.kind == "name" and " " not in without_title(bare(m.text))]
    full = [m for m in entity.mentions if m.kind == "name" and " " in without_title(bare(m.text))]
    surname = [m for m in short if name.endswith(" " + without_title(bare(m.text)))]
    return surname if surname and full and means_another(surname, full, name, context, knowledge) else []


def means_another(
    surname: Sequence[Mention], full: Sequence[Mention], name: str, context: Context, knowledge: Knowledge
) -> bool:
    """News introduces a person before it uses the surname alone, unless everybody knows who is meant."""
    shortlist = knowledge.shortlist(without_title(bare(surname[0].text)), "person")
    if not any(candidate.entry.fame >= _HOUSEHOLD_FAME for candidate in shortlist.candidates):
        return False
    bearers = {candidate.entry.id for candidate in knowledge.shortlist(name, "person").candidates}
    if _first_in_text(surname) >= _first_in_text(full) or any(m.field == "title" for m in full):
        return False
    famous = link(shortlist, surname, context)
    return famous is not None and famous.fame >= _HOUSEHOLD_FAME and famous.id not in bearers


def _first_in_text(mentions: Sequence[Mention]) -> float:
    return next((mention.start for mention in mentions if mention.field == "text"), float("inf"))


def _minority(mentions: Sequence[Mention], meant: Sequence[Hashable]) -> list[Mention]:
    votes = Counter(filter(None, meant))
    if len(votes) < 2:
        return []
    _, (second, _) = votes.most_common(2)
    return [mention for mention, each in zip(mentions, meant, strict=True) if each == second]


def split(entity: FoundEntity, index: int, strangers: list[Mention]) -> tuple[FoundEntity, FoundEntity]:
    """The part with more names keeps the entity's place, its descriptions and its pronouns."""
    leaving = set(map(id, strangers))
    others = [m for m in entity.mentions if m.kind == "name" and id(m) not in leaving]
    if len(strangers) > len(others):
        strangers, leaving = others, set(map(id, others))
    salience = entity.salience * len(strangers) / len(entity.mentions)
    kept = replace(entity, mentions=[mention for mention in entity.mentions if id(mention) not in leaving])
    return kept, FoundEntity(strangers, entity.type, salience, main=False, parent=index)
