"""Leaves it to the pool to make articles of a file's records: their HTML, dates and language."""

import pickle
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from schemas.errors import UnusableArticleError
from schemas.shapes import unwrap
from streamer.ranking.calls import Item, Message
from streamer.settings.sources import SourceSettings
from streamer.sources.records import BadRecord, DeletionRecord, GoodRecord, RawRecord, Record, read_raw_record


class PackedRecord(NamedTuple):
    origin: str
    message: Message  # For `read_packed_record`.


class Packer:
    """A reader for `Inputs.read_by`. Until it finds an article it reads them itself, so that a file with
    none is reported without a model being loaded."""

    def __init__(self) -> None:
        self._has_found_one = False

    def __call__(
        self, record: RawRecord, name: str, settings: SourceSettings
    ) -> PackedRecord | Record | DeletionRecord:
        if self._has_found_one and not record.error:
            with suppress(UnusableArticleError, RecursionError):  # JSON may nest deeper than a pickle.
                if not unwrap(record.fields).is_deletion:
                    parts = record.fields, settings.date_order, None if record.is_mapped else settings.field
                    return PackedRecord(record.origin_in(name), Message(pickle.dumps(parts)))
        found = read_raw_record(record, name, settings)
        self._has_found_one |= isinstance(found, GoodRecord)
        return found


def items_of(records: Iterable[PackedRecord | Record]) -> list[Item]:
    """One for each record that isn't bad."""
    return [
        each.message if isinstance(each, PackedRecord) else each.article
        for each in records
        if not isinstance(each, BadRecord)
    ]
