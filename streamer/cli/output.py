"""Results for standard output and messages for standard error, safe for a terminal whatever they quote."""

import codecs
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from pydantic_core import to_json
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from streamer.spreadsheet import Row, write_csv
from streamer.terminal import harmless, plain

# Valid in JSON, but a terminal obeys the first range and some line splitters break at the others.
_UNSAFE_IN_JSON = [*map(chr, range(0x7F, 0xA0)), "\u2028", "\u2029"]

_COLUMN_GAP = 3

errors = Console(stderr=True)


def show_name(name: str, links: Mapping[str, str]) -> str:
    return f"{name} ({links['ticker']})" if "ticker" in links else name


def show_tone(tone: float | None) -> str | None:
    return None if tone is None else f"{tone:+z.2f}"


def wants_table(chosen: str | None = None) -> bool:
    """Whether to print a table rather than JSON Lines, given the value of `--format`."""
    return chosen == "table" if chosen else sys.stdout.isatty()


def print_json_line(result: Any) -> None:
    """Writes a model or plain data in UTF-8, whatever the locale, and flushes it for a waiting reader."""
    print_json_bytes(to_json(result))


def print_json_bytes(line: bytes) -> None:
    """The same for what is JSON already."""
    text = line.decode()
    for unsafe in _UNSAFE_IN_JSON:  # Several times quicker than one pattern.
        if unsafe in text:
            text = text.replace(unsafe, f"\\u{ord(unsafe):04x}")
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.buffer.flush()


def print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    """In UTF-8, whatever the locale."""
    write_csv(codecs.getwriter("utf-8")(sys.stdout.buffer), columns, rows)
    sys.stdout.buffer.flush()


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    title: str | None = None,
    right: Collection[str] = (),
    optional: Collection[str] = (),
    minor: Sequence[str] = (),
) -> None:
    """Prints rows under their headers. `None` is an empty cell.

    `right` names the columns to align right, and `optional` those to leave out when they are empty.
    The `minor` ones are left out, one by one, while the terminal would have to break words.
    """
    cells = [[Text("" if cell is None else plain(str(cell))) for cell in row] for row in rows]
    columns = {header: [row[n] for row in cells] for n, header in enumerate(headers)}
    columns = {header: column for header, column in columns.items() if header not in optional or any(column)}
    console = Console()
    for header in minor:
        if _least_width(columns) > console.width:
            del columns[header]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in columns:
        table.add_column(Text(header), justify="right" if header in right else "left", overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    if title:
        console.print(Text(plain(title), style="bold"))
    console.print(table)
    console.print()


def _least_width(columns: Mapping[str, Sequence[Text]]) -> int:
    """Rich narrows the widest columns to one width, so those must all have room for the longest word."""
    texts = [[header, *(cell.plain for cell in column)] for header, column in columns.items()]
    longest_word = max(cell_len(word) for column in texts for text in column for word in text.split())
    return sum(min(longest_word, max(map(cell_len, column))) + _COLUMN_GAP for column in texts) - _COLUMN_GAP


def note(message: str, *, style: str = "") -> None:
    """Tells the user something on standard error, above the progress bar if there is one."""
    errors.print(Text(harmless(message), style=style), soft_wrap=True)


def warn(message: str) -> None:
    note(f"newsrank: {message}", style="yellow")
