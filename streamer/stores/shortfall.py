"""Tells the page that the indexer's story window holds less than its days."""

from streamer.stores.notes import Notes

_NOTE = ("status", "story_window")


def hours_held_if_short(notes: Notes) -> int | None:
    content = notes.get(*_NOTE).content
    return int(content) if content else None


def note_shortfall(notes: Notes, hours_held: int | None) -> None:
    notes.edit(*_NOTE, lambda _: "" if hours_held is None else str(hours_held))
