"""Tells a file's format from its name and its start, and reads it."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import BinaryIO, TextIO

from schemas.article import MAX_RECORD
from schemas.errors import UnusableArticleError
from streamer.settings.sources import SourceSettings
from streamer.sources.binary_tables import read_parquet, read_workbook
from streamer.sources.exports.pages import split_html
from streamer.sources.exports.text import split_text
from streamer.sources.feeds.identity import identify
from streamer.sources.feeds.parsing import JSON_FEED, read_feed
from streamer.sources.json_records import read_json
from streamer.sources.pages import parse_page, read_page
from streamer.sources.records import RawRecord
from streamer.sources.streams import (
    PARQUET_MAGIC,
    ZIP_MAGIC,
    check_decoded,
    decode,
    detect_encoding,
    seekable,
    unicode_encoding,
)
from streamer.sources.tables import article_columns, find_header, no_header, read_table

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
SUFFIXES = (*_JSON_SUFFIXES, *_TABLE_SUFFIXES, *_FEED_SUFFIXES, *_PAGE_SUFFIXES, ".txt", ".xlsx", ".parquet")
BINARY_FORMATS = (PARQUET_MAGIC, ZIP_MAGIC)

# "[Updated] Floods close the port" is text. A line of JSON Lines may follow a broken first line.
_JSON_START = re.compile(r"""\s*(?:\{|\[\s*[{\]])|.*\n\{\s*"\w""")
_ROOT_TAG = re.compile(
    r"\s*+(?:<[?!][^>]*+>\s*+)*+<(?:(?P<page>html|head)|(?P<feed>rss|feed|rdf:RDF))[\s>]", re.IGNORECASE
)
# A short first line, above an empty one, that doesn't end as a sentence does.
_HEADLINE = re.compile(r"\s*+(?P<title>.{1,200}?)(?<![.,;:\s])[ \t]*+\n[ \t]*+\n\s*+(?=\S)")


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def read_raw_records(
    stream: io.BufferedReader, source: BinaryIO, name: str, settings: SourceSettings
) -> Iterator[RawRecord]:
    """Raises `UnusableArticleError` where the whole file, or the rest of it, can't be read.

    `stream` gives the content of the file `source`, unpacked.
    """
    suffix, head, encoding, paths = suffix_of(name), stream.peek(), settings.encoding, settings.field or {}
    if head.startswith(PARQUET_MAGIC):
        return read_parquet(seekable(stream, source))
    if head.startswith(ZIP_MAGIC):
        return read_workbook(seekable(stream, source), name, paths)
    start = head.decode(encoding or unicode_encoding(head), errors="replace")
    root = _ROOT_TAG.match(start)
    kind = root and root.lastgroup
    if kind == "page" or (suffix in _PAGE_SUFFIXES and not kind):
        content = _read_whole(stream)
        return _read_html(content.decode(encoding, "replace") if encoding else content)
    if kind == "feed" or suffix in _FEED_SUFFIXES or (start.lstrip()[:1] == "{" and JSON_FEED.search(start)):
        items = read_feed(
            _read_whole(stream), content_type=f"text/xml; charset={encoding}" if encoding else ""
        )
        return (item.raw_record() for item in identify(items))
    if suffix in _JSON_SUFFIXES or (suffix not in _TABLE_SUFFIXES and _JSON_START.match(start)):
        return read_json(decode(stream, encoding or unicode_encoding(head)), start, paths)
    encoding = encoding or detect_encoding(head)
    start, text = head.decode(encoding, errors="replace"), decode(stream, encoding)
    header = find_header(start, article_columns(paths), needed=("title", "text"))
    if header and (suffix in _TABLE_SUFFIXES or len(header.fields) > 1):
        return read_table(text, header)
    if suffix in _TABLE_SUFFIXES and start.strip():
        raise no_header(start.strip().splitlines()[0])
    return _read_text(text)


def _read_html(html: bytes | str) -> Iterator[RawRecord]:
    page = parse_page(html)
    yield from _numbered(split_html(page) or [read_page(page)])


def _numbered(articles: Sequence[Mapping[str, str | None]]) -> Iterator[RawRecord]:
    for number, fields in enumerate(articles, start=1):
        raw = "\n\n".join(filter(None, fields.values()))
        label = f"article {number}" if len(articles) > 1 else ""
        yield RawRecord(None, raw, fields, check_decoded(raw), label=label, is_mapped=True)


def _read_whole(stream: io.BufferedReader) -> bytes:
    content = stream.read(MAX_RECORD + 1)
    if len(content) > MAX_RECORD:
        raise UnusableArticleError("too_large", f"a feed or a page may have {MAX_RECORD:,} bytes at most")
    return content


def _read_text(text: TextIO) -> Iterator[RawRecord]:
    """A text file is one article, unless it is an archive's export."""
    content = text.read(MAX_RECORD + 1)
    if len(content) > MAX_RECORD:
        yield RawRecord.too_large(None, content)
    elif content.count("\0") > len(content) / 1000 + 1:
        yield RawRecord.broken(None, content[:1000], "unreadable_file", "it is binary data, not text")
    elif articles := split_text(content):
        yield from _numbered(articles)
    elif content.strip():
        headline = _HEADLINE.match(content)
        title, body = (headline["title"], content[headline.end() :]) if headline else ("", content)
        yield RawRecord(
            None, content, {"title": title, "text": body.strip()}, check_decoded(content), is_mapped=True
        )
