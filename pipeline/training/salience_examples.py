"""Salience labels, gold and weak, for the entities that the trained network itself finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pipeline.models.joint.arrays import origins, within
from pipeline.models.joint.evidence import gather_evidence
from pipeline.models.joint.extraction import Extraction
from pipeline.models.joint.mentions import NAME, PRONOUN
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.prominence import measure_prominence
from pipeline.models.joint.salience import Evidence
from pipeline.text.document import Document
from pipeline.training.batches import FrozenModel
from pipeline.training.judged import entity_slices, judge
from schemas.gold import GoldArticle

# A headline draws on an article's opening, so reading further adds cost and little else.
_WEAK_CHARACTERS = 3000


@dataclass(frozen=True)
class WeakExample:
    """`targets` says for each entity whether the headline, and the highlights, name it. NaN is unknown."""

    evidence: Evidence
    targets: Tensor


@dataclass(frozen=True)
class GoldExample:
    """
    Attributes:
        targets: Each entity's salience. NaN is unknown.
        lists_concepts: Whether the gold judges every entity, or only those that have names or links.
    """

    evidence: Evidence
    targets: Tensor
    lists_concepts: bool


def weak_examples(articles: Sequence[GoldArticle], model: FrozenModel) -> Iterator[WeakExample]:
    summarised = [article for article in articles if article.title or article.highlights]
    for batch, found in model.read(summarised, "Reading headlines", _opening):
        tasks = ([article.title for article in batch], [article.highlights for article in batch])
        targets = torch.from_numpy(
            np.column_stack([_are_named(model.network, found, each) for each in tasks])
        )
        for evidence, rows in zip(_evidence(model.network, found), entity_slices(found), strict=True):
            if len(evidence.body):
                yield WeakExample(evidence, targets[rows].float())


def gold_examples(articles: Sequence[GoldArticle], model: FrozenModel) -> Iterator[GoldExample]:
    for batch, found in model.read(articles, "Reading labels of salience"):
        for evidence, judged in zip(_evidence(model.network, found), judge(batch, found), strict=True):
            if judged.is_known.any():
                targets = torch.from_numpy(np.where(judged.is_known, judged.salience, np.float32("nan")))
                yield GoldExample(evidence, targets, "salience" in judged.article.labels)


def join_evidence(parts: Sequence[Evidence]) -> Evidence:
    """One batch, in single precision."""
    entity_origins = origins(part.body for part in parts).tolist()
    sentence_origins = origins(part.sentences for part in parts).tolist()
    shifted = [
        part._replace(owners=part.owners + entities, places=part.places + sentences)
        for part, entities, sentences in zip(parts, entity_origins, sentence_origins, strict=False)
    ]
    columns = map(torch.cat, zip(*shifted, strict=True))
    return Evidence(*(each.float() if each.is_floating_point() else each for each in columns))


def _opening(article: GoldArticle) -> Document:
    return Document("", article.text[:_WEAK_CHARACTERS])


@torch.no_grad()
def _evidence(network: JointNetwork, found: Extraction) -> Iterator[Evidence]:
    """Each article's. In half precision, because thousands are kept."""
    prominence = measure_prominence(found.words, found.mentions, found.forms, found.clusters)
    evidence, _ = gather_evidence(network, found, prominence)
    whole = Evidence(*((each.half() if each.is_floating_point() else each).cpu() for each in evidence))
    sentences = np.append(found.words.sentences, len(whole.sentences))[found.words.bounds].tolist()
    mentions = np.searchsorted(whole.places.numpy(), sentences).tolist()
    for article, rows in enumerate(entity_slices(found)):
        own = slice(mentions[article], mentions[article + 1])
        yield Evidence(
            body=whole.body[rows],
            title=whole.title[rows],
            mentions=whole.mentions[own],
            sentences=whole.sentences[sentences[article] : sentences[article + 1]],
            owners=whole.owners[own] - rows.start,
            places=whole.places[own] - sentences[article],
        )


def _are_named(network: JointNetwork, found: Extraction, summaries: Sequence[str]) -> np.ndarray:
    """For each entity, whether its article's summary names it, or NaN where there is none."""
    # The last mark gives an empty summary a word.
    said = network.cutter.cut([Document(summary.replace(".", ""), ".") for summary in summaries])
    stems, forms, kinds = within(said.articles, said.spellings["stem"]), found.forms, found.mentions.kinds
    hits = np.isin(within(found.words.articles[forms.words], forms.stems), stems).astype(np.int64)
    by_initials = np.isin(within(found.words.articles[found.mentions.lasts], forms.initials), stems)
    by_name = (2 * forms.sum(hits) >= forms.lengths) | (by_initials & (forms.initials != 0))
    is_named = np.where(kinds == NAME, by_name, forms.last(hits)) * (kinds != PRONOUN)
    has_summary = np.array([bool(summary) for summary in summaries])[found.clusters.articles]
    return np.where(has_summary, np.bincount(found.clusters.owners, is_named) > 0, np.nan)
