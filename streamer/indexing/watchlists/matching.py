"""Which entities the rows of a watchlist stand for."""

import math
from collections import defaultdict
from collections.abc import Iterator

from pipeline.identity.knowledge import Knowledge
from pipeline.identity.resolver import Resolution, resolve
from pipeline.identity.spelling import bare, is_abbreviation, key_of
from schemas.ranked import Entity, tone_label
from streamer.stores.watchlists import Watched, Watchlist

# How strong its tone must be for a firm that the article isn't about.
_OWN_NEWS_TONE = 0.6
# A stadium or a race may go by its sponsor's name.
_NAMED_AFTER_OTHERS = ("place", "event")
_LISTINGS = ("ticker", "isin")


class Matcher:
    """Matches an entity in a time that doesn't depend on how many rows there are."""

    def __init__(self, watchlist: Watchlist, knowledge: Knowledge | None = None) -> None:
        self.watchlist = watchlist
        thresholds = (row.least_salience for row in watchlist.rows if row.least_salience is not None)
        self._least_salience = min(thresholds, default=math.inf)
        self._by_id: defaultdict[str, list[Watched]] = defaultdict(list)
        self._by_owner: defaultdict[str, list[Watched]] = defaultdict(list)
        self._by_listing: defaultdict[str, list[Watched]] = defaultdict(list)
        self._by_mention: defaultdict[str, list[Watched]] = defaultdict(list)
        for row in watchlist.rows:
            meant = resolve_row(row, knowledge)
            for entity_id in meant.ids:
                self._by_id[entity_id].append(row)
            for entity_id in meant.owned:
                self._by_owner[entity_id].append(row)
            for kind in () if meant.is_known else meant.links.keys() & _LISTINGS:
                self._by_listing[meant.links[kind]].append(row)
            if meant.name_key:
                self._by_mention[meant.name_key].append(row)

    def match(self, entity: Entity) -> Watched | None:
        """A row that wants to hear of the entity in this article: by preference, of every article."""
        if not (_is_subject(entity) or entity.salience >= self._least_salience):
            return None
        rows = [row for row in self._naming(entity) if _is_met(row, entity)]
        return max(rows, key=lambda row: row.every_article, default=None)

    def _naming(self, entity: Entity) -> Iterator[Watched]:
        names = dict.fromkeys(mention.text for mention in entity.mentions if mention.kind == "name")
        rows = [
            row
            for row in self._by_id.get(entity.id, ())
            # An apple is not Apple.
            if names or row.type or row.name.islower() or row.name == entity.id
        ]
        for kind in _LISTINGS:
            rows += self._by_listing.get(entity.links.get(kind, ""), ())
        for name in map(bare, names if self._by_mention else ()):
            rows += [
                row
                for row in self._by_mention.get(key_of(name), ())
                if (name.isupper() or not is_abbreviation(row.name))
                and (row.type or entity.type not in _NAMED_AFTER_OTHERS)
            ]
        yield from (row for row in rows if row.type in (None, entity.type))
        yield from self._by_owner.get(entity.id, ())


def resolve_row(row: Watched, knowledge: Knowledge | None = None) -> Resolution:
    return resolve(f"{row.name} ({row.ticker})" if row.ticker else row.name, row.type, knowledge)


def _is_met(row: Watched, entity: Entity) -> bool:
    # Where the model gives no tone, it gives no events either, and a narrowed row would never alert.
    if entity.tone is not None:
        if row.tones and tone_label(entity.tone) not in row.tones:
            return False
        if row.events and set(row.events).isdisjoint(entity.events):
            return False
    if row.least_salience is None:
        return _is_subject(entity)
    return entity.salience >= row.least_salience


def _is_subject(entity: Entity) -> bool:
    """Whether the article is about it, or has clear news of its own for a firm, as a market wrap may."""
    return entity.main or (
        entity.type == "organization" and bool(entity.events) and abs(entity.tone or 0) >= _OWN_NEWS_TONE
    )
