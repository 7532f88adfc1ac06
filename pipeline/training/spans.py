"""Chooses an article's mentions for training, from its gold labels and a teacher's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.models.joint.mentions import LONGEST_NOMINAL, NAME, NOMINAL, PRONOUN
from pipeline.models.joint.spellings import Case
from pipeline.models.joint.words import Gap, Words
from pipeline.training.label_sets import NAME_LABELS, NOT_ENTITIES, entity_type, possible_types
from pipeline.training.silver import Silver, SilverMention
from schemas.gold import UNJUDGED, GoldArticle

UNKNOWN = -100
_ALONE = -1


class LabelledSpan(NamedTuple):
    """A mention by its words. `entity` indexes the gold's, and `cluster` is the teacher's."""

    first: int
    last: int
    kind: int
    types: tuple[str, ...] = ()
    entity: int = UNKNOWN
    cluster: int | None = None


class GoldSpan(NamedTuple):
    entity: int
    first: int
    last: int
    head: int
    is_name: bool


def find_gold_spans(article: GoldArticle, words: Words) -> list[GoldSpan]:
    [document] = words.documents
    places = [
        (
            number,
            mention.kind == "name",
            *(origin + place for place in (mention.start, mention.end, head_end)),
        )
        for number, entity in enumerate(article.entities)
        for mention in entity.mentions
        for origin, head_end in [(document.offset(mention.field, 0), (mention.head or (0, mention.end))[1])]
    ]
    entities, are_names, starts, *ends = np.array(places, dtype=np.int64).reshape(-1, 5).T
    columns = [
        entities,
        np.searchsorted(words.ends, starts, "right"),
        *np.searchsorted(words.starts, ends) - 1,
    ]
    spans = map(GoldSpan._make, np.column_stack([*columns, are_names]).tolist())
    return [span for span in spans if span.first <= span.head <= span.last]


def choose_spans(
    article: GoldArticle, gold: Sequence[GoldSpan], silver: Silver | None, words: Words
) -> list[LabelledSpan]:
    """Gold names where there are some, else the teacher's; then the nominals and pronouns around them."""
    taught = _silver_spans([*silver.names, *silver.headed], words) if silver else []
    if article.labels & NAME_LABELS:
        proposed = list(_listed_spans(article, gold))
    else:
        proposed = [span for span in taught if span.kind == NAME]
    proposed.sort(key=lambda span: (span.kind, span.first - span.last))
    proposed += [span for span in taught if span.kind != NAME]
    if "coreference" in article.labels:
        proposed += [] if silver else _spans_at_gold_heads(gold, words)
    elif not article.labels & NAME_LABELS:
        # What has a tone or an event needs a mention, even where the teacher saw none.
        covered = {span.last for span in taught}
        proposed += [
            LabelledSpan(g.first, g.last, NOMINAL)
            for g in gold
            if covered.isdisjoint(range(g.first, g.last + 1))
        ]

    clusters = {span.last: span.cluster for span in taught}
    taken = np.zeros(len(words), dtype=bool)
    spans = []
    for span in proposed:
        own_words = slice(span.first if span.kind == NAME else span.last, span.last + 1)
        if span.first <= span.last and not taken[own_words].any():
            taken[own_words] = True
            is_too_long = span.kind != NAME and span.last - span.first >= LONGEST_NOMINAL
            spans.append(
                span._replace(first=span.last if is_too_long else span.first, cluster=clusters.get(span.last))
            )
    if "coreference" in article.labels:
        spans = list(_link_to_gold(spans, article, gold))
    return sorted(spans, key=lambda span: span.last)


def group_spans(spans: Sequence[LabelledSpan], n_gold: int) -> np.ndarray:
    """Each span's entity: its gold one, else that of most of its teacher's cluster, else one of its own."""
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for span in spans:
        if span.cluster is not None and span.entity >= 0:
            votes[span.cluster][span.entity] += 1
    owners: dict[int | None, int] = {cluster: count.most_common(1)[0][0] for cluster, count in votes.items()}
    numbers = []
    for own, span in enumerate(spans, n_gold):
        is_taught = span.entity == UNKNOWN and span.cluster is not None
        numbers.append(
            span.entity if span.entity >= 0 else owners.setdefault(span.cluster, own) if is_taught else own
        )
    return np.array(numbers, dtype=np.int64)


def _silver_spans(mentions: Sequence[SilverMention], words: Words) -> list[LabelledSpan]:
    firsts = np.searchsorted(words.ends, [each.start for each in mentions], "right").tolist()
    lasts = (np.searchsorted(words.starts, [each.end for each in mentions]) - 1).tolist()
    return [
        LabelledSpan(first, last, each.kind, each.types, cluster=each.cluster)
        for first, last, each in zip(firsts, lasts, mentions, strict=True)
    ]


def _listed_spans(article: GoldArticle, gold: Sequence[GoldSpan]) -> Iterator[LabelledSpan]:
    """A name with no type may be anything. Only `names` says which mentions are one entity's."""
    for each in gold:
        gold_type = article.entities[each.entity].type
        entity = each.entity if "names" in article.labels else UNKNOWN
        if gold_type == UNJUDGED:
            yield LabelledSpan(each.first, each.last, NAME)
        elif not each.is_name:
            yield LabelledSpan(each.first, each.head, NOMINAL, entity=entity)
        elif gold_type not in NOT_ENTITIES:
            yield LabelledSpan(each.first, each.last, NAME, possible_types(gold_type), entity)


def _spans_at_gold_heads(gold: Sequence[GoldSpan], words: Words) -> Iterator[LabelledSpan]:
    for each in gold:
        case, gap = words.pieces[1:, words.first_pieces[each.head]]
        if words.spellings["is_pronoun"][each.head]:
            yield LabelledSpan(each.head, each.head, PRONOUN)
        elif case == Case.LOWER or gap >= Gap.SENTENCE:
            yield LabelledSpan(each.first, each.head, NOMINAL)


def _link_to_gold(
    spans: Sequence[LabelledSpan], article: GoldArticle, gold: Sequence[GoldSpan]
) -> Iterator[LabelledSpan]:
    """Gives each span the gold entity that has a mention with the same head, or ending with the same name."""
    by_word = defaultdict(list)
    for each in gold:
        for word in {each.head, each.last}:
            by_word[word].append(each)
    for span in spans:
        own = range(span.first if span.kind == NAME else span.last, span.last + 1)
        matches = [
            (head not in own, abs(first - span.first) + abs(last - span.last), entity)
            for word in own
            for entity, first, last, head, _ in by_word[word]
            if head in own or span.types == ("person",) == (article.entities[entity].type,)
        ]
        if not matches:
            # Sets that label every mention leave out adjectives such as "German", so those stay unknown.
            yield span if span.kind == NAME else span._replace(entity=_ALONE)
        elif (gold_type := article.entities[entity := min(matches)[2]].type) not in NOT_ENTITIES:
            # A set with relations types its names as they need; any other has types of its own.
            takes_type = gold_type and (span.kind != NAME or "relations" in article.labels)
            yield span._replace(entity=entity, types=(entity_type(gold_type),) if takes_type else span.types)
