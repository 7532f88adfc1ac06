"""What the routes work with."""

import time
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from pydantic import Field

from schemas.stored import StoredArticle
from streamer.monitoring.health import Health
from streamer.stores.base import Store
from streamer.stores.shortfall import hours_held_if_short
from streamer.web.activity import Meter, Throughput

_MOST_OUTLETS = 500
_OUTLETS_KEPT_SECONDS = 60


class ServiceStatus(Throughput):
    waiting: list[str] = Field(description="Why this process can't rank just now, if it is meant to.")
    story_hours_held: int | None = Field(
        description="How many, while the story window is too small for its days."
    )


class Backend:
    def __init__(self, store: Store, health: Health) -> None:
        self.store = store
        self._health = health
        self._meter = Meter(store.count)
        self._outlets: list[str] = []
        self._outlets_expire = time.monotonic()

    def status(self) -> ServiceStatus:
        return ServiceStatus(
            **dict(self._meter.read()),
            waiting=list(self._health.unready_steps().values()),
            story_hours_held=hours_held_if_short(self.store.notes),
        )

    def outlets(self) -> list[str]:
        """The busiest, by name. Listing them reads every article's row, which a search shouldn't wait for."""
        if time.monotonic() >= self._outlets_expire:
            self._outlets = sorted(self.store.figures.sources(limit=_MOST_OUTLETS), key=str.casefold)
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
