"""Clearly bad or good news for a firm that an article is not about, as a market wrap may have."""

import re

from schemas.ranked import CLEAR_TONE, Entity, RankedArticle
from schemas.sentences import Span

# A model's tone says which way a share went, and not how far.
_LARGE_MOVE = 5
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d{1,3}(?:\.\d+)?) ?(?:%|per ?cent|pct)")
_STRONG_TONE = 0.8
_MOST_FIRMS_IN_SENTENCE = 2


def may_have_own_news(entity: Entity) -> bool:
    return entity.type == "organization" and bool(entity.events) and abs(entity.tone or 0) >= CLEAR_TONE


def own_news(article: RankedArticle, firm: Entity) -> Span | None:
    """The sentence of the text that gives it a large move, or an event that isn't shared by a whole list."""
    if not may_have_own_news(firm):
        return None
    named = sorted(
        (mention.start, entity.rank)
        for entity in article.entities
        if entity.type == "organization"
        for mention in entity.mentions
        if mention.field == "text" and mention.kind == "name"
    )
    is_strong = firm.events != ["market"] and abs(firm.tone or 0) >= _STRONG_TONE
    at = 0
    for start, end in article.sentences:
        first = at
        while at < len(named) and named[at][0] < end:
            at += 1
        within = named[first:at]
        place = next((place for place, rank in within if rank == firm.rank), None)
        if place is None:
            continue
        until = next((other for other, rank in within if other > place and rank != firm.rank), end)
        move = _PERCENTAGE.search(article.text, place, until) if "market" in firm.events else None
        is_alone = len({rank for _, rank in within}) <= _MOST_FIRMS_IN_SENTENCE
        if (move and float(move[1]) >= _LARGE_MOVE) or (is_strong and is_alone):
            return start, end
    return None
