"""A ranked article, for a terminal."""

from schemas.ranked import RankedArticle
from streamer.cli.output import print_table, show_name, show_tone
from streamer.stores.appearances import quote

_UNTITLED_LENGTH = 80
_RIGHT = ("Rank", "Salience", "Tone", "Mentions", "Under")


def print_ranked(article: RankedArticle) -> None:
    headers = ("Rank", "Entity", "Type", "Salience", "Main", "Tone", "Events", "Mentions", "Under")
    rows = [
        (
            entity.rank,
            show_name(entity.name, entity.links),
            entity.type,
            f"{entity.salience:.2f}",
            "yes" if entity.main else None,
            show_tone(entity.tone),
            ", ".join(entity.events),
            len(entity.mentions),
            entity.parent,
        )
        for entity in article.entities
    ]
    print_table(
        headers,
        rows,
        title=_heading(article),
        right=_RIGHT,
        optional=("Tone", "Events"),
        minor=("Under", "Mentions"),
    )
    if article.relations:
        names = {entity.rank: entity.name for entity in article.entities}
        relations = [
            (
                *(names[each.head], each.type.replace("_", " "), names[each.tail]),
                each.evidence and quote(article, each.evidence),
            )
            for each in article.relations
        ]
        print_table(("Entity", "Relation", "To", "Evidence"), relations, optional=("Evidence",))


def _heading(article: RankedArticle) -> str:
    title = article.title or f"{article.text[:_UNTITLED_LENGTH]}…"
    day = f"{article.published:%Y-%m-%d}" if article.published else None
    details = ", ".join(filter(None, (article.source, day)))
    return f"{title} ({details})" if details else title
