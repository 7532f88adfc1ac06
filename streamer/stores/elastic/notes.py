"""Notes in Elasticsearch. The indices of 0.1.0 have none until an indexer upgrades them."""

from http import HTTPStatus

from streamer.stores.elastic.connection import Connection, ServerError
from streamer.stores.elastic.search import doc_values, hit_fields
from streamer.stores.errors import StoreUnavailableError
from streamer.stores.keys import key_of
from streamer.stores.notes import Note, Notes

_MOST_NOTES = 10_000


class ElasticsearchNotes(Notes):
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection = connection
        self._alias = alias

    def versions(self, kind: str) -> dict[str, int]:
        body = {"query": {"term": {"kind": kind}}, **doc_values("name", "version"), "size": _MOST_NOTES}
        path = f"/{self._alias}/_search?ignore_unavailable=true&allow_partial_search_results=false"
        hits = hit_fields(self._connection.request("POST", path, body))
        return {hit["name"][0]: hit["version"][0] for hit in hits}

    def get(self, kind: str, name: str) -> Note:
        try:
            found = self._connection.fetch(self._alias, [key_of(kind, name)], list(Note._fields))
        except ServerError as error:
            if error.code != "missing":
                raise
            return Note()
        return Note(**found[0]) if found else Note()

    def _put(self, kind: str, name: str, note: Note) -> bool:
        options = f"require_alias=true&refresh=true&version_type=external&version={note.version}"
        document = {"kind": kind, "name": name, **note._asdict()}
        try:
            self._connection.request("PUT", f"/{self._alias}/_doc/{key_of(kind, name)}?{options}", document)
        except ServerError as error:
            if error.code == "missing":
                reason = (
                    f"Elasticsearch has no index {self._alias}: `newsrank worker` creates it as it starts"
                )
                raise StoreUnavailableError("missing", reason) from error
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        return True
