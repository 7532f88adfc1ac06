"""JSON Lines, and JSON that is not a record a line: arrays and indented objects."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

from schemas.article import MAX_RECORD, parse_json
from schemas.errors import UnusableArticleError
from schemas.fields import FieldPaths
from schemas.shapes import listed_articles
from streamer.sources.records import RawRecord
from streamer.sources.streams import bounded_lines, check_decoded

# An array of objects, or an object that goes on past its first line.
_DOCUMENT = re.compile(r"\s*(?:\[\s*(?:\{|\]\s*$)|\[\s*\n|\{.*(?<![}\s])[ \t]*\n\s*[\"}]|\{[ \t]*\n\s*\")")
# A string, a bracket or a bare word. A string ends with its line, so a lost quote spoils little.
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.?)*+"?|[{}\[\]]|[^\s,"{}\[\]]++')


def read_json(text: TextIO, head: str, paths: FieldPaths | None = None) -> Iterator[RawRecord]:
    pieces = (
        _split_document(text)
        if _DOCUMENT.match(head.replace("\r", "\n"))
        else enumerate(bounded_lines(text), start=1)
    )
    for line, piece in pieces:
        if len(piece) > MAX_RECORD:
            yield RawRecord.too_large(line, piece)
        # Files joined with `cat` have a byte-order mark at each seam.
        elif raw := piece.strip().lstrip("\ufeff"):
            yield from _parse(RawRecord(line, raw, error=check_decoded(raw)), paths or {})


def _parse(record: RawRecord, paths: FieldPaths) -> list[RawRecord]:
    if record.error:
        return [record]
    try:
        value = parse_json(record.raw.removesuffix(","))
    except UnusableArticleError as error:
        return [replace(record, error=error)]
    wrapped = listed_articles(value, paths)
    if wrapped is None:
        return [replace(record, fields=value)]
    return [
        RawRecord(record.line, json.dumps(item), item, label=f"item {number}")
        for number, item in enumerate(wrapped, start=1)
    ]


def _split_document(text: TextIO) -> Iterator[tuple[int, str]]:
    """The line and text of each value at the top level or in an array there, without parsing any.

    Matching brackets is enough for that, and lets the values after a malformed one go on.
    """
    line, first_line, depth, size = 1, 1, 0, 0
    in_array = False
    parts: list[str] = []
    for gap, token in _tokens(text):
        line += gap.count("\n")
        if depth == 0:
            if token == ("]" if in_array else "["):
                in_array = not in_array
                continue
            first_line, size, parts, gap = line, 0, [], ""
        if size <= MAX_RECORD:
            parts += gap, token
            size += len(gap) + len(token)
        depth = max(0, depth + (token in ("{", "[")) - (token in ("}", "]")))
        if depth == 0:
            yield first_line, "".join(parts)
    if depth:
        yield first_line, "".join(parts)
    elif in_array:
        raise UnusableArticleError(
            "invalid_json", f"the array has no closing ]: it is cut off at line {line}"
        )


def _tokens(text: TextIO) -> Iterator[tuple[str, str]]:
    """Each token, after the white space and commas before it."""
    buffer = ""
    while True:
        chunk = text.read(max(io.DEFAULT_BUFFER_SIZE, len(buffer)))
        buffer, position = buffer + chunk, 0
        for token in _TOKEN.finditer(buffer):
            if chunk and token.end() == len(buffer):
                break
            yield buffer[position : token.start()], token[0]
            position = token.end()
        if not chunk:
            return
        buffer = buffer[position:]
        if len(buffer) > MAX_RECORD:
            raise UnusableArticleError("too_large", f"a value is over the limit of {MAX_RECORD:,} characters")
