"""Which entities the rows of a watchlist stand for."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from pipeline.identity.knowledge import Knowledge
from pipeline.identity.resolver import Resolution, resolve
from pipeline.identity.spelling import bare, is_abbreviation, key_of
from schemas.ranked import Entity, RankedArticle, tone_label
from schemas.stored import StoredArticle
from streamer.indexing.stories.vocabulary import rarity
from streamer.indexing.watchlists.own_news import may_have_own_news, own_news
from streamer.stores.watchlists import Watched, Watchlist

# A stadium or a race may go by its sponsor's name.
_NAMED_AFTER_OTHERS = ("place", "event")
_LISTINGS = ("ticker", "isin")
_MOST_WORDS_SHORTENED = 8
_RARE = 2.8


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
        self._by_short_name: defaultdict[str, list[Watched]] = defaultdict(list)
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
                for key in _short_forms(meant.name_key):
                    self._by_short_name[key].append(row)

    def match(self, entity: Entity, article: RankedArticle) -> Watched | None:
        """A row that wants to hear of the entity in this article: by preference, of every article."""
        if not (entity.main or may_have_own_news(entity) or entity.salience >= self._least_salience):
            return None
        rows = [row for row in self._naming(entity) if _is_met(row, entity, article)]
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
        if names and self._by_short_name and not entity.links:
            rows += self._by_short_name.get(key_of(bare(entity.name)), ())
        yield from (row for row in rows if row.type in (None, entity.type))
        yield from self._by_owner.get(entity.id, ())


def resolve_row(row: Watched, knowledge: Knowledge | None = None) -> Resolution:
    return resolve(f"{row.name} ({row.ticker})" if row.ticker else row.name, row.type, knowledge)


def _is_met(row: Watched, entity: Entity, article: RankedArticle) -> bool:
    # In doubt, it alerts: some models give no tone or events, and an update's are those of its old text.
    if entity.tone is not None and not (isinstance(article, StoredArticle) and article.new_fact):
        if row.tones and tone_label(entity.tone) not in row.tones:
            return False
        if row.events and set(row.events).isdisjoint(entity.events):
            return False
    if row.least_salience is None:
        return entity.main or own_news(article, entity) is not None
    return entity.salience >= row.least_salience


def _short_forms(name_key: str) -> set[str]:
    """What an article may call a firm or a person that the knowledge lacks, never giving its full name:
    its first words, or a part with a rare word."""
    words = [word for word in name_key.split("-") if word][:_MOST_WORDS_SHORTENED]
    parts = (words[start:end] for start, end in combinations(range(len(words) + 1), 2))
    return {
        "-".join(part)
        for part in parts
        if (len(part) > 1 and part == words[: len(part)])
        or any(len(word) > 3 and rarity(word) >= _RARE for word in part)
    } - {name_key}
