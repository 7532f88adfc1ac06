"""A store as it stands after a month of `synthetic_news`, with tone, events, a watchlist and its alerts.

The shares of bad and good news and of events are those that the default model gives on business news.
"""

import random
from itertools import islice

from synthetic_news import START, generate, name_of

from schemas.alert import Alert
from schemas.ranked import EVENT_TYPES
from schemas.stored import StoredArticle
from streamer.stores.appearances import appearances
from streamer.stores.base import Update
from streamer.stores.keys import key_of
from streamer.stores.watchlists import StoredWatchlists, Watched, Watchlist

DAYS = 30
WATCHLIST = "bench"
# From a name that is in a third of the articles to one that is in a handful, and five that are mistyped.
WATCHED = [name_of(number * number // 4) for number in range(2, 197)]
WATCHED += [name.replace(" ", "x ") for name in WATCHED[50:55]]

# For other entities and for main ones, the shares with bad news, with good news and with an event.
_SHARES = {False: (0.07, 0.02, 0.13), True: (0.43, 0.21, 0.9)}
_DEVELOPMENTS = 0.4


def fill(store, count):
    """It goes on from where an earlier call stopped."""
    watchlist = Watchlist(name=WATCHLIST, rows=tuple(Watched(name=name) for name in WATCHED))
    StoredWatchlists(store.notes).edit(WATCHLIST, lambda _: watchlist)
    remaining = islice(_articles(count), store.count(), None)
    while batch := list(islice(remaining, 1000)):
        store.alerts.add(list(_alerts(batch)))
        store.write(map(Update, batch))
    store.refresh()


def _articles(count):
    chance = random.Random(0)
    for number, (article, story, copied) in enumerate(generate(count, days=DAYS)):
        is_news = story == number or chance.random() < _DEVELOPMENTS
        yield StoredArticle.model_construct(
            **vars(article) | {"entities": [_assessed(entity, chance) for entity in article.entities]},
            story=key_of(str(story)),
            duplicate_of=copied,
            novelty=0.0 if copied else 1.0 if is_news else 0.2,
            revision=number,
            received=START,
        )


def _assessed(entity, chance):
    (bad, good, with_event), luck = _SHARES[entity.main], chance.random()
    tone = -0.8 if luck < bad else 0.8 if luck < bad + good else 0.0
    events = [chance.choice(EVENT_TYPES)] if chance.random() < with_event else []
    return entity.model_copy(update={"tone": tone, "events": events})


def _alerts(articles):
    watched = set(WATCHED)
    for article in articles:
        entities = [entity for entity in article.entities if entity.main and entity.name in watched]
        for found in appearances(article, entities) if entities and article.is_development else ():
            yield Alert(
                **found.model_dump(include=Alert.model_fields.keys() - {"id"}),
                id=key_of(article.id, found.id),
                watchlist=WATCHLIST,
                watched=found.name,
                entity_id=found.id,
                revision=article.revision,
                raised=article.time,
            )
