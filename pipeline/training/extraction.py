"""The first phase of training: the encoder, with the heads for mentions, coreference, relations and roles."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.words import Words
from pipeline.training.augmentation import Augmenter
from pipeline.training.examples import Example
from pipeline.training.losses import joint_losses
from pipeline.training.options import TrainingOptions

log = logging.getLogger(__name__)

_WARM_UP = 0.05
_CHECKPOINT_SECONDS = 120
_LATER_PHASES = ("salience.", "blend.")


def train_extraction(
    network: JointNetwork,
    sets: Sequence[Sequence[Example]],
    options: TrainingOptions,
    checkpoint: Path,
) -> Iterator[float]:
    """Trains, yielding the fraction done after each step. Goes on from `checkpoint` if it is there."""
    if not (batches := _plan_batches(sets, options)):
        return
    optimizer = _optimizer(network, options)
    first_step = _restore(network, optimizer, checkpoint) if checkpoint.exists() else 0
    device = network.global_weights.device
    augmenter = Augmenter(network, [example for examples in sets for example in examples])
    totals: dict[str, list[torch.Tensor]] = defaultdict(list)
    saved_at = time.monotonic()
    network.train()
    for step in range(first_step, len(batches)):
        # Seeded by the step, so that a resumed run draws what an unbroken one would.
        random = np.random.default_rng([options.seed, step])
        torch.manual_seed(int(random.integers(2**63)))
        batch = batches[step]
        words = augmenter.vary(batch, Words.join([example.words for example in batch]), random)
        with torch.autocast(device.type, torch.bfloat16, enabled=options.bfloat16):
            losses = joint_losses(network, batch, words)
        (torch.stack(list(losses.values())).sum() / options.batch_pieces).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        done = (step + 1) / len(batches)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - step / len(batches)) / (1 - _WARM_UP))
        optimizer.step()
        optimizer.zero_grad()

        for task, loss in losses.items():
            totals[task].append(loss.detach())
        if time.monotonic() - saved_at > _CHECKPOINT_SECONDS or done == 1:
            _save(network, optimizer, step + 1, checkpoint)
            means = ", ".join(
                f"{task} {torch.stack(values).mean():.1f}" for task, values in sorted(totals.items())
            )
            log.info("Step %d of %d. Mean losses: %s", step + 1, len(batches), means)
            saved_at = time.monotonic()
            totals.clear()
        yield done
    network.eval()


def _plan_batches(sets: Sequence[Sequence[Example]], options: TrainingOptions) -> list[list[Example]]:
    """An epoch takes up to `epoch_words` from each set, so that a large set doesn't drown a small one."""
    random = np.random.default_rng(options.seed)
    placed: list[tuple[float, Example]] = []
    for examples in sets:
        if n_words := sum(len(example.words) for example in examples):
            n_passes = options.epochs * min(1, options.epoch_words / n_words)
            order = np.concatenate([random.permutation(len(examples)) for _ in range(int(n_passes) + 1)])
            order = order[: round(n_passes * len(examples))]
            places = (np.arange(len(order)) + random.random(len(order))) / len(order)
            placed += zip(places, (examples[index] for index in order), strict=True)

    batches: list[list[Example]] = []
    n_pieces = options.batch_pieces
    for _, example in sorted(placed, key=lambda pair: pair[0]):
        if n_pieces >= options.batch_pieces:
            batches.append([])
            n_pieces = 0
        batches[-1].append(example)
        n_pieces += example.words.pieces.shape[1]
    return batches


def _optimizer(network: JointNetwork, options: TrainingOptions) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[torch.Tensor]] = defaultdict(list)
    for name, parameter in network.named_parameters():
        if parameter.requires_grad and not name.startswith(_LATER_PHASES):
            is_pretrained = name.startswith("encoder.") and not name.startswith(
                ("encoder.cases", "encoder.gaps")
            )
            peak = options.learning_rate * (1 if is_pretrained else 10 if "transitions" in name else 4)
            groups[peak, 0.05 if parameter.ndim > 1 else 0.0].append(parameter)
    settings = [
        {"params": group, "peak": peak, "weight_decay": decay} for (peak, decay), group in groups.items()
    ]
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)


def _save(network: JointNetwork, optimizer: torch.optim.Optimizer, step: int, checkpoint: Path) -> None:
    partial = checkpoint.with_suffix(".partial")
    weights = {
        name: each for name, each in network.state_dict().items() if not name.startswith(_LATER_PHASES)
    }
    torch.save({"step": step, "network": weights, "optimizer": optimizer.state_dict()}, partial)
    partial.replace(checkpoint)


def _restore(network: JointNetwork, optimizer: torch.optim.Optimizer, checkpoint: Path) -> int:
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    network.load_state_dict(state["network"], strict=False)
    optimizer.load_state_dict(state["optimizer"])
    log.info("Resuming after step %d.", state["step"])
    return state["step"]
