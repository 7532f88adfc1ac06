"""Turns a batch's assessed clusters into each article's entities, with `main` and the hierarchy."""

from itertools import pairwise

import numpy as np
from pydantic import TypeAdapter

from pipeline.analysis import UNNAMED_CUT, FoundEntity, Top
from pipeline.hierarchy import nearest_parents
from pipeline.models.joint.arrays import group_max, ranks_in_groups
from pipeline.models.joint.assessment import Assessment
from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.extraction import Extraction
from pipeline.models.joint.mentions import KINDS, PRONOUN
from pipeline.models.joint.prominence import entity_types
from pipeline.models.joint.roles import SUPPORTING_SALIENCE
from schemas.ranked import Mention

# Unnamed entities that are built beyond the cut, since some above it may yet be merged or ignored.
_SPARE_PLACES = 5
# How far the first entity stands above an unnamed one that would otherwise lead.
_LEAD_MARGIN = 0.001
# One call for a batch takes half the time of one for each mention.
_MENTIONS = TypeAdapter(list[Mention])


def group_mentions(found: Extraction, is_wanted: np.ndarray) -> list[list[Mention]]:
    """The mentions of each wanted entity."""
    words, mentions, owners = found.words, found.mentions, found.clusters.owners
    rows = np.flatnonzero(is_wanted[owners])
    rows = rows[np.argsort(owners[rows], kind="stable")]
    firsts, lasts = mentions.firsts[rows], mentions.lasts[rows]
    articles, in_title = words.articles[lasts], words.in_title[lasts]
    shifts = np.array([document.body_start for document in words.documents])[articles] * ~in_title
    columns = (articles, in_title, shifts, words.starts[firsts], words.ends[lasts], mentions.kinds[rows])
    texts = [document.text for document in words.documents]
    made = _MENTIONS.validate_python(
        [
            {
                "field": "title" if is_title else "text",
                "start": start - shift,
                "end": end - shift,
                "text": texts[article][start:end],
                "kind": KINDS[kind],
            }
            for article, is_title, shift, start, end, kind in zip(
                *(each.tolist() for each in columns), strict=True
            )
        ]
    )
    bounds = np.append(0, np.bincount(owners)[is_wanted].cumsum()).tolist()
    return [made[first:after] for first, after in pairwise(bounds)]


def list_entities(
    found: Extraction, assessment: Assessment, config: JointConfig, top: Top
) -> tuple[list[list[FoundEntity]], np.ndarray]:
    """Each article's entities that `top` may list, and each cluster's index in its article's list."""
    clusters, n_articles = found.clusters, len(found.words.documents)
    is_named = clusters.types >= 0
    is_worded = np.bincount(clusters.owners, found.mentions.kinds != PRONOUN) > 0
    salience, is_main = _choose_main(clusters.articles, n_articles, assessment, is_worded, config)
    places = ranks_in_groups(clusters.articles, np.where(is_worded, salience, -1))
    cut = len(clusters) if top == "all" else (top or UNNAMED_CUT) + _SPARE_PLACES
    is_kept = is_named | ((places < cut) & (is_worded | (top == "all")))

    kept = np.flatnonzero(is_kept)
    type_names = (*config.name_types, *config.nominal_types)
    types = [type_names[each] for each in entity_types(found.mentions, clusters, config)[kept].tolist()]
    bounds = np.searchsorted(clusters.articles[kept], np.arange(n_articles + 1))
    indices = is_kept.cumsum() - 1 - bounds[clusters.articles]
    parents = _hang(is_kept & is_worded, clusters.articles, places, assessment.meanings)[kept]
    columns = (
        group_mentions(found, is_kept),
        types,
        salience[kept].tolist(),
        is_main[kept].tolist(),
        [None if each < 0 else each for each in np.append(indices, -1)[parents].tolist()],
    )
    entities = [FoundEntity(*each) for each in zip(*columns, strict=True)]
    for entity, meaning in zip(entities, assessment.meanings[kept, None], strict=True):
        entity.vectors = meaning
    _report(entities, kept, assessment, config)
    return [entities[first:after] for first, after in pairwise(bounds.tolist())], indices


def _choose_main(
    articles: np.ndarray, n_articles: int, assessment: Assessment, is_worded: np.ndarray, config: JointConfig
) -> tuple[np.ndarray, np.ndarray]:
    """Each entity's salience, and whether it is main. The best of those that may lead is put first."""
    salience, may_lead = assessment.salience, assessment.may_lead & is_worded
    is_first = may_lead & (ranks_in_groups(articles, np.where(may_lead, salience, -1)) == 0)
    # An article is about its first entity, unless that is known to do no more than support the story.
    least_first = min(SUPPORTING_SALIENCE, config.main_salience) if config.has_roles else 0
    is_main = may_lead & (salience >= np.where(is_first, least_first, config.main_salience))
    barred = is_worded & ~may_lead
    to_beat = group_max(articles[barred], salience[barred] + _LEAD_MARGIN, n_articles)[articles]
    return np.where(is_first, np.maximum(salience, to_beat), salience), is_main


def _report(
    entities: list[FoundEntity],
    rows: np.ndarray,
    assessment: Assessment,
    config: JointConfig,
) -> None:
    """Gives the entities with news their tone, and their events with the likeliest first."""
    told = np.flatnonzero(assessment.has_news[rows])
    if config.has_tone:
        for index, tone in zip(told.tolist(), assessment.tones[rows[told]].tolist(), strict=True):
            entities[index].tone = tone
    chances = assessment.events[rows[told]]
    holders, events = np.nonzero(chances >= config.event_threshold)
    for holder, event in np.column_stack([told[holders], events])[
        np.argsort(-chances[holders, events])
    ].tolist():
        entities[holder].events = (*entities[holder].events, config.event_types[event])


def _hang(is_hung: np.ndarray, articles: np.ndarray, places: np.ndarray, meanings: np.ndarray) -> np.ndarray:
    """Each entity's parent among those that are hung, or -1."""
    order = np.flatnonzero(is_hung)
    order = order[np.lexsort((places[order], articles[order]))]
    above = nearest_parents(
        meanings[order], np.searchsorted(articles[order], np.arange(articles[-1] + 2)).tolist()
    )
    parents = np.full(len(articles), -1)
    parents[order] = np.where(above >= 0, order[above], -1)
    return parents
