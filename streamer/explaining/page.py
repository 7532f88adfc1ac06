"""Fills the page's template."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.analysis import Analysis
from pipeline.models import LIU_MODELS
from schemas.ranked import Entity, RankedArticle
from streamer.explaining import layout
from streamer.explaining.pictures import draw_pictures
from streamer.templating import templates_of
from streamer.web import article_layout, wording

_templates = templates_of(__package__)
_templates.filters.update(counted=wording.counted, relation=wording.relation)


class Standing(NamedTuple):
    """How an entity stands in its article. `sentences` counts from 1, and leaves out the title."""

    entity: Entity
    kinds: Counter[str]
    in_title: bool
    sentences: list[int]


def render_explanation(result: RankedArticle, analysis: Analysis) -> str:
    starts = [start for start, _ in result.sentences]
    return _templates.get_template("explanation.html").render(
        article=result,
        is_liu=result.model.rpartition("-")[0] in LIU_MODELS,
        title=article_layout.stretches(result, "title"),
        paragraphs=article_layout.paragraphs(result),
        n_sentences=len(starts),
        standings=list(_standings(result, starts)),
        branches=article_layout.hierarchy(result),
        pictures=draw_pictures(result, analysis),
        width=layout.WIDTH,
        height=layout.HEIGHT,
    )


def _standings(result: RankedArticle, sentence_starts: list[int]) -> Iterator[Standing]:
    for entity in result.entities:
        in_text = [mention for mention in entity.mentions if mention.field == "text"]
        yield Standing(
            entity=entity,
            kinds=Counter(mention.kind for mention in entity.mentions),
            in_title=len(in_text) < len(entity.mentions),
            sentences=sorted({bisect_right(sentence_starts, mention.start) for mention in in_text}),
        )
