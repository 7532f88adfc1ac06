"""Parquet files and Excel workbooks, a row at a time."""

import json
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, islice
from typing import Any, BinaryIO

from schemas.errors import UnusableArticleError
from schemas.fields import FieldPaths, known_fields
from streamer.sources.records import RawRecord
from streamer.sources.streams import MAX_GZIP_RATIO, SMALL_UNPACKED, check_decoded
from streamer.sources.tables import HEADER_WITHIN_LINES, article_columns, no_header

_ROWS_AT_ONCE = 64
_BUFFER_SIZE = 1 << 20
_SERIAL = re.compile(r"[1-7]\d{4}(?:\.\d+)?")

# It warns of each style and extension that it would drop on saving.
warnings.filterwarnings("ignore", module="openpyxl")

log = logging.getLogger(__name__)


def read_parquet(file: BinaryIO) -> Iterator[RawRecord]:
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(file, buffer_size=_BUFFER_SIZE, pre_buffer=False)
        schema = pyarrow.schema(column.with_type(_plain_type(column.type)) for column in table.schema_arrow)
        batches = table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
        rows = (row for batch in batches for row in _rows_of(batch.cast(schema, safe=False)))
        for number, row in enumerate(rows, start=1):
            share = number / table.metadata.num_rows
            if isinstance(row, Exception):
                error = UnusableArticleError("wrong_type", f"a value can't be read: {row}")
                yield RawRecord(None, "", error=error, label=f"row {number}", share=share)
            else:
                fields = {name: _plain_value(value) for name, value in row.items()}
                raw = json.dumps(fields, default=str, ensure_ascii=False)
                yield RawRecord(None, raw, fields, label=f"row {number}", share=share)
    except pyarrow.ArrowException as error:
        raise UnusableArticleError("unreadable_file", f"it is a broken Parquet file: {error}") from None


def _plain_type(kind: Any) -> Any:
    """Python's times have no nanoseconds."""
    import pyarrow

    return pyarrow.timestamp("us", kind.tz) if pyarrow.types.is_timestamp(kind) else kind


def _rows_of(batch: Any) -> Iterator[dict[str, Any] | Exception]:
    """A date past the year 9999, or text that is not UTF-8, costs only its row."""
    for index in range(batch.num_rows):
        try:
            yield batch.slice(index, 1).to_pylist()[0]
        except (ValueError, OverflowError) as error:
            yield error


def _plain_value(value: Any) -> Any:
    if isinstance(value, bytes):
        # Some writers don't mark their strings as text. Other bytes, such as a UUID's, are spelled in hex.
        text = value.decode(errors="surrogateescape")
        return value.hex() if check_decoded(text) else text
    is_spelled = isinstance(value, Decimal | time) or type(value).__name__ == "UUID"
    return str(value) if is_spelled else value


def read_workbook(file: BinaryIO, name: str, paths: FieldPaths) -> Iterator[RawRecord]:
    """The rows of each visible sheet that has a header."""
    import openpyxl

    try:
        _check_archive(file)
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
            yield from _read_sheets([s for s in book.worksheets if s.sheet_state == "visible"], name, paths)
    except (zipfile.BadZipFile, SyntaxError, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise UnusableArticleError("unreadable_file", f"it is a broken workbook: {error}") from None


def _check_archive(file: BinaryIO) -> None:
    if not zipfile.is_zipfile(file):
        raise UnusableArticleError("unreadable_file", "it is a zip archive or an Office file, and is cut off")
    parts = zipfile.ZipFile(file).infolist()
    if not any(part.filename.startswith("xl/workbook") and part.filename.endswith(".xml") for part in parts):
        reason = "it is a zip archive or an Office file, but no .xlsx; unpack it, or save it as CSV or text"
        raise UnusableArticleError("unreadable_file", reason)
    size, packed = sum(part.file_size for part in parts), sum(part.compress_size for part in parts)
    if size > max(SMALL_UNPACKED, MAX_GZIP_RATIO * packed):
        reason = f"it unpacks to over {MAX_GZIP_RATIO} times its size, like a zip bomb"
        raise UnusableArticleError("too_large", reason)


def _read_sheets(sheets: Sequence[Any], name: str, paths: FieldPaths) -> Iterator[RawRecord]:
    columns = article_columns(paths)
    passed_over: dict[str, str] = {}
    has_articles = False
    for place, sheet in enumerate(sheets):
        stated_rows = sheet.max_row or 0
        # Many programs state a sheet's size wrongly, and the rows beyond it would be left out.
        sheet.reset_dimensions()
        numbered = enumerate(sheet.iter_rows(values_only=True), start=1)
        rows = ((number, cells) for number, row in numbered if any(cells := list(map(_cell_text, row))))
        top = list(islice(rows, HEADER_WITHIN_LINES))
        found = [known_fields(cells, columns) for _, cells in top]
        headers = [index for index, fields in enumerate(found) if not fields.isdisjoint({"title", "text"})]
        if not headers:
            passed_over |= {sheet.title: ",".join(top[0][1])} if top else {}
            continue
        has_articles, header = True, max(headers, key=lambda index: len(found[index]))
        names = top[header][1]
        date_columns = [name for name in names if "published" in known_fields([name], columns)]
        for number, cells in chain(top[header + 1 :], rows):
            if cells != names:
                label = f"row {number}" if len(sheets) == 1 else f"sheet {sheet.title!r} row {number}"
                share = (place + number / max(number, stated_rows)) / len(sheets)
                fields = _by_name(names, cells)
                fields |= {name: _without_serial(fields[name], sheet.parent.epoch) for name in date_columns}
                yield RawRecord(None, "\t".join(cells), fields, label=label, share=share)
    if passed_over and not has_articles:
        raise no_header(next(iter(passed_over.values())))
    if passed_over:
        log.warning("%s: passing over sheets with no title or text column: %r", name, list(passed_over))


def _by_name(names: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for index, name in enumerate(names):
        fields.setdefault(name, cells[index] if index < len(cells) else "")
    return fields


def _without_serial(cell: str, epoch: datetime) -> str:
    """A date whose cell has lost its format is a count of days, from a start that the workbook states."""
    from openpyxl.utils.datetime import from_excel

    return _cell_text(from_excel(float(cell), epoch)) if _SERIAL.fullmatch(cell) else cell


def _cell_text(value: Any) -> str:
    """A cell as it would stand in a CSV file."""
    if isinstance(value, str):
        from openpyxl.utils.escape import unescape

        # Excel writes a carriage return as _x000D_.
        return "" if value.isspace() else unescape(value).replace("\r\n", "\n")
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
