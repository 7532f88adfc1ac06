"""Ranked articles made by hand, for tests of what comes after the model."""

import re
from datetime import UTC, datetime, timedelta

from anyascii import anyascii

from schemas.ranked import Entity, Mention, Passage, RankedArticle, Relation
from streamer.indexing.indexer import Change

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


def ranked(id, text, entities=None, *, title="", hours=0, relations=(), **fields):
    """`entities` maps `type:Name|Other name` to a salience. From 0.5 up, an entity is main."""
    found = []
    by_salience = sorted((entities or {}).items(), key=lambda entry: -entry[1])
    for rank, (described, salience) in enumerate(by_salience, 1):
        kind, _, spellings = described.partition(":")
        names = spellings.split("|")
        mentions = [
            Mention(field=field, start=match.start(), end=match.end(), text=match[0], kind="name")
            for field, content in (("title", title), ("text", text))
            for match in re.finditer("|".join(map(re.escape, names)), content)
        ]
        found.append(
            Entity(
                rank=rank,
                id=f"{kind}:{anyascii(names[0]).lower().replace(' ', '-')}",
                name=names[0],
                type=kind,
                salience=salience,
                main=salience >= 0.5,
                parent=None,
                mentions=mentions,
            )
        )
    last_line = Passage(field="text", start=text.rfind("\n") + 1, end=len(text)) if relations else None
    return RankedArticle(
        **{"published": NOON + timedelta(hours=hours), **fields},
        id=id,
        title=title,
        text=text,
        model="by-hand",
        entities=found,
        relations=[
            Relation(head=head, type=kind, tail=tail, confidence=0.9, evidence=last_line)
            for head, kind, tail in relations
        ],
    )


def with_news(article, by_name):
    """Gives entities a `tone`, `events` or `links`."""
    entities = [entity.model_copy(update=by_name.get(entity.name, {})) for entity in article.entities]
    return article.model_copy(update={"entities": entities})


def version(article, revision=1):
    return Change(id=article.id, revision=revision, received=NOON, article=article)


def deletion(id, revision):
    return Change(id=id, revision=revision, received=NOON, article=None)


def in_order(articles, first=1):
    return [version(article, revision) for revision, article in enumerate(articles, first)]
