"""The last phase of training: weights and thresholds, chosen on articles that were held back."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.special import expit, logit
from torch import Tensor
from torch.nn import functional

from pipeline.models.joint.arrays import on_host
from pipeline.models.joint.assessment import assess_entities, score_entities
from pipeline.models.joint.relation_decoding import score_pairs
from pipeline.models.joint.roles import RoleBlend
from pipeline.training.batches import FrozenModel
from pipeline.training.judged import judge
from schemas.gold import GoldArticle

_PHASE = "Choosing thresholds"
# How firmly a weight that is fitted here is held to where it starts, since the articles are few.
_PRIOR = 2.0
_PLATEAU = 0.01


def fit_blend(model: FrozenModel, articles: Sequence[GoldArticle]) -> RoleBlend:
    inputs, targets = [], []
    for batch, found in model.read(articles, _PHASE):
        summary, scores, _ = score_entities(model.network, found)
        assert scores
        inputs.append(np.column_stack([on_host(summary), on_host(scores.roles), found.clusters.types >= 0]))
        targets += [np.column_stack([(j.salience > 0) | j.main, j.main]) for j in judge(batch, found)]
    blend = RoleBlend()
    if not inputs:
        return blend
    table, wanted = (torch.from_numpy(np.vstack(each)).float() for each in (inputs, targets))
    prior = blend.weights.detach().clone()

    def loss() -> Tensor:
        logits = torch.stack(blend(table[:, 0], table[:, 1:3], table[:, 3] > 0), 1)
        return _log_loss(logits, wanted) + _PRIOR * (blend.weights - prior).square().sum()

    _minimise(loss, blend.weights)
    return blend.requires_grad_(False)


def choose_main_salience(model: FrozenModel, articles: Sequence[GoldArticle]) -> float:
    scores, hits = [], []
    for batch, found in model.read(articles, _PHASE):
        assessment = assess_entities(model.network, found)
        for judged in judge(batch, found):
            chosen = judged.is_known & assessment.may_lead[judged.rows]
            scores += assessment.salience[judged.rows][chosen].tolist()
            hits += judged.main[chosen].tolist()
    return best_threshold(scores, hits, n_wanted=sum(e.main for a in articles for e in a.entities))


def choose_event_threshold(model: FrozenModel, articles: Sequence[GoldArticle]) -> float:
    """On the main entities, where the labels name some."""
    scores, hits = [], []
    for batch, found in model.read(articles, _PHASE):
        chances = assess_entities(model.network, found).events
        for judged in judge(batch, found):
            has_main = any(entity.main for entity in judged.article.entities)
            for gold, row in zip(judged.gold, chances[judged.rows], strict=True):
                if gold and gold.events is not None and (gold.main or not has_main):
                    scores += row.tolist()
                    hits += [event in gold.events for event in model.network.config.event_types]
    return best_threshold(scores, hits, n_wanted=sum(hits))


def choose_relation_thresholds(
    model: FrozenModel, articles: Sequence[GoldArticle], *, precision: float | None
) -> dict[str, float]:
    """One threshold with the best F1 or, given a precision, the lowest ones that reach it."""
    config = model.network.config
    names = config.relation_types
    scores: list[np.ndarray] = [np.empty((0, len(names)))]
    hits: list[np.ndarray] = [np.empty((0, len(names)), dtype=bool)]
    for batch, found in model.read(articles, _PHASE):
        pairs, logits = score_pairs(model.network, found)
        matches = np.concatenate([judged.matches for judged in judge(batch, found)])
        holds = {(n, each.head, each.tail, each.type) for n, a in enumerate(batch) for each in a.relations}
        holds |= {
            (n, tail, head, kind) for n, head, tail, kind in holds if kind in config.symmetric_relations
        }
        ends = np.column_stack([found.clusters.articles[pairs[:, 0]], matches[pairs]]).tolist()
        scores.append(expit(logits))
        hits.append(
            np.array([[(*e, name) in holds for name in names] for e in ends], dtype=bool).reshape(
                logits.shape
            )
        )
    table, right = np.vstack(scores), np.vstack(hits)
    if precision is None:
        n_wanted = sum(len(article.relations) for article in articles)
        return dict.fromkeys(names, best_threshold(table.ravel(), right.ravel(), n_wanted=n_wanted))
    return dict(zip(names, precise_thresholds(table, right, precision), strict=True))


def best_threshold(
    scores: Sequence[float] | np.ndarray, hits: Sequence[bool] | np.ndarray, *, n_wanted: int
) -> float:
    """The one with the best F1. A half, where nothing is right."""
    if not np.any(hits):
        return 0.5
    ordered, n_right = _running_hits(scores, hits)
    f1 = 2 * n_right / (np.arange(1, len(n_right) + 1) + n_wanted)
    # The middle of the plateau is steadier than its peak. The cut falls between two items.
    plateau = np.flatnonzero(f1 >= f1.max() - _PLATEAU)
    place = plateau[(len(plateau) - 1) // 2]
    return _rounded(ordered[place : place + 2].mean())


def precise_thresholds(scores: np.ndarray, hits: np.ndarray, precision: float) -> list[float]:
    """One for each column, from a half up, such that this share of all that pass are right.

    A rare relation has too few examples for a threshold of its own. So each gets only a shift, which says
    how much more or less its scores can be trusted, and one cut serves for all.
    """
    rows, columns = np.nonzero(scores >= 0.5)
    logits, right = logit(scores[rows, columns].clip(max=1 - 1e-6)), hits[rows, columns]
    line, shifts = torch.tensor([1.0, 0]).requires_grad_(), torch.zeros(scores.shape[1]).requires_grad_()

    def loss() -> Tensor:
        fitted = line[0] * (torch.from_numpy(logits) + shifts[columns]) + line[1]
        prior = shifts.square().sum() + (line[0] - 1).square() + line[1].square()
        return _log_loss(fitted, torch.from_numpy(right).to(fitted.dtype)) + _PRIOR * prior

    _minimise(loss, line, shifts)
    ordered, n_right = _running_hits(logits + on_host(shifts)[columns], right)
    reached = np.flatnonzero(n_right >= precision * np.arange(1, len(n_right) + 1))
    cut = ordered[reached[-1]] if len(reached) else np.inf
    return [_rounded(max(0.5, each)) for each in expit(cut - on_host(shifts))]


def _minimise(loss: Callable[[], Tensor], *weights: Tensor) -> None:
    optimizer = torch.optim.LBFGS(weights, max_iter=100, line_search_fn="strong_wolfe")

    def measure() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(measure)


def _log_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")


def _running_hits(
    scores: Sequence[float] | np.ndarray, hits: Sequence[bool] | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(scores)[::-1]
    return np.asarray(scores)[order], np.asarray(hits)[order].cumsum()


def _rounded(probability: float) -> float:
    return min(max(round(float(probability), 3), 0.001), 0.999)
