"""Chooses the device, and keeps work going when its memory runs out."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

import torch

from schemas.errors import DeviceError, DeviceFullError, NewsrankError

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")


def choose_device(name: str) -> torch.device:
    cards = cards_for(name)
    return torch.device(cards[0] if cards else "cpu")


def cards_for(name: str) -> list[str]:
    """The cards that a device's name allows, starting with one that works. None means the CPU."""
    name = name.lower()
    if name == "cpu":
        return []
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cpu", *(["cuda", *cards] if cards else [])]
    if name not in ("auto", *present):
        raise NewsrankError(f"There is no device {name!r} here. Choose from: auto, {', '.join(present)}.")
    return _from_first_usable(tuple([name] if name in cards else cards), required=name != "auto")


@cache
def _from_first_usable(cards: tuple[str, ...], *, required: bool) -> list[str]:
    for place, card in enumerate(cards):
        try:
            _try_card(card)
        except (RuntimeError, AssertionError) as error:
            problem = f"PyTorch can't use {card}: {str(error).strip().partition(chr(10))[0]}"
            is_last = card == cards[-1]
            if is_last and required:
                raise DeviceError(problem) from error
            log.warning(
                "%s. Taking %s instead.", problem.rstrip("."), "the CPU" if is_last else "the next card"
            )
        else:
            return list(cards[place:])
    return []


def _try_card(card: str) -> None:
    """A card that is too old for this build, or its driver, is listed all the same. Only a kernel tells."""
    torch.ones(1, device=card).add_(1).item()


def halving_on_overflow(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """`work(items)`, in halves where the device's memory can't hold them all."""
    try:
        return work(items)
    except torch.OutOfMemoryError as error:
        if len(items) == 1:
            raise DeviceFullError("The device has too little free memory for a single article.") from error
    except torch.AcceleratorError as error:
        raise DeviceError(f"The device failed: {error}") from error
    # Outside the handler, so that the traceback no longer holds the failed attempt's tensors.
    torch.cuda.empty_cache()
    half = len(items) // 2
    return halving_on_overflow(work, items[:half]) + halving_on_overflow(work, items[half:])
