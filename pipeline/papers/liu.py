"""Liu's table 4.1 on other articles, and what each reading of the text is worth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pipeline.analysis import Analysis
from pipeline.assembly import assemble
from pipeline.gold_files import as_article
from pipeline.models import LIU_MODELS, ModelOptions, load_model
from pipeline.models.liu.observation import Observation, Observer
from pipeline.models.liu.ranking import SHIPPED, Interpretation, rank_phrases
from pipeline.papers.matching import gold_phrases, match_phrases
from pipeline.papers.tables import Row, precision_recall_f1
from pipeline.scoring.measures import MicroAverage
from pipeline.scoring.scorecard import Scorecard
from pipeline.stages import Stages
from schemas.errors import NewsrankError
from schemas.gold import GoldArticle

_DEPTHS = (3, 5, 10)
_THESIS_F1 = {
    "baseline": (0.191, 0.280, 0.327),
    "coreference": (0.266, 0.350, 0.423),
    "convolution": (0.227, 0.354, 0.498),
}
_LITERAL = Interpretation(raw_lengths=True, far_is_heavy=True, no_self_loops=True, two_scales=True)
# Each reading of the text, and the models that it changes.
_READINGS = {
    "shipped": (SHIPPED, LIU_MODELS),
    "raw_lengths": (replace(SHIPPED, raw_lengths=True), LIU_MODELS),
    "far_is_heavy": (replace(SHIPPED, far_is_heavy=True), ("convolution",)),
    "no_self_loops": (replace(SHIPPED, no_self_loops=True), ("convolution",)),
    "not squared_distance": (replace(SHIPPED, squared_distance=False), LIU_MODELS),
    "two_scales": (replace(SHIPPED, two_scales=True), LIU_MODELS),
    "order 2": (replace(SHIPPED, order=2), ("convolution",)),
    "all literal": (_LITERAL, LIU_MODELS),
}


class LiuExperiment:
    """Parses and embeds the articles once, for all models and readings."""

    def __init__(
        self, articles: Sequence[GoldArticle], options: ModelOptions, advance: Callable[[int], None]
    ) -> None:
        if not any(map(gold_phrases, articles)):
            raise NewsrankError("No article has an entity that is labelled main.")
        observer, joint = Observer(options, Stages()), load_model("joint", options, Stages())
        self._articles = articles
        self._observations: list[Observation] = []
        self._joint: list[Analysis] = []
        for article in map(as_article, articles):
            self._joint += joint.analyze([article])
            self._observations += observer.observe([article], self._joint[-1:])
            advance(1)

    def models(self) -> Iterator[Row]:
        for model in (*LIU_MODELS, "joint"):
            analyses = self._joint if model == "joint" else self._rank(model, SHIPPED)
            by_wording, by_offsets = self._score_by_wording(analyses), self._score_by_offsets(analyses)
            for place, depth in enumerate(_DEPTHS):
                yield {
                    "model": model,
                    "top": depth,
                    **precision_recall_f1(by_wording[depth]),
                    "thesis_f1": _THESIS_F1[model][place] if model in _THESIS_F1 else None,
                    "f1_by_offsets": by_offsets.get(f"f1@{depth}"),
                }

    def readings(self) -> Iterator[Row]:
        """F1 at 10 as shipped, with each choice made the other way, and with all of them literal."""
        for name, (interpretation, models) in _READINGS.items():
            row: Row = {"reading": name, **dict.fromkeys(LIU_MODELS)}
            for model in models:
                row[model] = round(self._score_by_wording(self._rank(model, interpretation))[10].f1, 3)
            yield row

    def _rank(self, model: str, interpretation: Interpretation) -> list[Analysis]:
        return [rank_phrases(observation, model, interpretation) for observation in self._observations]

    def _score_by_wording(self, analyses: Sequence[Analysis]) -> dict[int, MicroAverage]:
        """The thesis's rule, at each depth."""
        averages = {depth: MicroAverage() for depth in _DEPTHS}
        for gold, analysis in zip(self._articles, analyses, strict=True):
            result = assemble(as_article(gold), analysis, model="", top=max(_DEPTHS))
            phrases = gold_phrases(gold)
            keys = match_phrases(result.entities, phrases)
            for depth, average in averages.items():
                average.add_sets(set(keys[:depth]), set(range(len(phrases))))
        return averages

    def _score_by_offsets(self, analyses: Sequence[Analysis]) -> dict[str, float]:
        """As `newsrank evaluate` does. Nothing is cut, because a set may pass over unnamed entities."""
        scorecard = Scorecard()
        for gold, analysis in zip(self._articles, analyses, strict=True):
            scorecard.add(gold, assemble(as_article(gold), analysis, model="", top="all"))
        return scorecard.figures()
