"""Wang's ablation (tables 7 and 8): one trained model, decoded with and without its global features."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from pipeline.analysis import Analysis, FoundEntity
from pipeline.assembly import assemble
from pipeline.gold_files import as_article
from pipeline.models.joint.model import JointModel
from pipeline.papers.scirex import Excerpt, Paper, cut_passages
from pipeline.papers.tables import Row, precision_recall_f1
from pipeline.scoring.measures import MicroAverage
from pipeline.scoring.scorecard import Scorecard
from schemas.gold import GoldArticle
from schemas.ranked import FieldName

# Without and with global features.
_THESIS_F1 = {False: {"entities": 0.709, "relations": 0.594}, True: {"entities": 0.713, "relations": 0.596}}


@dataclass
class PaperScores:
    """
    Attributes:
        entities: Mentions, by their exact words and their type.
        relations: Pairs of entities, once a paper. One that is none of the gold's clusters makes it wrong.
        clustered_relations: The same, but passing over the pairs that have such an entity.
    """

    entities: MicroAverage = field(default_factory=MicroAverage)
    relations: MicroAverage = field(default_factory=MicroAverage)
    clustered_relations: MicroAverage = field(default_factory=MicroAverage)

    def add(self, paper: Paper, passages: Sequence[Excerpt], analyses: Sequence[Analysis]) -> None:
        mentions: set[Hashable] = set()
        facts = set()
        for passage, analysis in zip(passages, analyses, strict=True):
            numbers = _WordNumbers(passage)
            keys = []
            for entity in analysis.entities:
                spans = [numbers.span(each.field, each.start, each.end) for each in entity.mentions]
                mentions |= {
                    (span or mention, entity.type)
                    for span, mention in zip(spans, entity.mentions, strict=True)
                    # Every passage repeats the title.
                    if mention.field == "text" or passage is passages[0]
                }
                keys.append(_cluster_of(entity, [paper.clusters.get(span) for span in spans if span]))
            facts |= {(keys[each.head], keys[each.tail], each.type) for each in analysis.relations}
        self.entities.add_sets(mentions, paper.types.items())
        self.relations.add_sets(facts, paper.facts)
        clustered = {fact for fact in facts if all(isinstance(part, str) for part in fact)}
        self.clustered_relations.add_sets(clustered, paper.facts)


def measure_scirex(
    model: JointModel, papers: Sequence[Paper], advance: Callable[[int], None]
) -> Iterator[Row]:
    """`advance` is called for each paper in each arm."""
    for global_features in _each_arm(model):
        scores = PaperScores()
        for paper in papers:
            passages = list(cut_passages(paper))
            scores.add(paper, passages, model.analyze([as_article(each.article) for each in passages]))
            advance(1)
        thesis = _THESIS_F1[global_features]
        for task, average, published in (
            ("entities", scores.entities, thesis["entities"]),
            ("relations, gold clusters", scores.clustered_relations, thesis["relations"]),
            ("relations, end to end", scores.relations, None),
        ):
            yield {
                "global_features": global_features,
                "task": task,
                **precision_recall_f1(average),
                "thesis_f1": published,
            }


def measure_articles(
    model: JointModel, articles: Sequence[GoldArticle], advance: Callable[[int], None]
) -> Iterator[Row]:
    """The figures of `newsrank evaluate`. `advance` is called for each article in each arm."""
    for global_features in _each_arm(model):
        scorecard = Scorecard()
        for gold in articles:
            [analysis] = model.analyze([article := as_article(gold)])
            scorecard.add(gold, assemble(article, analysis, model=model.name, top="all"))
            advance(1)
        figures = scorecard.figures()
        yield {"global_features": global_features} | {
            name: figures.get(name) for name in ("names_f1", "relations_f1")
        }


def set_threshold(model: JointModel, probability: float) -> None:
    """Makes a pair related from this probability, in place of the model's own thresholds."""
    config = model.network.config
    thresholds = dict.fromkeys(config.relation_types, probability)
    model.network.config = config.model_copy(update={"relation_thresholds": thresholds})


def list_arms(model: JointModel) -> list[bool]:
    """Without global features, and with them where the model has learnt any."""
    return [False, True] if model.network.config.global_features else [False]


def _each_arm(model: JointModel) -> Iterator[bool]:
    """Switches the model to each arm in turn. The last is the model as it was trained."""
    for global_features in list_arms(model):
        model.network.config = model.network.config.model_copy(update={"global_features": global_features})
        yield global_features


class _WordNumbers:
    def __init__(self, passage: Excerpt) -> None:
        places = [(name, *place) for name, words in passage.words.items() for place in words.items()]
        self._firsts = {(name, start): number for name, number, (start, _) in places}
        self._afters = {(name, end): number + 1 for name, number, (_, end) in places}

    def span(self, name: FieldName, start: int, end: int) -> tuple[int, int] | None:
        """The paper's words at a stretch of the passage, or `None` if it cuts a word."""
        first, after = self._firsts.get((name, start)), self._afters.get((name, end))
        return None if first is None or after is None else (first, after)


def _cluster_of(entity: FoundEntity, clusters: Sequence[str | None]) -> Hashable:
    """The gold cluster of half its mentions. Else its wording, so that one mistake counts once a paper."""
    for cluster, votes in Counter(filter(None, clusters)).most_common(1):
        if 2 * votes >= len(entity.mentions):
            return cluster
    return entity.type, entity.mentions[0].text.casefold()
