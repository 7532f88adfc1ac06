"""The one projection from a result to flat rows. Each store keeps those of the fields that it has."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from schemas.ranked import LINK_KINDS, Entity, tone_label
from schemas.stored import StoredArticle
from streamer.stores.appearances import appearance_fields
from streamer.stores.keys import key_of
from streamer.stores.search import entity_kinds
from streamer.stores.words import body_words, name_words

Row = dict[str, Any]


class Rows(NamedTuple):
    article: Row
    entities: list[Row]


def project(article: StoredArticle) -> Rows:
    key, related = key_of(article.id), _relations(article)
    entities = appearance_fields(article, article.entities)
    is_development = None if article.novelty is None else article.is_development
    for entity, fields in zip(article.entities, entities, strict=True):
        fields["tone_label"] = tone_label(entity.tone)
        fields["article_key"] = key
        fields["is_development"] = is_development
        fields["name_words"] = name_words(entity)
        fields["relations"] = related.get(entity.id, [])
        for kind, target in entity.links.items():
            if kind in LINK_KINDS:
                fields[kind] = target
    main = [entity for entity in article.entities if entity.main]
    subject_tone = next((entity.tone for entity in main if entity.tone is not None), None)
    row = {
        **vars(article),
        "key": key,
        "time": article.time,
        "is_duplicate": article.duplicate_of is not None,
        "entity_ids": [entity.id for entity in article.entities],
        "entity_names": [entity.name for entity in article.entities],
        "entity_kinds": entity_kinds(article),
        "main_ids": [entity.id for entity in main],
        "main_names": [entity.name for entity in main],
        "tone": subject_tone,
        "tone_label": tone_label(subject_tone),
        "bad_news_for": [entity["name"] for entity in entities if entity["tone_label"] == "bad"],
        "good_news_for": [entity["name"] for entity in entities if entity["tone_label"] == "good"],
        "events": sorted({event for entity in article.entities for event in entity.events}),
        "tickers": _linked(article.entities, "ticker"),
        "countries": _linked(main, "country"),
        "name_words": [name for entity in entities for name in entity["name_words"]],
        "words": body_words(article),
    }
    return Rows(row, entities)


def _linked(entities: Iterable[Entity], kind: str) -> list[str]:
    return sorted({entity.links[kind] for entity in entities if kind in entity.links})


def _relations(article: StoredArticle) -> dict[str, list[str]]:
    """Each entity's relations as keywords to count: `head leads organization:acme`, `tail leads person:x`."""
    ids = {entity.rank: entity.id for entity in article.entities}
    found: dict[str, list[str]] = {}
    for relation in article.relations:
        if relation.head in ids and relation.tail in ids:
            head, tail = ids[relation.head], ids[relation.tail]
            kind = "_".join(relation.type.split())
            found.setdefault(head, []).append(f"head {kind} {tail}")
            found.setdefault(tail, []).append(f"tail {kind} {head}")
    return {id: list(dict.fromkeys(relations)) for id, relations in found.items()}
