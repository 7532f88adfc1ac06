"""What may be keeping news from the analyst."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel, Field

from schemas.alert import UNDELIVERED
from schemas.errors import NewsrankError
from streamer.knowledge.relinking import awaits_merges
from streamer.sources.feeds.memory import FeedStatus
from streamer.stores.alerts import AlertFilter
from streamer.stores.base import Store
from streamer.stores.counts import Period
from streamer.stores.shortfall import hours_held_if_short
from streamer.stores.troubles import Rejected, broken_watchlists, rejected_articles
from streamer.views.feeds import known_feeds

# An alert waits a moment before it is sent.
_USUAL_WAIT = timedelta(minutes=5)
_LATELY = timedelta(days=1)


@dataclass(frozen=True)
class Surroundings:
    """What the store doesn't hold: the folder of the feeds' memory, and Kafka's rejections."""

    feeds: Path | None = None
    rejected: Callable[[], Sequence[Rejected]] = tuple


class Troubles(BaseModel):
    attention: list[str] = Field(description="What needs it, in words. Empty when all is well.")
    feeds: list[FeedStatus] = Field(description="Those polled in the last 30 days, failing ones first.")
    broken_watchlists: dict[str, str] = Field(description="Why each list's file is not in force.")
    undelivered_alerts: int = Field(description="How many wait for their destination, or were refused.")
    rejected: list[Rejected] = Field(description="The latest articles that were not ranked, newest first.")
    story_hours_held: int | None = Field(
        description="How many, while the story window is too small for its days."
    )


def troubles(store: Store, surroundings: Surroundings) -> Troubles:
    now, attention = datetime.now(UTC), []
    feeds: list[FeedStatus] = []
    rejected = rejected_articles(store.notes)
    try:
        feeds = known_feeds(store.notes, surroundings.feeds)
        rejected += surroundings.rejected()
    except NewsrankError as error:
        attention.append(str(error).removesuffix("."))
    broken, hours = broken_watchlists(store.notes), hours_held_if_short(store.notes)
    undelivered = store.alerts.count(AlertFilter(deliveries=UNDELIVERED))
    fresh = AlertFilter(deliveries=["waiting"], raised=Period(since=now - _USUAL_WAIT))
    # A feed that was taken off the list is no longer polled with the others.
    last_poll = max((feed.last_poll for feed in feeds), default=now)
    counts = {
        "Failing feeds": sum(bool(feed.fault) and last_poll - feed.last_poll < _LATELY for feed in feeds),
        "Broken watchlists": len(broken),
        "Undelivered alerts": undelivered if undelivered and undelivered > store.alerts.count(fresh) else 0,
        "Articles rejected in the last day": sum(now - each.time < _LATELY for each in rejected),
    }
    attention += [f"{what}: {count:,}" for what, count in counts.items() if count]
    if now - last_poll > _LATELY:
        attention.append("No feed has been polled for over a day")
    if awaits_merges(store):
        attention.append(
            "Stored articles lack the latest merges, until `run` or `newsrank relink` applies them"
        )
    if hours is not None:
        attention.append(f"Only the last {hours} hours of stories are remembered")
    return Troubles(
        attention=attention,
        feeds=sorted(feeds, key=lambda feed: not feed.fault),
        broken_watchlists=broken,
        undelivered_alerts=undelivered,
        rejected=sorted(rejected, key=lambda each: each.time, reverse=True),
        story_hours_held=hours,
    )
