"""CSV and TSV, as spreadsheets, scrapers and people write them."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from schemas.article import MAX_RECORD
from schemas.errors import UnusableArticleError
from schemas.fields import ARTICLE_FIELDS, FieldPaths, fold_name, known_fields
from schemas.shapes import shape_columns
from streamer.sources.records import RawRecord
from streamer.sources.streams import bounded_lines, check_decoded

_SEPARATORS = ",;\t|"
# Titles and notes may stand above the header.
HEADER_WITHIN_LINES = 20
_LONGEST_HEADER = 10_000
# The lines that a stray quote swallowed are read again: at most this often on average, to keep that linear.
_MOST_READINGS = 8
_FEWEST_LETTERS_IN_ROW = 8
_STRAY_QUOTE = 'a quote is not closed, or stands inside a quoted cell, where it is written ""'

csv.field_size_limit(MAX_RECORD)


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    separator: str
    names: list[str]
    fields: set[str]
    # A row may leave out cells at its end, but none that is needed.
    fewest_cells: int
    # Typed with a space after each separator.
    padded: bool


def article_columns(paths: FieldPaths) -> dict[str, Sequence[str]]:
    """The names by which the header of a table of articles is told."""
    return {
        field: [*map(fold_name, filter(None, paths.get(field, "").split("+"))), *names, *shape_columns(field)]
        for field, names in ARTICLE_FIELDS.items()
    }


def no_header(first_line: str) -> UnusableArticleError:
    reason = (
        f"no header names a title or text column; the first line is {first_line[:100]!r}. "
        "Name the columns, as in --field title=COLUMN --field text=COLUMN"
    )
    return UnusableArticleError("unreadable_file", reason)


def find_header(head: str, fields: Mapping[str, Sequence[str]], needed: Collection[str]) -> Header | None:
    """The line near the start that names the most fields, with one of the `needed` among them."""
    headers = []
    for number, line in enumerate(islice(io.StringIO(head, newline=None), HEADER_WITHIN_LINES), start=1):
        for separator in _SEPARATORS if len(line) <= _LONGEST_HEADER else ():
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            found = known_fields(names, fields)
            if wanted := found.intersection(needed):
                fewest_cells = 1 + max(_best_column(names, fields[field]) for field in wanted)
                headers.append(Header(number, separator, names, found, fewest_cells, f"{separator} " in line))
    return max(headers, key=lambda header: len(header.fields), default=None)


def _best_column(names: Sequence[str], spellings: Sequence[str]) -> int:
    folded = list(map(fold_name, names))
    return next(folded.index(spelling) for spelling in spellings if spelling in folded)


def read_table(text: TextIO, header: Header) -> Iterator[RawRecord]:
    """The rows below the header, each with its cells by column name. A broken row costs only itself."""
    broken: RawRecord | None = None
    for number, raw, cells in _split_rows(text, header):
        if broken and cells is not None and not _looks_like_row(cells, header):
            # A further paragraph of the broken row's text.
            broken = _reaching(broken, number) if raw.strip() else broken
            continue
        if broken:
            yield broken
            broken = None
        if len(raw) > MAX_RECORD:
            yield RawRecord.too_large(number, raw)
        elif cells is None:
            broken = RawRecord.broken(number, raw, "invalid_csv", _STRAY_QUOTE)
        elif any(cell.strip(" \t\n-=`") for cell in cells) and cells != header.names:
            yield _read_row(number, raw, cells, header)
    if broken:
        yield broken


def _reaching(broken: RawRecord, last_line: int) -> RawRecord:
    reason = f"{_STRAY_QUOTE}; the row seems to end at line {last_line}"
    return RawRecord.broken(broken.line, broken.raw, "invalid_csv", reason)


def _split_rows(text: TextIO, header: Header) -> Iterator[tuple[int, str, list[str] | None]]:
    """Each row's line number, text and cells. A line with a stray quote has no cells."""
    lines = _Lines(islice(bounded_lines(text), header.line, None), first_number=header.line + 1)
    # With one column, a comma is part of the text.
    separator = header.separator if len(header.names) > 1 else "\x1f"
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=header.padded, strict=True)
    while True:
        number = lines.start_row()
        try:
            cells = next(rows)
            is_broken = len(lines.row) > 1 and _has_swallowed_rows(lines.row, cells, header)
        except StopIteration:
            return
        except csv.Error:
            is_broken = True
        if is_broken:
            lines.keep_first_line()
        raw = "".join(lines.row)
        yield number, raw, _split_loosely(raw, separator) if is_broken else cells


def _has_swallowed_rows(row: list[str], cells: list[str], header: Header) -> bool:
    """A later quote, such as that of 12", may close a stray one, and the parser then sees no fault."""
    width = len(header.names)
    pieces = [line.split(header.separator) for line in row if line.strip()]
    whole = [len(piece) == width > 1 and _looks_like_row(piece, header) for piece in pieces]
    if not _fits(cells, header):
        return any(whole[1:])
    if not whole[0] or sum(whole) < 0.8 * len(whole):
        return False
    # The row is well formed, so only a cell that is plainly a piece of this table counts against it.
    cell = max(cells, key=lambda cell: cell.count("\n"))
    separators = re.findall(rf"(?<=\S){re.escape(header.separator)}(?![\s\"'”’]|\d\d\d\b)", cell)
    has_words = sum(map(str.isalnum, cell)) >= _FEWEST_LETTERS_IN_ROW * len(whole)
    return has_words and len(separators) >= max(2, 0.8 * (width - 1) * (len(whole) - 1))


def _looks_like_row(cells: list[str], header: Header) -> bool:
    """In prose, a space follows each comma."""
    if len(header.names) == 1:
        return True
    has_separator = any(not cell.startswith(" ") for cell in cells[1:])
    return has_separator and len(cells) >= header.fewest_cells


def _fits(cells: list[str], header: Header) -> bool:
    return len(cells) >= header.fewest_cells and not any(cell.strip() for cell in cells[len(header.names) :])


def _split_loosely(line: str, separator: str) -> list[str] | None:
    """Many TSV writers quote nothing, so a quote there is text. In CSV, spaces may follow the last quote."""
    if separator in "\t\x1f":
        return line.rstrip("\n").split(separator)
    try:
        return next(csv.reader([line.rstrip()], delimiter=separator, strict=True))
    except csv.Error:
        return None


def _read_row(number: int, raw: str, cells: list[str], header: Header) -> RawRecord:
    width = len(header.names)
    if not _fits(cells, header):
        reason = f"the header has {width} cells and the row has {len(cells)}"
        hint = f"; put a cell that holds {header.separator!r} in quotes" if len(cells) > width else ""
        return RawRecord.broken(number, raw, "invalid_csv", reason + hint)
    # Of two columns with one name, the first counts.
    fields = dict(reversed(list(zip(header.names, cells, strict=False))))
    return RawRecord(
        number, raw, {name: fields[name] for name in header.names[: len(cells)]}, check_decoded(raw)
    )


class _Lines:
    """Feeds the CSV parser, and keeps the lines of the row that it is reading."""

    def __init__(self, lines: Iterator[str], *, first_number: int) -> None:
        self._lines = lines
        self._returned: deque[str] = deque()
        self._number = first_number
        self._size = 0
        self._allowance = 0
        self.row: list[str] = []

    def start_row(self) -> int:
        self._number += len(self.row)
        self.row, self._size = [], 0
        return self._number

    def keep_first_line(self) -> None:
        """The row's other lines will be read again."""
        self._allowance -= self._size
        self._returned.extendleft(reversed(self.row[1:]))
        del self.row[1:]

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        if self.row and self._returned and self._allowance < 0:
            raise csv.Error("too many stray quotes")
        if self._returned:
            line = self._returned.popleft()
        else:
            line = next(self._lines)
            self._allowance += _MOST_READINGS * len(line)
        self.row.append(line)
        self._size += len(line)
        if self._size > MAX_RECORD:
            raise csv.Error("the row is over the limit")
        return line
