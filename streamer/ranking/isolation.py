"""Ranks a call's items so that a bad one never harms the others."""

import logging
from collections.abc import Callable, Sequence

from schemas.article import Article
from schemas.errors import DeviceError
from streamer.monitoring import metrics
from streamer.ranking.calls import Failure, Item, Outcome
from streamer.ranking.model_process import ModelProcess

log = logging.getLogger(__name__)

# A model that fails on this is broken itself.
_PROBE = Article(
    id="probe",
    title="Ada Okafor opens a bridge in Lagos",
    text="Ada Okafor, the mayor of Lagos, opened a bridge on Monday. She said that it would ease traffic.",
)
# One failure may be chance, such as a kill from outside.
_TRIES_ALONE = 2


def check_model(model: ModelProcess) -> None:
    """Loads it if need be, and warms it up."""
    if isinstance(outcome := model.rank([_PROBE]), Failure):
        raise DeviceError(f"The model fails even on an article that is known to be good: {outcome.reason}")


def rank_safely(model: ModelProcess, items: Sequence[Item], on_progress: Callable[[], None]) -> list[Outcome]:
    """Raises `DeviceError`, and blames no item, when the model or its device is broken."""

    def attempt(some: Sequence[Item]) -> list[Outcome] | Failure:
        outcome = model.rank(some)
        if isinstance(outcome, Failure):
            check_model(model)
        on_progress()
        return outcome

    def alone(item: Item) -> Outcome:
        for _ in range(_TRIES_ALONE):
            if not isinstance(outcome := attempt([item]), Failure):
                return outcome[0]
            failure = outcome
        return failure

    with metrics.timed_batch("rank", len(items)):
        if not isinstance(together := attempt(items), Failure):
            return together
        log.warning("A batch of %d failed: %s. Ranking each alone.", len(items), together.reason)
        return [alone(item) for item in items]
