"""What readers yield."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from schemas.article import MAX_RECORD, Article, DeletionRequest, read_record
from schemas.errors import UnusableArticleError
from streamer.settings.sources import SourceSettings


@dataclass(frozen=True, slots=True)
class RawRecord:
    """A record as its format gives it: the fields, or why there are none."""

    line: int | None
    raw: str
    fields: Any = None
    error: UnusableArticleError | None = None
    # Points out a record that has no line of its own.
    label: str = ""
    # Its reader has named the fields, so the user's paths don't apply.
    is_mapped: bool = False
    # How much of the file is done, from 0 to 1, where the file is not read from start to end.
    share: float | None = None

    def origin_in(self, name: str) -> str:
        return (f"{name}:{self.line}" if self.line else name) + (f" {self.label}" if self.label else "")

    @classmethod
    def broken(cls, line: int | None, raw: str, code: str, reason: str) -> "RawRecord":
        return cls(line, raw, error=UnusableArticleError(code, reason))

    @classmethod
    def too_large(cls, line: int | None, start: str) -> "RawRecord":
        reason = f"the record is over the limit of {MAX_RECORD:,} characters"
        return cls.broken(line, start[:1000], "too_large", reason)


def _nothing_to_remember() -> None:
    """A file is read from its start each time."""


@dataclass(frozen=True, slots=True)
class GoodRecord:
    """Call `confirm` once the article is safe with its next keeper. Until then a feed may give it again."""

    origin: str
    article: Article
    confirm: Callable[[], None] = field(default=_nothing_to_remember, compare=False, repr=False)

    @property
    def is_polled(self) -> bool:
        """Whether a feed gave it, which alone has something to remember."""
        return self.confirm is not _nothing_to_remember


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A record, or the rest of a file, that can't be used. Call `confirm` once that is reported."""

    origin: str
    code: str
    reason: str
    raw: bytes = b""
    confirm: Callable[[], None] = field(default=_nothing_to_remember, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.origin}: {self.reason}"


@dataclass(frozen=True, slots=True)
class DeletionRecord:
    """A change stream's word that an article is gone."""

    origin: str
    id: str


Record = GoodRecord | BadRecord


def read_raw_record(record: RawRecord, name: str, settings: SourceSettings) -> Record | DeletionRecord:
    origin = record.origin_in(name)
    try:
        if record.error:
            raise record.error
        paths = None if record.is_mapped else settings.field
        content = read_record(record.fields, date_order=settings.date_order, fields=paths)
        return (
            DeletionRecord(origin, content.id)
            if isinstance(content, DeletionRequest)
            else GoodRecord(origin, content)
        )
    except UnusableArticleError as error:
        return BadRecord(origin, error.code, error.reason, record.raw.encode(errors="surrogateescape"))
