"""The types and relations that a model learns, which are those of its training data."""

from collections.abc import Iterable, Sequence
from itertools import compress

from pipeline.models.joint.config import EncoderConfig, JointConfig
from pipeline.training.options import TrainingOptions
from pipeline.training.silver import Silver
from schemas.gold import UNJUDGED, GoldArticle

NAME_LABELS = frozenset({"names", "name_spans"})
EXTRACTION_LABELS = NAME_LABELS | {"coreference"}
ROLE_LABELS = frozenset({"roles", "tone", "events"})
SALIENCE_LABELS = frozenset({"salience", "named_salience", "roles"})

# Gold sets mark these, but nobody follows them in the news.
NOT_ENTITIES = frozenset({"time", "quantity", "role", UNJUDGED})
_SYNONYMS = {
    "abstract": "concept",
    "object": "other",
    "substance": "other",
    "animal": "other",
    "plant": "other",
}
# A set's "other" also holds the types that the set doesn't tell apart.
_WITHIN_OTHER = ("other", "event", "product")
_SYMMETRIC = ("relative_of",)


def entity_type(gold_type: str | None) -> str:
    return _SYNONYMS.get(gold_type or "", gold_type or "other")


def possible_types(gold_type: str | None) -> tuple[str, ...]:
    return _WITHIN_OTHER if entity_type(gold_type) == "other" else (entity_type(gold_type),)


def configure(
    options: TrainingOptions,
    encoder: EncoderConfig,
    articles: Sequence[GoldArticle],
    silver: Iterable[Silver],
) -> JointConfig:
    name_types = {each for reading in silver for found in reading.names for each in found.types}
    nominal_types = {"concept"}
    signatures: set[tuple[str, str, str]] = set()
    for article in articles:
        types = [entity_type(entity.type) for entity in article.entities]
        if article.labels & (NAME_LABELS | {"relations"}):
            named = (
                any(mention.kind == "name" for mention in entity.mentions) for entity in article.entities
            )
            name_types.update(compress(types, named))
        if "coreference" in article.labels:
            nominal_types.update(types)
        if "relations" in article.labels:
            signatures.update((each.type, types[each.head], types[each.tail]) for each in article.relations)
    signatures = {signature for signature in signatures if NOT_ENTITIES.isdisjoint(signature[1:])}
    events = {event for a in articles if "events" in a.labels for e in a.entities for event in e.events or ()}
    return JointConfig(
        name=options.name,
        encoder=encoder,
        name_types=tuple(sorted(name_types - NOT_ENTITIES)) or ("other",),
        nominal_types=tuple(sorted(nominal_types - NOT_ENTITIES)),
        relation_signatures=tuple(sorted(signatures)),
        symmetric_relations=tuple(each for each in _SYMMETRIC if any(each == s[0] for s in signatures)),
        global_features=options.global_features,
        has_roles=any("roles" in article.labels for article in articles),
        has_tone=any("tone" in article.labels for article in articles),
        event_types=tuple(sorted(events)),
    )
