"""Brings the feeds' statuses from `publish` to a page on another machine, through the store."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter

from schemas.errors import NewsrankError
from streamer.chore import Chore
from streamer.sources.feeds.memory import KEEP_SECONDS, FeedStatus, feed_statuses
from streamer.stores.notes import Notes

log = logging.getLogger(__name__)

_NOTE = ("status", "feeds")
_SHARING_SECONDS = 30
_LIST = TypeAdapter(list[FeedStatus])


def known_feeds(notes: Notes, folder: Path | None) -> list[FeedStatus]:
    """Those that were polled from this folder, and those that others have shared."""
    return _newest(feed_statuses(folder) if folder else [], _read(notes.get(*_NOTE).content))


@contextmanager
def sharing_statuses(folder: Path, notes: Notes) -> Iterator[None]:
    """Shares what is polled during the block. An outage of the store holds up no feed."""
    shared = feed_statuses(folder)

    def share() -> None:
        nonlocal shared
        if (own := feed_statuses(folder)) != shared:
            notes.edit(*_NOTE, lambda content: _LIST.dump_json(_newest(own, _read(content))).decode())
            shared = own

    chore = Chore("tell the page of the feeds", share, every=_SHARING_SECONDS)
    try:
        yield
    finally:
        chore.stop()
    try:
        share()
    except NewsrankError as error:
        log.warning("Couldn't tell the page of the feeds: %s", error)


def _read(content: str) -> list[FeedStatus]:
    return _LIST.validate_json(content or "[]")


def _newest(*accounts: Sequence[FeedStatus]) -> list[FeedStatus]:
    """For each name, the feeds of the account that polled it last. Feeds may differ only in their secrets."""
    polls = sorted((feed.last_poll, n, feed.name) for n, feeds in enumerate(accounts) for feed in feeds)
    oldest = datetime.now(UTC) - timedelta(seconds=KEEP_SECONDS)
    last_by = {name: n for time, n, name in polls if time > oldest}
    kept = (feed for n, feeds in enumerate(accounts) for feed in feeds if last_by.get(feed.name) == n)
    return sorted(kept, key=lambda feed: feed.name)
