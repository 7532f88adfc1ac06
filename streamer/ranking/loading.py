"""Loads the model that the settings name."""

from typing import TYPE_CHECKING

from streamer.settings.ranking import RankingSettings

if TYPE_CHECKING:
    from pipeline import Ranker
    from pipeline.stages import StageObserver


def build_ranker(settings: RankingSettings, *, on_stage: "StageObserver | None" = None) -> "Ranker":
    """Loads the model, which takes seconds."""
    from pipeline import Ranker
    from streamer.knowledge.in_force import KnowledgeInForce

    knowledge = KnowledgeInForce(settings)
    knowledge()
    return Ranker(
        **settings.model_dump(exclude_none=True, exclude={"aliases", "knowledge", "processes"}),
        knowledge=knowledge,
        on_stage=on_stage,
    )
