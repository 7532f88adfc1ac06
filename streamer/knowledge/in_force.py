"""The knowledge that follows the user's files as they change."""

import json
import logging
import threading
import time
from dataclasses import astuple
from pathlib import Path

from pipeline.identity import Alias, Aliases, Knowledge
from schemas.errors import NewsrankError
from streamer.knowledge.imported import Imported
from streamer.knowledge.merges import MERGES, NOTES, MergedAliases, MergedKnowledge, stored_merges
from streamer.monitoring import metrics
from streamer.settings.ranking import RankingSettings
from streamer.stores.errors import StoreError
from streamer.stores.notes import Notes

log = logging.getLogger(__name__)

_ALIASES = "aliases"
_NOTE_KEPT_SECONDS = 1


class KnowledgeInForce:
    """A fault in a file is an error at the start. Later, the knowledge from before the edit stays in force.

    Args:
        notes: A store's. Where the settings name no alias file, the copy that was last left there is used.
            Its merges always count.
    """

    def __init__(self, settings: RankingSettings, notes: Notes | None = None) -> None:
        self._settings = settings
        self._notes = notes
        self._note_versions, self._note_expires = (0, 0), 0.0
        self._lock = threading.Lock()
        self._stamp: object = None
        self._knowledge: Knowledge | None = None

    def __call__(self) -> Knowledge:
        """The same object for as long as nothing changes."""
        with self._lock:
            stamp = _stamp(self._settings.aliases), _stamp(self._settings.imported), self._stamp_of_note()
            if self._knowledge is None:
                self._knowledge = self._load()
            elif stamp != self._stamp:
                self._reload(self._knowledge)
            self._stamp = stamp
            return self._knowledge

    def _reload(self, old: Knowledge) -> None:
        try:
            new = self._load()
        except StoreError:
            raise
        except NewsrankError as error:
            metrics.ALIASES_BROKEN.set(1)
            log.warning("%s. Keeping the knowledge from before the edit.", error)
            return
        metrics.ALIASES_BROKEN.set(0)
        if new.version != old.version:
            self._knowledge = new
            log.info("The knowledge is now %s", new.version)

    def _load(self) -> Knowledge:
        settings = self._settings
        imported = Imported(settings.imported) if settings.knowledge or settings.imported.exists() else None
        merges = stored_merges(self._notes) if self._notes and self._note_versions[1] else []
        aliases = self._load_aliases()
        return MergedKnowledge(aliases, imported, merges) if merges else Knowledge(aliases, imported)

    def _load_aliases(self) -> Aliases:
        if self._settings.aliases:
            # A model's process seldom needs the readers.
            from streamer.sources.alias_file import read_aliases

            return read_aliases(self._settings.aliases)
        copy = self._notes.get(NOTES, _ALIASES).content if self._notes and self._note_versions[0] else ""
        return Aliases(Alias(*cells) for cells in json.loads(copy or "[]"))

    def _stamp_of_note(self) -> tuple[int, int]:
        if self._notes and time.monotonic() >= self._note_expires:
            versions = self._notes.versions(NOTES)
            self._note_versions = versions.get(_ALIASES, 0), versions.get(MERGES, 0)
            self._note_expires = time.monotonic() + _NOTE_KEPT_SECONDS
        return self._note_versions


def leave_copy(aliases: Aliases, notes: Notes) -> None:
    """So that a search, the page and `relink` know the aliases without being given the file."""
    own = aliases.own if isinstance(aliases, MergedAliases) else aliases
    copy = json.dumps([astuple(alias) for alias in own]) if own else ""
    notes.edit(NOTES, _ALIASES, lambda _: copy)


def _stamp(path: Path | None) -> tuple[int, ...] | None:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return status and (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
