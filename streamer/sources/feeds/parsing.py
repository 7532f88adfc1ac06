"""The items of an RSS, Atom or JSON Feed document, and the addresses in an OPML list."""

import hashlib
import io
import json
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from typing import Any
from urllib.parse import urljoin, urlsplit

from schemas.article import MAX_RECORD, parse_json
from schemas.errors import UnusableArticleError
from streamer.sources.records import RawRecord
from streamer.sources.streams import unicode_encoding

JSON_FEED = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_ENTITY_DECLARATION = re.compile(rb"<!ENTITY[^>]*>?")
_CHARACTER_REFERENCE = re.compile(rb"&#(?:[xX](?P<hex>[0-9a-fA-F]{4,})|(?P<decimal>\d{5,}))")
_MEDIA_PREFIX = re.compile(rb"xmlns:([\w.-]+)\s*=\s*[\"']https?://search\.yahoo\.com/mrss")
# What some site generators write for no date.
_YEAR_ONE = re.compile(r"(?<![-+\d.])0001\b|-0001\b")


@dataclass(frozen=True, slots=True)
class FeedItem:
    """`fields` is a record for `read_article`, whose id `identify` settles from the `guid` and the `site`.

    `has_content` says that its text is no mere summary.
    """

    fields: dict[str, Any]
    has_content: bool
    guid: str
    site: str | None
    # The key of the feed that is followed.
    feed: str = ""

    @property
    def key(self) -> str:
        """Stays the same when the item is edited."""
        return digest(self.fields["id"] or self.fields["url"] or self.edition)

    @property
    def edition(self) -> str:
        return digest([self.fields["title"], self.fields["text"]])

    def raw_record(self, **changes: str | None) -> RawRecord:
        label = repr(str(self.fields["title"] or self.fields["id"] or "untitled")[:60])
        return RawRecord(None, json.dumps(self.fields), self.fields | changes, label=label, is_mapped=True)


def read_feed(content: bytes, *, address: str = "", content_type: str = "") -> list[FeedItem]:
    """Relative links are resolved against `address`. Raises `UnusableArticleError`."""
    if not (encoding := unicode_encoding(content)).startswith("utf-8"):
        # The patterns below are for encodings that have ASCII in them.
        content, content_type = content.decode(encoding, errors="replace").encode(), "text/xml; charset=utf-8"
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return _read_json_feed(content, address)
    import feedparser

    longest_entity = max(map(len, _ENTITY_DECLARATION.findall(content)), default=0)
    if longest_entity * content.count(b"&") > MAX_RECORD:
        raise UnusableArticleError("too_large", "the feed's XML entities may expand beyond the limit")
    # Given anything but a stream, feedparser may open it as a file or an address.
    feed = feedparser.parse(
        io.BytesIO(_CHARACTER_REFERENCE.sub(_mend_reference, _set_captions_apart(content))),
        response_headers={"content-type": content_type} if "charset" in content_type else None,
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    if not feed.get("version") or (feed.bozo and not feed.entries and not feed.feed):
        hint = _advertised_feed(feed.get("feed", {}).get("links", ()), address)
        raise UnusableArticleError("unreadable_file", f"it is not an RSS, Atom or JSON feed{hint}")
    return [_read_entry(entry, feed.feed, address or feed.feed.get("link", "")) for entry in feed.entries]


def _advertised_feed(links: Iterable[Any], address: str) -> str:
    """A site's own address is easily given for its feed's. The query is left out, as it may hold a secret."""
    for link in links:
        if link.get("rel") == "alternate" and link.get("type") in _FEED_TYPES and link.get("href"):
            with suppress(ValueError):
                page, has_query, _ = urljoin(address, link["href"]).partition("?")
                return f"; the page names {page[:200] + '?…' * bool(has_query)!r} as its feed"
    return ""


def _set_captions_apart(content: bytes) -> bytes:
    """feedparser takes a photo's title and description for the item's own, unless they have other names."""
    prefixes = b"|".join(map(re.escape, {b"media", *_MEDIA_PREFIX.findall(content)[:10]}))
    return re.sub(rb"<(/?)(?:%b):(title|description)\b" % prefixes, rb"<\1mediacaption\2", content)


def _mend_reference(reference: re.Match[bytes]) -> bytes:
    """Some sites write an emoji as its two halves, and feedparser would give up the whole feed."""
    code = int(reference["hex"], 16) if reference["hex"] else int(reference["decimal"][:20])
    return b"&#xFFFD" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else reference[0]


def _read_entry(entry: Any, feed: Any, base: str) -> FeedItem:
    content = max((part.get("value", "") for part in entry.get("content", ())), key=len, default="")
    # As written: feedparser's own reading takes most zones for UTC.
    times = (dict.get(entry, name) for name in ("published", "updated", "created"))
    link = entry.get("link")
    # feedparser takes any RSS guid for a link, unless the feed says otherwise.
    if entry.get("guidislink") and "/" not in (link or ""):
        link = None
    return _item(
        base,
        guid=entry.get("id"),
        link=link,
        has_content=bool(content),
        title=entry.get("title") or entry.get("mediacaptiontitle"),
        text=content or entry.get("summary") or _caption(entry),
        source=entry.get("source", {}).get("title") or feed.get("title"),
        published=next((time for time in times if time and not _YEAR_ONE.search(time)), None),
    )


def _caption(entry: Any) -> str | None:
    """A video's description is all the text that its item has."""
    caption = entry.get("mediacaptiondescription")
    kinds = [f"{media.get('medium')} {media.get('type')}" for media in entry.get("media_content", ())]
    is_of_photo = not any(kind in " ".join(kinds) for kind in ("video", "audio", "flash"))
    return caption if isinstance(caption, str) and not (is_of_photo and entry.get("title")) else None


def _read_json_feed(content: bytes, address: str) -> list[FeedItem]:
    feed = parse_json(content.decode("utf-8-sig", errors="replace"))
    if not isinstance(feed.get("items"), list):
        raise UnusableArticleError("unreadable_file", "it is JSON, but no JSON Feed: it has no list of items")
    return [
        _item(
            address or str(feed.get("feed_url") or feed.get("home_page_url") or ""),
            guid=item.get("id"),
            link=item.get("url") or item.get("external_url"),
            has_content=bool(text := item.get("content_text") or item.get("content_html")),
            title=item.get("title"),
            text=text or item.get("summary"),
            source=feed.get("title"),
            published=item.get("date_published") or item.get("date_modified"),
        )
        for item in feed["items"]
        if isinstance(item, dict)
    ]


def _item(base: str, *, guid: object, link: object, has_content: bool, **fields: Any) -> FeedItem:
    try:
        url = urljoin(base, link.strip()) if link and isinstance(link, str) else ""
        parts = urlsplit(url)
        site = parts.hostname or urlsplit(base).hostname
        url = url if parts.scheme in ("http", "https") else ""
    except ValueError:
        url, site = "", None
    if isinstance(fields["source"], str):
        fields["source"] = unescape(fields["source"])
    given = "" if guid is None else str(guid).strip()
    return FeedItem(
        {"id": given or None, "url": url or None, **fields}, has_content, given, site or fields["source"]
    )


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def read_opml(content: str) -> list[str]:
    """The feeds' addresses. Read as HTML, because many lists leave the `&` in an address unescaped."""
    from lxml import html

    tree = html.fromstring(content.encode(errors="replace"), parser=html.HTMLParser(encoding="utf-8"))
    return [address.strip() for address in tree.xpath("//outline/@xmlurl") if address.strip()]
