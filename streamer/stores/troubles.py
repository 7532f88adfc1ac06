"""What the services tell the page, through the store, of broken watchlists and rejected articles."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime

from pydantic import BaseModel, Field, TypeAdapter

from streamer.stores.notes import Notes
from streamer.stores.watchlists import StoredWatchlists

MOST_REJECTED = 200

_BROKEN = ("status", "broken_watchlists")
_REJECTED = ("status", "rejected")
_LONGEST_REASON = 500
_ERASED = "The details were erased along with a deleted article, which they might have quoted."


class Rejected(BaseModel):
    """An article that was not ranked."""

    time: datetime
    code: str
    reason: str = Field(description="Where it came from, and what is wrong.")


_LIST = TypeAdapter(list[Rejected])


def broken_watchlists(notes: Notes) -> dict[str, str]:
    """A list may have been deleted since, while no indexer ran."""
    faults = json.loads(notes.get(*_BROKEN).content or "{}")
    return {name: fault for name, fault in faults.items() if StoredWatchlists(notes).get(name)}


def note_broken_watchlists(notes: Notes, faults: Mapping[str, str]) -> None:
    notes.edit(*_BROKEN, lambda _: json.dumps(faults) if faults else "")


def rejected_articles(notes: Notes) -> list[Rejected]:
    return _LIST.validate_json(notes.get(*_REJECTED).content or "[]")


def rejection(time: datetime, code: str, reason: str) -> Rejected:
    return Rejected(time=time, code=code, reason=reason[:_LONGEST_REASON].encode(errors="replace").decode())


def note_rejected(notes: Notes, new: Sequence[Rejected]) -> None:
    """Keeps the latest. Each run meets the same faults of a file again, and each is listed once."""

    def add(content: str) -> str:
        distinct = {each.reason: each for each in (*_LIST.validate_json(content or "[]"), *new)}
        latest = sorted(distinct.values(), key=lambda each: each.time)[-MOST_REJECTED:]
        return _LIST.dump_json(latest).decode()

    if new:
        notes.edit(*_REJECTED, add)


def erase_reasons(notes: Notes) -> None:
    def erase(content: str) -> str:
        return content and json.dumps([each | {"reason": _ERASED} for each in json.loads(content)])

    notes.edit(*_REJECTED, erase)
