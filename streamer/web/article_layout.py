"""An article laid out for reading: its text cut at the mentions, and its entities in the order of a tree."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from schemas.ranked import Entity, FieldName, Mention, RankedArticle
from streamer.stores.words import search_words

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LINE_END = re.compile(r"\n")
_WORD = re.compile(r"([^\W_]+(?:\.[^\W_]\b|&[^\W_]+|['’]s\b)*)")


class Marked(NamedTuple):
    entity: Entity
    mention: Mention


class Stretch(NamedTuple):
    """Text that is all within the same mentions, the shortest first. Mentions can nest and overlap."""

    text: str
    within: list[Marked]
    opens: list[int]  # The ranks of the entities with a mention that starts here.


class Branch(NamedTuple):
    entity: Entity
    depth: int


def stretches(article: RankedArticle, field: FieldName) -> list[Stretch]:
    """They add up to the field's text."""
    text: str = getattr(article, field)
    starting = defaultdict(list)
    cuts = {0, len(text)}
    for entity in article.entities:
        for mention in entity.mentions:
            if mention.field == field and mention.start < mention.end <= len(text):
                starting[mention.start].append(Marked(entity, mention))
                cuts |= {mention.start, mention.end}
    found = []
    within: list[Marked] = []
    for start, end in pairwise(sorted(cuts)):
        within = [marked for marked in within if marked.mention.end > start] + starting[start]
        within.sort(key=lambda marked: (marked.mention.end - marked.mention.start, marked.entity.rank))
        found.append(Stretch(text[start:end], within, [marked.entity.rank for marked in starting[start]]))
    return found


def paragraphs(article: RankedArticle) -> list[list[Stretch]]:
    """Blank lines part the paragraphs. In a text that has none, every line is one."""
    gap = _BLANK_LINE if _BLANK_LINE.search(article.text.strip()) else _LINE_END
    found: list[list[Stretch]] = [[]]
    for stretch in stretches(article, "text"):
        if stretch.within:
            found[-1].append(stretch)
            continue
        first, *others = gap.split(stretch.text)
        found[-1].append(stretch._replace(text=first))
        found += [[stretch._replace(text=text)] for text in others]
    return [paragraph for paragraph in found if any(stretch.text.strip() for stretch in paragraph)]


def cut_at_words(sentence: str, wanted: Iterable[str]) -> list[tuple[str, bool]]:
    """The sentence in pieces, each with whether a search would take it for part of a wanted word or name."""
    pieces = _WORD.split(sentence)
    words = [" ".join(search_words(piece)) for piece in pieces[1::2]]
    marked = [False] * len(pieces)
    for phrase in filter(None, map(search_words, set(wanted))):
        for start in range(len(words)):
            if words[start : start + len(phrase)] == phrase:
                marked[2 * start + 1 : 2 * (start + len(phrase))] = [True] * (2 * len(phrase) - 1)
    runs = groupby(zip(pieces, marked, strict=True), key=itemgetter(1))
    return [("".join(piece for piece, _ in run), is_wanted) for is_wanted, run in runs]


def hierarchy(article: RankedArticle) -> list[Branch]:
    """Each entity, followed by those that hang under it."""
    ranks = {entity.rank for entity in article.entities}
    children = defaultdict(list)
    for entity in reversed(article.entities):
        has_parent = entity.parent is not None and entity.parent in ranks and entity.parent < entity.rank
        children[entity.parent if has_parent else None].append(entity)
    found = []
    pending = [Branch(entity, 0) for entity in children[None]]
    while pending:
        found.append(branch := pending.pop())
        pending += [Branch(child, branch.depth + 1) for child in children.pop(branch.entity.rank, [])]
    return found
