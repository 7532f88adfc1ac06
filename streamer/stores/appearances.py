"""An article's entities as flat records, each with its supporting sentence."""

import textwrap
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

from pipeline.text.sentences import split_sentences
from schemas.article import Article
from schemas.ranked import Entity, Mention, Passage
from schemas.stored import Appearance, StoredArticle

LONGEST_SENTENCE = 400
LONGEST_TITLE = 400
_LAST_PROMINENT_RANK = 5
# A dateline, a caption or a heading says less than a sentence does.
_SHORTEST_TELLING_SENTENCE = 40


def appearances(article: StoredArticle, entities: Iterable[Entity]) -> list[Appearance]:
    sentences = _Sentences(article)
    main = [entity for entity in article.entities if entity.main]
    return [
        Appearance(
            id=entity.id,
            name=entity.name,
            type=entity.type,
            rank=entity.rank,
            salience=entity.salience,
            main=entity.main,
            tone=entity.tone,
            events=entity.events,
            links=entity.links,
            prominent=is_prominent(article, entity),
            sentence=sentences.supporting(entity),
            other_main=[other.name for other in main if other.id != entity.id],
            article_id=article.id,
            title=article.title[:LONGEST_TITLE],
            url=article.url,
            source=article.source,
            time=article.time,
            story=article.story,
        )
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
        self._article = article
        self._spans = split_sentences(article.text)
        self._later_starts = [start for start, _ in self._spans[1:]]
        self._main_entities_in = Counter(
            number
            for entity in article.entities
            if entity.main
            for number in {number for number, _ in self._in_text(entity)}
        )

    def supporting(self, entity: Entity) -> str:
        """The first full sentence that names the entity, best of all beside the main entities."""
        found = self._in_text(entity)
        if not found:
            title = self._article.title
            return _excerpt(title, 0, len(title), entity.mentions[0])
        number, best = found[0] if len(found) == 1 else max(found, key=self._merit)
        return _excerpt(self._article.text, *self._spans[number], best)

    def _in_text(self, entity: Entity) -> list[tuple[int, Mention]]:
        """Its mentions, each with the number of its sentence."""
        mentions = entity.mentions if self._spans else ()
        return [
            (bisect_right(self._later_starts, each.start), each) for each in mentions if each.field == "text"
        ]

    def _merit(self, found: tuple[int, Mention]) -> tuple[bool, bool, bool, int]:
        number, mention = found
        start, end = self._spans[number]
        is_telling = end - start >= _SHORTEST_TELLING_SENTENCE
        return mention.kind == "name", is_telling, self._main_entities_in.get(number, 0) > 1, -number


def _excerpt(text: str, start: int, end: int, mention: Mention) -> str:
    """The sentence on one line. Of a very long one, the part around the mention."""
    end = max(end, mention.end)
    first = max(start, min(mention.start - LONGEST_SENTENCE // 2, end - LONGEST_SENTENCE))
    last = min(end, first + LONGEST_SENTENCE)
    return "…" * (first > start) + " ".join(text[first:last].split()) + "…" * (last < end)
