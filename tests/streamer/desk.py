"""A fortnight of news on a few watched firms."""

from schemas.stored import StoredArticle
from streamer.stores.base import Update
from tests.results import ranked, with_news

WATCHED = ["Quiet Mills", "Tarn Rail", "Brindle Works", "Lagos", "Brindel Wroks", "Ada Okafor"]

_FIRE = "Ada Okafor, who leads Brindle Works, said that a fire had gutted its foundry in Lagos on Monday."


def _on(firm, id, text, title, tone, events, hours, others=None, **fields):
    entities = {f"organization:{firm}": 0.9, **(others or {})}
    article = ranked(id, text, entities, title=title, hours=hours, **fields)
    return with_news(article, {firm: {"tone": tone, "events": events}})


def _fire(id, hours, **fields):
    cast = {"person:Ada Okafor": 0.6, "place:Lagos": 0.2}
    return _on("Brindle Works", id, _FIRE, "Foundry *burns*", -0.8, ["incident"], hours, cast, **fields)


NEWS = [
    _on("Quiet Mills", "old", "Quiet Mills opened a bakery.", "A bakery", 0.5, ["product"], -24 * 12),
    _on("Tarn Rail", "fares", "Tarn Rail kept its fares as they were.", "Fares stay", 0, [], -24 * 9),
    _fire("fire", -50, source="Wire", url="https://wire.example/fire (1)", relations=[(2, "leads", 1)]),
    _fire("fire-copy", -20, source="WIRE"),
    _on("Tarn Rail", "order", "Tarn Rail won an order for ninety trams.", "Trams", 0.9, ["deal"], -30),
    _on("Tarn Rail", "profit", "Profits doubled at Tarn Rail last year.", "Profits", 0.7, ["earnings"], -3),
    _on(
        *("Brindle Works", "suit", "Neighbours are suing Brindle Works over noise. Ada Okafor was away."),
        *("A lawsuit", -0.6, ["legal", "controversy"], 0, {"person:Ada Okafor": 0.1}),
        source="Wire",
    ),
]


def fill(store):
    """Each article is a story of its own, but for the copy."""
    updates = []
    for revision, article in enumerate(NEWS, 1):
        story = article.id.removesuffix("-copy")
        placed = (
            {"duplicate_of": None, "novelty": 1}
            if story == article.id
            else {"duplicate_of": story, "novelty": 0}
        )
        stored = StoredArticle(
            **dict(article), **placed, story=story, revision=revision, received=article.published
        )
        updates.append(Update(stored))
    store.write(updates)
