"""The inputs named on a command line, read one after another."""

import logging
import os
import re
import sys
import threading
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from schemas.errors import NewsrankError, UnusableArticleError
from streamer.settings.feeds import FeedSettings
from streamer.settings.sources import SourceSettings
from streamer.sources.feeds.addresses import is_address, is_feed_list, read_address, read_feed_list
from streamer.sources.formats import BINARY_FORMATS, SUFFIXES, read_raw_records, suffix_of
from streamer.sources.records import BadRecord, DeletionRecord, RawRecord, Record, read_raw_record
from streamer.sources.streams import bytes_used, open_content

Read = TypeVar("Read")
Reader = Callable[[RawRecord, str, SourceSettings], Read | Record | DeletionRecord]

STANDARD_INPUT = "-"
# Excel keeps a ~$ file beside a workbook that is open.
_HIDDEN = (".", "~$")
_LIKE_AN_ADDRESS = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?/")

log = logging.getLogger(__name__)


class Inputs:
    """Yields each record of files, folders and standard input, and then of feeds. A bad one stops nothing.

    Args:
        names: Paths, feeds' addresses, or `-` for standard input. A wrong one raises `NewsrankError` at once.
        follow: Whether to go on polling feeds, until `stop`.
        state: The folder in which to remember what feeds have given.
    """

    def __init__(
        self,
        names: Sequence[str],
        settings: SourceSettings | None = None,
        feeds: FeedSettings | None = None,
        *,
        follow: bool = False,
        state: Path | None = None,
    ) -> None:
        self._settings = settings or SourceSettings()
        found = [file for name in names if not is_address(name) for file in _expand(name)]
        lists = [file for file in found if file and is_feed_list(file)]
        self._files = [file for file in found if file not in lists]
        addresses = [read_address(name) for name in names if is_address(name)]
        listed = [address for file in lists for address in read_feed_list(file)]
        addresses += [address for address in listed if not isinstance(address, BadRecord)]
        self._wrong_addresses = [address for address in listed if isinstance(address, BadRecord)]
        sizes = [file.stat().st_size if file and file.is_file() else None for file in self._files]
        self._total_bytes = None if addresses or None in sizes else sum(filter(None, sizes))
        self._bytes_used = 0.0
        self._stopping = threading.Event()
        self._feeds: Iterable[Record] = ()
        if addresses:
            from streamer.sources.feeds.following import Follower

            self._feeds = Follower(
                addresses,
                feeds or FeedSettings(),
                self._settings,
                follow=follow,
                state=state,
                stopping=self._stopping,
            )

    @property
    def fraction_read(self) -> float | None:
        """From 0 to 1, or `None` where the inputs have no known size."""
        return min(1.0, self._bytes_used / self._total_bytes) if self._total_bytes else None

    def stop(self) -> None:
        """Ends the iteration at its next record. Any thread may call it."""
        self._stopping.set()

    def __iter__(self) -> Iterator[Record]:
        """Without deletions, for the commands that keep no articles."""
        return self.read_by(read_raw_record)

    def read_by(self, read: Reader[Read]) -> Iterator[Read | Record]:
        """Likewise, with each record of a file as `read` gives it."""
        deletions = 0
        with closing(self._records(read)) as records:
            for record in records:
                if isinstance(record, DeletionRecord):
                    deletions += 1
                else:
                    yield record
        if deletions:
            log.warning("Passed over %s deletion(s), which only `run` and `publish` carry out.", deletions)

    def with_deletions(self) -> Generator[Record | DeletionRecord, None, None]:
        return self._records(read_raw_record)

    def _records(self, read: Reader[Read]) -> Generator[Read | Record | DeletionRecord, None, None]:
        yield from self._wrong_addresses
        for file in self._files:
            for record in self._read(file, read):
                if self._stopping.is_set():
                    return
                yield record
        yield from self._feeds

    def _read(self, file: Path | None, read: Reader[Read]) -> Iterator[Read | Record | DeletionRecord]:
        name = os.fsencode(file).decode(errors="replace") if file else "standard input"
        try:
            # Unbuffered, so that a record in a pipe is read as soon as it is there.
            with open(file or sys.stdin.fileno(), "rb", buffering=0, closefd=bool(file)) as source:
                used_before, content = self._bytes_used, open_content(source.read, also=BINARY_FORMATS)
                record: Read | Record | DeletionRecord | None = None
                for raw_record in read_raw_records(content, source, name, self._settings):
                    used = bytes_used(content) if raw_record.share is None else raw_record.share * _size(file)
                    self._bytes_used = used_before + used
                    # In a topic's dump, a tombstone follows each delete.
                    if not (raw_record.raw == "null" and isinstance(record, DeletionRecord)):
                        yield (record := read(raw_record, name, self._settings))
        except UnusableArticleError as error:
            yield BadRecord(name, error.code, error.reason)
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            yield BadRecord(name, "unreadable_file", f"it can't be read to its end: {cause}")


def _size(file: Path | None) -> int:
    return file.stat().st_size if file else 0


def _expand(name: str) -> Sequence[Path | None]:
    """The files that a name stands for. `None` is standard input."""
    if name == STANDARD_INPUT:
        return [None]
    path = Path(name)
    if not name or not path.exists():
        hint = "; a feed's address starts with https://" if _LIKE_AN_ADDRESS.match(name) else ""
        raise NewsrankError(f"{name}: no such file or folder{hint}")
    if not path.is_dir():
        return [path]
    visible = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part.startswith(_HIDDEN) for part in file.relative_to(path).parts)
    ]
    files = [file for file in visible if suffix_of(file.name) in SUFFIXES]
    if not files:
        raise NewsrankError(f"{name}: no file in this folder ends in {', '.join(SUFFIXES)}")
    if others := {suffix_of(file.name) or file.name for file in visible}.difference(SUFFIXES, [".md"]):
        log.warning("%s: passing over files of other kinds: %r", name, sorted(others)[:10])
    return files
