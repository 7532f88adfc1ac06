"""The second phase of training: salience, over the frozen network. First on weak labels, then on gold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline.models.joint.config import JointConfig
from pipeline.models.joint.salience import HeadlinePredictor, SalienceScorer
from pipeline.training.salience_examples import GoldExample, WeakExample, join_evidence

Item = TypeVar("Item")

_BATCH_ARTICLES = 16
_WEAK_EPOCHS = 4
_GOLD_EPOCHS = 24
_MOST_GOLD_STEPS = 3000
_RANKING_WEIGHT = 0.3
# An article of the first set of each kind outweighs those of later sets. By whether it judges every entity.
_WEIGHTS = {True: 4.0, False: 7.0}
# A set with more articles than this weighs no more, so that it leaves the others their say.
_FULL_SET = 400
_COMPONENT_SPREAD = 0.3
_CALIBRATION_STEPS = 200


def fit_salience(
    config: JointConfig, weak: Sequence[WeakExample], sets: Sequence[Sequence[GoldExample]]
) -> SalienceScorer:
    scorer = SalienceScorer(config).eval()
    if weak:
        _train_predictor(scorer.predictor, weak)
    if sets:
        _fit_components(scorer, [example for examples in sets for example in examples])
        _train_committee(scorer, sets)
        _calibrate(scorer.eval(), sets)
    return scorer.requires_grad_(False)


def _train_predictor(predictor: HeadlinePredictor, examples: Sequence[WeakExample]) -> None:
    optimizer = torch.optim.AdamW(predictor.parameters(), lr=2e-3, weight_decay=0.1, fused=True)
    predictor.train()
    for batch in _steps(examples, optimizer, epochs=_WEAK_EPOCHS):
        logits, _ = predictor(join_evidence([example.evidence for example in batch]))
        targets = torch.cat([example.targets for example in batch])
        known = ~targets.isnan()
        functional.binary_cross_entropy_with_logits(logits[known], targets[known]).backward()
    predictor.eval()


class _Lesson(NamedTuple):
    """An article's judged entities, and the number of its set."""

    inputs: Tensor
    targets: Tensor
    source: int


def _train_committee(scorer: SalienceScorer, sets: Sequence[Sequence[GoldExample]]) -> None:
    """Salience takes the scale of the first set that judges every entity.

    Each other set has a scale of its own, which is learnt here and then dropped.
    """
    kinds = [examples[0].lists_concepts for examples in sets]
    weights = torch.tensor([_WEIGHTS[kind] if kinds.index(kind) == n else 1 for n, kind in enumerate(kinds)])
    weights = weights * torch.tensor([min(1, _FULL_SET / len(examples)) for examples in sets])
    is_rescaled = torch.arange(len(sets))[:, None] != (kinds.index(True) if any(kinds) else 0)
    scales = nn.Parameter(torch.zeros(len(sets), 2))
    lessons = [
        _lesson(scorer, example, source) for source, examples in enumerate(sets) for example in examples
    ]

    committee = scorer.committee.train()
    optimizer = torch.optim.AdamW(committee.parameters(), lr=4e-3, weight_decay=0.3, fused=True)
    optimizer.add_param_group({"params": [scales], "lr": 3e-2, "weight_decay": 0})
    epochs = min(_GOLD_EPOCHS, _MOST_GOLD_STEPS * _BATCH_ARTICLES // len(lessons) + 1)
    for batch in _steps(lessons, optimizer, epochs=epochs):
        articles = torch.repeat_interleave(torch.tensor([len(lesson.inputs) for lesson in batch]))
        sources = torch.tensor([lesson.source for lesson in batch])[articles]
        stretch, shift = (scales * is_rescaled)[sources].chunk(2, 1)
        logits = committee(torch.cat([lesson.inputs for lesson in batch])) * stretch.exp() + shift
        targets = torch.cat([lesson.targets for lesson in batch])[:, None].expand_as(logits)
        # The first term keeps one scale across articles, and the second orders each.
        losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none") / 100
        losses = losses + _RANKING_WEIGHT * _ranking_losses(logits, targets**2, articles)
        (losses * weights[sources, None]).sum().div(len(batch)).backward()


def _ranking_losses(logits: Tensor, targets: Tensor, articles: Tensor) -> Tensor:
    """Cross-entropy between each entity's share of its article's salience, and its share of the odds."""

    def shares(values: Tensor) -> Tensor:
        totals = values.new_zeros(_BATCH_ARTICLES, values.shape[1]).index_add(0, articles, values)
        return values / totals[articles].clamp(min=1e-9)

    return -shares(targets) * shares(logits.exp()).clamp(min=1e-9).log()


@torch.no_grad()
def _lesson(scorer: SalienceScorer, example: GoldExample, source: int) -> _Lesson:
    known = ~example.targets.isnan()
    return _Lesson(scorer.inputs(join_evidence([example.evidence]))[known], example.targets[known], source)


@torch.no_grad()
def _fit_components(scorer: SalienceScorer, examples: Sequence[GoldExample]) -> None:
    vectors = torch.cat([scorer.entity_vectors(join_evidence([example.evidence])) for example in examples])
    variances, directions = torch.linalg.eigh(vectors.T.cov(correction=0))
    layer = scorer.components
    variances, directions = variances[-layer.out_features :], directions[:, -layer.out_features :]
    layer.weight.copy_((_COMPONENT_SPREAD * directions / variances.clamp(min=1e-2).sqrt()).T)
    layer.bias.copy_(-layer.weight @ vectors.mean(0))


def _calibrate(scorer: SalienceScorer, sets: Sequence[Sequence[GoldExample]]) -> None:
    examples = next((each for each in sets if each[0].lists_concepts), sets[0])
    lessons = [_lesson(scorer, example, 0) for example in examples]
    logits = scorer.committee(torch.cat([lesson.inputs for lesson in lessons])).mean(1).detach()
    targets = torch.cat([lesson.targets for lesson in lessons])
    optimizer = torch.optim.Adam([scorer.calibration], lr=0.02)
    for _ in range(_CALIBRATION_STEPS):
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(scorer.calibrate(logits), targets).backward()
        optimizer.step()


def _steps(items: Sequence[Item], optimizer: torch.optim.Optimizer, *, epochs: int) -> Iterator[list[Item]]:
    """Yields shuffled batches, and after each applies the gradients that the caller left."""
    order = torch.cat([torch.randperm(len(items)) for _ in range(epochs)]).tolist()
    starts = range(0, len(order), _BATCH_ARTICLES)
    rates = np.minimum(np.linspace(0.1, 20, len(starts)), np.linspace(1, 0, len(starts) + 1)[:-1])
    peaks = [group["lr"] for group in optimizer.param_groups]
    for start, rate in zip(starts, rates.tolist(), strict=True):
        yield [items[index] for index in order[start : start + _BATCH_ARTICLES]]
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * rate
        optimizer.step()
        optimizer.zero_grad()
