"""Turns a model's analysis into the published result: ids, ranks and the cut."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence

from pipeline.analysis import UNNAMED_CUT, Analysis, FoundEntity, FoundRelation, Top
from pipeline.identity import Aliases, Identity, identify, split_namesakes
from schemas.article import Article
from schemas.ranked import Entity, RankedArticle, Relation

_DECIMALS = 4


def assemble(
    article: Article, analysis: Analysis, *, model: str, top: Top, aliases: Aliases | None = None
) -> RankedArticle:
    found = split_namesakes(article, analysis.entities)
    groups: dict[str, tuple[Identity, list[int]]] = {}
    identities = identify(article, found, aliases)
    for index in sorted(range(len(found)), key=lambda index: -found[index].salience):
        if identity := identities[index] or (_unresolved(article, found[index]) if top == "all" else None):
            groups.setdefault(identity.id, (identity, []))[1].append(index)

    listed = [
        (identity, members)
        for place, (identity, members) in enumerate(groups.values())
        if _is_listed(place, any(found[index].is_named for index in members), top)
    ]
    ranks = {index: rank for rank, (_, members) in enumerate(listed, 1) for index in members}
    entities = [
        Entity(
            rank=rank,
            id=identity.id,
            name=identity.name,
            type=identity.type,
            salience=round(found[members[0]].salience, _DECIMALS),
            main=any(found[index].main for index in members),
            parent=next(
                (ranks[up] for up in _ancestors(found, members[0]) if ranks.get(up, rank) < rank), None
            ),
            tone=next((round(t, _DECIMALS) for i in members if (t := found[i].tone) is not None), None),
            events=list(dict.fromkeys(event for index in members for event in found[index].events)),
            mentions=sorted(
                (mention for index in members for mention in found[index].mentions),
                key=lambda mention: (mention.field != "title", mention.start, mention.end),
            ),
        )
        for rank, (identity, members) in enumerate(listed, 1)
    ]
    fields = {name: getattr(article, name) for name in Article.model_fields}
    return RankedArticle(
        **fields, model=model, entities=entities, relations=_relations(analysis.relations, ranks)
    )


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


def _ancestors(found: Sequence[FoundEntity], index: int) -> Iterator[int]:
    while (parent := found[index].parent) is not None:
        yield (index := parent)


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
