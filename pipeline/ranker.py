"""The pipeline's public face."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from pipeline.analysis import Analysis, Top
from pipeline.assembly import assemble
from pipeline.identity import Aliases, Knowledge, default_knowledge
from pipeline.models import DEFAULT_MODEL, ModelOptions, load_model
from pipeline.stages import StageObserver, Stages
from schemas.article import Article, read_article
from schemas.errors import DeviceFullError
from schemas.ranked import RankedArticle

log = logging.getLogger(__name__)


class Ranker:
    """Finds, clusters and ranks the entities of articles. The model loads once and stays on its device.

    Args:
        model: A built-in model's name, or the folder of a trained one.
        device: `auto` (a GPU where one works, else the CPU), `cpu`, `cuda` or `cuda:N`.
        top: How many entities to list, or `all`. By default every named entity, and the unnamed ones
            among the top ten.
        aliases: Your own merges, tickers and ids, and names to ignore.
        knowledge: In place of `aliases`, a function that gives the knowledge in force, for each batch.
        adapted: A file from `newsrank adapt`, whose classifier then says which entities are main.
        threads: How many CPU threads the model may use. By default one a core, and for `joint` at most four.
        encoder: For Liu's models, a Hugging Face model's name or folder.
        parser: For Liu's models and `adapted`, a spaCy pipeline's name or folder.
        on_stage: Called with each stage's name and the seconds that it took.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        device: str = "auto",
        top: Top = None,
        aliases: Aliases | None = None,
        knowledge: Callable[[], Knowledge] | None = None,
        adapted: str | Path | None = None,
        threads: int | None = None,
        encoder: str | None = None,
        parser: str | None = None,
        on_stage: StageObserver | None = None,
    ) -> None:
        self._top = top
        self._knowledge = knowledge or (cache(partial(Knowledge, aliases)) if aliases else default_knowledge)
        self._stages = Stages(on_stage)
        self._marker = None
        if adapted:
            from pipeline.adaptation.adapted import MainMarker

            self._marker = MainMarker(Path(adapted), parser)
        options = ModelOptions(device=device, threads=threads, encoder=encoder, parser=parser, top=top)
        self.model = load_model(model, options, self._stages)
        self._on_cpu = cache(partial(load_model, model, replace(options, device="cpu"), self._stages))

    def rank(self, articles: Iterable[Article | Mapping[str, Any]]) -> list[RankedArticle]:
        """One result for each article, in order."""
        return [result for result, _ in self.rank_with_analyses(articles)]

    def rank_with_analyses(
        self, articles: Iterable[Article | Mapping[str, Any]]
    ) -> list[tuple[RankedArticle, Analysis]]:
        """Each result beside the model's analysis that it was made from."""
        batch = [item if isinstance(item, Article) else read_article(item) for item in articles]
        analyses = self._analyze(batch) if batch else []
        name = self.model.name
        if self._marker:
            name += "+adapted"
            with self._stages.timed("adapted"):
                self._marker.mark(batch, analyses)
        with self._stages.timed("assemble"):
            knowledge = self._knowledge()
            return [
                (assemble(article, analysis, model=name, top=self._top, knowledge=knowledge), analysis)
                for article, analysis in zip(batch, analyses, strict=True)
            ]

    def _analyze(self, batch: Sequence[Article]) -> list[Analysis]:
        with suppress(DeviceFullError):
            return self.model.analyze(batch)
        if len(batch) > 1:
            return [analysis for article in batch for analysis in self._analyze([article])]
        log.warning(
            "The article %r is too large for the GPU's free memory, so the CPU ranks it.", batch[0].id
        )
        return self._on_cpu().analyze(batch)
