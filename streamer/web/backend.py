"""What the routes work with."""

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from pydantic import Field

from schemas.alert import Alert
from schemas.errors import NewsrankError
from schemas.ranked import ENTITY_TYPES, EVENT_TYPES
from schemas.stored import StoredArticle
from streamer.monitoring.health import Health
from streamer.stores.base import Store
from streamer.stores.search import Hits, Search
from streamer.stores.watchlists import StoredWatchlists
from streamer.views.brief import Brief, brief
from streamer.views.holdings import chosen_lists, watched_ids
from streamer.views.status import Surroundings, Troubles, troubles
from streamer.views.timeline import closed, present
from streamer.web.access import Access
from streamer.web.activity import Meter, Throughput
from streamer.web.queries import DeskQuery, SearchFilters

_MOST_OUTLETS = 500
_OUTLETS_KEPT_SECONDS = 60


class ServiceStatus(Troubles, Throughput):
    waiting: list[str] = Field(description="Why this process can't rank just now, if it is meant to.")


class Backend:
    def __init__(self, store: Store, health: Health, access: Access, surroundings: Surroundings) -> None:
        self.store = store
        self.access = access
        self.watchlists = StoredWatchlists(store.notes)
        self._health = health
        self._surroundings = surroundings
        self._meter = Meter(store.count)
        self._outlets: list[str] = []
        self._outlets_expire = time.monotonic()

    def status(self) -> ServiceStatus:
        found, waiting = troubles(self.store, self._surroundings), list(self._health.unready_steps().values())
        found.attention += [f"Ranking is held up: {reason}" for reason in waiting if reason != "starting"]
        return ServiceStatus(**dict(self._meter.read()), **dict(found), waiting=waiting)

    def search(self, query: SearchFilters, *, offset: int = 0, limit: int) -> Hits:
        self.check_types(query.type, query.event)
        is_chosen = query.watchlist or query.name
        among = watched_ids(self.store, query.watchlist, query.name) if is_chosen else None
        return self.store.search(query.search(among=among, offset=offset, limit=limit))

    def check_types(self, type: str | None, event: str | None = None) -> None:
        """A model of the user's may have others than the built-in ones, so the store has the last word."""
        for name, given, known in (("type", type, ENTITY_TYPES), ("event", event, EVENT_TYPES)):
            wanted = Search(type=type, limit=1) if name == "type" else Search(event=event, limit=1)
            if given and given not in known and not self.store.find_ids(wanted):
                raise NewsrankError(f"{name}: no article has {given!r}. Use one of {', '.join(known)}.")

    def brief(self, query: DeskQuery, part: slice = slice(None), status: Troubles | None = None) -> Brief:
        lists, span = chosen_lists(self.store, query.watchlist), closed(self.store, query.period)
        return brief(self.store, lists, span, attention=(status or self.status()).attention, part=part)

    def recent_days(self, *lengths: int) -> dict[int, str]:
        """The first day of each period that ends with the newest article's."""
        today = present(self.store).date()
        return {days: (today - timedelta(days=days - 1)).isoformat() for days in lengths}

    def mentions(self, alerts: Sequence[Alert]) -> dict[str, list[str]]:
        """What each alert's article calls its entity, by the alert's id."""
        articles = self.store.get({alert.article_id for alert in alerts})
        return {
            alert.id: [mention.text for mention in entity.mentions if mention.kind != "pronoun"]
            for alert in alerts
            if alert.article_id in articles
            for entity in articles[alert.article_id].entities
            if entity.id == alert.entity_id
        }

    def outlets(self) -> list[str]:
        """The busiest, by name. Listing them reads every article's row, which a search shouldn't wait for."""
        if time.monotonic() >= self._outlets_expire:
            self._outlets = sorted(self.store.counts.sources(limit=_MOST_OUTLETS), key=str.casefold)
            self._outlets_expire = time.monotonic() + _OUTLETS_KEPT_SECONDS
        return self._outlets

    def current_id(self, entity_id: str | None) -> str | None:
        return entity_id and self.store.current_id(entity_id)

    def article(self, id: str) -> StoredArticle:
        found = self.store.get([id])
        if id not in found:
            raise HTTPException(404, f"No article has the id {id!r}. It may have been deleted.")
        return found[id]


def unknown_entity(id: str) -> HTTPException:
    return HTTPException(404, f"No article has an entity with the id {id!r}.")


async def _backend_of(request: Request) -> Backend:
    return request.app.state.backend


Served = Annotated[Backend, Depends(_backend_of)]
