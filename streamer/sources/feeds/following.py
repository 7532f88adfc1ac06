"""Polls many feeds side by side, so that a slow or dead one holds up no other."""

import asyncio
import logging
import queue
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from yarl import URL

from schemas.errors import UnusableArticleError
from streamer.monitoring import metrics
from streamer.settings.feeds import FeedSettings
from streamer.settings.sources import SourceSettings
from streamer.sources.feeds.feed import Feed
from streamer.sources.feeds.fetching import Fetcher, FetchError
from streamer.sources.feeds.memory import FeedMemory
from streamer.sources.feeds.teasers import TeaserPages
from streamer.sources.records import BadRecord, Record

_MOST_FEEDS_AT_ONCE = 32
_MOST_RECORDS_WAITING = 64
_FIRST_RETRY_SECONDS = 30
_LONGEST_RETRY_SECONDS = 3600
_STOP_CHECK_SECONDS = 0.2

log = logging.getLogger(__name__)


def retry_delay(failures: int, interval: float) -> float:
    """Doubles with each failure in a row, up to an hour or the usual interval."""
    doubled = min(interval, _FIRST_RETRY_SECONDS) * 2 ** min(failures, 30)
    return min(doubled, max(interval, _LONGEST_RETRY_SECONDS))


class Follower:
    """Yields the feeds' records. Without `follow` it reads each once, and a dead one is a bad record."""

    def __init__(
        self,
        addresses: Sequence[URL],
        settings: FeedSettings,
        sources: SourceSettings,
        *,
        follow: bool,
        state: Path | None,
        stopping: threading.Event,
    ) -> None:
        fetcher, memory = Fetcher(settings), FeedMemory(state)
        pages = TeaserPages(fetcher) if settings.fetch_pages else None
        self._feeds = [Feed(address, fetcher, pages, memory, sources) for address in dict.fromkeys(addresses)]
        self._interval = settings.feed_interval
        self._follow = follow
        self._stopping = stopping
        self._polling = asyncio.Semaphore(_MOST_FEEDS_AT_ONCE)
        self._room = asyncio.Semaphore(_MOST_RECORDS_WAITING)
        self._ready: queue.SimpleQueue[Record | None] = queue.SimpleQueue()

    def __iter__(self) -> Iterator[Record]:
        loop = asyncio.new_event_loop()
        work = loop.create_task(self._follow_all())
        thread = threading.Thread(target=self._run, args=(loop, work), name="feeds", daemon=True)
        thread.start()
        try:
            while not self._stopping.is_set():
                try:
                    record = self._ready.get(timeout=_STOP_CHECK_SECONDS)
                except queue.Empty:
                    continue
                if record is None:
                    work.result()
                    return
                loop.call_soon_threadsafe(self._room.release)
                yield record
        finally:
            loop.call_soon_threadsafe(work.cancel)
            thread.join()
            loop.close()

    def _run(self, loop: asyncio.AbstractEventLoop, work: asyncio.Task[None]) -> None:
        loop.run_until_complete(asyncio.wait([work]))
        loop.run_until_complete(loop.shutdown_asyncgens())
        self._ready.put(None)

    async def _follow_all(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for feed in self._feeds:
                tasks.create_task(self._keep_polling(feed) if self._follow else self._read_once(feed))

    async def _read_once(self, feed: Feed) -> None:
        if error := await self._poll(feed):
            await self._hand_over(BadRecord(feed.name, "unreadable_feed", str(error)))

    async def _keep_polling(self, feed: Feed) -> None:
        failures = 0
        while True:
            if error := await self._poll(feed):
                metrics.FEEDS_FAILING.inc(not failures)
                failures += 1
                delay = max(retry_delay(failures, self._interval), error.retry_after)
                log.warning("%s: %s. Trying again in %.0f s.", feed.name, error, delay)
            else:
                if failures:
                    metrics.FEEDS_FAILING.dec()
                    log.info("%s answers again.", feed.name)
                failures, delay = 0, self._interval
            await asyncio.sleep(delay)

    async def _poll(self, feed: Feed) -> FetchError | None:
        async with self._polling:
            try:
                items = await feed.new_items()
            except Exception as error:
                metrics.FEED_POLLS.labels("failed").inc()
                fault = _as_fetch_error(error)
                feed.note_poll(str(fault))
                return fault
            feed.note_poll(None)
            metrics.FEED_POLLS.labels("changed" if items else "unchanged").inc()
            async for record in feed.records(items):
                await self._hand_over(record)
        return None

    async def _hand_over(self, record: Record) -> None:
        await self._room.acquire()
        self._ready.put(record)


def _as_fetch_error(error: Exception) -> FetchError:
    """Whatever a stranger's document makes a parser raise, it is that feed's failure alone."""
    if isinstance(error, FetchError):
        return error
    return FetchError(
        error.reason if isinstance(error, UnusableArticleError) else f"reading it raised {error!r}"
    )
