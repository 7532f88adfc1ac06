"""Turns gold and silver labels into the network's targets. What an article doesn't label stays unknown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.models.joint.clustering import Clusters
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.mentions import NAME, NO_HEAD, Mentions
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.words import Words, has_words
from pipeline.training.batches import document_of
from pipeline.training.label_sets import EXTRACTION_LABELS, NAME_LABELS, ROLE_LABELS
from pipeline.training.silver import Silver
from pipeline.training.spans import (
    UNKNOWN,
    GoldSpan,
    LabelledSpan,
    choose_spans,
    find_gold_spans,
    group_spans,
)
from schemas.gold import GoldArticle

# What the tone and events of a passing entity weigh, and of a supporting one. Most are passing, with none.
_PASSING_WEIGHT = 0.15
_SUPPORTING_WEIGHT = 0.6


class RoleTargets(NamedTuple):
    """A row for each entity, with the columns of `RoleScores`. NaN is unknown."""

    roles: np.ndarray
    tones: np.ndarray
    events: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Example:
    """
    Attributes:
        allowed_tags: For each word, the tags that agree with the labels.
        word_targets: Rows of each word's head kind, extent and nominal type.
        entities: For coreference, each mention's entity. All are unknown in a silver article.
        clusters: These also hold the teacher's links. They have types only where relations are labelled.
        relations: A row of head, tail and relation for each that holds.
    """

    words: Words
    allowed_tags: np.ndarray
    word_targets: np.ndarray
    mentions: Mentions
    entities: np.ndarray
    clusters: Clusters
    relations: np.ndarray
    role_targets: RoleTargets


def build_example(article: GoldArticle, silver: Silver | None, network: JointNetwork) -> Example | None:
    config = network.config
    is_gold = bool(article.labels & (EXTRACTION_LABELS | ROLE_LABELS))
    document = silver.document if silver and not is_gold else document_of(article)
    if not has_words(document):
        return None
    words = network.cutter.cut([document])
    if silver and silver.document.text != document.text:
        silver = None

    gold = find_gold_spans(article, words) if is_gold else []
    spans = choose_spans(article, gold, silver, words)
    rows = [(span.first, span.last, span.kind, _type_number(span, config)) for span in spans]
    mentions = Mentions.from_rows(np.array(rows, dtype=np.int64).reshape(-1, 4))
    numbers, owners = np.unique(group_spans(spans, len(article.entities)), return_inverse=True)
    clusters = Clusters(owners, np.zeros_like(numbers), np.full(len(numbers), -1))
    cluster_of = _find_clusters(spans, owners, gold)
    if "relations" in article.labels:
        typed = np.array([s.kind == NAME and len(s.types) == 1 and s.entity >= 0 for s in spans], dtype=bool)
        clusters.types[owners[typed]] = mentions.types[typed]

    is_taught = bool(silver and silver.teaches_names)
    knows_names = is_taught or bool(article.labels & NAME_LABELS)
    knows_heads = is_taught or "coreference" in article.labels or bool(silver and knows_names)
    return Example(
        words=words,
        allowed_tags=_allowed_tags([span for span in spans if span.kind == NAME], words, config)
        | (not knows_names),
        word_targets=_word_targets(mentions, len(words), knows_heads=knows_heads),
        mentions=mentions,
        entities=np.where([span.entity == UNKNOWN for span in spans], UNKNOWN, owners),
        clusters=clusters,
        relations=_relations(article, cluster_of, config),
        role_targets=_role_targets(article, cluster_of, len(clusters), config),
    )


def _find_clusters(
    spans: Sequence[LabelledSpan], owners: np.ndarray, gold: Sequence[GoldSpan]
) -> dict[int, int]:
    """Each gold entity's cluster. Where the spans are a teacher's, it is that of the last name within it."""
    linked = {
        span.entity: owner for span, owner in zip(spans, owners.tolist(), strict=True) if span.entity >= 0
    }
    if linked:
        return linked
    for each in gold:
        inside = [
            (s.kind == NAME, n) for n, s in enumerate(spans) if each.first <= s.last and s.first <= each.last
        ]
        if inside:
            linked.setdefault(each.entity, int(owners[max(inside)[1]]))
    return linked


def _type_number(span: LabelledSpan, config: JointConfig) -> int:
    types = config.name_types if span.kind == NAME else config.nominal_types
    return types.index(span.types[0]) if span.types and span.types[0] in types else UNKNOWN


def _allowed_tags(names: Sequence[LabelledSpan], words: Words, config: JointConfig) -> np.ndarray:
    allowed = np.zeros((len(words), 2 * len(config.name_types) + 1), dtype=bool)
    allowed[:, 0] = True
    for name in names:
        begins = [2 * config.name_types.index(each) + 1 for each in name.types if each in config.name_types]
        allowed[name.first : name.last + 1] = not begins
        for word in range(name.first, name.last + 1):
            # The tagger starts afresh with each sentence, also within a name.
            goes_on = word > name.first and words.sentences[word] == words.sentences[word - 1]
            for tag in begins:
                allowed[word, tag + goes_on] = True
    return allowed


def _word_targets(mentions: Mentions, n_words: int, *, knows_heads: bool) -> np.ndarray:
    targets = np.full((3, n_words), UNKNOWN)
    if knows_heads:
        targets[0] = NO_HEAD
        headed = mentions.kinds != NAME
        columns = np.stack([mentions.kinds, mentions.lasts - mentions.firsts, mentions.types])
        targets[:, mentions.lasts[headed]] = columns[:, headed]
    return targets


def _relations(article: GoldArticle, cluster_of: dict[int, int], config: JointConfig) -> np.ndarray:
    holds = {(each.head, each.tail, each.type) for each in article.relations}
    holds |= {(tail, head, kind) for head, tail, kind in holds if kind in config.symmetric_relations}
    kinds = config.relation_types
    rows = [
        (cluster_of[head], cluster_of[tail], kinds.index(kind))
        for head, tail, kind in holds
        if head in cluster_of and tail in cluster_of and kind in kinds
    ]
    return np.array(rows, dtype=np.int64).reshape(-1, 3)


def _role_targets(
    article: GoldArticle, cluster_of: dict[int, int], n_clusters: int, config: JointConfig
) -> RoleTargets:
    roles, tones, events = (
        np.full((n_clusters, width), np.nan, dtype=np.float32) for width in (2, 3, len(config.event_types))
    )
    weights = np.ones(n_clusters, dtype=np.float32)
    if has_roles := "roles" in article.labels:
        roles[:] = 0
    for number, cluster in cluster_of.items():
        entity = article.entities[number]
        if has_roles:
            roles[cluster] = entity.main or entity.salience > 0, entity.main
            has_news = entity.salience or entity.tone or entity.events
            weights[cluster] = 1 if entity.main else _SUPPORTING_WEIGHT if has_news else _PASSING_WEIGHT
        if "tone" in article.labels and entity.tone is not None:
            tones[cluster] = np.arange(-1, 2) == entity.tone
        if "events" in article.labels and entity.events is not None:
            events[cluster] = [each in entity.events for each in config.event_types]
    return RoleTargets(roles, tones, events, weights)
