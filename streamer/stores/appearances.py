"""An article's entities as flat records, each with its supporting sentence."""

import re
import textwrap
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from typing import Any

from schemas.article import Article
from schemas.ranked import Entity, Mention, Passage
from schemas.stored import Appearance, StoredArticle

LONGEST_SENTENCE = 400
LONGEST_TITLE = 400
_LAST_PROMINENT_RANK = 5
# A dateline, a caption or a heading says less than a sentence does.
_SHORTEST_TELLING_SENTENCE = 40
# Further down, a word of the headline is more often there by chance.
_OPENING_SENTENCES = 6
_WORD_START = re.compile(r"\b\w{4,5}")


def appearances(article: StoredArticle, entities: Iterable[Entity]) -> list[Appearance]:
    return [Appearance(**fields) for fields in appearance_fields(article, entities)]


def appearance_fields(article: StoredArticle, entities: Iterable[Entity]) -> list[dict[str, Any]]:
    """The fields of each `Appearance`. The index step has no time to validate what it only writes."""
    sentences = _Sentences(article)
    main = [(entity.id, entity.name) for entity in article.entities if entity.main]
    of_article = {
        "article_id": article.id,
        "title": article.title[:LONGEST_TITLE],
        "url": article.url,
        "source": article.source,
        "time": article.time,
        "story": article.story,
    }
    return [
        {
            "id": entity.id,
            "name": entity.name,
            "type": entity.type,
            "rank": entity.rank,
            "salience": entity.salience,
            "main": entity.main,
            "tone": entity.tone,
            "events": entity.events,
            "links": entity.links,
            "prominent": is_prominent(article, entity),
            "sentence": sentences.supporting(entity),
            "other_main": [name for id, name in main if id != entity.id],
            **of_article,
        }
        for entity in entities
    ]


def quote(article: Article, passage: Passage) -> str:
    """The passage on one line, cut where it is very long."""
    text: str = getattr(article, passage.field)[passage.start : passage.end]
    return textwrap.shorten(text, LONGEST_SENTENCE, placeholder="…")


def evidence(article: StoredArticle, type: str, between: set[str]) -> str | None:
    """Where the article says that the two entities have this relation."""
    ids = {entity.rank: entity.id for entity in article.entities}
    quotes = (
        quote(article, relation.evidence)
        for relation in article.relations
        if relation.evidence
        and "_".join(relation.type.split()) == type
        and {ids.get(relation.head), ids.get(relation.tail)} == between
    )
    return next(quotes, None)


def is_prominent(article: StoredArticle, entity: Entity) -> bool:
    return (
        entity.rank <= _LAST_PROMINENT_RANK
        and article.duplicate_of is None
        and any(mention.kind == "name" for mention in entity.mentions)
    )


class _Sentences:
    def __init__(self, article: StoredArticle) -> None:
        self._title, self._text, self._spans = article.title, article.text, article.sentences
        self._later_starts = [start for start, _ in self._spans[1:]]
        self._lines: dict[int, str] = {}
        main_entities_in = Counter(
            number
            for entity in article.entities
            if entity.main
            for number in {self._number_of(each) for each in entity.mentions if each.field == "text"}
        )
        names = " ".join(entity.name for entity in article.entities if entity.main)
        headline = _word_starts(self._title[:LONGEST_TITLE]) - _word_starts(names)
        self._merits = [
            (
                end - start >= _SHORTEST_TELLING_SENTENCE and self._text[start:end] != self._title,
                is_whole := end - start <= LONGEST_SENTENCE,
                is_whole
                and number < _OPENING_SENTENCES
                and bool(headline & _word_starts(self._text[start:end])),
                main_entities_in.get(number, 0) > 1,
                -number,
            )
            for number, (start, end) in enumerate(self._spans)
        ]

    def supporting(self, entity: Entity) -> str:
        """The first full sentence that names the entity. Better is one that can be quoted whole, then one
        that shares a word with the headline, as a photo's caption seldom does, and then one that also names
        another main entity."""
        found = [each for each in entity.mentions if each.field == "text"]
        if not (found and self._spans):
            return _excerpt(self._title, 0, len(self._title), entity.mentions[0])
        best = found[0] if len(found) == 1 else max(found, key=self._merit)
        start, end = self._spans[number := self._number_of(best)]
        if end - start > LONGEST_SENTENCE or best.end > end:
            return _excerpt(self._text, start, end, best)
        if number not in self._lines:
            self._lines[number] = " ".join(self._text[start:end].split())
        return self._lines[number]

    def _number_of(self, mention: Mention) -> int:
        return bisect_right(self._later_starts, mention.start)

    def _merit(self, mention: Mention) -> tuple[bool, tuple[int, ...]]:
        return mention.kind == "name", self._merits[self._number_of(mention)]


def _word_starts(text: str) -> set[str]:
    return set(_WORD_START.findall(text.lower()))


def _excerpt(text: str, start: int, end: int, mention: Mention) -> str:
    """The sentence on one line. Of a very long one, the part around the mention."""
    end = max(end, mention.end)
    first = max(start, min(mention.start - LONGEST_SENTENCE // 2, end - LONGEST_SENTENCE))
    last = min(end, first + LONGEST_SENTENCE)
    return "…" * (first > start) + " ".join(text[first:last].split()) + "…" * (last < end)
