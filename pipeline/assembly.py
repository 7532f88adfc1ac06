"""Turns a model's analysis into the published result: ids, ranks and the cut."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

from pipeline.analysis import UNNAMED_CUT, Analysis, FoundEntity, FoundRelation, Top
from pipeline.identity import Identity, Knowledge, default_knowledge
from pipeline.identity.identifying import Identifier
from schemas.article import Article
from schemas.ranked import Entity, Mention, RankedArticle, Relation

Result = TypeVar("Result", bound=RankedArticle)

_DECIMALS = 4


def assemble(
    article: Article, analysis: Analysis, *, model: str, top: Top, knowledge: Knowledge | None = None
) -> RankedArticle:
    knowledge = knowledge or default_knowledge()
    entities, relations = rank_entities(article, analysis, top, knowledge)
    fields = {name: getattr(article, name) for name in Article.model_fields}
    return RankedArticle(
        **fields, model=model, knowledge=knowledge.version, entities=entities, relations=relations
    )


def relink(result: Result, knowledge: Knowledge) -> Result:
    """The result with the ids and links that this knowledge gives. It needs no model."""
    places = {entity.rank: index for index, entity in enumerate(result.entities)}
    found = [
        FoundEntity(
            list(entity.mentions),
            entity.type,
            entity.salience,
            entity.main,
            places.get(entity.parent or 0),
            entity.tone,
            entity.events,
        )
        for entity in result.entities
    ]
    related = [
        FoundRelation(places[each.head], places[each.tail], each.type, each.confidence, each.evidence)
        for each in result.relations
        if each.head in places and each.tail in places
    ]
    entities, relations = rank_entities(result, Analysis(found, related), "all", knowledge)
    return result.model_copy(
        update={"knowledge": knowledge.version, "entities": entities, "relations": relations}
    )


def rank_entities(
    article: Article, analysis: Analysis, top: Top, knowledge: Knowledge
) -> tuple[list[Entity], list[Relation]]:
    identifier = Identifier(article, analysis.entities, knowledge)
    found, named = identifier.entities, identifier.named
    # Below the cut a description can't be listed, unless an alias makes it a mention of something that is.
    cut = math.inf if top == "all" or knowledge.aliases.has_descriptions else top or UNNAMED_CUT
    groups: dict[str, tuple[Identity, list[int]]] = {}
    lowness = [-entity.salience for entity in found]
    for index in sorted(range(len(found)), key=lowness.__getitem__):
        if index not in named and len(groups) >= cut:
            continue
        if identity := identifier.identity(index) or (
            _unresolved(article, found[index]) if top == "all" else None
        ):
            first, members = groups.setdefault(identity.id, (identity, []))
            members.append(index)
            if first is not identity and len(identity.links) > len(first.links):
                groups[identity.id] = identity, members

    listed = [
        (identity, members)
        for place, (identity, members) in enumerate(groups.values())
        if _is_listed(place, not named.keys().isdisjoint(members), top)
    ]
    ranks = {index: rank for rank, (_, members) in enumerate(listed, 1) for index in members}
    entities = [_merge(found, members, identity, ranks) for identity, members in listed]
    return entities, _relations(analysis.relations, ranks)


def _merge(
    found: Sequence[FoundEntity], members: list[int], identity: Identity, ranks: Mapping[int, int]
) -> Entity:
    """The most salient member comes first."""
    first, rank = found[members[0]], ranks[members[0]]
    main, tone, events, mentions = first.main, first.tone, list(first.events), first.mentions
    for other in map(found.__getitem__, members[1:]) if len(members) > 1 else ():
        main, tone = main or other.main, other.tone if tone is None else tone
        events += [event for event in other.events if event not in events]
        mentions = mentions + other.mentions
    parent = first.parent
    while parent is not None and ranks.get(parent, rank) >= rank:
        parent = found[parent].parent
    return Entity(
        rank=rank,
        id=identity.id,
        name=identity.name,
        type=identity.type,
        salience=round(first.salience, _DECIMALS),
        main=main,
        parent=None if parent is None else ranks[parent],
        tone=None if tone is None else round(tone, _DECIMALS),
        events=events,
        links=identity.links,
        mentions=sorted(mentions, key=_position) if len(members) > 1 else mentions,
    )


def _position(mention: Mention) -> tuple[bool, int, int]:
    return mention.field != "title", mention.start, mention.end


def _unresolved(article: Article, entity: FoundEntity) -> Identity | None:
    """A chain of pronouns alone, such as a columnist's "I". Its id is like no other article's."""
    first = entity.mentions[0]
    if len(entity.mentions) < 2 or any(mention.kind != "pronoun" for mention in entity.mentions):
        return None
    key = hashlib.sha256(f"{first.field} {first.start} {article.id}".encode()).hexdigest()[:16]
    return Identity(f"{entity.type}:unresolved-{key}", first.text, entity.type)


def _is_listed(place: int, is_named: bool, top: Top) -> bool:
    if top is None:
        return is_named or place < UNNAMED_CUT
    return top == "all" or place < top


def _relations(found: Sequence[FoundRelation], ranks: Mapping[int, int]) -> list[Relation]:
    """The relations between listed entities. Of those that a merge made equal, the surest stays."""
    surest = {
        (ranks[relation.head], ranks[relation.tail], relation.type): relation
        for relation in sorted(found, key=lambda relation: relation.confidence)
        if relation.head in ranks and relation.tail in ranks
    }
    return [
        Relation(
            head=head,
            tail=tail,
            type=kind,
            confidence=round(relation.confidence, _DECIMALS),
            evidence=relation.evidence,
        )
        for (head, tail, kind), relation in sorted(surest.items())
        if head != tail
    ]
