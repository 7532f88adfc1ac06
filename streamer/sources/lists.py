"""The small tables that users keep by hand: alias files and watchlists."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schemas.article import MAX_RECORD
from schemas.errors import NewsrankError, UnusableArticleError
from schemas.fields import fold_name
from schemas.ranked import ENTITY_TYPES
from streamer.sources.streams import check_decoded, decode, detect_encoding, open_content
from streamer.sources.tables import Header, find_header, read_table

MAX_LIST = 5 * MAX_RECORD

# "#MeToo" is a name.
_COMMENT = re.compile(r"^#(?: .*)?$", re.MULTILINE)
_TYPE_SPELLINGS = {
    **dict.fromkeys(("organisation", "org", "company", "firm"), "organization"),
    **dict.fromkeys(("location", "country", "city"), "place"),
    **dict.fromkeys(("people", "individual"), "person"),
}


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` has every column by its own name, without the spaces around it; a missing one is empty."""

    origin: str
    cells: dict[str, str]

    def error(self, problem: str) -> NewsrankError:
        return NewsrankError(f"{self.origin}: {problem}")

    def entity_type(self, *also_valid: str) -> str | None:
        """The `type` cell as one of the entity types."""
        spelled = self.cells["type"].casefold()
        kind, valid = _TYPE_SPELLINGS.get(spelled, spelled), (*ENTITY_TYPES, *also_valid)
        if kind and kind not in valid:
            raise self.error(f"{self.cells['type']!r} is not a type; use one of {', '.join(valid)}")
        return kind or None


def read_list(
    path: Path, columns: Mapping[str, Sequence[str]], *, plain_column: str | None = None
) -> list[Row]:
    """The rows of a table, without empty ones and comments (`# …`). Any fault raises `NewsrankError`.

    Args:
        columns: Each column's names, as `fold_name` spells them. The header must have the first column.
        plain_column: If given, a file may have no header, and each line is then a value of this column.
    """
    # Comments are emptied rather than dropped, so that the other lines keep their numbers.
    content, first = _COMMENT.sub("", read_text(path)), next(iter(columns))
    header = find_header(content, columns, needed=[first])
    if header is None and plain_column:
        header = Header(0, ",", [columns[plain_column][0]], {plain_column}, fewest_cells=1, padded=False)
    if header is None:
        raise NewsrankError(f"{path}: no header has a column {first!r}; the columns are {', '.join(columns)}")
    rows = []
    for record in read_table(io.StringIO(content), replace(header, fewest_cells=1)):
        if record.error:
            raise NewsrankError(f"{path}:{record.line}: {record.error.reason}")
        folded = {fold_name(name): cell.strip() for name, cell in record.fields.items()}
        cells = {column: next(filter(None, map(folded.get, names)), "") for column, names in columns.items()}
        rows.append(Row(f"{path}:{record.line}", cells))
    return [row for row in rows if any(row.cells.values())]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            stream = open_content(file.read)
            content = decode(stream, detect_encoding(stream.peek())).read(MAX_LIST + 1)
    except (OSError, EOFError, UnicodeError, UnusableArticleError) as error:
        raise NewsrankError(f"Can't read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(content) > MAX_LIST:
        raise NewsrankError(f"{path} is over the limit of {MAX_LIST:,} characters")
    if check_decoded(content):
        raise NewsrankError(f"{path} is not valid UTF-8; save it again in that encoding")
    return content
