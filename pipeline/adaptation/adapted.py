"""What `newsrank adapt` saves, and how it sets `main` in any model's analysis."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, FiniteFloat, ValidationError

from pipeline.adaptation.candidates import ChunkGroup, find_candidates
from pipeline.analysis import Analysis
from pipeline.parsing import Parser
from pipeline.text.document import Document
from schemas.article import Article
from schemas.errors import NewsrankError

FORMAT_VERSION = 2
_READABLE_VERSIONS = (1, 2)
_DECIMALS = 6


class AdaptedModel(BaseModel):
    """Plain JSON: a weight for each feature."""

    format_version: int = FORMAT_VERSION
    round: int
    weights: dict[str, FiniteFloat]

    @classmethod
    def from_weights(cls, number: int, weights: Mapping[str, float]) -> Self:
        return cls(round=number, weights={name: round(each, _DECIMALS) for name, each in weights.items()})

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            fields = dict(json.loads(path.read_bytes()))
            if (version := fields.get("format_version")) not in _READABLE_VERSIONS:
                raise ValueError(
                    f"its format_version is {version}, and this newsrank reads 1 to {FORMAT_VERSION}"
                )
            model = cls.model_validate(fields)
        except (OSError, ValueError, TypeError) as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise NewsrankError(f"{path} holds no model from `newsrank adapt`: {cause}") from error
        return cls(round=model.round, weights=_from_format_1(model.weights)) if version == 1 else model

    def save(self, path: Path) -> None:
        """In one step, because a worker may be starting from the same file."""
        partial = path.with_name(f"{path.name}.partial")
        partial.write_text(self.model_dump_json(indent=0) + "\n", encoding="utf-8")
        partial.replace(path)

    def score(self, candidate: ChunkGroup) -> float:
        return sum(self.weights.get(feature, 0) * value for feature, value in candidate.features().items())


def _from_format_1(weights: Mapping[str, float]) -> dict[str, float]:
    """There the features of the contexts had a tenth of their size."""
    return {
        name: weight if name.partition("=")[0] in ("bias", "mentions", "first") else weight / 10
        for name, weight in weights.items()
    }


class MainMarker:
    def __init__(self, path: Path, parser: str | None) -> None:
        self._model = AdaptedModel.load(path)
        self._parser = Parser(parser, names=False)

    def mark(self, articles: Sequence[Article], analyses: Sequence[Analysis]) -> None:
        found = find_candidates(self._parser, [article.text for article in articles])
        for candidates, analysis in zip(found, analyses, strict=True):
            mark_main(analysis, [(each, self._model.score(each)) for each in candidates])


def mark_main(analysis: Analysis, scored: Sequence[tuple[ChunkGroup, float]]) -> None:
    """A candidate stands for the entity whose names hold the last word of most of its chunks.

    Those above zero are main, or else the best one. With no candidate, the model's own choice stays.
    """
    body = Document("", "").body_start
    owners = {
        body + place: number
        for number, entity in enumerate(analysis.entities)
        for mention in entity.mentions
        if mention.field == "text" and mention.kind == "name"
        for place in range(mention.start, mention.end)
    }
    scores: dict[int, float] = {}
    for candidate, score in sorted(scored, key=lambda pair: pair[1]):
        votes = Counter(owners[chunk.end - 1] for chunk in candidate.chunks if chunk.end - 1 in owners)
        scores |= {number: score for number, _ in votes.most_common(1)}
    if scores:
        best = max(scores, key=scores.__getitem__)
        for number, entity in enumerate(analysis.entities):
            entity.main = number == best or scores.get(number, 0) > 0
