"""Gives stored results the ids and links of today's knowledge, and moves their alerts along."""

import json
import logging
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Self

from pipeline.assembly import relink
from pipeline.identity import Knowledge, resolve
from schemas.alert import Alert
from schemas.errors import NewsrankError
from schemas.ranked import Entity
from schemas.stored import StoredArticle
from streamer.knowledge.in_force import leave_copy
from streamer.knowledge.merges import NOTES, VERSION_MARK
from streamer.stores.alerts import AlertFilter
from streamer.stores.base import Store, Update

log = logging.getLogger(__name__)

_ARTICLES_AT_ONCE = 100
_CHECK_SECONDS = 2
_IN_HAND = "relinking"
_DONE = "relinked"
_USERS_PARTS = {"+aliases.": "an alias file", "+imported.": "imported knowledge"}


def lacking(version: str | None, knowledge: Knowledge) -> str | None:
    """What of the user's a result was made with, that this knowledge has none of."""
    parts = (
        what
        for part, what in _USERS_PARTS.items()
        if part in (version or "") and part not in knowledge.version
    )
    return next(parts, None)


def awaits_merges(store: Store) -> bool:
    """Whether a merge was made or undone since the stored results were last relinked."""
    versions = store.notes.get(NOTES, _DONE).content, store.knowledge().version
    return len({version.partition(VERSION_MARK)[2] for version in versions}) > 1


def last_relink(store: Store) -> tuple[int, str | None]:
    """A count that any relinking raises, and the knowledge that the last one gave, if it has finished."""
    in_hand = store.notes.get(NOTES, _IN_HAND)
    return in_hand.version, None if in_hand.content else store.notes.get(NOTES, _DONE).content


def relink_store(store: Store, knowledge: Knowledge, *, force: bool = False) -> Iterator[Counter[str]]:
    """Works a batch at a time, and gives each one's counts: `checked`, `changed`, `alerts` and `refused`.

    It may be left at any moment. Another process may write to the store meanwhile.
    """
    store.refresh()
    for version in () if force else store.relinking.versions():
        if missing := lacking(version, knowledge):
            raise NewsrankError(
                f"Some results were made with {missing}, and none is given now. Give it with --aliases or "
                "--knowledge, or give --force to take its merges and links out."
            )
    leave_copy(knowledge.aliases, store.notes)
    # A kill may have come between an article and its entities.
    if unfinished := json.loads(store.notes.get(NOTES, _IN_HAND).content or "[]"):
        yield _relink_batch(store, unfinished, knowledge)
    ids = store.relinking.ids_not_made_with(knowledge.version)
    while batch := list(islice(ids, _ARTICLES_AT_ONCE)):
        yield _relink_batch(store, batch, knowledge)
    store.relinking.finish()
    store.notes.edit(NOTES, _IN_HAND, lambda _: "")
    store.notes.edit(NOTES, _DONE, lambda _: knowledge.version)
    store.refresh()


def _relink_batch(store: Store, ids: Sequence[str], knowledge: Knowledge) -> Counter[str]:
    store.notes.edit(NOTES, _IN_HAND, lambda _: json.dumps(ids))
    pairs = {id: (old, relink(old, knowledge)) for id, old in store.get(ids).items()}
    # The alerts go first, while the stored version still says which mentions their ids stood for.
    moves = {
        alert.id: move
        for alert in store.alerts.every(AlertFilter(article_ids=list(pairs)))
        if (move := _move(alert, *pairs[alert.article_id], knowledge))
    }
    store.alerts.amend(moves)
    refusals = store.relinking.rewrite([Update(new, old) for old, new in pairs.values()])
    for refusal in refusals:
        log.warning("%s keeps its old ids: %s", refusal.id, refusal.reason)
    changed = sum(old.entities != new.entities for old, new in pairs.values())
    return Counter(checked=len(pairs), changed=changed, alerts=len(moves), refused=len(refusals))


def _move(alert: Alert, old: StoredArticle, new: StoredArticle, knowledge: Knowledge) -> dict[str, object]:
    """The fields of an alert that change. Its own id stays, so it is neither raised nor sent again."""
    if before := next((entity for entity in old.entities if entity.id == alert.entity_id), None):
        heir = _heir(before, new.entities)
        now = heir and (heir.id, heir.name, heir.type)
    elif any(entity.id == alert.entity_id for entity in new.entities):
        now = None
    else:  # It was raised on an earlier revision.
        now = next((identity[:3] for identity, _ in resolve(alert.entity_id, None, knowledge).meant), None)
    is_moved = now and now != (alert.entity_id, alert.name, alert.type)
    return dict(zip(("entity_id", "name", "type"), now, strict=True)) if now and is_moved else {}


def _heir(entity: Entity, entities: Sequence[Entity]) -> Entity | None:
    """The one that has most of its mentions. An entity that is now ignored has none."""
    mentions = set(entity.mentions)
    sharing = [(len(mentions.intersection(each.mentions)), each) for each in entities]
    count, heir = max(sharing, key=lambda pair: pair[0], default=(0, None))
    return heir if count else None


class Relinker:
    """Keeps the embedded service's store in step with its knowledge, in the background."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._knowledge = store.knowledge
        self._brought: Knowledge | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="relink", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()

    def catch_up(self) -> None:
        with self._lock:
            while not self._closed.is_set() and not self._is_in_step(knowledge := self._knowledge()):
                tally: Counter[str] = Counter()
                for counts in relink_store(self._store, knowledge, force=True):
                    tally += counts
                    if self._closed.is_set() or self._knowledge() is not knowledge:
                        break
                if tally["changed"]:
                    log.info(
                        "Stored articles with new ids or links: %d. Alerts moved: %d.",
                        tally["changed"],
                        tally["alerts"],
                    )

    def _is_in_step(self, knowledge: Knowledge) -> bool:
        """Once it was, it stays so: what `newsrank relink` then does with other files is not undone."""
        notes = self._store.notes
        if self._brought is not knowledge and notes.get(NOTES, _DONE).content == knowledge.version:
            self._brought = None if notes.get(NOTES, _IN_HAND).content else knowledge
        return self._brought is knowledge

    def _follow(self) -> None:
        last_fault = ""
        while not self._closed.wait(_CHECK_SECONDS):
            try:
                self.catch_up()
                last_fault = ""
            except NewsrankError as error:
                if last_fault != (last_fault := str(error)):
                    log.warning("Stored results wait to be relinked: %s", error)
