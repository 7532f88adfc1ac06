"""What `relink` needs of a store."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streamer.stores.base import Refusal, Update


class Relinking(ABC):
    @abstractmethod
    def versions(self) -> set[str]:
        """The versions of the knowledge that stored articles were made with."""

    @abstractmethod
    def ids_not_made_with(self, version: str) -> Iterator[str]:
        """Newest first. The articles may be rewritten meanwhile."""

    @abstractmethod
    def rewrite(self, updates: Sequence["Update"]) -> list["Refusal"]:
        """Replaces each article, and keeps its sketch. One that was since revised or deleted is left so."""

    @abstractmethod
    def finish(self) -> None:
        """Clears away what a race with the indexer may have left."""
