"""Liu's matching rule (section 4.3), which compares wording and knows no offsets."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from pipeline.models.joint.spellings import PRONOUNS
from schemas.gold import GoldArticle, GoldEntity
from schemas.ranked import Entity

_WORD = re.compile(r"\w+")
_DETERMINERS = {"a", "an", "the", "this", "that", "these", "those"}


def gold_phrases(article: GoldArticle) -> list[frozenset[str]]:
    """The words of one short phrase for each main entity, as the thesis's labels are."""
    return [_phrase(article, entity) for entity in article.entities if entity.main and entity.mentions]


def match_phrases(entities: Sequence[Entity], phrases: Sequence[frozenset[str]]) -> list[Hashable]:
    """For each entity, the index of the phrase that it earns, else a string. A phrase is earned once.

    A mention matches if it has half of the phrase's words, and an entity if half of its mentions do.
    """
    keys: list[Hashable] = []
    for entity in entities:
        mentions = [set(_words(mention.text)) for mention in entity.mentions]
        fits = {}
        for index, phrase in enumerate(phrases):
            shares = [len(words & phrase) / max(1, len(phrase)) for words in mentions]
            if index not in keys and 2 * sum(share >= 0.5 for share in shares) >= len(shares):
                fits[index] = sum(shares)
        keys.append(max(fits, key=fits.__getitem__) if fits else f"wrong {entity.rank}")
    return keys


def _phrase(article: GoldArticle, entity: GoldEntity) -> frozenset[str]:
    """Its commonest wording, without determiners or what follows the head, and a pronoun only if it must."""
    wordings: Counter[frozenset[str]] = Counter()
    for mention in entity.mentions:
        text = getattr(article, mention.field)
        end = mention.head[1] if mention.head else mention.end
        # A treebank heads "Ada Okafor" by its first word.
        rest = re.match(r"(?: [A-Z]\w*)*", text[end : mention.end])
        words = _words(text[mention.start : end] + (rest[0] if rest else ""))
        wordings[frozenset(words) - _DETERMINERS] += 1
    return max(wordings, key=lambda words: (not words <= PRONOUNS.keys(), wordings[words]))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
