"""Small named documents that the indexers, the commands and the page share through the store."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple


class Note(NamedTuple):
    """One that is empty was never written, or has been removed."""

    version: int = 0
    content: str = ""


class Notes(ABC):
    @abstractmethod
    def versions(self, kind: str) -> dict[str, int]:
        """By name. It is cheap enough to ask often."""

    @abstractmethod
    def get(self, kind: str, name: str) -> Note: ...

    @abstractmethod
    def _put(self, kind: str, name: str, note: Note) -> bool:
        """Writes it and says so, unless that version or a later one is there."""

    def edit(self, kind: str, name: str, change: Callable[[str], str]) -> None:
        """Replaces the content. If another writer comes between, `change` is called again, on its result."""
        while True:
            old = self.get(kind, name)
            new = change(old.content)
            if new == old.content or self._put(kind, name, Note(old.version + 1, new)):
                return
