"""Hits as CSV that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable

from schemas.ranked import LINK_KINDS
from streamer.stores.search import Hit

_COLUMNS = (
    *("time", "source", "title", "name", "type", "salience", "rank", "main", "sentence"),
    *("url", "id", "entity_id", "story", "duplicate_of"),
    *("tone", "events", *LINK_KINDS),
)
# Where lists are separated by semicolons, a spreadsheet starts a new cell at each, whatever the quotes say.
_BEFORE_FORMULA = re.compile(r'(^|;)(?=[\s"]{0,64}[-+=@－＋＝＠])')


def to_csv(hits: Iterable[Hit]) -> bytes:
    """With a byte order mark, without which Excel doesn't read UTF-8."""
    content = io.StringIO()
    writer = csv.writer(content)
    writer.writerow(_COLUMNS)
    for hit in hits:
        cells = {**hit.links, **dict(hit), "time": f"{hit.time:%Y-%m-%d %H:%M:%S}"}
        cells["events"] = " ".join(hit.events)
        writer.writerow(_inert(cells.get(column)) for column in _COLUMNS)
    return content.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    return _BEFORE_FORMULA.sub(r"\1'", " ".join(cell.split())) if isinstance(cell, str) else cell
