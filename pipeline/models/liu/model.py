"""The thesis's three models (section 3.7)."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.analysis import Analysis
from pipeline.devices import halving_on_overflow
from pipeline.models import ModelOptions, load_model
from pipeline.models.liu.observation import Observation, Observer
from pipeline.models.liu.ranking import SHIPPED, rank_phrases
from pipeline.stages import Stages
from schemas.article import Article


class LiuModel:
    """`variant` is `baseline`, `coreference` or `convolution`. Each adds a step to the one before."""

    def __init__(self, variant: str, options: ModelOptions, stages: Stages) -> None:
        self.name = f"{variant}-1"
        self._variant = variant
        self._observer = Observer(options, stages)
        # The chains of entities that `joint` would rank below the cut are needed too.
        uncut = replace(options, top="all")
        self._joint = None if variant == "baseline" else load_model("joint", uncut, Stages())
        self._stages = stages

    def analyze(self, articles: Sequence[Article]) -> list[Analysis]:
        observations = halving_on_overflow(self._observe, articles)
        with self._stages.timed("cluster"):
            return [rank_phrases(each, self._variant, SHIPPED) for each in observations]

    def _observe(self, articles: Sequence[Article]) -> list[Observation]:
        analyses = [Analysis([])] * len(articles)
        if self._joint:
            with self._stages.timed("coreference"):
                analyses = self._joint.analyze(articles)
        return self._observer.observe(articles, analyses)
