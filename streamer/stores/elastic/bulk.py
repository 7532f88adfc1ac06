"""Bulk requests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from pydantic_core import from_json, to_json

from streamer.stores.elastic.connection import Connection, Json, ServerError

# Within what nginx takes by default.
_REQUEST_BYTES = 1_000_000
# Without `require_alias`, a write to a deleted index would create one with guessed mappings.
_PATH = "/_bulk?require_alias=true&filter_path=errors,items.*.status,items.*.error"
# The errors that are about one document. Any other is the server's trouble, and the write must wait.
_DOCUMENT_ERRORS = {
    "document_parsing_exception",
    "mapper_parsing_exception",
    "strict_dynamic_mapping_exception",
}
# This one may be either's.
_AMBIGUOUS_ERROR = "illegal_argument_exception"
_FULL_SHARD = "number of documents in the"


class Action(NamedTuple):
    owner: str  # Whom to name if it fails.
    lines: bytes


def action_on(owner: str, index: str, key: str, revision: int, document: Json | None = None) -> Action:
    """Writes a document or, without one, deletes it, unless the server has a later revision."""
    head = {"_index": index, "_id": key, "version": revision, "version_type": "external_gte"}
    if document is None:
        return Action(owner, to_json({"delete": head}) + b"\n")
    return Action(owner, b"%b\n%b\n" % (to_json({"index": head}), to_json(document)))


@dataclass
class Failures:
    """By owner."""

    refused: dict[str, str] = field(default_factory=dict)
    outdated: set[str] = field(default_factory=set)


def send(connection: Connection, actions: Iterable[Action]) -> Failures:
    failures = Failures()
    for request in _requests(actions):
        _post(connection, request, failures)
    return failures


def _post(connection: Connection, actions: Sequence[Action], failures: Failures) -> None:
    try:
        answer = connection.request("POST", _PATH, b"".join(action.lines for action in actions))
    except ServerError as error:
        if error.status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise
        if len(actions) > 1:
            _post(connection, actions[: len(actions) // 2], failures)
            _post(connection, actions[len(actions) // 2 :], failures)
        elif _takes_writes(connection, actions[0]):
            size = f"{len(actions[0].lines):,} bytes"
            failures.refused[actions[0].owner] = f"Elasticsearch or its proxy refused its {size} (HTTP 413)"
        else:
            raise
        return
    for action, item in zip(actions, answer["items"], strict=True) if answer["errors"] else ():
        (result,) = item.values()
        if result["status"] == HTTPStatus.CONFLICT:
            failures.outdated.add(action.owner)
        elif "error" in result:
            failure = ServerError(connection.address, result["status"], result["error"])
            if not _is_documents_fault(connection, action, failure):
                raise failure
            failures.refused[action.owner] = f"Elasticsearch refused it: {failure.cause}"


def _is_documents_fault(connection: Connection, action: Action, error: ServerError) -> bool:
    if error.type != _AMBIGUOUS_ERROR:
        return error.type in _DOCUMENT_ERRORS
    return _FULL_SHARD not in error.cause.lower() and _takes_writes(connection, action)


def _takes_writes(connection: Connection, action: Action) -> bool:
    """Sends its index an empty document, on a condition that never holds. A sound index says just that."""
    (head,) = from_json(action.lines.partition(b"\n")[0]).values()
    probe = {"index": {"_index": head["_index"], "_id": "probe", "if_seq_no": 0, "if_primary_term": 2**62}}
    (item,) = connection.request("POST", _PATH, to_json(probe) + b"\n{}\n")["items"]
    return item["index"]["status"] == HTTPStatus.CONFLICT


def _requests(actions: Iterable[Action]) -> Iterator[list[Action]]:
    request: list[Action] = []
    size = 0
    for action in actions:
        if request and size + len(action.lines) > _REQUEST_BYTES:
            yield request
            request, size = [], 0
        request.append(action)
        size += len(action.lines)
    if request:
        yield request
