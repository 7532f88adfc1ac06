"""Where articles come from: files, folders, standard input and feeds."""

from streamer.sources.inputs import Inputs
from streamer.sources.records import BadRecord, DeletionRecord, GoodRecord, Record

__all__ = ["BadRecord", "DeletionRecord", "GoodRecord", "Inputs", "Record"]
