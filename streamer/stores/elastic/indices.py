"""The indices behind their aliases."""

import copy
import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from schemas.mappings import INDEX_FORMAT, MAPPINGS
from streamer.settings.store import StoreSettings
from streamer.stores.elastic.connection import Connection, Json, ServerError
from streamer.stores.errors import StoreError

log = logging.getLogger(__name__)

# Alerts, deletions and notes are records of what happened, and outlive a rebuild.
_REBUILT = ("articles", "entities")


class Indices:
    def __init__(self, connection: Connection, settings: StoreSettings) -> None:
        self._connection = connection
        self._shards = settings.elasticsearch_shards
        self._prefix = settings.prefix
        self.aliases = {kind: f"{settings.prefix}-{kind}" for kind in MAPPINGS}

    def create_or_upgrade(self) -> None:
        """An index gains its new fields and its format in one step, which any number of starters may take."""
        for kind, alias in self.aliases.items():
            if not self.behind(alias):
                self._create(kind, f"{alias}-000001", alias)
            for index, mapping in self._mappings(alias).items():
                if (found := mapping["_meta"]["format"]) < INDEX_FORMAT:
                    log.info("Upgrading the index %s from format %d to %d", index, found, INDEX_FORMAT)
                if found < INDEX_FORMAT or MAPPINGS[kind]["properties"].keys() - mapping["properties"].keys():
                    self._connection.request("PUT", f"/{index}/_mapping", MAPPINGS[kind])

    def check(self) -> None:
        for kind, alias in self.aliases.items():
            # Format 1 has no notes.
            if not self.behind(alias) and kind != "notes":
                raise StoreError(
                    f"Elasticsearch at {self._connection.address} has no index {alias}: "
                    "`newsrank worker` creates it. Is NEWSRANK_PREFIX right?"
                )

    def behind(self, alias: str) -> list[str]:
        """The indices that the alias stands for."""
        return list(self._mappings(alias))

    def _mappings(self, alias: str) -> dict[str, Json]:
        """By index. Raises `StoreError` for one that this version can't read."""
        found = self._connection.request("GET", f"/{alias}/_mapping?ignore_unavailable=true")
        for index, description in found.items():
            version = description["mappings"].get("_meta", {}).get("format")
            if version is None or index == alias:
                raise StoreError(f"the index {index} is not newsrank's: choose another NEWSRANK_PREFIX")
            if version > INDEX_FORMAT:
                raise StoreError(
                    f"the index {index} has format {version}, and this newsrank reads {INDEX_FORMAT}: "
                    "upgrade it"
                )
        return {index: description["mappings"] for index, description in found.items()}

    @contextmanager
    def rebuilding(self) -> Iterator["Indices"]:
        fresh = copy.copy(self)
        fresh.aliases = {**self.aliases, **{kind: f"{self._prefix}-{kind}_rebuilding" for kind in _REBUILT}}
        generation = f"{datetime.now(UTC):%Y%m%d%H%M%S}-{secrets.token_hex(2)}"
        names = {kind: f"{self.aliases[kind]}-{generation}" for kind in _REBUILT}
        try:
            for kind, name in names.items():
                # What a rebuild that was killed left behind.
                self._delete(self.behind(fresh.aliases[kind]))
                self._create(kind, name, fresh.aliases[kind])
            yield fresh
            actions: list[Json] = []
            for kind, name in names.items():
                actions += [{"remove_index": {"index": old}} for old in self.behind(self.aliases[kind])]
                actions.append({"remove": {"index": name, "alias": fresh.aliases[kind]}})
                actions.append({"add": {"index": name, "alias": self.aliases[kind]}})
        except BaseException:
            with suppress(StoreError):
                self._delete(list(names.values()))
            raise
        # Outside the clean-up: a swap whose answer is lost may have happened all the same.
        self._connection.request("POST", "/_aliases", {"actions": actions})

    def _delete(self, indices: list[str]) -> None:
        if indices:
            self._connection.request("DELETE", f"/{','.join(indices)}?ignore_unavailable=true")

    def _create(self, kind: str, index: str, alias: str) -> None:
        settings: Json = {"number_of_shards": self._shards, "auto_expand_replicas": "0-1"}
        wanted = {"mappings": MAPPINGS[kind], "aliases": {alias: {}}}
        for body in ({"settings": settings, **wanted}, wanted):
            try:
                self._connection.request("PUT", f"/{index}", body)
            except ServerError as error:
                if "settings" in body and "serverless" in error.cause.lower():
                    continue  # Elastic Serverless chooses shards and replicas itself.
                # Another worker was quicker.
                if error.type != "resource_already_exists_exception":
                    raise
            return
