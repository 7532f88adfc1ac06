"""Keeps the ids that reach the store in step with the store's knowledge, or says that they aren't."""

import logging

from pipeline.assembly import relink
from pipeline.identity import Knowledge
from schemas.ranked import RankedArticle
from schemas.stored import StoredArticle
from streamer.knowledge.in_force import leave_copy
from streamer.knowledge.merges import VERSION_MARK
from streamer.knowledge.relinking import lacking
from streamer.monitoring import metrics
from streamer.stores.base import Store

log = logging.getLogger(__name__)


class KnowledgeGuard:
    """A worker can't tell whose files are right, so it relinks only what its own earlier ones made."""

    def __init__(self, store: Store, *, relinking: bool) -> None:
        self._store = store
        self._relinking = relinking
        self._knowledge: Knowledge | None = None
        self._earlier_versions: set[str] = set()
        self._reported: set[str] = set()

    def prepare(self) -> None:
        """Takes up the knowledge as it now is, for one batch."""
        if (knowledge := self._store.knowledge()) is not self._knowledge:
            if knowledge.aliases:
                leave_copy(knowledge.aliases, self._store.notes)
            if self._knowledge:
                self._earlier_versions.add(self._knowledge.version.partition(VERSION_MARK)[0])
            self._knowledge = knowledge
            self._reported.clear()

    def linked(
        self, article: RankedArticle | None, revision: int, stored: StoredArticle | None
    ) -> RankedArticle | None:
        if not (article and self._knowledge):
            return article
        ours, theirs = self._knowledge.version, article.knowledge
        if stored and stored.revision == revision:
            # A replay or a rebuild must not undo `relink`.
            kept = {name: getattr(stored, name) for name in ("knowledge", "entities", "relations")}
            return article if stored.knowledge == theirs else article.model_copy(update=kept)
        if theirs is None or theirs == ours:
            return article
        lacks_only_merges = ours.partition(VERSION_MARK)[0] == theirs
        may_relink = not lacking(theirs, self._knowledge)
        if lacks_only_merges or (self._relinking and may_relink):
            return relink(article, self._knowledge)
        self._report(article, theirs, ours)
        # It was on its way during an edit, and `newsrank relink` may have come and gone.
        return (
            relink(article, self._knowledge) if may_relink and theirs in self._earlier_versions else article
        )

    def _report(self, article: RankedArticle, theirs: str, ours: str) -> None:
        metrics.OTHER_KNOWLEDGE.inc()
        if theirs not in self._reported:
            self._reported.add(theirs)
            log.warning(
                "%r was ranked with the knowledge %s, and this indexer has %s. Unless a file has just "
                "changed, give all workers the same release, aliases and imports, and run `newsrank relink`.",
                article.id,
                theirs,
                ours,
            )
