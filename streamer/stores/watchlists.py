"""Watchlists as the store keeps them."""

from collections.abc import Callable
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from schemas.ranked import ToneLabel
from streamer.stores.notes import Notes

_KIND = "watchlist"


class Watched(BaseModel):
    """A row of a watchlist."""

    model_config = ConfigDict(frozen=True)

    name: str
    ticker: str | None = None
    type: str | None = None
    least_salience: float | None = Field(None, ge=0, le=1, description="Without it, it must be main.")
    tones: tuple[ToneLabel, ...] = Field((), description="If any, an alert must have one of them.")
    events: tuple[str, ...] = Field((), description="If any, an alert must have one of them.")
    every_article: bool = False
    added: AwareDatetime | None = Field(None, description="What was stored before then isn't sent.")

    def undated(self) -> "Watched":
        return self.model_copy(update={"added": None})


class Watchlist(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    rows: tuple[Watched, ...] = ()
    file: Path | None = Field(
        None, description="Of a list that an indexer read from a file, this is a copy, and only for showing."
    )


class StoredWatchlists:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._known: dict[str, tuple[int, Watchlist | None]] = {}

    def all(self) -> list[Watchlist]:
        """By name. A list that hasn't changed isn't read again, and is the same object as before."""
        known = {}
        for name, version in sorted(self._notes.versions(_KIND).items()):
            kept = self._known.get(name)
            known[name] = kept if kept and kept[0] == version else (version, self.get(name))
        self._known = known
        return [watchlist for _, watchlist in known.values() if watchlist]

    def get(self, name: str) -> Watchlist | None:
        return _read(self._notes.get(_KIND, name).content)

    def edit(self, name: str, change: Callable[[Watchlist | None], Watchlist | None]) -> None:
        """`None` stands for no list. Edits that are made at the same time all count."""

        def rewrite(content: str) -> str:
            changed = change(_read(content))
            return changed.model_dump_json(exclude_defaults=True) if changed else ""

        self._notes.edit(_KIND, name, rewrite)


def _read(content: str) -> Watchlist | None:
    return Watchlist.model_validate_json(content) if content else None
