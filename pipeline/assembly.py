"""Turns a model's analysis into the published result: ids, ranks and the cut."""

import hashlib
import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import TypeAdapter

from pipeline.analysis import UNNAMED_CUT, Analysis, FoundEntity, FoundRelation, Top
from pipeline.identity import Identity, Knowledge, default_knowledge
from pipeline.identity.facts import confirms
from pipeline.identity.identifying import Identifier
from schemas.article import Article
from schemas.ranked import Entity, Mention, RankedArticle, Relation
from schemas.sentences import split_sentences

Result = TypeVar("Result", bound=RankedArticle)

_DECIMALS = 4
_ARTICLE_FIELDS = tuple(Article.model_fields)
# One call for an article is quicker than one for each entity.
_ENTITIES = TypeAdapter(list[Entity])


def assemble(
    article: Article, analysis: Analysis, *, model: str, top: Top, knowledge: Knowledge | None = None
) -> RankedArticle:
    knowledge = knowledge or default_knowledge()
    entities, relations = _rank(article, analysis, top, knowledge)
    fields = {name: getattr(article, name) for name in _ARTICLE_FIELDS}
    return RankedArticle(
        **fields,
        model=model,
        knowledge=knowledge.version,
        meaning=analysis.meaning,
        sentences=analysis.sentences or split_sentences(article.text),
        entities=entities,
        relations=relations,
    )


def relink(result: Result, knowledge: Knowledge) -> Result:
    """The result with the ids and links that this knowledge gives. It needs no model."""
    entities, relations = _rank(result, _as_analysis(result.entities, result.relations), "all", knowledge)
    changes = {"knowledge": knowledge.version, "entities": entities, "relations": relations}
    return result.model_copy(update=changes)


def _as_analysis(entities: Sequence[Entity], relations: Sequence[Relation]) -> Analysis:
    places = {entity.rank: index for index, entity in enumerate(entities)}
    found = [
        FoundEntity(e.mentions, e.type, e.salience, e.main, places.get(e.parent or 0), e.tone, e.events)
        for e in entities
    ]
    related = [
        FoundRelation(places[each.head], places[each.tail], each.type, each.confidence, each.evidence)
        for each in relations
        if each.head in places and each.tail in places
    ]
    return Analysis(found, related)


def _rank(
    article: Article, analysis: Analysis, top: Top, knowledge: Knowledge, *, may_repeat: bool = True
) -> tuple[list[Entity], list[Relation]]:
    identifier = Identifier(article, analysis.entities, knowledge)
    _keep_descriptions_under_names(identifier)
    listed = _group(article, identifier, top, has_descriptions=knowledge.aliases.has_descriptions)
    ranks = {index: rank for rank, (_, members) in enumerate(listed, 1) for index in members}
    found = identifier.entities
    entities = _ENTITIES.validate_python([_merge(found, members, each, ranks) for each, members in listed])
    relations = _relations(analysis.relations, ranks, [identity for identity, _ in listed])
    # `relink` sees only the merged entities, and must come to the same ids.
    merged = (entity for entity, (_, members) in zip(entities, listed, strict=True) if len(members) > 1)
    if may_repeat and not all(map(identifier.holds_when_merged, merged)):
        return _rank(article, _as_analysis(entities, relations), top, knowledge, may_repeat=False)
    return entities, relations


def _keep_descriptions_under_names(identifier: Identifier) -> None:
    """Unless the article is about it, "its Twitter account" ranks below Twitter."""
    found, named = identifier.entities, identifier.named
    holders = [
        (index, mention)
        for index, entity in enumerate(found)
        if index not in named and not entity.main
        for mention in entity.mentions
        if mention.kind == "nominal" and not mention.text.islower()
    ]
    if not holders:
        return
    highest: dict[str, float] = {}
    for each in named.values():
        highest[each.name.key] = max(each.entity.salience, highest.get(each.name.key, 0))
    names = sorted(
        (mention.field, mention.start, mention.end, highest[each.name.key])
        for each in named.values()
        for mention in each.entity.mentions
        if mention.kind == "name"
    )
    for index, holder in holders:
        first, after = (bisect_left(names, (holder.field, at)) for at in (holder.start, holder.end))
        for _, _, end, salience in names[first:after]:
            if end <= holder.end and salience < found[index].salience:
                found[index] = replace(found[index], salience=max(0, salience - 10**-_DECIMALS))


def _group(
    article: Article, identifier: Identifier, top: Top, *, has_descriptions: bool
) -> list[tuple[Identity, list[int]]]:
    """Each identity to list, with the entities that have it. The most salient come first."""
    found, named = identifier.entities, identifier.named
    cut = math.inf if top == "all" else top or UNNAMED_CUT
    groups: dict[str, tuple[Identity, list[int]]] = {}
    lowness = [-entity.salience for entity in found]
    for index in sorted(range(len(found)), key=lowness.__getitem__):
        # Below the cut a description isn't listed, unless an alias makes it a mention of something that is.
        if index not in named and len(groups) >= cut and not has_descriptions:
            continue
        identity = identifier.identity(index) or (
            _unresolved(article, found[index]) if top == "all" else None
        )
        if identity and identity.id not in groups:
            groups[identity.id] = identity, [index]
        elif identity:
            first, members = groups[identity.id]
            groups[identity.id] = identity if len(identity.links) > len(first.links) else first, members
            members.append(index)
    every = list(groups.values())
    if len(every) <= cut:
        return every
    below = (group for group in every[int(cut) :] if top is None and not named.keys().isdisjoint(group[1]))
    return [*every[: int(cut)], *below]


def _merge(
    found: Sequence[FoundEntity], members: list[int], identity: Identity, ranks: Mapping[int, int]
) -> dict[str, Any]:
    """The fields of an `Entity`. The most salient member comes first."""
    first, rank = found[members[0]], ranks[members[0]]
    main, tone, events, mentions = first.main, first.tone, first.events, first.mentions
    if len(members) > 1:
        parts = [found[index] for index in members]
        main = any(part.main for part in parts)
        tone = next((part.tone for part in parts if part.tone is not None), None)
        events = list(dict.fromkeys(event for part in parts for event in part.events))
        mentions = sorted([mention for part in parts for mention in part.mentions], key=_position)
    parent = first.parent
    while parent is not None and ranks.get(parent, rank) >= rank:
        parent = found[parent].parent
    return {
        "rank": rank,
        "id": identity.id,
        "name": identity.name,
        "type": identity.type,
        "salience": round(first.salience, _DECIMALS),
        "main": main,
        "parent": None if parent is None else ranks[parent],
        "tone": None if tone is None else round(tone, _DECIMALS),
        "events": events,
        "links": identity.links,
        "mentions": mentions,
    }


def _position(mention: Mention) -> tuple[bool, int, int]:
    return mention.field != "title", mention.start, mention.end


def _unresolved(article: Article, entity: FoundEntity) -> Identity | None:
    """A chain of pronouns alone, such as a columnist's "I". Its id is like no other article's."""
    first = entity.mentions[0]
    if len(entity.mentions) < 2 or any(mention.kind != "pronoun" for mention in entity.mentions):
        return None
    key = hashlib.sha256(f"{first.field} {first.start} {article.id}".encode()).hexdigest()[:16]
    return Identity(f"{entity.type}:unresolved-{key}", first.text, entity.type)


def _relations(
    found: Sequence[FoundRelation], ranks: Mapping[int, int], listed: Sequence[Identity]
) -> list[Relation]:
    """The sure or confirmed relations between listed entities. Of equal ones, the surest stays."""
    surest = {
        (head, tail, relation.type): relation
        for relation in sorted(found, key=lambda relation: relation.confidence)
        if (head := ranks.get(relation.head)) and (tail := ranks.get(relation.tail))
        if relation.is_sure or confirms(relation.type, listed[head - 1], listed[tail - 1])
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
