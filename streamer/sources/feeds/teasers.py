"""Fetches the page behind an item that is only a teaser, as far as its site allows."""

import asyncio
import re
import time
from dataclasses import dataclass
from email.message import Message
from functools import partial

from protego import Protego
from yarl import URL

from streamer.sources.feeds.fetching import AGENT, Fetcher, FetchError
from streamer.sources.feeds.reach import Reach
from streamer.sources.pages import parse_page, read_page

_FEWEST_WORDS_IN_CONTENT = 30
_FEWEST_WORDS_IN_SUMMARY = 150
# "… the minister said […]", "Continue reading", and WordPress's "The post X appeared first on Y."
_CUT_SHORT = re.compile(
    r"(?:…|\.\.\.)\]?\s*(?:$|The post )|(?:read more|continue reading)\W*$", re.IGNORECASE
)
_ENDING_LENGTH = 300

_ROBOTS_SECONDS = 24 * 3600
_ROBOTS_BYTES = 500 * 1024
_PAUSE_SECONDS = 60
_LONGEST_CRAWL_DELAY = 120
_MOST_SITES = 1_000


def is_teaser(text: str, *, has_content: bool) -> bool:
    fewest = _FEWEST_WORDS_IN_CONTENT if has_content else _FEWEST_WORDS_IN_SUMMARY
    return len(text.split()) < fewest or bool(_CUT_SHORT.search(text[-_ENDING_LENGTH:]))


@dataclass(frozen=True, slots=True)
class _Rules:
    """What a site allows, until a time. Without `robots`, it is to be left alone."""

    robots: Protego | None
    until: float


class TeaserPages:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._sites: dict[URL, _Rules] = {}

    async def text_of(self, address: str, reach: Reach) -> str:
        """Raises `FetchError`."""
        try:
            url = URL(address)
        except ValueError:
            raise FetchError("its link is no web address") from None
        try:
            page = await self._fetcher.get(url, reach, permit=partial(self._permit, reach=reach))
        except FetchError as error:
            if error.status == 429 or error.retry_after:
                self._remember(url.origin(), None, error.retry_after or _PAUSE_SECONDS)
            raise
        header = Message()
        header["Content-Type"] = page.headers.get("Content-Type", "text/html")
        if "html" not in header.get_content_subtype():
            raise FetchError(f"it is {header.get_content_type()!r}, not a web page")
        try:
            charset = header.get_content_charset()
            html = page.body.decode(charset, errors="replace") if charset else page.body
            return (await asyncio.to_thread(lambda: read_page(parse_page(html))))["text"] or ""
        except Exception as error:  # A stranger's page must not end the other feeds.
            raise FetchError(f"it can't be read: {error}") from None

    async def _permit(self, url: URL, *, reach: Reach) -> float:
        rules = self._sites.get(url.origin())
        if rules is None or rules.until < time.monotonic():
            rules = await self._ask(url.origin(), reach)
        if rules.robots is None:
            raise FetchError("the site is busy or down", may_pass=True)
        delay = rules.robots.crawl_delay(AGENT) or 0
        if not rules.robots.can_fetch(str(url), AGENT) or delay > _LONGEST_CRAWL_DELAY:
            raise FetchError("robots.txt forbids it")
        return delay

    async def _ask(self, site: URL, reach: Reach) -> _Rules:
        """As RFC 9309 has it: with no robots.txt all is allowed, and with one out of order nothing is."""
        try:
            body = (await self._fetcher.get(site / "robots.txt", reach)).body
        except FetchError as error:
            if error.may_pass:
                return self._remember(site, None, error.retry_after or _PAUSE_SECONDS)
            if not error.status:
                raise
            body = b""
        robots = Protego.parse(body[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))
        return self._remember(site, robots, _ROBOTS_SECONDS)

    def _remember(self, site: URL, robots: Protego | None, seconds: float) -> _Rules:
        self._sites.pop(site, None)
        if len(self._sites) >= _MOST_SITES:
            del self._sites[next(iter(self._sites))]
        self._sites[site] = _Rules(robots, time.monotonic() + seconds)
        return self._sites[site]
