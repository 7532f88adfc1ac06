"""From a file's bytes to its text, a bounded piece at a time."""

import gzip
import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, TextIO

import charset_normalizer

from schemas.article import MAX_RECORD
from schemas.errors import UnusableArticleError

# How much of a file's start decides its format and encoding.
HEAD_SIZE = 1 << 20
# News packs about 4 to 1, and the same article repeated about 200 to 1. A gzip bomb reaches 1,000.
MAX_GZIP_RATIO = 400
SMALL_UNPACKED = 3_000_000
_MOST_HELD = 500_000_000

ZIP_MAGIC = b"PK\x03\x04"
PARQUET_MAGIC = b"PAR1"
_GZIP_MAGIC = b"\x1f\x8b"
_OTHER_MAGIC = {
    ZIP_MAGIC: "a zip archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file",
    b"%PDF-": "a PDF",
    PARQUET_MAGIC: "a Parquet file",
    b"{\\rtf": "an RTF document",
    b"BZh91AY": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
}
# The stand-ins of the `surrogateescape` error handler.
_UNDECODED = re.compile("[\udc80-\udcff]")


class _Meter(io.RawIOBase):
    """Makes a stream of a read function, and counts the bytes that pass."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self.count = 0

    def tell(self) -> int:
        return self.count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


class _Unpacker(_Meter):
    def __init__(self, packed: io.BufferedReader) -> None:
        super().__init__(gzip.GzipFile(fileobj=packed).read1)
        self.packed = packed

    def readinto(self, buffer: Any) -> int:
        if self.count > max(SMALL_UNPACKED, MAX_GZIP_RATIO * self.packed.tell()):
            reason = f"it unpacks to over {MAX_GZIP_RATIO} times its size, like a gzip bomb"
            raise UnusableArticleError("too_large", reason)
        return super().readinto(buffer)


def open_content(read: Callable[[int], bytes], *, also: tuple[bytes, ...] = ()) -> io.BufferedReader:
    """The bytes that `read` gives, unpacked if they are gzipped. `peek()` gives their start.

    A binary format is refused, unless it starts with one of `also`.
    """
    stream: io.BufferedReader = io.BufferedReader(_Meter(read), HEAD_SIZE)
    if stream.peek().startswith(_GZIP_MAGIC):
        stream = io.BufferedReader(_Unpacker(stream), HEAD_SIZE)
    head = stream.peek()
    for magic, kind in _OTHER_MAGIC.items():
        if head.startswith(magic) and magic not in also:
            reason = f"it is {kind}; unpack it, or save it as JSON Lines, CSV or text"
            raise UnusableArticleError("unreadable_file", reason)
    return stream


def seekable(content: io.BufferedReader, source: BinaryIO) -> BinaryIO:
    """Parquet and zip files are read from their end, so one in a pipe or in gzip is held in memory."""
    if source.seekable() and not isinstance(content.raw, _Unpacker):
        source.seek(0)
        return source
    held = io.BytesIO()
    while chunk := content.read(HEAD_SIZE):
        if held.write(chunk) and held.tell() > _MOST_HELD:
            reason = f"in a pipe or in gzip it may have {_MOST_HELD:,} bytes at most; name the file itself"
            raise UnusableArticleError("too_large", reason)
    held.seek(0)
    return held


def bytes_used(content: io.BufferedReader) -> float:
    """How many of the source's bytes have left the buffers."""
    if isinstance(content.raw, _Unpacker):
        return content.raw.packed.tell() * content.tell() / max(1, content.raw.tell())
    return content.tell()


def unicode_encoding(head: bytes) -> str:
    """UTF-8, unless the bytes start as UTF-16 or UTF-32 does."""
    return json.detect_encoding(head)


def detect_encoding(head: bytes) -> str:
    """For formats that Windows programs also save in their own code page."""
    # One line decides, or a corrupt byte anywhere would have all of a UTF-8 file read as Windows-1252.
    sample = next((line for line in head.splitlines() if not line.isascii()), b"")
    match = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "cp1252"], threshold=1).best()
    unicode = unicode_encoding(head)
    return "cp1252" if unicode == "utf-8" and match and match.encoding == "cp1252" else unicode


def decode(stream: io.BufferedReader, encoding: str) -> TextIO:
    """A byte that doesn't decode spoils only its own record: `check_decoded` finds it there."""
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape")


def check_decoded(text: str) -> UnusableArticleError | None:
    stray = None if text.isascii() else _UNDECODED.search(text)
    if not stray:
        return None
    reason = f"byte {ord(stray[0]) & 0xFF:#x} is not valid UTF-8; name the file's encoding with --encoding"
    return UnusableArticleError("invalid_encoding", reason)


def bounded_lines(text: TextIO) -> Iterator[str]:
    """Each line. One over the limit on a record is cut just past that limit."""
    while line := text.readline(MAX_RECORD + 1):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(HEAD_SIZE)
