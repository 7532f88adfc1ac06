"""Scores the noun phrases that come from dependencies against a treebank's."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel
from spacy.tokens import Doc

from pipeline.gold_files import read_records
from pipeline.models.liu.phrases import noun_phrases
from pipeline.parsing import Parser
from pipeline.scoring.measures import MicroAverage
from pipeline.text.document import Document
from schemas.errors import NewsrankError
from schemas.gold import GoldArticle
from schemas.sentences import Span

_NODE = re.compile(r"(?P<leaf>\([^\s()]+\s+[^\s()]+\))|\((?P<label>[^\s()]*)|\)")
_WORD_LINE = re.compile(r"^\d+\t([^\t]+)", re.MULTILINE)


class Trees(BaseModel):
    """An article's syntax. The words come from `conllu`, because `ptb` respells brackets."""

    id: str
    conllu: str
    ptb: str


def score_phrases(articles: Sequence[GoldArticle], path: Path, parser: Parser) -> MicroAverage:
    """A phrase is right if both its ends are. The parser is given raw text, with no sentences or words."""
    trees = {each.id: each for each in read_records(path, Trees)}
    if missing := [article.id for article in articles if article.id not in trees]:
        raise NewsrankError(f"{path} has no trees for the article {missing[0]!r}.")
    documents = [Document(article.title, article.text) for article in articles]
    average = MicroAverage()
    for article, document, found in zip(articles, documents, parser.read(documents, _spans), strict=True):
        average.add_sets(set(found), gold_spans(trees[article.id], document.text))
    return average


def gold_spans(trees: Trees, text: str) -> set[Span]:
    """Where each NP of the trees lies in the text."""
    words = _locate(trees, text)
    spans: set[Span] = set()
    open_nodes: list[tuple[str, int]] = []
    n_leaves = 0
    try:
        for node in _NODE.finditer(trees.ptb):
            if node["leaf"]:
                n_leaves += 1
            elif node["label"] is not None:
                open_nodes.append((node["label"], n_leaves))
            else:
                label, first = open_nodes.pop()
                if label.partition("-")[0] == "NP":
                    spans.add((words[first][0], words[n_leaves - 1][1]))
        if open_nodes or n_leaves != len(words):
            raise IndexError
    except IndexError:
        raise NewsrankError(f"The trees of {trees.id!r} don't bracket the words of its CoNLL-U.") from None
    return spans


def _locate(trees: Trees, text: str) -> list[Span]:
    spans, end = [], 0
    for word in _WORD_LINE.findall(trees.conllu):
        if (start := text.find(word, end)) < 0:
            raise NewsrankError(f"The trees of {trees.id!r} have the word {word!r} where its text doesn't.")
        spans.append((start, end := start + len(word)))
    return spans


def _spans(_: Document, parse: Doc, origin: int) -> Iterator[Span]:
    for _head, spans in noun_phrases(parse):
        yield from ((origin + span.start_char, origin + span.end_char) for span in spans)
