"""Rows as CSV that a spreadsheet opens as text."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from io import StringIO
from typing import TYPE_CHECKING

from streamer.terminal import plain

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

Row = Mapping[str, object]

# Where lists are separated by semicolons, a spreadsheet starts a new cell at each, whatever the quotes say.
# There a sign is guarded only before what could call a function or a program, so that a URL stays as it is.
_BEFORE_FORMULA = re.compile(
    r'^(?=[\s"]{0,64}[-+=@－＋＝＠])|(?<=;)(?=[\s"]{0,64}(?:[=＝]|[-+@－＋＠](?:[^;]*?(?:\w\(|[|"]))))'
)


def write_csv(file: "SupportsWrite[str]", columns: Sequence[str], rows: Iterable[Row]) -> None:
    """LibreOffice may split at commas and semicolons alike, so a row with a semicolon has its text quoted."""
    writer, quoting_writer = csv.writer(file), csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    for row in rows:
        cells = [_cell(row.get(column)) for column in columns]
        has_semicolon = any(isinstance(cell, str) and ";" in cell for cell in cells)
        (quoting_writer if has_semicolon else writer).writerow(cells)


def to_csv(columns: Sequence[str], rows: Iterable[Row]) -> bytes:
    """With a byte order mark, without which Excel doesn't read UTF-8."""
    content = StringIO()
    write_csv(content, columns, rows)
    return content.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    if isinstance(value, list):
        value = " ".join(value)
    return _BEFORE_FORMULA.sub("'", plain(value)) if isinstance(value, str) else value
