"""One followed feed: what is new in it, and what may be remembered as done."""

import asyncio
import hashlib
import logging
import threading
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from yarl import URL

from schemas.outlets import is_google_news
from streamer.settings.sources import SourceSettings
from streamer.sources.feeds.fetching import Fetcher, FetchError, shown
from streamer.sources.feeds.identity import identify, marks_of
from streamer.sources.feeds.memory import FeedMemory
from streamer.sources.feeds.parsing import FeedItem, read_feed
from streamer.sources.feeds.reach import Reach
from streamer.sources.feeds.teasers import TeaserPages, is_teaser
from streamer.sources.records import BadRecord, DeletionRecord, GoodRecord, Record, read_raw_record

_CONDITIONS = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
_PAGE_TRIES = 4

log = logging.getLogger(__name__)


class Feed:
    """An item is remembered only once it is confirmed, and the feed's ETag only once all its items are."""

    def __init__(
        self,
        url: URL,
        fetcher: Fetcher,
        pages: TeaserPages | None,
        memory: FeedMemory,
        settings: SourceSettings,
    ) -> None:
        self.name = shown(url)
        self._url = url
        self._key = hashlib.sha256(str(url).encode()).hexdigest()[:32]
        self._fetcher = fetcher
        self._pages = pages
        self._memory = memory
        self._settings = settings
        self._reach = Reach(url)
        self._conditions = memory.conditions(self._key)
        self._lock = threading.Lock()
        # Each item's edition, from when it is found until it is confirmed.
        self._unconfirmed: dict[str, str] = {}
        # Teasers whose page could not be had, with the number of tries.
        self._incomplete: dict[str, tuple[FeedItem, int]] = {}

    async def new_items(self) -> list[FeedItem]:
        """The new and the edited, oldest first. Raises `FetchError` or `UnusableArticleError`."""
        answer = await self._fetcher.get(
            self._url, self._reach, is_named_by_user=True, headers=self._conditions
        )
        if answer.status == HTTPStatus.NOT_MODIFIED:
            return []
        base, content_type = str(answer.url.with_query(None)), answer.headers.get("Content-Type", "")
        items = await asyncio.to_thread(read_feed, answer.body, address=base, content_type=content_type)
        items = identify(
            [replace(item, feed=self._key) for item in items], partial(self._memory.holders, self._key)
        )
        # Feeds list the newest first.
        listed = {item.key: item for item in reversed(items)}
        self._memory.note_listed(self._key, {key: marks_of(item) for key, item in listed.items()})
        with self._lock:
            known = self._memory.editions(self._key) | self._unconfirmed
            new = {key: item for key, item in listed.items() if known.get(key) != item.edition}
            self._unconfirmed |= {key: item.edition for key, item in new.items()}
            self._conditions = {
                ask: value
                for ask, told in _CONDITIONS.items()
                if (value := answer.headers.get(told)) and value.isprintable()
            }
            self._keep_conditions()
        return list(new.values())

    async def records(self, items: list[FeedItem]) -> AsyncIterator[Record]:
        """A record for each item, then a revision of each earlier teaser whose page can now be had."""
        earlier, self._incomplete = self._incomplete, {}
        for item in items:
            earlier.pop(item.key, None)
            record = self._record(item)
            if self._wants_page(item, record):
                record = await self._complete(item, record, tries=1) or record
            yield replace(record, confirm=partial(self._confirm, item.key, item.edition))
        for item, tries in earlier.values():
            if revision := await self._complete(item, self._record(item), tries=tries + 1):
                yield revision

    def note_poll(self, fault: str | None) -> None:
        self._memory.note_poll(self._key, self.name, fault)

    def _record(self, item: FeedItem, **changes: str) -> Record:
        record = read_raw_record(item.raw_record(**changes), self.name, self._settings)
        if isinstance(record, BadRecord) and record.code == "invalid_date":
            # A feed gives an item once, so a refusal would lose it for good.
            if not changes:
                log.warning("%s. The article is kept without a date.", record)
            record = read_raw_record(item.raw_record(**changes, published=None), self.name, self._settings)
        assert not isinstance(record, DeletionRecord)  # An item has no envelope.
        return record

    def _wants_page(self, item: FeedItem, record: Record) -> bool:
        # Google's links lead to a script, which then leads to the outlet.
        if not item.fields["url"] or is_google_news(item.fields["url"]):
            return False
        if isinstance(record, BadRecord):
            return record.code == "empty"
        return is_teaser(record.article.text, has_content=item.has_content)

    async def _complete(self, item: FeedItem, teaser: Record, *, tries: int) -> Record | None:
        if not self._pages:
            return None
        try:
            text = await self._pages.text_of(item.fields["url"], self._reach)
        except FetchError as error:
            log.info("%s: keeping the teaser, without its page: %s", teaser.origin, error)
            if error.may_pass and tries < _PAGE_TRIES:
                self._incomplete[item.key] = (item, tries)
            return None
        whole = self._record(item, text=text)
        # A paywall or a cookie notice may be all that the page shows, and in the reader's own language.
        if isinstance(teaser, GoodRecord) and (
            isinstance(whole, BadRecord) or len(text) <= len(teaser.article.text)
        ):
            return None
        return whole

    def _confirm(self, key: str, edition: str) -> None:
        with self._lock:
            self._memory.keep_item(self._key, key, edition)
            if self._unconfirmed.get(key) == edition:
                del self._unconfirmed[key]
            self._keep_conditions()

    def _keep_conditions(self) -> None:
        if not self._unconfirmed:
            self._memory.keep_conditions(self._key, self._conditions)
