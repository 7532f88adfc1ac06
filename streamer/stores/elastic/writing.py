"""Writes articles and their entities with no transaction to lean on."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import filterfalse, islice

from schemas.mappings import MAPPINGS
from schemas.stored import Deletion, StoredArticle
from streamer.stores.base import Refusal, Update
from streamer.stores.elastic.bulk import Action, action_on, send
from streamer.stores.elastic.connection import Connection, Json
from streamer.stores.elastic.erasing import ask_for_erasure
from streamer.stores.keys import key_of
from streamer.stores.rows import Row, project

_ARTICLES_A_GROUP = 50
_REQUESTS_AT_ONCE = 2
_REMOVED_AT_ONCE = 5000


class Writer:
    def __init__(self, connection: Connection, aliases: Mapping[str, str]) -> None:
        self._connection = connection
        self._aliases = aliases

    def write(self, updates: Iterable[Update]) -> list[Refusal]:
        """The server works on some updates while the next are being made."""
        remaining = iter(updates)
        sent: list[tuple[list[Update], Future[dict[str, str]]]] = []
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE, thread_name_prefix="bulk") as pool:
            while group := list(islice(remaining, _ARTICLES_A_GROUP)):
                if len(sent) > _REQUESTS_AT_ONCE:
                    sent[-_REQUESTS_AT_ONCE - 1][1].result()  # Stops at a failure, and bounds the memory.
                self._prepare_deletions(group)
                sent.append((group, pool.submit(self._send, *self._actions(group))))
        refusals = []
        for group, future in sent:
            refused = future.result()
            undoings = [_undoing(update) for update in group if update.new.id in refused]
            self._send(*self._actions(undoings, recorded=False))
            refusals += [Refusal(article_id, reason) for article_id, reason in refused.items()]
        return refusals

    def _prepare_deletions(self, updates: Sequence[Update]) -> None:
        """Comes before the articles go, so that the replay after a crash still finds this to do."""
        deleted = [update.new for update in updates if isinstance(update.new, Deletion) and update.old]
        if deleted:
            self.remove_where("alerts", {"bool": {"should": list(map(_alerts_up_to, deleted))}})
        if any(update.needs_erasure for update in updates):
            send(self._connection, [ask_for_erasure(self._aliases)])

    def remove_where(self, kind: str, query: Json) -> None:
        """Deletes each at a version above its own, so that a late write doesn't put it back."""
        alias = self._aliases[kind]
        body = {"query": query, "_source": False, "version": True, "size": _REMOVED_AT_ONCE}
        while True:
            self._connection.request("POST", f"/{alias}/_refresh")
            hits = self._connection.search(alias, body)["hits"]["hits"]
            send(
                self._connection,
                (action_on(hit["_id"], alias, hit["_id"], hit["_version"] + 2) for hit in hits),
            )
            if not hits:  # And so searches no longer see those that were.
                return

    def _actions(
        self, updates: Sequence[Update], *, recorded: bool = True
    ) -> tuple[list[Action], list[Action], list[Action]]:
        stale: list[Action] = []
        articles: list[Action] = []
        entities: list[Action] = []
        for update in updates:
            new, key = update.new, key_of(update.new.id)
            if update.old:
                kept = set() if isinstance(new, Deletion) else {entity.id for entity in new.entities}
                dropped = [entity.id for entity in update.old.entities if entity.id not in kept]
                stale += [self._action(update, "entities", key_of(new.id, id)) for id in dropped]
            if isinstance(new, Deletion):
                articles += [self._action(update, "deletions", key, dict(new))] * recorded
                articles.append(self._action(update, "articles", key))
                continue
            rows, sketch = project(new), b64encode(update.sketch).decode()
            articles.append(self._action(update, "articles", key, {**rows.article, "sketch": sketch}))
            entities += [
                self._action(update, "entities", key_of(new.id, row["id"]), row) for row in rows.entities
            ]
        return stale, articles, entities

    def _action(self, update: Update, kind: str, key: str, row: Row | None = None) -> Action:
        """Takes the row over, to write those of its fields that the index has. With no row, it deletes."""
        if row:
            for name in list(filterfalse(MAPPINGS[kind]["properties"].__contains__, row)):
                del row[name]
        return action_on(update.new.id, self._aliases[kind], key, _version(update), row)

    def _send(self, stale: list[Action], articles: list[Action], entities: list[Action]) -> dict[str, str]:
        """An article's document lists every entity document that it has, at any moment. So wherever a
        crash falls, the next write knows what to clear away."""
        # 1. Delete the entities that the new version lacks, while the old one still lists them.
        send(self._connection, stale)
        # 2. Replace the article.
        failures = send(self._connection, articles)
        # 3. Write its entities, unless the server kept another version of it.
        skipped = failures.outdated | failures.refused.keys()
        written = (action for action in entities if action.owner not in skipped)
        return send(self._connection, written).refused | failures.refused


def _alerts_up_to(deletion: Deletion) -> Json:
    """A rebuild replays old deletions, after which the article may have come back and raised others."""
    later = {"range": {"revision": {"gt": deletion.revision}}}
    return {"bool": {"filter": {"term": {"article_id": deletion.id}}, "must_not": later}}


def _undoing(update: Update) -> Update:
    """Puts back what was there before a refused article, some of whose documents may have been written."""
    refused = update.new
    restored = update.old or Deletion(id=refused.id, revision=refused.revision, time=refused.time)
    return Update(restored, refused if isinstance(refused, StoredArticle) else None)


def _version(update: Update) -> int:
    """An undoing writes an older revision over a newer one, which the server allows only at the newer's."""
    return max(update.new.revision, update.old.revision if update.old else 0)
